// SPDX-License-Identifier: GPL-2.0
/* Turns the walker's addresses into ranges and branches, and puts those in the hold. */
#include "decode/stream.h"

/* After a contradiction, so many addresses must fit a binary before it counts again. */
#define CONFIRMATIONS	16

/* A dump without context IDs does not say that two CPUs ran the same thread. */
static void switch_thread(struct stream *stream, u32 tid)
{
	const struct tasks *tasks = &stream->locator.recording->tasks;
	const struct chunk *chunk = stream->chunk;
	struct thread *thread = &stream->own;

	if (stream->locator.independent || (tasks->only_space && tid == NO_TID))
		*thread = thread_at(tasks, tid, chunk->end);
	else
		thread = pass_thread(stream->locator.pass, tid, chunk->begin);
	locator_start(&stream->locator, thread, chunk, stream->unit->cpu);
	stream->resumed = true;
	stream->handler = 0;
}

/* Without context IDs, the trace is that of the thread that the AUX record names. */
struct thread *stream_thread(struct stream *stream)
{
	if (!stream->locator.thread)
		switch_thread(stream, stream->chunk->tid);
	return stream->locator.thread;
}

const struct region *stream_code(struct stream *stream, u64 address, u64 *size)
{
	const struct region *region;
	const struct image *image;
	u64 offset;

	stream_thread(stream);
	region = locate(&stream->locator, address);
	image = region->image;
	offset = address - region->bias;
	*size = 0;
	/* A copy of memory has no ELF header, and may hold code of any instruction set. */
	if (region->has_code && (image->a32 == stream->a32 || !image->elf) && offset < image->size)
		*size = min_u64(region->end - address, image->size - offset);
	return region;
}

static struct held *hold(struct stream *stream, enum held_kind kind)
{
	return hold_add(stream->hold, kind, stream_thread(stream)->tid);
}

/* A branch is complete once the trace shows where the thread went. */
static void arrive(struct stream *stream, struct place place)
{
	const struct consumer *consumer = stream->consumer;
	struct thread *thread = stream->locator.thread;

	/* Where a filter, a strobe or a pause let trace resume is not the branch's target. */
	if (stream->resumed && thread->leaving < BRANCH_SYSCALL)
		thread->leaving = BRANCH_NONE;
	if (consumer->branch && thread->leaving && !stream->broken)
		hold(stream, HELD_BRANCH)->branch = (struct branch){
			thread->tid, stream->unit->cpu, thread->leaving, thread->last, place
		};
	thread->leaving = BRANCH_NONE;
	stream->handler = 0;
}

static void enter(struct stream *stream, struct place first)
{
	arrive(stream, first);
	stream->resumed = false;
	stream->broken = false;
	stream->has_ranges = true;
}

void stream_enter(struct stream *stream, struct place first)
{
	bool resumed = stream->resumed || stream->broken;
	struct held *item;

	enter(stream, first);
	item = hold(stream, HELD_STEPS);
	item->range.start = first;
	item->range.resumed = resumed;
}

void stream_arrive(struct stream *stream, u64 address)
{
	stream_thread(stream);
	arrive(stream, place_in(locate(&stream->locator, address), address));
}

void stream_leave(struct stream *stream, struct place last, enum branch_kind leaving)
{
	stream->locator.thread->last = last;
	stream->locator.thread->leaving = leaving;
}

void stream_skip(struct stream *stream, struct place place, enum held_kind reason)
{
	hold(stream, reason)->place = place;
	stream_leave(stream, (struct place){}, BRANCH_NONE);
	stream->resumed = true;
}

struct place stream_miss(struct stream *stream, u64 address)
{
	struct place place;

	stream_thread(stream);
	place = place_in(locate(&stream->locator, address), address);
	arrive(stream, place);
	stream_skip(stream, place, HELD_MISS);
	return place;
}

void stream_contradict(struct stream *stream, struct place place)
{
	hold_retract(stream->hold, stream->hold->confirmed);
	stream_skip(stream, place, HELD_CONTRADICTION);
	stream->hold->confirmed = stream->hold->end;
	/* The kernel patches its text here and there, which says nothing against the rest. */
	if (place.address >= KERNEL_START)
		return;
	suspects_add(&stream->suspects, place.image, CONFIRMATIONS);
	if (!stream->contradiction.image)
		stream->contradiction = place;
}

void stream_run(struct stream *stream, const struct sequence *sequence)
{
	struct range range = {
		.tid = stream_thread(stream)->tid,
		.cpu = stream->unit->cpu,
		.thumb = sequence->thumb,
	};

	/* Straight-line code can run on into the next mapping. */
	for (u64 address = sequence->start; address < sequence->end; address += range.size) {
		const struct region *region = stream_code(stream, address, &range.size);
		bool ends = range.size >= sequence->end - address;

		range.size = min_u64(range.size, sequence->end - address);
		if (!range.size || range.size % (range.thumb ? 2 : 4)) {
			stream_miss(stream, address);
			return;
		}
		range.start = place_in(region, address);
		range.taken = ends && sequence->leaving;
		range.resumed = stream->resumed || stream->broken;
		enter(stream, range.start);
		hold(stream, HELD_RANGE)->range = range;
		if (ends)
			stream_leave(stream, place_in(region, sequence->end - sequence->last_size),
				     sequence->leaving);
	}
}

static void note_fault(struct stream *stream, unsigned int number, u64 address)
{
	static const char * const kinds[] = {
		[3] = "trap", [6] = "debug", [7] = "debug", [10] = "alignment",
		[11] = "instruction", [12] = "data", [EXCEPTION_IRQ] = FAULT_INTERRUPT,
	};
	struct place place;
	struct held *item;

	if (number >= ARRAY_SIZE(kinds) || !kinds[number] ||
	    (number == EXCEPTION_IRQ && !stream->consumer->interrupts))
		return;
	place = place_in(locate(&stream->locator, address), address);
	if (!stream->consumer->fault)
		return;
	item = hold(stream, HELD_FAULT);
	item->fault.place = place;
	item->fault.kind = kinds[number];
}

void stream_exception(struct stream *stream, unsigned int number, u64 resume)
{
	bool syscall = number == EXCEPTION_CALL;
	struct thread *thread = stream_thread(stream);

	/* It came between a branch and its target. */
	if (thread->leaving && thread->leaving < BRANCH_SYSCALL)
		arrive(stream, place_in(locate(&stream->locator, resume), resume));
	/* A new program can fault on its first instruction. */
	if (thread->in_kernel)
		locate(&stream->locator, resume);
	note_fault(stream, number, resume);
	locator_exception(&stream->locator, resume, syscall);
	if (thread->last.image && !thread->leaving)
		thread->leaving = syscall ? BRANCH_SYSCALL : BRANCH_EXCEPTION;
}

void stream_trace_on(struct stream *stream, bool was_running)
{
	const struct thread *thread = stream->locator.thread;

	/* The trace gave the address of a handler, which ran untraced. */
	if (thread && stream->handler)
		arrive(stream, locate_handler(&stream->locator, stream->handler));
	/* A filter, a strobe or a pause has hidden some of the program. */
	else if (thread && was_running && !thread->in_kernel)
		locator_lose_track(&stream->locator, stream->chunk);
	stream->resumed = true;
}

u32 stream_tid(const struct stream *stream, const u32 *context_id, const u32 *vmid)
{
	const u32 *tid = unit_pick_tid(stream->unit, context_id, vmid);

	/* Only a whole CPU's trace includes the idle task; otherwise the kernel set no ID. */
	return tid && (*tid || stream->locator.recording->cpu_wide) ? *tid : NO_TID;
}

void stream_context(struct stream *stream, bool a64, u32 tid)
{
	const struct thread *thread = stream->locator.thread;

	stream->a32 = !a64;
	if (tid != NO_TID && (!thread || thread->tid != tid))
		switch_thread(stream, tid);
}

void stream_cycles(struct stream *stream, u32 count)
{
	if (stream->consumer->cycles && stream->has_ranges)
		hold(stream, HELD_CYCLES)->cycles = count;
}

/* A timestamp can come before any context, so it must not decide the thread. */
void stream_timestamp(struct stream *stream, u64 value)
{
	if (stream->consumer->timestamp)
		hold_add(stream->hold, HELD_TIMESTAMP, NO_TID)->timestamp = value;
}

void stream_break(struct stream *stream)
{
	stream->broken = true;
	if (stream->locator.thread)
		stream->locator.thread->in_kernel = true;
	locator_lose_track(&stream->locator, stream->chunk);
}

void stream_release(struct stream *stream)
{
	const struct consumer *consumer = stream->consumer;

	if (consumer->stretch)
		consumer->stretch(consumer->context, stream->chunk, stream->unit->cpu);
	hold_release(stream->hold, &stream->suspects, stream->locator.pass, consumer,
		     stream->unit->cpu);
	stream->contradiction = (struct place){};
}
