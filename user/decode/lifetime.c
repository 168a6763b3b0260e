// SPDX-License-Identifier: GPL-2.0
/*
 * Works out which of the threads that had one TID is running.
 *
 * Trace names a thread by its TID, which the kernel reuses. If an AUX record holds
 * only one thread, its time says which. Any other record may hold several threads
 * with the same TID. There a thread ends with its call of exit, or, if
 * it was killed, where its TID returns from a clone that it did not call.
 */
#include "decode/lifetime.h"
#include "image/a64.h"

#define A64_NR_EXIT		93
#define A64_NR_EXIT_GROUP	94
#define A64_NR_RT_SIGRETURN	139
#define A64_NR_CLONE		220
#define A64_NR_CLONE3		435
#define A64_SVC_0		0xd4000001
/* How many instructions before an SVC its number is looked for. */
#define SYSCALL_REACH		12
/* How many later threads with the same TID are tried. */
#define LIFETIME_REACH		16

static bool is_svc(const struct image *image, u64 offset)
{
	return image && offset < image->size && image->size - offset >= A64_SIZE &&
	       a64_read(image->bytes + offset) == A64_SVC_0;
}

u32 syscall_at(const struct place *place)
{
	unsigned int number;

	if (!is_svc(place->image, place->offset))
		return NO_SYSCALL;
	for (u64 back = A64_SIZE; back <= SYSCALL_REACH * A64_SIZE && back <= place->offset;
	     back += A64_SIZE) {
		if (a64_selects_syscall(place->image->bytes + place->offset - back, &number))
			return number;
		if (is_svc(place->image, place->offset - back))
			break;
	}
	return NO_SYSCALL;
}

void lifetime_catch_up(struct locator *locator)
{
	struct thread *thread = locator->thread;
	const struct lifetime *life = thread->life;
	u64 time = !locator->independent && locator->pass->mixes_threads ? locator->begin :
									   locator->end;

	if (!life || (!life->newer && life->time <= locator->end))
		return;
	/* Another CPU's chunk may have taken the thread too far. */
	if (life->time > locator->end || life->newer->time <= time)
		life = tasks_lifetime(&locator->recording->tasks, thread->tid, time);
	if (life->exit && life->exit <= time && life->newer && life->newer->time <= locator->end)
		life = life->newer;
	if (life != thread->life)
		thread_begin(thread, life, locator->begin);
}

/*
 * Could @life have made its first step at @address? A wrapper of many system calls
 * does not show which it made, so it counts only if a new thread @is_due anyway.
 */
static bool starts_at(const struct locator *locator, const struct lifetime *life, u64 address,
		      bool is_due)
{
	struct place svc = { .address = address - A64_SIZE };
	const struct mapping *mapping = space_find(life->first, svc.address, life->time, NULL);
	u32 number;

	if (!mapping || !image_load(&locator->recording->images, mapping->image))
		return false;
	svc.offset = svc.address - mapping->bias;
	svc.image = mapping->image;
	number = syscall_at(&svc);
	return is_svc(svc.image, svc.offset) &&
	       (number == A64_NR_CLONE || number == A64_NR_CLONE3 ||
		(number == NO_SYSCALL && is_due));
}

void lifetime_follow(struct locator *locator, u64 address)
{
	struct thread *thread = locator->thread;
	const struct lifetime *life = thread->life, *newer = life ? life->newer : NULL;
	bool exited;
	u32 number;

	if (!newer || newer->time > locator->end)
		return;
	number = syscall_at(&thread->last);
	exited = number == A64_NR_EXIT || number == A64_NR_EXIT_GROUP;
	if (!exited && (address == thread->resume_address || number == A64_NR_RT_SIGRETURN))
		return;
	if (!thread->ran_in && life->active > locator->begin &&
	    starts_at(locator, life, address, true))
		return;

	/* Some never come to user space: kernel threads, and those that are killed at once. */
	for (unsigned int i = 0; i < LIFETIME_REACH && newer && newer->time <= locator->end; i++) {
		if (starts_at(locator, newer, address, exited || !thread->ran_in)) {
			thread_begin(thread, newer, locator->begin);
			return;
		}
		newer = newer->newer;
	}
	if (exited)
		thread_begin(thread, life->newer, locator->begin);
}

void lifetime_take_over_leader(const struct locator *locator)
{
	struct thread *thread = locator->thread, *leader;
	const struct lifetime *life = thread->life;
	u32 pid;

	/* An exec ends all other threads, so this one made it. */
	if (!life || thread->space == life->first || thread->tid == life->process->pid)
		return;
	pid = life->process->pid;
	leader = pass_thread(locator->pass, pid, life->first->time);
	thread->leads |= leader->space->time < thread->space->time;
	/* Without timestamps, later trace may have been decoded already. */
	if (!thread->leads || leader->space->time > thread->space->time)
		return;
	*leader = *thread;
	leader->tid = pid;
	leader->life = tasks_lifetime(&locator->recording->tasks, pid, thread->space->time);
}
