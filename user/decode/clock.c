// SPDX-License-Identifier: GPL-2.0
/*
 * A first pass notes where in the code each timestamp came, and where trace broke off.
 * The second pass then interpolates between those marks.
 */
#include <stdint.h>

#include "decode/clock.h"

/* For want of anything better, an instruction takes a nanosecond. */
#define USUAL_PACE	0.25

void clock_turn_to(struct clock *clock, const struct chunk *chunk, u32 cpu)
{
	clock->current = table_get(&clock->segments, (struct key){ (uintptr_t)chunk, cpu },
				   sizeof(*clock->current));
	clock->current->chunk = chunk;
}

static void on_stretch(void *clock, const struct chunk *chunk, u32 cpu)
{
	clock_turn_to(clock, chunk, cpu);
}

static void add_mark(struct segment *segment, u64 position, u64 time, bool is_break)
{
	*APPEND(segment->marks, segment->nr_marks) = (struct mark){ position, time, is_break };
}

static void on_range(void *context, const struct range *range)
{
	struct segment *segment = ((struct clock *)context)->current;

	if (range->resumed && segment->size)
		add_mark(segment, segment->size, 0, true);
	segment->size += range->size;
}

/* A unit gives 0 if it has no clock, and damage may give any value. */
static void on_timestamp(void *context, u64 value)
{
	struct segment *segment = ((struct clock *)context)->current;

	if (!value || value < segment->last)
		return;
	segment->first = segment->first ?: value;
	segment->last = value;
	add_mark(segment, segment->size, value, false);
}

struct consumer clock_consumer(struct clock *clock)
{
	return (struct consumer){
		.context = clock,
		.stretch = on_stretch,
		.range = on_range,
		.timestamp = on_timestamp,
	};
}

static void find_begins(struct clock *clock, const struct recording *recording)
{
	u8 *units = xcalloc(recording->nr_chunks, sizeof(*units));
	struct segment *segment;

	table_for_each(segment, &clock->segments)
		units[segment->chunk - recording->chunks]++;
	table_for_each(segment, &clock->segments) {
		const struct chunk *chunk = segment->chunk;
		size_t after = absences_after(&clock->absences, chunk->tid, chunk->end);
		const struct absence *last = after ? &clock->absences.all[after - 1] : NULL;

		segment->begins_then = !recording->cpu_wide && last && last->tid == chunk->tid &&
				       last->ends_chunk && last->to > chunk->begin &&
				       units[chunk - recording->chunks] == 1;
		segment->begin = segment->begins_then ? last->to : chunk->begin;
	}
	free(units);
}

/* The nanoseconds that a byte of code takes where trace does not break off. */
static double find_pace(const struct clock *clock)
{
	const struct segment *segment;
	double time = 0, size = 0, least = 0;

	table_for_each(segment, &clock->segments) {
		u64 length = segment->chunk->end - segment->begin;
		double most = segment->size ? (double)length / (double)segment->size : 0;

		if (segment->begin && segment->size && (!least || most < least))
			least = most;
		for (size_t i = 1; i < segment->nr_marks; i++) {
			const struct mark *to = &segment->marks[i], *from = to - 1;

			if (from->is_break || to->is_break || from->position == to->position)
				continue;
			time += (double)(to->time - from->time);
			size += (double)(to->position - from->position);
		}
	}
	return time ? time / size : least ?: USUAL_PACE;
}

static u64 duration(double pace, u64 size, u64 most)
{
	return pace * (double)size < (double)most ? (u64)(pace * (double)size) : most;
}

/*
 * Add the marks up to @to, whose time is known. Before the last break the code follows the
 * mark before it at its usual pace, and after that it leads up to @to.
 */
static void add_known(struct segment *segment, const struct mark *last_break, struct mark to,
		      double pace)
{
	struct mark from = segment->marks[segment->nr_marks - 1];

	to.time = max_u64(to.time, from.time);
	if (last_break) {
		u64 at = last_break->position;

		from.time += duration(pace, at - from.position, to.time - from.time);
		add_mark(segment, at, from.time, false);
		from.time = to.time - duration(pace, to.position - at, to.time - from.time);
		add_mark(segment, at, from.time, false);
	}
	add_mark(segment, to.position, to.time, false);
}

/* Replace the marks by ones that all have a time, from the segment's start to its end. */
static void settle(struct segment *segment, bool has_bounds, double pace)
{
	const struct mark start = { .is_break = true }, end = { segment->size, 0, true };
	const struct mark *last_break = segment->last || !segment->begins_then ? &start : NULL;
	struct mark *marks = segment->marks;
	size_t count = segment->nr_marks;

	segment->marks = NULL;
	segment->nr_marks = 0;
	add_mark(segment, 0, has_bounds && !segment->last ? segment->begin : 0, false);
	for (size_t i = 0; segment->last && i < count; i++) {
		if (!marks[i].is_break)
			add_known(segment, last_break, marks[i], pace);
		/* What ran before the first timestamp has nothing earlier to follow. */
		if (!marks[i].is_break)
			last_break = NULL;
		else if (last_break != &start)
			last_break = &marks[i];
	}
	add_known(segment, segment->last ? &end : last_break,
		  (struct mark){ segment->size, has_bounds ? segment->chunk->end : ~0ULL, false },
		  pace);
	free(marks);
}

static u64 longest_between_marks(const struct segment *segment)
{
	u64 longest = 0;

	for (size_t i = 1; i < segment->nr_marks; i++)
		if (segment->marks[i].position > segment->marks[i - 1].position)
			longest = max_u64(longest,
					  segment->marks[i].time - segment->marks[i - 1].time);
	return longest;
}

int clock_finish(struct clock *clock, const struct recording *recording, struct error *error)
{
	struct segment *segment;
	double pace;

	clock->absences = absences_find(recording);
	find_begins(clock, recording);
	clock_calibrate(clock, recording);
	if (clock->source == CLOCK_OF_RECORDS && !recording->file.timed)
		return fail(error, "%s has no times: its trace has no timestamps, and %s",
			    recording->file.path,
			    recording->options->dump ? "a dump has no records" :
						       "its records have none; record with -T");

	pace = find_pace(clock);
	table_for_each(segment, &clock->segments) {
		bool has_bounds = clock->source != CLOCK_UNCALIBRATED;

		settle(segment, has_bounds || !segment->last, pace);
		clock->longest = max_u64(clock->longest, longest_between_marks(segment));
		if (!segment->last && segment->size && segment->begin)
			clock->longest = max_u64(clock->longest,
						 segment->chunk->end - segment->begin);
	}
	return 0;
}

void clock_free(struct clock *clock)
{
	struct segment *segment;

	table_for_each(segment, &clock->segments)
		free(segment->marks);
	table_free(&clock->segments);
	free(clock->absences.all);
}

char *clock_describe(const struct clock *clock)
{
	double error = (double)clock->error / 1000, longest = (double)clock->longest / 1000;

	switch (clock->source) {
	case CLOCK_OF_KERNEL:
		return xasprintf("the trace's timestamps are the kernel's clock; between them, times are interpolated over at most %.1f us",
				 longest);
	case CLOCK_IN_STEP:
		return xasprintf("the trace's timestamps are calibrated against the AUX records, and may all be late by about %.1f us; between them, times are interpolated over at most %.1f us",
				 error, longest);
	case CLOCK_OUT_OF_STEP:
		return xasprintf("the trace's timestamps do not keep step with the kernel's clock, so each AUX record is placed by its end, and may be late by %.1f us; between them, times are interpolated over at most %.1f us",
				 error, longest);
	case CLOCK_UNCALIBRATED:
		return xstrdup("nothing gives the rate of the trace's timestamps, so each of their ticks is shown as a nanosecond");
	default:
		return xasprintf("the trace has no timestamps, or they stand still, so times are interpolated within each AUX record, over at most %.1f us",
				 longest);
	}
}

void clock_report(const struct clock *clock)
{
	char *text = clock_describe(clock);

	tell("%s", text);
	free(text);
}

/* The time at @position, which lies between the mark @to and the one before. */
static u64 interpolate(const struct mark *to, u64 position)
{
	const struct mark *from = to - 1;

	if (position >= to->position)
		return to->time;
	return from->time + (u64)((double)(to->time - from->time) *
				  (double)(position - from->position) /
				  (double)(to->position - from->position));
}

struct interval clock_advance(struct clock *clock, u64 size)
{
	struct segment *segment = clock->current;
	const struct mark *marks = segment->marks;
	size_t next = segment->next_mark, last = segment->nr_marks - 1;
	struct interval period;

	while (next < last && marks[next].position <= segment->position)
		next++;
	period.start = interpolate(&marks[next], segment->position);
	segment->position += size;
	while (next < last && marks[next].position < segment->position)
		next++;
	period.end = interpolate(&marks[next], segment->position);
	segment->next_mark = next;
	return period;
}
