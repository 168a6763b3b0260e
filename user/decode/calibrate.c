// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the trace's timestamps into perf times. The side-band records bound them: a
 * segment's last timestamp came before its AUX record, and its first after its beginning.
 */
#include "decode/clock.h"

#define SOURCE_VIRTUAL	1
/* How far a conversion may break those bounds, in ns. */
#define TOLERANCE	20000

/* A perf time is @time + (timestamp - @stamp) * @rate, unless @kernel is set. */
struct scale {
	const struct time_conv_body *kernel;
	u64 stamp, time;
	double rate;
};

/* The segments that have timestamps. */
struct stamped {
	struct segment **all;	/* sorted by their last timestamp */
	size_t count;
};

static u64 convert(const struct scale *scale, u64 stamp)
{
	const struct time_conv_body *kernel = scale->kernel;
	double time;

	if (kernel) {
		if (kernel->is_short)
			stamp = kernel->cycles + ((stamp - kernel->cycles) & kernel->mask);
		return kernel->zero + (stamp >> kernel->shift) * kernel->mult +
		       ((stamp & (BIT_ULL(kernel->shift) - 1)) * kernel->mult >> kernel->shift);
	}
	time = (double)(s64)(stamp - scale->stamp) * scale->rate;
	if (time < -(double)scale->time)
		return 0;
	return time < 0x1p62 ? scale->time + (s64)time : ~0ULL;
}

static void apply(struct segment *segment, const struct scale *scale)
{
	for (size_t i = 0; i < segment->nr_marks; i++)
		if (!segment->marks[i].is_break)
			segment->marks[i].time = convert(scale, segment->marks[i].time);
}

/* Whether @scale keeps the bounds. If so, *@slack is how much earlier all times could be. */
static bool fits(const struct stamped *stamped, const struct scale *scale, u64 *slack)
{
	*slack = ~0ULL;
	for (size_t i = 0; i < stamped->count; i++) {
		const struct segment *segment = stamped->all[i];
		u64 first = convert(scale, segment->first);

		if (first + TOLERANCE < segment->begin ||
		    convert(scale, segment->last) > segment->chunk->end + TOLERANCE)
			return false;
		*slack = min_u64(*slack, first - min_u64(first, segment->begin));
	}
	return true;
}

/* Returns false unless the timestamps are from the counter that the kernel keeps time by. */
static bool read_time_conv(const struct recording *recording, struct time_conv_body *body)
{
	struct cursor data = recording->file.data;
	struct error ignored = {};	/* opening the recording has read every record */
	struct record record;

	for (size_t i = 0; i < recording->units.count; i++)
		if (recording->units.all[i].timestamp_source != SOURCE_VIRTUAL)
			return false;
	while (perf_file_next(&recording->file, &data, &record, &ignored) > 0) {
		if (record.header.type != RECORD_TIME_CONV)
			continue;
		/* Older recorders wrote only the first three members. */
		*body = (struct time_conv_body){};
		take(&record.body, body, min_u64(record.body.left, sizeof(*body)));
		return body->mult && body->shift < 64;
	}
	return false;
}

static double slope(const struct segment *a, const struct segment *b)
{
	return (double)(s64)(b->chunk->end - a->chunk->end) / (double)(b->last - a->last);
}

/*
 * The latest line that has no timestamp after its AUX record: the edge of their lower
 * convex hull that lies under the middle of the trace. Returns false if there is none.
 */
static bool fit_line(const struct stamped *stamped, struct scale *scale)
{
	struct segment **hull = (struct segment **)xcalloc(stamped->count, sizeof(*hull));
	u64 middle = stamped->all[0]->last / 2 + stamped->all[stamped->count - 1]->last / 2;
	size_t count = 0, edge = 0;

	for (size_t i = 0; i < stamped->count; i++) {
		struct segment *next = stamped->all[i];

		if (count && next->last == hull[count - 1]->last)
			continue;
		while (count > 1 &&
		       slope(hull[count - 2], hull[count - 1]) >= slope(hull[count - 1], next))
			count--;
		hull[count++] = next;
	}
	while (edge + 2 < count && hull[edge + 1]->last < middle)
		edge++;
	*scale = (struct scale){ .stamp = hull[edge]->last, .time = hull[edge]->chunk->end };
	if (count > 1)
		scale->rate = slope(hull[edge], hull[edge + 1]);
	free((void *)hull);
	return scale->rate > 0;
}

/* The highest rate at which the longer segments fit between their bounds. */
static double highest_rate(const struct stamped *stamped)
{
	u64 longest = 0;
	double rate = 0;

	for (size_t i = 0; i < stamped->count; i++)
		if (stamped->all[i]->begin)
			longest = max_u64(longest, stamped->all[i]->last - stamped->all[i]->first);
	for (size_t i = 0; i < stamped->count; i++) {
		const struct segment *segment = stamped->all[i];
		u64 ticks = segment->last - segment->first;
		double most;

		if (!segment->begin || ticks <= longest / 16)
			continue;
		most = (double)(segment->chunk->end - segment->begin) / (double)ticks;
		rate = rate && rate < most ? rate : most;
	}
	return rate;
}

/* Each chunk's last timestamp is put at its AUX record. */
static void place_each_chunk(struct clock *clock, const struct recording *recording,
			     const struct stamped *stamped, double rate)
{
	u64 *lasts = xcalloc(recording->nr_chunks, sizeof(*lasts));

	for (size_t i = 0; i < stamped->count; i++)
		lasts[stamped->all[i]->chunk - recording->chunks] = stamped->all[i]->last;
	for (size_t i = 0; i < stamped->count; i++) {
		struct segment *segment = stamped->all[i];
		const struct chunk *chunk = segment->chunk;
		const struct scale scale = {
			NULL, lasts[chunk - recording->chunks], chunk->end, rate
		};
		u64 first = convert(&scale, segment->first);

		if (segment->begin && segment->begin < first)
			clock->error = max_u64(clock->error, first - segment->begin);
		apply(segment, &scale);
	}
	free(lasts);
}

static int compare_lasts(const void *left, const void *right)
{
	const struct segment *a = *(struct segment * const *)left;
	const struct segment *b = *(struct segment * const *)right;

	return compare_u64(a->last, b->last) ?: compare_u64(a->chunk->end, b->chunk->end);
}

static enum clock_source choose_scale(const struct recording *recording,
				      const struct stamped *stamped, struct scale *scale,
				      struct time_conv_body *kernel, u64 *error)
{
	u64 slack;

	*scale = (struct scale){ .rate = 1 };
	if (!recording->file.timed)
		return CLOCK_UNCALIBRATED;

	scale->kernel = kernel;
	if (read_time_conv(recording, kernel) && fits(stamped, scale, &slack))
		return CLOCK_OF_KERNEL;
	if (fit_line(stamped, scale) && fits(stamped, scale, &slack)) {
		*error = slack;
		return CLOCK_IN_STEP;
	}
	*scale = (struct scale){ .rate = highest_rate(stamped) };
	if (scale->rate)
		return CLOCK_OUT_OF_STEP;
	scale->rate = 1;
	return CLOCK_UNCALIBRATED;
}

/* A generator that has stopped gives every record the same timestamp. */
static bool stands_still(const struct stamped *stamped)
{
	for (size_t i = 0; i < stamped->count; i++)
		if (stamped->all[i]->first != stamped->all[stamped->count - 1]->last)
			return false;
	return stamped->count > 1;
}

void clock_calibrate(struct clock *clock, const struct recording *recording)
{
	struct time_conv_body kernel;
	struct stamped stamped = {};
	struct segment *segment;
	struct scale scale;

	table_for_each(segment, &clock->segments)
		if (segment->last)
			*APPEND(stamped.all, stamped.count) = segment;
	clock->source = CLOCK_OF_RECORDS;
	if (!stamped.count)
		return;
	sort((void *)stamped.all, stamped.count, sizeof(*stamped.all), compare_lasts);

	if (recording->file.timed && stands_still(&stamped)) {
		for (size_t i = 0; i < stamped.count; i++)
			stamped.all[i]->last = 0;
		free((void *)stamped.all);
		return;
	}

	clock->source = choose_scale(recording, &stamped, &scale, &kernel, &clock->error);
	if (clock->source == CLOCK_OUT_OF_STEP)
		place_each_chunk(clock, recording, &stamped, scale.rate);
	else
		for (size_t i = 0; i < stamped.count; i++)
			apply(stamped.all[i], &scale);
	free((void *)stamped.all);
}
