// SPDX-License-Identifier: GPL-2.0
/* A reader that stops loses nothing that it has not read, and tracing resumes. */
#include "ring.h"

#define ROUNDS		4
#define MAX_REFILLS	(timers_are_punctual() ? 1 : 1000)

/* Never leaves the CPU, so only the drain timer can start the trace again. */
static void expect_resumption(struct reader *reader)
{
	struct __test_metadata *_metadata = reader->test;
	int records = reader->seen.records;

	for (int i = 0; i < 100000 && reader->seen.records == records; i++) {
		emit(KIB / 4);
		wait_for_due_timers(_metadata);
		reader_poll(reader);
	}
	ASSERT_GT(reader->seen.records, records)
		TH_LOG("tracing has not resumed");
}

static void stop_and_go(struct reader *reader, int rounds)
{
	struct __test_metadata *_metadata = reader->test;
	static struct shadow shadow;

	for (int round = 0; round < rounds; round++) {
		int resumptions;

		/* The loss comes with the drain, which a late timer puts off. */
		overfill(&shadow, reader);
		for (int i = 0; i < MAX_REFILLS && !reader->seen.gap_pending; i++)
			overfill(&shadow, reader);
		ASSERT_TRUE(reader->seen.gap_pending);
		resumptions = reader->seen.resumptions;

		/* The tail comes to rest somewhere else in its page each time. */
		reader_release(reader, reader->seen.end - (round + 1) * 13 * FRAME_SIZE);
		expect_resumption(reader);
		ASSERT_GT(reader->seen.resumptions, resumptions);
		expect_unread_intact(&shadow, reader);
	}
}

TEST_F(ring, a_stopped_reader_keeps_its_trace_and_tracing_resumes)
{
	long long no_room = sink_read(self->sink, "stats/gaps_no_room");

	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 1));
	/* Under a lower limit, slow interrupts bring early drains, and those are copied. */
	ASSERT_TRUE(sink_write(self->sink, "poll_limit", 100));
	keep_the_cpu(_metadata);
	stop_and_go(begin(_metadata, self, self->in_place ? LARGE_RING : SMALL_RING), 2);
	end_with_gaps(_metadata, self, 2);
	if (timers_are_punctual())
		EXPECT_EQ(sink_read(self->sink, "stats/gaps_no_room"), no_room + 2);
	expect_copied(_metadata, self, 10);
}

/* The second recording is on the first CPU, so in some variants the two share a CPU. */
TEST_F(ring, two_recordings_on_small_rings_both_resume)
{
	struct reader reader;
	pid_t other;
	int status;

	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 1));
	other = fork();
	ASSERT_GE(other, 0);
	if (!other)
		move_to(nth_cpu(0));

	reader_open(_metadata, &reader, &self->attr, THIS_THREAD, SMALL_RING);
	reader_start(&reader);
	stop_and_go(&reader, ROUNDS);
	reader_close(&reader);
	if (!other)
		_exit(0);
	ASSERT_EQ(waitpid(other, &status, 0), other);
	EXPECT_EQ(status, 0);
}

/* The perf core of older kernels wants a ring to have two halves. */
static size_t smallest_ring(struct perf_event_attr *attr)
{
	int fd = open_event(attr, 0, THIS_THREAD), protection = PROT_READ | PROT_WRITE;
	size_t page = getpagesize();
	struct perf_event_mmap_page *header = mmap(NULL, 2 * page, protection, MAP_SHARED, fd, 0);
	void *aux = MAP_FAILED;

	if (header != MAP_FAILED) {
		header->aux_offset = 2 * page;
		header->aux_size = page;
		aux = mmap(NULL, page, protection, MAP_SHARED, fd, 2 * page);
		if (aux != MAP_FAILED)
			munmap(aux, page);
		munmap(header, 2 * page);
	}
	close(fd);
	return aux == MAP_FAILED && errno == EINVAL ? 2 * page : page;
}

TEST_F(ring, the_smallest_ring_is_enough_to_flag_and_resume)
{
	ASSERT_TRUE(sink_write(self->sink, "reader_wait_ms", 0));
	stop_and_go(begin(_metadata, self, smallest_ring(&self->attr)), ROUNDS);
	reader_stop(&self->reader);
	EXPECT_GE(sink_read(self->sink, "stats/gaps"), self->gaps + reader_gaps(&self->reader));
	reader_close(&self->reader);
}

TEST_HARNESS_MAIN
