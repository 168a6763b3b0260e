// SPDX-License-Identifier: GPL-2.0
/* What is in the ring when the drain timer is late, or the reader lags or keeps up. */
#include "ring.h"

/* A drain_rate far below the real one, which makes the timer late. */
#define LATE_RATE	1

/* The timer is late, so the sink holds far more than there is room for. */
TEST_F(ring, a_drain_takes_no_more_than_the_free_space)
{
	static const size_t spaces[] = {
		4 * KIB, 4 * KIB + FRAME_SIZE, 0, 8 * KIB, 5000, FRAME_SIZE, 12 * KIB
	};
	static struct shadow shadow;
	struct reader *reader;

	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 0));
	reader = begin(_metadata, self, whole_pages(16 * KIB));
	overfill(&shadow, reader);
	reader_stop(reader);
	reader_catch_up(reader);
	reader_start(reader);
	overfill(&shadow, reader);
	reader_stop(reader);
	ASSERT_TRUE(sink_write(self->sink, "drain_rate", LATE_RATE));

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
		__u64 tail = reader_head(reader) - reader->size + spaces[i];
		int resumptions = reader->seen.resumptions;

		shadow_update(&shadow, reader);
		if (tail > reader->header->aux_tail)
			reader_release(reader, tail & -FRAME_SIZE);
		reader_start(reader);
		emit(4 * reader->size);
		reader_stop(reader);
		expect_unread_intact(&shadow, reader);
		EXPECT_TRUE(reader->seen.gap_pending || reader->seen.resumptions > resumptions);
	}
	EXPECT_GE(sink_read(self->sink, "stats/gaps"), self->gaps + reader_gaps(reader));
	reader_close(reader);
}

TEST_F(ring, a_late_timer_costs_a_counted_gap_and_no_more)
{
	long long rate = sink_read(self->sink, "drain_rate");
	struct reader *reader;
	__u64 bytes;
	int gaps;

	ASSERT_TRUE(sink_write(self->sink, "drain_rate", LATE_RATE));
	reader = begin(_metadata, self, SMALL_RING);
	emit(2 * SMALL_RING);
	ASSERT_TRUE(sink_write(self->sink, "drain_rate", rate));
	reader_stop(reader);
	reader_catch_up(reader);
	gaps = reader_gaps(reader);
	bytes = reader->seen.bytes;
	EXPECT_GE(gaps, 1);

	reader_start(reader);
	keep_up(reader, 2 * SMALL_RING);
	if (end_with_gaps(_metadata, self, gaps) == gaps)
		EXPECT_GE(reader->seen.bytes - bytes, 2 * SMALL_RING);
}

/* Makes @bytes of trace in a time slice of its own, and reads it. */
static void run_once(struct reader *reader, size_t bytes)
{
	reader_start(reader);
	emit(bytes);
	reader_stop(reader);
	reader_catch_up(reader);
}

/* The late timer stands for kernel code that runs with interrupts off. */
TEST_F(ring, kernel_trace_has_room_at_the_end_of_the_ring)
{
	struct reader *reader = &self->reader;
	size_t left = 0;

	if (sink_read(self->sink, "in_place") < 0)
		SKIP(return, "needs a sink that writes to memory");

	self->attr.exclude_kernel = 0;
	keep_the_cpu(_metadata);
	reader_open(_metadata, reader, &self->attr, THIS_THREAD, 1024 * KIB);
	for (int i = 0; i < 500 && (left < 20 * KIB || left > 56 * KIB); i++) {
		run_once(reader, 16 * KIB);
		left = reader->size - reader_head(reader) % reader->size;
	}
	ASSERT_TRUE(left >= 20 * KIB && left <= 56 * KIB);

	ASSERT_TRUE(sink_write(self->sink, "drain_rate", LATE_RATE));
	run_once(reader, 64 * KIB);
	end_with_gaps(_metadata, self, 0);
}

TEST_F(ring, a_long_trace_is_whole_and_copied_only_if_it_must_be)
{
	struct reader *reader;
	__u64 bytes;
	int gaps;

	keep_the_cpu(_metadata);
	reader = begin(_metadata, self, self->in_place ? 1024 * KIB : SMALL_RING);
	keep_up(reader, self->in_place ? 2 * reader->size : 10 * reader->size);
	gaps = end_with_gaps(_metadata, self, 0);
	expect_copied(_metadata, self, 1);
	if (gaps)
		return;

	/* Each framed record ends in a null frame, which is not trace. */
	bytes = sink_read(self->sink, "stats/bytes") - self->bytes;
	EXPECT_GE(bytes, 2 * reader->size);
	EXPECT_EQ(reader->seen.bytes, bytes + FRAME_SIZE * reader->seen.framed);
}

/* Reads only once the program has been throttled. */
static void lag(struct __test_metadata *_metadata, struct _test_data_ring *self)
{
	struct reader *reader = begin(_metadata, self, 256 * KIB);
	long long waited = sink_read(self->sink, "stats/waited_us");

	for (size_t made = 0; made < reader->size * 5 / 4; made += 4 * KIB) {
		long long now;

		emit(4 * KIB);
		wait_for_due_timers(_metadata);
		now = sink_read(self->sink, "stats/waited_us");
		if (now > waited + 100) {
			reader_catch_up(reader);
			waited = now;
		}
	}
}

TEST_F(ring, a_slow_reader_is_waited_for_unless_reader_wait_ms_is_0)
{
	long long waited = sink_read(self->sink, "stats/waited_us");

	if (is_preempt_rt())
		SKIP(return, "PREEMPT_RT does not throttle a traced task");

	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 0));
	lag(_metadata, self);
	end_with_gaps(_metadata, self, 1);
	EXPECT_EQ(sink_read(self->sink, "stats/waited_us"), waited);

	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 100));
	lag(_metadata, self);
	end_with_gaps(_metadata, self, 0);
	if (timers_are_punctual())
		EXPECT_GT(sink_read(self->sink, "stats/waited_us"), waited);
}

TEST_HARNESS_MAIN
