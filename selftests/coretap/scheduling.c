// SPDX-License-Identifier: GPL-2.0
/*
 * What the perf core may do to a running event, on any sink: throttle its group,
 * hand it to another task, or drop its ring at a context switch.
 */
#include <sys/sysinfo.h>
#include <sys/wait.h>

#include "reader.h"

#define RING_SIZE	(512 * KIB)
#define SNAPSHOT_SIZE	(16LL * KIB * KIB)
#define ROUNDS		20
#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"

FIXTURE(core) {
	struct perf_event_attr attr;
	struct reader reader;
	char first_sink[NAME_SIZE], sink[NAME_SIZE];
	long long sample_rate;
	int cpu;
};

FIXTURE_SETUP(core)
{
	self->attr = user_trace(_metadata);
	self->attr.sample_id_all = 1;
	self->attr.sample_type = PERF_SAMPLE_TID;
	self->sample_rate = read_number(MAX_SAMPLE_RATE);
	self->cpu = nth_cpu(1);
	if (!self->cpu || !find_sink(0, self->first_sink) || !find_sink(self->cpu, self->sink))
		SKIP(return, "needs routes from CPU0 and the next CPU");
	move_to(self->cpu);
}

FIXTURE_TEARDOWN(core)
{
	write_number(MAX_SAMPLE_RATE, self->sample_rate);
}

/* From Linux 6.16, the core stops every event of a throttled event's group. */
TEST_F(core, trace_runs_on_while_its_group_is_throttled)
{
	struct reader *reader = &self->reader;
	struct perf_event_attr clock = {
		.size = sizeof(clock),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = 20000,
	};
	int fd;

	ASSERT_TRUE(write_number(MAX_SAMPLE_RATE, 100));
	reader_open(_metadata, reader, &self->attr, THIS_THREAD, RING_SIZE);
	fd = syscall(SYS_perf_event_open, &clock, 0, -1, reader->fd, 0);
	ASSERT_GE(fd, 0);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, reader->fd), 0);

	reader_start(reader);
	emit(RING_SIZE / 2);
	reader_stop(reader);
	close(fd);
	reader_close(reader);

	EXPECT_GT(reader->seen.throttles, 0);
	expect_whole(reader, RING_SIZE / 2);
}

/*
 * A parent that makes much trace and a child that makes little take turns on one CPU.
 * A third task runs there first, and none of its trace may count as theirs.
 */
static void expect_a_record_per_turn(struct __test_metadata *_metadata,
				     struct _test_data_core *self)
{
	struct reader *reader = &self->reader;
	int there[2], back[2];
	char turn = 0;
	pid_t third, child;

	keep_the_cpu(_metadata);
	ASSERT_EQ(pipe(there) | pipe(back), 0);
	reader_open(_metadata, reader, &self->attr, self->cpu, RING_SIZE);
	reader_start(reader);
	third = fork();
	if (!third) {
		emit(ROUNDS * 4 * KIB);
		_exit(0);
	}
	ASSERT_EQ(waitpid(third, NULL, 0), third);

	child = fork();
	reader->child = child;
	for (int i = 0; !child && i < ROUNDS; i++)
		if (read(there[0], &turn, 1) != 1 || write(back[1], &turn, 1) != 1)
			break;
	if (!child)
		_exit(0);

	for (int i = 0; i < ROUNDS; i++) {
		emit(4 * KIB);
		ASSERT_EQ(write(there[1], &turn, 1), 1);
		ASSERT_EQ(read(back[0], &turn, 1), 1);
	}
	ASSERT_EQ(waitpid(child, NULL, 0), child);
	reader_stop(reader);
	reader_close(reader);

	EXPECT_GE(reader->seen.records, 2 * ROUNDS);
	EXPECT_GE(reader->seen.own_bytes, ROUNDS * 4 * KIB);
	EXPECT_GT(reader->seen.child_bytes, 0);
	EXPECT_LT(reader->seen.child_bytes, ROUNDS * 2 * KIB);
	EXPECT_GE(reader->seen.bytes - reader->seen.own_bytes - reader->seen.child_bytes,
		  ROUNDS * 4 * KIB);
	EXPECT_EQ(reader_gaps(reader), 0);
}

TEST_F(core, parent_and_child_share_no_record_without_context_ids)
{
	self->attr.inherit = 1;
	expect_a_record_per_turn(_metadata, self);
}

TEST_F(core, the_tasks_of_a_cpu_share_no_record_without_context_ids)
{
	expect_a_record_per_turn(_metadata, self);
}

/* Keeps a CPU busy in user space until it is killed. Returns once it is there. */
static pid_t spin_on(struct __test_metadata *_metadata, int cpu)
{
	int ready[2];
	char byte = 0;
	pid_t child;

	ASSERT_EQ(pipe(ready), 0);
	child = fork();
	if (!child) {
		move_to(cpu);
		alarm(60);
		if (write(ready[1], &byte, 1) != 1)
			_exit(1);
		for (;;)
			emit(KIB);
	}
	ASSERT_EQ(read(ready[0], &byte, 1), 1);
	return child;
}

static void end_child(pid_t child)
{
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

/* A shared sink hands all that it holds to one ring, so the second CPU has to wait. */
TEST_F(core, two_cpus_share_no_record_without_context_ids)
{
	long long busy = sink_read(self->sink, "stats/gaps_busy");
	bool shared = !strcmp(self->first_sink, self->sink);
	struct reader other;
	pid_t child;

	reader_open(_metadata, &self->reader, &self->attr, self->cpu, RING_SIZE);
	reader_open(_metadata, &other, &self->attr, 0, RING_SIZE);
	child = spin_on(_metadata, 0);
	reader_start(&self->reader);
	reader_start(&other);
	reader_stop(&other);
	reader_stop(&self->reader);
	end_child(child);
	reader_close(&other);
	reader_close(&self->reader);

	EXPECT_EQ(shared, sink_read(self->sink, "stats/gaps_busy") > busy);
	if (shared)
		EXPECT_GT(reader_gaps(&other) + reader_gaps(&self->reader), 0);
}

/* Lockdep, on the debug kernel, reports a wake-up under the runqueue's lock. */
TEST_F(core, a_ring_that_another_task_drops_lets_go_of_the_hardware)
{
	char source[PATH_MAX];
	pid_t child;
	int fd;

	/* The ring's own event stays disabled, and a second task's event writes to it. */
	self->attr.inherit = 1;
	move_to(0);
	child = spin_on(_metadata, self->cpu);
	reader_open(_metadata, &self->reader, &self->attr, self->cpu, RING_SIZE);
	fd = open_event(&self->attr, child, self->cpu);
	ASSERT_GE(fd, 0);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, self->reader.fd), 0);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), 0);
	while (!reader_head(&self->reader))
		usleep(100);
	reader_close(&self->reader);
	end_child(child);
	close(fd);

	/* A capture without perf is refused for as long as perf holds the route. */
	snprintf(source, sizeof(source), PMU "/cpu%d/enable_source", self->cpu);
	ASSERT_TRUE(sink_write(self->sink, "enable_sink", 1));
	for (int i = 0; i < 100 && !write_number(source, 1); i++)
		usleep(10000);
	EXPECT_EQ(read_number(source), 1);
	EXPECT_TRUE(write_number(source, 0));
	EXPECT_TRUE(sink_write(self->sink, "enable_sink", 0));
}

/* A task is on one CPU at a time, so all TRBEs share a buffer. ETRs take eight rings at most. */
TEST_F(core, a_snapshot_takes_bounded_memory)
{
	long long before = get_avphys_pages(), rings = strncmp(self->sink, "trbe", 4) ? 10 : 3;
	int fd = open_event(&self->attr, 0, -1);
	size_t page = getpagesize();
	struct perf_event_mmap_page *header;
	void *aux;

	ASSERT_GE(fd, 0);
	header = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(header, MAP_FAILED);
	header->aux_offset = 2 * page;
	header->aux_size = SNAPSHOT_SIZE;
	aux = mmap(NULL, SNAPSHOT_SIZE, PROT_READ, MAP_SHARED, fd, 2 * page);
	ASSERT_NE(aux, MAP_FAILED);
	EXPECT_LT((before - get_avphys_pages()) * (long long)page, rings * SNAPSHOT_SIZE);

	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0), 0);
	emit(16 * KIB);
	move_to(0);
	emit(16 * KIB);
	ASSERT_EQ(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0), 0);
	EXPECT_GE(header->aux_head, 32 * KIB);
	munmap(aux, SNAPSHOT_SIZE);
	munmap(header, 2 * page);
	close(fd);
}

TEST_HARNESS_MAIN
