/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For the C kselftests that read an event's rings themselves, as a recorder would.
 * The reader checks every AUX record: none is TRUNCATED, none lies beyond the free
 * space, and the first trace after a gap has COLLISION.
 */
#ifndef READER_H
#define READER_H

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "event.h"
#include "workload.h"

#define KIB		1024
#define DATA_SIZE	(64 * KIB)
#define FRAME_SIZE	16
#define THIS_THREAD	(-1)
/* Older headers lack the name PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW. */
#define AUX_FLAG_RAW	0x100

/* What the AUX records that have been read add up to. */
struct seen {
	__u64 bytes;		/* bytes of trace in all records */
	__u64 own_bytes;	/* bytes in records whose sample ID has the reader's TID */
	__u64 child_bytes;	/* bytes in records whose sample ID has its child's TID */
	int throttles;		/* number of PERF_RECORD_THROTTLE */
	int starts;		/* number of PERF_RECORD_ITRACE_START */
	__u64 end;		/* AUX offset at which the latest record ends */
	int records;		/* number of records that hold trace */
	int framed;		/* number of records that hold formatted trace */
	int resumptions;	/* number of records with trace and the COLLISION flag */
	bool gap_pending;	/* an empty record was flagged, and no trace has followed */
};

struct reader {
	struct __test_metadata *test;		/* the case that a failed check fails */
	pid_t tid;				/* the thread that opened the event */
	pid_t child;				/* a child of that thread, or 0 */
	int fd;					/* the event */
	struct perf_event_mmap_page *header;	/* the control page, before the data ring */
	unsigned char *aux;			/* the AUX ring */
	size_t size;				/* size of the AUX ring in bytes */
	struct seen seen;			/* totals of the records read so far */
};

static inline void reader_open(struct __test_metadata *_metadata, struct reader *reader,
			       struct perf_event_attr *attr, int cpu, size_t size)
{
	size_t offset = getpagesize() + DATA_SIZE;

	*reader = (struct reader) { .test = _metadata, .tid = syscall(SYS_gettid), .size = size };
	reader->fd = open_event(attr, cpu == THIS_THREAD || attr->inherit ? 0 : -1, cpu);
	ASSERT_GE(reader->fd, 0);
	reader->header = mmap(NULL, offset, PROT_READ | PROT_WRITE, MAP_SHARED, reader->fd, 0);
	ASSERT_NE(reader->header, MAP_FAILED);
	reader->header->aux_offset = offset;
	reader->header->aux_size = size;
	reader->aux = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, reader->fd, offset);
	ASSERT_NE(reader->aux, MAP_FAILED);
}

static inline void reader_close(struct reader *reader)
{
	munmap(reader->aux, reader->size);
	munmap(reader->header, getpagesize() + DATA_SIZE);
	close(reader->fd);
}

static inline __u64 reader_head(const struct reader *reader)
{
	return __atomic_load_n(&reader->header->aux_head, __ATOMIC_ACQUIRE);
}

/* Lets the kernel overwrite the trace before @tail. */
static inline void reader_release(struct reader *reader, __u64 tail)
{
	__atomic_store_n(&reader->header->aux_tail, tail, __ATOMIC_RELEASE);
}

static inline void reader_note(struct reader *reader, __u64 offset, __u64 size, __u64 flags)
{
	struct __test_metadata *_metadata = reader->test;
	struct seen *seen = &reader->seen;
	bool flagged = flags & PERF_AUX_FLAG_COLLISION;

	/* The core would disable the event. */
	ASSERT_EQ(flags & PERF_AUX_FLAG_TRUNCATED, 0);
	ASSERT_EQ(size % FRAME_SIZE, 0);
	ASSERT_GE(offset, seen->end);
	ASSERT_LE(offset + size, reader->header->aux_tail + reader->size);
	if (size && seen->gap_pending)
		ASSERT_TRUE(flagged);

	seen->end = offset + size;
	seen->bytes += size;
	seen->records += !!size;
	seen->framed += size && !(flags & AUX_FLAG_RAW);
	seen->resumptions += size && flagged;
	seen->gap_pending = !size && (flagged || seen->gap_pending);
}

/* Reads the records, and checks each. It does not free any of the AUX ring. */
static inline void reader_poll(struct reader *reader)
{
	struct __test_metadata *_metadata = reader->test;
	__u64 head = __atomic_load_n(&reader->header->data_head, __ATOMIC_ACQUIRE);
	const __u64 *ring = (void *)reader->header + getpagesize();
	__u64 tail = reader->header->data_tail;

	while (tail < head) {
		union {
			struct perf_event_header header;
			__u64 words[5];
		} record;

		for (size_t i = 0; i < ARRAY_SIZE(record.words); i++)
			record.words[i] = ring[(tail / 8 + i) % (DATA_SIZE / 8)];
		ASSERT_NE(record.header.type, PERF_RECORD_LOST);
		if (record.header.type == PERF_RECORD_AUX) {
			pid_t tid = record.words[4] >> 32;

			reader_note(reader, record.words[1], record.words[2], record.words[3]);
			reader->seen.own_bytes += tid == reader->tid ? record.words[2] : 0;
			reader->seen.child_bytes += tid == reader->child ? record.words[2] : 0;
		}
		reader->seen.throttles += record.header.type == PERF_RECORD_THROTTLE;
		reader->seen.starts += record.header.type == PERF_RECORD_ITRACE_START;
		tail += record.header.size;
	}
	__atomic_store_n(&reader->header->data_tail, tail, __ATOMIC_RELEASE);
}

/* Reads the records, and frees all of the AUX ring. */
static inline void reader_catch_up(struct reader *reader)
{
	reader_poll(reader);
	reader_release(reader, reader->seen.end);
}

static inline int reader_gaps(const struct reader *reader)
{
	return reader->seen.resumptions + reader->seen.gap_pending;
}

static inline void reader_start(struct reader *reader)
{
	struct __test_metadata *_metadata = reader->test;

	ASSERT_EQ(ioctl(reader->fd, PERF_EVENT_IOC_ENABLE, 0), 0);
}

static inline void reader_stop(struct reader *reader)
{
	struct __test_metadata *_metadata = reader->test;

	ASSERT_EQ(ioctl(reader->fd, PERF_EVENT_IOC_DISABLE, 0), 0);
	reader_poll(reader);
}

/*
 * On the debug kernel, a busy host makes the guest's timers late, and a late
 * drain timer loses trace. A case then asserts only what holds at any timing.
 */
static inline bool timers_are_punctual(void)
{
	return !getenv("CORETAP_TEST_LATE_TIMERS");
}

/* The reader got at least @bytes of trace and no gap, or else a late timer's gap is flagged. */
static inline void expect_whole(struct reader *reader, __u64 bytes)
{
	struct __test_metadata *_metadata = reader->test;

	if (!timers_are_punctual() && reader_gaps(reader))
		return;
	EXPECT_EQ(reader_gaps(reader), 0);
	EXPECT_GE(reader->seen.bytes, bytes);
}

/*
 * Lets no ordinary task preempt the caller or its children. Such a task cuts their time
 * slices short, which makes the driver copy, and fills the ring of a CPU-wide event.
 */
static inline void keep_the_cpu(struct __test_metadata *_metadata)
{
	ASSERT_EQ(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }), 0);
}

/* Makes at least @bytes of trace. */
static inline void emit(size_t bytes)
{
	wander(bytes / 5);
}

/* Makes @bytes of trace, and reads it as it comes. */
static inline void keep_up(struct reader *reader, size_t bytes)
{
	for (size_t made = 0; made < bytes; made += KIB / 2) {
		emit(KIB / 2);
		reader_catch_up(reader);
	}
}

/* The CPU that is @index-th among those allowed, or else the last. */
static inline int nth_cpu(int index)
{
	int cpu = next_cpu(-1);

	while (index-- && next_cpu(cpu) >= 0)
		cpu = next_cpu(cpu);
	return cpu;
}

static inline long long sink_read(const char *sink, const char *file)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), DEVICES "/%s/%s", sink, file);
	return read_number(path);
}

static inline bool sink_write(const char *sink, const char *file, long long value)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), DEVICES "/%s/%s", sink, file);
	return write_number(path, value);
}

static inline bool find_per_cpu_sink(int cpu, char sink[NAME_SIZE])
{
	char name[NAME_SIZE];

	if (!find_sink(cpu, sink))
		return false;
	for (int other = next_cpu(-1); other >= 0; other = next_cpu(other))
		if (other != cpu && find_sink(other, name) && !strcmp(name, sink))
			return false;
	return true;
}

#endif /* READER_H */
