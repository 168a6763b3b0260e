// SPDX-License-Identifier: GPL-2.0
/* A context switch and an idle CPU cost few register accesses, and AUX pause survives a switch. */
#include <stddef.h>
#include <sys/resource.h>

#include "reader.h"

#define SWITCHES	100
#define MOST_ACCESSES	36

/* The bits of aux_action, which is newer than some headers. */
enum { START_PAUSED = 1, PAUSE = 2, RESUME = 4 };

FIXTURE(cpu) {
	struct perf_event_attr attr;
	struct reader reader;
	char sink[NAME_SIZE];
	int cpu;
};

FIXTURE_VARIANT(cpu) {
	int index;	/* which CPU to run on, for nth_cpu() */
};

FIXTURE_VARIANT_ADD(cpu, first) { 0 };
FIXTURE_VARIANT_ADD(cpu, second) { 1 };

FIXTURE_SETUP(cpu)
{
	self->attr = user_trace(_metadata);
	self->cpu = nth_cpu(variant->index);
	if (!find_per_cpu_sink(self->cpu, self->sink))
		SKIP(return, "needs a sink for each CPU");
	move_to(self->cpu);
}

FIXTURE_TEARDOWN(cpu)
{
}

/* The register accesses to all components so far, or -1 without the model. */
static long long count_accesses(void)
{
	FILE *counts = popen("exec boardctl accesses 2> /dev/null", "r");
	long long total = 0, reads, writes;

	if (!counts)
		return -1;
	while (fscanf(counts, "%*s %lld %lld", &reads, &writes) == 2)
		total += reads + writes;
	return pclose(counts) ? -1 : total;
}

static long count_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A short sleep can be over before the task has left its CPU. */
static void switch_out(void)
{
	long before = count_switches();

	while (count_switches() == before)
		usleep(100);
}

TEST_F(cpu, a_switch_in_and_out_takes_few_register_accesses)
{
	struct reader *reader = &self->reader;
	long long accesses;
	long switches;

	if (!strstr(self->sink, "etr") && !strstr(self->sink, "trbe"))
		SKIP(return, "needs an ETR or a TRBE");

	/* The first start programs everything. */
	self->attr.config = 1 << CORETAP_CFG_TIMESTAMP | 1 << CORETAP_CFG_CONTEXTID1;
	reader_open(_metadata, reader, &self->attr, THIS_THREAD, 4096 * KIB);
	reader_start(reader);
	reader_stop(reader);
	accesses = count_accesses();
	if (accesses < 0)
		SKIP(return, "needs the model of the virtual board");

	switches = count_switches();
	reader_start(reader);
	for (int i = 0; i < SWITCHES; i++)
		switch_out();
	reader_stop(reader);
	switches = count_switches() - switches;
	accesses = count_accesses() - accesses;

	/* The start and the stop make one more. */
	TH_LOG("%lld accesses in %ld switches", accesses, switches + 1);
	EXPECT_GE(reader->seen.records, SWITCHES);
	EXPECT_GT(accesses, switches);
	if (timers_are_punctual())
		EXPECT_LE(accesses, MOST_ACCESSES * (switches + 1));
	reader_close(reader);
}

static int count_starts(struct __test_metadata *_metadata, struct perf_event_attr *attr, int cpu)
{
	struct reader reader;

	reader_open(_metadata, &reader, attr, cpu, 1024 * KIB);
	reader_start(&reader);
	for (int i = 0; i < 4; i++)
		switch_out();
	reader_stop(&reader);
	reader_close(&reader);
	return reader.seen.starts;
}

TEST_F(cpu, itrace_start_is_repeated_only_if_the_thread_can_change)
{
	EXPECT_EQ(count_starts(_metadata, &self->attr, THIS_THREAD), 1);
	self->attr.inherit = 1;
	EXPECT_GE(count_starts(_metadata, &self->attr, self->cpu), 5);
}

/* Until the case ends. Each wake-up from a power-down programs the unit anew. */
static void forbid_deep_idle(struct __test_metadata *_metadata)
{
	int fd = open("/dev/cpu_dma_latency", O_WRONLY);
	__s32 latency = 0;

	ASSERT_EQ(write(fd, &latency, sizeof(latency)), sizeof(latency));
}

/* A drain timer that kept running for so small a ring would poll thousands of times. */
TEST_F(cpu, the_drain_timer_stops_in_idle_and_comes_back)
{
	struct reader *reader = &self->reader;
	long long accesses = LLONG_MAX;

	if (nth_cpu(2) == self->cpu)
		SKIP(return, "needs three CPUs");
	forbid_deep_idle(_metadata);
	move_to(nth_cpu(2));
	if (count_accesses() < 0)
		SKIP(return, "needs the model of the virtual board");

	/* Other tasks may wake on that CPU and fill the ring, so wait for a quiet spell. */
	for (int i = 0; i < 4 && accesses >= 200; i++) {
		if (i)
			reader_close(reader);
		usleep(100000);
		reader_open(_metadata, reader, &self->attr, self->cpu, 64 * KIB);
		reader_start(reader);
		accesses = count_accesses();
		usleep(100000);
		accesses = count_accesses() - accesses;
		reader_catch_up(reader);
		if (reader_gaps(reader))
			accesses = LLONG_MAX;
	}

	move_to(self->cpu);
	keep_up(reader, 256 * KIB);
	reader_stop(reader);
	reader_close(reader);
	if (timers_are_punctual())
		EXPECT_LT(accesses, 200);
	expect_whole(reader, 256 * KIB);
}

/*
 * Traces a burst into a small ring. It has a gap if the drain timer has taken the time
 * to wake from idle for interrupt latency, and has lengthened its period to match.
 */
static void expect_a_short_period(struct __test_metadata *_metadata, struct perf_event_attr *attr)
{
	struct reader reader;

	if (getpagesize() > 4 * KIB)
		SKIP(return, "needs 4 KiB pages, for small rings");
	reader_open(_metadata, &reader, attr, THIS_THREAD, 32 * KIB);
	reader_start(&reader);
	keep_up(&reader, 64 * KIB);
	reader_stop(&reader);
	reader_close(&reader);
	expect_whole(&reader, 64 * KIB);
}

/* The timer is not cancelled, and with a large ring it fires after the CPU has gone idle. */
TEST_F(cpu, ticks_after_a_stop_do_not_lengthen_the_period)
{
	struct reader *reader = &self->reader;

	keep_the_cpu(_metadata);
	reader_open(_metadata, reader, &self->attr, THIS_THREAD, 1024 * KIB);
	for (int i = 0; i < 40; i++) {
		reader_start(reader);
		reader_stop(reader);
		usleep(1000);
	}
	reader_close(reader);
	expect_a_short_period(_metadata, &self->attr);
}

TEST_F(cpu, ticks_of_kernel_trace_in_idle_do_not_lengthen_the_period)
{
	struct perf_event_attr with_kernel = self->attr;
	struct reader *reader = &self->reader;

	if (nth_cpu(2) == self->cpu)
		SKIP(return, "needs three CPUs");
	keep_the_cpu(_metadata);
	move_to(nth_cpu(2));
	with_kernel.exclude_kernel = 0;
	reader_open(_metadata, reader, &with_kernel, self->cpu, 1024 * KIB);
	reader_start(reader);
	usleep(100000);
	reader_stop(reader);
	/* Under -icount, the last tick is late only if every CPU is idle. */
	usleep(10000);
	reader_close(reader);
	move_to(self->cpu);
	expect_a_short_period(_metadata, &self->attr);
}

static void set_aux_action(struct perf_event_attr *attr, __u32 action)
{
	memcpy((char *)attr + offsetof(struct perf_event_attr, aux_sample_size) + sizeof(__u32),
	       &action, sizeof(action));
}

/* Takes the action once, on a page fault. */
static void act(struct __test_metadata *_metadata, struct reader *reader, __u32 action)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
	};
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd;

	ASSERT_NE(page, MAP_FAILED);
	set_aux_action(&attr, action);
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, reader->fd, 0);
	ASSERT_GE(fd, 0);

	/* A new member joins a running group when that is next scheduled in. */
	switch_out();
	*page = 1;
	close(fd);
}

/* The trace that is kept of 32 KiB, made in two time slices. */
static __u64 sample(struct reader *reader)
{
	__u64 before;

	switch_out();
	reader_poll(reader);
	before = reader->seen.bytes;
	for (int i = 0; i < 2; i++) {
		emit(16 * KIB);
		switch_out();
	}
	reader_poll(reader);
	return reader->seen.bytes - before;
}

TEST_F(cpu, a_pause_holds_until_it_is_resumed)
{
	struct reader *reader = &self->reader;

	set_aux_action(&self->attr, START_PAUSED);
	if (kernel_before("6.13") && try_open(&self->attr, 0, -1))
		SKIP(return, "AUX pause came with Linux 6.13");

	reader_open(_metadata, reader, &self->attr, THIS_THREAD, 256 * KIB);
	reader_start(reader);
	for (int round = 0; round < 2; round++) {
		EXPECT_EQ(sample(reader), 0);
		act(_metadata, reader, RESUME);
		EXPECT_GE(sample(reader), 32 * KIB);
		act(_metadata, reader, PAUSE);
	}
	reader_stop(reader);
	EXPECT_EQ(reader_gaps(reader), 0);
	reader_close(reader);
}

TEST_HARNESS_MAIN
