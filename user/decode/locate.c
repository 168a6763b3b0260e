// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the binary that a thread had at an address, as its trace is decoded.
 *
 * Side-band records have times, and so has the end of each chunk, but an
 * instruction has none. A change that falls between the ends of a chunk is
 * therefore placed by what the trace shows: exec by the arrival at the new
 * program's entry point, and a mapping by the system call that made it.
 * Where the trace cannot show that, the code is a guess, which stretch.c tests.
 */
#include "decode/lifetime.h"
#include "image/a64.h"

#define A64_NR_CLOSE		57
#define A64_NR_EXECVE		221
#define A64_NR_MMAP		222
#define A64_NR_MPROTECT		226
#define A64_NR_EXECVEAT		281
/* How many lifetimes, spaces and mappings are looked at for alternatives. */
#define SEARCH_REACH		1024

static void forget_regions(struct locator *locator)
{
	memset(locator->recent, 0, sizeof(locator->recent));
}

static void narrow_begin(struct locator *locator)
{
	struct thread *thread = locator->thread;

	if (thread->seen >= locator->end)
		return;
	locator->begin = max_u64(locator->begin, thread->seen);
	/* Other threads may run on in the chunk after this one has left. */
	thread->seen = locator->pass->mixes_threads ? locator->begin : locator->end;
}

/* What the thread did on other CPUs during this chunk may have come before this, or after it. */
static void doubt_order(struct locator *locator)
{
	struct thread *thread = locator->thread;
	struct pass *pass = locator->pass;

	pass->blind_until = max_u64(pass->blind_until, locator->end);
	if (thread->life && thread->seen > locator->begin && thread->cpu != locator->cpu) {
		pass->doubts_order = true;
		if (thread->life->time > locator->begin)
			thread->life = tasks_lifetime(&locator->recording->tasks, thread->tid,
						      locator->begin);
		thread->space = lifetime_space(thread->life, locator->begin);
		thread->reached = 0;
	}
	thread->seen = locator->end;
}

void locator_start(struct locator *locator, struct thread *thread, const struct chunk *chunk,
		   u32 cpu)
{
	locator->thread = thread;
	locator->begin = chunk->begin;
	locator->end = chunk->end;
	locator->cpu = cpu;
	locator->has_arrived = false;
	thread->in_kernel = true;
	forget_regions(locator);
}

void locator_arrive(struct locator *locator)
{
	if (locator->independent || (locator->has_arrived && locator->thread->cpu == locator->cpu))
		return;
	if (locator->pass->keeps_order)
		narrow_begin(locator);
	else
		doubt_order(locator);
	locator->has_arrived = true;
	locator->thread->cpu = locator->cpu;
	forget_regions(locator);
}

static bool is_loader(const struct image *image)
{
	return !strncmp(image->name, "ld-", 3) || !strncmp(image->name, "linker", 6);
}

static bool is_library(const struct image *image)
{
	return strstr(image->name, ".so");
}

/* A static program has the loader inside it, which closes a library once it is mapped. */
static bool loads_library(const struct thread *thread, u32 number)
{
	if (number == A64_NR_CLOSE)
		return thread->last_syscall == A64_NR_MMAP && !is_library(thread->last.image);
	return number == A64_NR_MMAP && is_loader(thread->last.image);
}

void locator_lose_track(struct locator *locator, const struct chunk *chunk)
{
	if (locator->independent || locator->pass->blind_until >= chunk->end)
		return;
	locator->pass->blind_until = chunk->end;
	forget_regions(locator);
}

void locator_exception(struct locator *locator, u64 address, bool syscall)
{
	struct thread *thread = locator->thread;
	u32 number;

	if (address >= KERNEL_START)
		return;
	thread->in_kernel = true;
	thread->resume_address = address;
	if (!syscall || locator->independent)
		return;
	/* A call from code that was not decoded may have done anything. */
	if (thread->last.address + A64_SIZE != address) {
		thread->last_syscall = NO_SYSCALL;
		thread->blind_until = locator->end;
		forget_regions(locator);
		return;
	}
	number = syscall_at(&thread->last);
	if (number == A64_NR_MMAP || number == A64_NR_MPROTECT || loads_library(thread, number)) {
		thread->mapped = true;
		thread->loader_mapped |= loads_library(thread, number);
		forget_regions(locator);
	}
	thread->last_syscall = number;
}

static bool is_mapped(const struct space *space, u64 address)
{
	return space_find(space, address, ~0ULL, NULL);
}

static bool is_entry_point(const struct images *images, const struct space *space, u64 address)
{
	for (const struct mapping *mapping = space_find(space, address, 0, NULL) ?:
					     space_next(space, address, NULL, NULL);
	     mapping; mapping = space_next(space, address, mapping, NULL))
		if (image_load(images, mapping->image) &&
		    mapping->image->entry == address - mapping->bias)
			return true;
	return false;
}

/* A program that is missing has no known entry point, so the system call must serve. */
static bool enters_missing_program(const struct locator *locator, const struct space *space,
				   u64 address)
{
	const struct mapping *mapping = space_find(space, address, 0, NULL) ?:
					space_next(space, address, NULL, NULL);
	const struct thread *thread = locator->thread;
	u32 number = thread->last_syscall;

	if (number != A64_NR_EXECVE && number != A64_NR_EXECVEAT && number != NO_SYSCALL)
		return false;
	/* The kernel restarts a call by returning to its SVC. */
	return address != thread->resume_address - A64_SIZE && mapping &&
	       !image_load(&locator->recording->images, mapping->image);
}

/* The thread is back from the kernel at @address. Is that in a new program? */
static void follow_exec(struct locator *locator, u64 address)
{
	const struct images *images = &locator->recording->images;
	struct thread *thread = locator->thread;

	if (address == thread->resume_address && is_mapped(thread->space, address))
		return;
	/* A program must run before it can exec, and the next may start at the same address. */
	if (thread->ran_in != thread->space && is_entry_point(images, thread->space, address))
		return;
	for (const struct space *next = thread->space->next; next && next->time <= locator->end;
	     next = next->next) {
		/* The second test serves when the entry point is unknown or was not traced. */
		if (is_entry_point(images, next, address) ||
		    (!is_mapped(thread->space, address) && is_mapped(next, address)) ||
		    enters_missing_program(locator, next, address)) {
			thread->space = next;
			thread->last_syscall = 0;
			return;
		}
	}
}

/* The earliest time that it can be for @thread. */
static u64 earliest(const struct locator *locator, const struct thread *thread)
{
	if (locator->independent)
		return locator->end;
	/* Another CPU's chunk may have taken the thread too far. */
	return max_u64(locator->begin, thread->reached <= locator->end ? thread->reached : 0);
}

static bool has_run_in(const struct thread *thread, const struct mapping *mapping)
{
	return mapping->time <= max_u64(thread->reached, thread->space->time);
}

/* Loaders first map a file's whole extent, and give back the holes unannounced. */
static bool is_hole(const struct locator *locator, const struct mapping *mapping, u64 address)
{
	return image_load(&locator->recording->images, mapping->image) &&
	       !image_has_code_at(mapping->image, address - mapping->bias);
}

/* @new is the next mapping after @old to cover @address. Can it be taken as in force already? */
static bool supersedes(const struct locator *locator, const struct mapping *old,
		       const struct mapping *new, u64 address)
{
	/* With the same extent, it would be the same library loaded again. */
	return new->time <= locator->thread->space->time || is_hole(locator, old, address) ||
	       (same_code(old, new) && (old->start != new->start || old->end != new->end));
}

/* The mapping that the thread's own system calls have put in the place of @old, or NULL. */
static const struct mapping *find_successor(const struct locator *locator,
					    const struct mapping *old, u64 address,
					    struct extent *extent)
{
	const struct thread *thread = locator->thread;
	const struct mapping *next = old;

	/* Code runs before the thread that mapped it replaces it. */
	if (!thread->mapped || (old->tid == thread->tid && !has_run_in(thread, old)))
		return NULL;
	for (unsigned int i = 0; i < SEARCH_REACH; i++) {
		next = space_next(thread->space, address, next, extent);
		if (!next || next->time > locator->end)
			break;
		if (next->tid == thread->tid)
			return thread->loader_mapped || !is_library(next->image) ? next : NULL;
	}
	return NULL;
}

/* Moves *@found on past all that is superseded. Returns the mapping after it, or NULL. */
static const struct mapping *settle(const struct locator *locator, const struct mapping **found,
				    u64 address, struct extent *extent)
{
	const struct mapping *next;

	while ((next = space_next(locator->thread->space, address, *found, extent))) {
		if (*found && next->time > locator->end)
			return NULL;
		if (*found && !supersedes(locator, *found, next, address))
			break;
		*found = next;
	}
	return next;
}

/* Whether the thread's trace is bound to show when @mapping was made. */
static bool is_placed(const struct locator *locator, const struct mapping *mapping)
{
	return mapping->time > max_u64(locator->pass->blind_until, locator->thread->blind_until) &&
	       mapping->tid == locator->thread->tid && is_library(mapping->image);
}

/* A search for alternatives to the code at @place. */
struct search {
	const struct locator *locator;
	const struct place *place;
	struct choices *choices;
	unsigned int steps;	/* candidates so far, up to SEARCH_REACH */
};

static bool search_goes_on(struct search *search, u64 time)
{
	if (time > search->locator->end)
		return false;
	search->choices->overflows |= ++search->steps > SEARCH_REACH;
	return !search->choices->overflows;
}

static void offer(struct search *search, struct choice choice)
{
	const struct mapping *mapping = choice.mapping;
	const struct place *place = search->place;
	struct choices *choices = search->choices;

	if ((mapping->image == place->image && mapping->bias == place->address - place->offset) ||
	    is_hole(search->locator, mapping, place->address))
		return;
	for (size_t i = 0; i < choices->count; i++)
		if (same_code(choices->all[i].mapping, mapping))
			return;
	if (choices->count == MAX_CHOICES)
		choices->overflows = true;
	else
		choices->all[choices->count++] = choice;
}

/* Offer all that @life had from @time on, in @space and after each exec up to @last_exec. */
static void search_spaces(struct search *search, const struct lifetime *life,
			  const struct space *space, u64 time, u64 last_exec)
{
	u64 address = search->place->address;

	do {
		const struct mapping *mapping = space_find(space, address, time, NULL) ?:
						space_next(space, address, NULL, NULL);

		for (; mapping && search_goes_on(search, mapping->time);
		     mapping = space_next(space, address, mapping, NULL))
			offer(search, (struct choice){ life, space, mapping });
		space = space->next;
	} while (space && space->time <= last_exec && search_goes_on(search, space->time));
}

void locator_alternatives(const struct locator *locator, const struct thread *from,
			  const struct place *place, bool contradicted, struct choices *choices)
{
	const struct recording *recording = locator->recording;
	struct search search = { locator, place, choices, 0 };
	bool mixed = locator->pass->mixes_threads;
	const struct lifetime *life = locator->thread->life;
	u64 begin = locator->begin, end = locator->end;
	bool doubts_state = contradicted || !locator->pass->keeps_order;

	*choices = (struct choices){};
	/* An exec or a new thread that the trace showed is not in question. */
	if (from->life != life || (!doubts_state && from->space != locator->thread->space))
		from = locator->thread;
	search_spaces(&search, life, from->space, earliest(locator, from),
		      doubts_state ? end : locator->pass->blind_until);
	if (!doubts_state || !life)
		return;

	if (mixed)
		life = tasks_lifetime(&recording->tasks, from->tid, begin);
	do {
		search_spaces(&search, life, lifetime_space(life, begin), begin, end);
		life = life->newer;
	} while (mixed && life && search_goes_on(&search, life->time));
}

void locator_choose(struct locator *locator, const struct choice *choice)
{
	struct thread *thread = locator->thread;

	if (thread->life != choice->life)
		thread_begin(thread, choice->life, locator->begin);
	thread->space = choice->space;
	thread->ran_in = choice->space;
	thread->reached = choice->mapping->time;
	thread->in_kernel = false;
	thread->mapped = false;
	thread->loader_mapped = false;
	forget_regions(locator);
}

void locator_stay_unsure(struct locator *locator, bool space)
{
	locator->thread->blind_until = locator->end;
	if (space)
		locator->pass->blind_until = max_u64(locator->pass->blind_until, locator->end);
	forget_regions(locator);
}

bool guesses_add(struct guesses *guesses, struct place place)
{
	for (size_t i = 0; i < guesses->count; i++)
		if (guesses->all[i].image == place.image)
			return false;
	if (guesses->count == MAX_GUESSES)
		return false;
	guesses->all[guesses->count++] = place;
	return true;
}

static bool has_alternatives(const struct locator *locator, struct place place)
{
	struct choices choices;

	locator_alternatives(locator, locator->thread, &place, false, &choices);
	return choices.count || choices.overflows;
}

static void find_region(struct locator *locator, u64 address, struct region *region)
{
	const struct recording *recording = locator->recording;
	struct thread *thread = locator->thread;
	const struct space *space = thread->space;
	struct extent extent = { .end = KERNEL_START };
	u64 time = earliest(locator, thread);
	const struct mapping *found = space_find(space, address, time, &extent);
	const struct mapping *next = settle(locator, &found, address, &extent);
	const struct mapping *own = next ? find_successor(locator, found, address, &extent) : NULL;
	bool open;

	if (own) {
		found = own;
		next = settle(locator, &found, address, &extent);
	}
	*region = (struct region){ extent.start, extent.end, .image = recording->unmapped };
	if (!found)
		return;
	region->bias = found->bias;
	region->image = found->image;
	region->has_code = image_load(&recording->images, found->image);
	if (locator->independent)
		return;

	open = !locator->pass->keeps_order || (next && !is_placed(locator, next)) ||
	       (space->next && space->next->time <= locator->pass->blind_until);
	region->unsure = (own && !is_placed(locator, own)) ||
			 (open && has_alternatives(locator, place_in(region, address)));
	if (has_run_in(thread, found) || found->time > locator->end)
		return;
	thread->reached = found->time;
	/* That explains the system calls that it has made. */
	if (found->tid == thread->tid) {
		thread->mapped = false;
		thread->loader_mapped = false;
	}
	forget_regions(locator);
}

static void find_kernel_region(const struct recording *recording, u64 address,
			       struct region *region)
{
	struct mapping found;
	bool mapped = kernel_find(&recording->kernel, address, &found);

	*region = (struct region){ found.start, found.end, found.bias, .image = found.image };
	region->has_code = image_load(&recording->images, found.image) && mapped;
}

static const struct region *get_region(struct locator *locator, u64 address)
{
	struct region *region, found;

	for (size_t i = 0; i < ARRAY_SIZE(locator->recent); i++) {
		region = &locator->recent[i];
		if (region_has(region, address))
			return region;
	}

	if (address < KERNEL_START)
		find_region(locator, address, &found);
	else
		find_kernel_region(locator->recording, address, &found);
	region = &locator->recent[locator->nr_found++ % ARRAY_SIZE(locator->recent)];
	*region = found;
	return region;
}

const struct region *locate(struct locator *locator, u64 address)
{
	struct thread *thread = locator->thread;
	const struct region *region;

	/* Not in locator_start(): a CPU reads its next context before the thread gets there. */
	locator_arrive(locator);
	lifetime_catch_up(locator);
	if (thread->space->next && thread->space->next->time <= locator->begin)
		thread->space = lifetime_space(thread->life, locator->begin);
	if (thread->in_kernel && address < KERNEL_START) {
		lifetime_follow(locator, address);
		thread->in_kernel = false;
		if (thread->space->next)
			follow_exec(locator, address);
		thread->ran_in = thread->space;
	}
	/* The exec may have been on another CPU, with nothing traced here in between. */
	if (locator->space != thread->space) {
		locator->space = thread->space;
		forget_regions(locator);
	}
	region = get_region(locator, address);
	if (region->unsure && region->has_code)
		guesses_add(&locator->guesses, place_in(region, address));
	return region;
}

struct place locate_handler(struct locator *locator, u64 address)
{
	struct region region = { .image = locator->recording->unmapped };

	if (address >= KERNEL_START)
		find_kernel_region(locator->recording, address, &region);
	return place_in(&region, address);
}

struct place locate_sample(const struct recording *recording, const struct sample *sample)
{
	const struct chunk moment = { .begin = sample->time, .end = sample->time };
	struct thread thread = thread_at(&recording->tasks, sample->tid, sample->time);
	struct locator locator = { .recording = recording, .independent = true };

	if (!thread.life)
		thread = thread_at(&recording->tasks, sample->pid, sample->time);
	locator_start(&locator, &thread, &moment, NO_CPU);
	return place_in(locate(&locator, sample->ip), sample->ip);
}
