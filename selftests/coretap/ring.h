/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fixture for tests that trace themselves on a per-CPU sink, and so know
 * exactly how much has been read at any moment.
 */
#ifndef RING_H
#define RING_H

#include <sys/timerfd.h>

#include "reader.h"

/* The driver copies short batches, so a case needs the large ring to be written in place. */
#define SMALL_RING	whole_pages(32 * KIB)
#define LARGE_RING	(512 * KIB)

static size_t whole_pages(size_t size)
{
	return size + -size % getpagesize();
}

static const char * const knobs[] = { "drain_rate", "poll_limit", "reader_wait_ms", "in_place" };

FIXTURE(ring) {
	struct perf_event_attr attr;		/* the event that begin() opens */
	struct reader reader;			/* the reader of that event */
	char sink[NAME_SIZE];			/* the sink of the CPU that the case is on */
	bool in_place;				/* the sink writes straight into the ring */
	long long knobs[ARRAY_SIZE(knobs)];	/* the sink's settings, to be restored */
	long long gaps;				/* stats/gaps before the current recording */
	long long bytes;			/* stats/bytes at the start of the case */
	long long copied;			/* stats/bytes_copied at the start of the case */
};

FIXTURE_VARIANT(ring) {
	int index;	/* which CPU to run on, for nth_cpu() */
	bool in_place;	/* the value for the sink's in_place setting */
};

FIXTURE_VARIANT_ADD(ring, cpu0) { 0, true };
FIXTURE_VARIANT_ADD(ring, cpu1) { 1, true };
FIXTURE_VARIANT_ADD(ring, cpu0_copied) { 0, false };
FIXTURE_VARIANT_ADD(ring, cpu1_copied) { 1, false };
/* On a board that mixes them, this one has an ETF. */
FIXTURE_VARIANT_ADD(ring, last_cpu) { INT_MAX, true };

FIXTURE_SETUP(ring)
{
	int cpu = nth_cpu(variant->index);

	self->attr = user_trace(_metadata);
	if (!find_per_cpu_sink(cpu, self->sink))
		SKIP(return, "needs a sink for each CPU");
	if (variant->in_place && sink_read(self->sink, "in_place") >= 0 && kernel_before("5.2"))
		SKIP(return, "this kernel's rings are too scattered to write in place");
	move_to(cpu);

	for (size_t i = 0; i < ARRAY_SIZE(knobs); i++)
		self->knobs[i] = sink_read(self->sink, knobs[i]);
	self->in_place = sink_write(self->sink, "in_place", variant->in_place) &&
			 variant->in_place;
	self->gaps = sink_read(self->sink, "stats/gaps");
	self->bytes = sink_read(self->sink, "stats/bytes");
	self->copied = sink_read(self->sink, "stats/bytes_copied");
}

FIXTURE_TEARDOWN(ring)
{
	for (size_t i = 0; i < ARRAY_SIZE(knobs); i++)
		if (self->knobs[i] >= 0)
			EXPECT_TRUE(sink_write(self->sink, knobs[i], self->knobs[i]));
}

static struct reader *begin(struct __test_metadata *_metadata, struct _test_data_ring *self,
			    size_t size)
{
	reader_open(_metadata, &self->reader, &self->attr, THIS_THREAD, size);
	reader_start(&self->reader);
	return &self->reader;
}

/* Returns the number of gaps, on which the flags and the counter must agree. */
static int end(struct __test_metadata *_metadata, struct _test_data_ring *self)
{
	long long counted;

	reader_stop(&self->reader);
	reader_close(&self->reader);
	counted = sink_read(self->sink, "stats/gaps") - self->gaps;
	self->gaps += counted;
	EXPECT_EQ(reader_gaps(&self->reader), counted);
	return counted;
}

/* Expects @wanted gaps, to which only a late timer may add. Returns the number found. */
static int end_with_gaps(struct __test_metadata *_metadata, struct _test_data_ring *self,
			 int wanted)
{
	int gaps = end(_metadata, self);

	EXPECT_GE(gaps, wanted);
	if (timers_are_punctual())
		EXPECT_EQ(gaps, wanted);
	return gaps;
}

/* Where the sink writes in place, less than @percent was copied; elsewhere, all. */
static void expect_copied(struct __test_metadata *_metadata, struct _test_data_ring *self,
			  int percent)
{
	long long bytes = sink_read(self->sink, "stats/bytes") - self->bytes;
	long long copied = sink_read(self->sink, "stats/bytes_copied") - self->copied;

	/* A late timer can leave the ring too full to write in place. */
	if (self->in_place && timers_are_punctual())
		EXPECT_LT(copied, bytes * percent / 100)
			TH_LOG("%lld drains so far", sink_read(self->sink, "stats/drains"));
	if (!self->in_place)
		EXPECT_EQ(copied, bytes);
}

/* A copy of each byte of trace, made soon after it was handed over. */
struct shadow {
	unsigned char bytes[LARGE_RING];	/* the trace, at the same offsets as in the ring */
	__u64 end;				/* AUX position up to which it has been copied */
};

static void shadow_update(struct shadow *shadow, const struct reader *reader)
{
	for (__u64 head = reader_head(reader); shadow->end < head; shadow->end += FRAME_SIZE) {
		size_t offset = shadow->end % reader->size;

		memcpy(shadow->bytes + offset, reader->aux + offset, FRAME_SIZE);
	}
}

static void expect_unread_intact(const struct shadow *shadow, const struct reader *reader)
{
	struct __test_metadata *_metadata = reader->test;
	__u64 pos = reader->header->aux_tail;

	ASSERT_LE(reader_head(reader), pos + reader->size);
	for (; pos < shadow->end; pos += FRAME_SIZE) {
		size_t offset = pos % reader->size;

		ASSERT_EQ(memcmp(shadow->bytes + offset, reader->aux + offset, FRAME_SIZE), 0)
			TH_LOG("unread trace at %#llx was overwritten", pos);
	}
}

/*
 * Returns once every timer that is due on this CPU has run. The kernel may put
 * them off, as it does after "hrtimer: interrupt took N ns". On a nearly full
 * ring, a late drain timer then costs a gap of its own, beside the one for the
 * full ring. A case that counts gaps calls this after each small piece of trace,
 * so that it cannot run ahead of the drain timer.
 *
 * Timers run in order, so it is enough to wait for a new one. The wait never
 * leaves the CPU, which would drain the sink, and is spent in the kernel, which
 * is not traced.
 */
static void wait_for_due_timers(struct __test_metadata *_metadata)
{
	static const struct itimerspec at_once = { .it_value.tv_nsec = 1 };
	static char zeros[256 * KIB];
	static int timer = -1, zero;
	static pid_t owner;
	__u64 expirations;

	/* A child must not share its parent's timer. */
	if (owner != getpid()) {
		owner = getpid();
		timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
		zero = open("/dev/zero", O_RDONLY);
	}
	ASSERT_EQ(timerfd_settime(timer, 0, &at_once, NULL), 0);
	while (read(timer, &expirations, sizeof(expirations)) < 0)
		ASSERT_GT(read(zero, zeros, sizeof(zeros)), 0);
}

/* Makes more than a ring of trace and reads none of it. */
static void overfill(struct shadow *shadow, struct reader *reader)
{
	for (size_t made = 0; made < reader->size + 16 * KIB; made += KIB) {
		emit(KIB);
		wait_for_due_timers(reader->test);
		shadow_update(shadow, reader);
	}
	reader_poll(reader);
	expect_unread_intact(shadow, reader);
}

#endif /* RING_H */
