// SPDX-License-Identifier: GPL-2.0
/* Opening the events and mapping their rings. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/event.h"
#include "record/session.h"

#define KIB	1024ULL

/* Without privilege, both rings must fit the 516 KiB a CPU that may be locked. */
static void size_rings(struct target *target)
{
	u64 page = getpagesize();
	bool privileged = !geteuid() || pmu_paranoia() < 0;

	if (!target->data_pages)
		target->data_pages = (privileged ? 512 * KIB : 128 * KIB) / page;
	if (!target->aux_pages)
		target->aux_pages = (privileged ? 4096 * KIB : 256 * KIB) / page;
}

static void prepare_events(struct session *session, const char *event)
{
	struct perf_event_attr *side_band = &session->events[EVENT_SIDE_BAND].attr;
	struct perf_event_attr *trace = &session->events[EVENT_TRACE].attr;
	const struct target *target = &session->target;
	u64 fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	session->events[EVENT_TRACE].name = event;
	event_parse(trace, event, !target->per_thread);
	/* The reader is woken early, to leave the driver room while it gets there. */
	trace->aux_watermark = min_u64(target->aux_pages * getpagesize() / 4, BIT_ULL(30));

	session->events[EVENT_SIDE_BAND].name = "dummy:u";
	*side_band = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.context_switch = target->cpu_wide,
	};

	/* Older perf takes times in the records to mean timestamps in the trace. */
	if (!target->per_thread || event_term(trace, "timestamp"))
		fields |= PERF_SAMPLE_TIME;
	for (enum session_event i = 0; i < SESSION_EVENTS; i++) {
		struct perf_event_attr *attr = &session->events[i].attr;

		attr->size = sizeof(*attr);
		attr->sample_period = 1;
		attr->sample_type = fields;
		attr->sample_id_all = 1;
		attr->disabled = 1;
		attr->enable_on_exec = target->on_exec;
		attr->inherit = !target->per_thread && !target->cpu_wide;
	}
}

static void *map_ring(const struct ring *ring, u64 size, u64 offset)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, offset);

	if (memory == MAP_FAILED)
		explain_mmap(ring, offset, size, errno);
	return memory;
}

static void create_ring(const struct target *target, struct ring *ring, int fd, bool traces)
{
	u64 page = getpagesize(), size = (1 + target->data_pages) * page;

	ring->fd = fd;
	ring->page = map_ring(ring, size, 0);
	if (!traces)
		return;
	ring->page->aux_offset = size;
	ring->page->aux_size = target->aux_pages * page;
	ring->aux = map_ring(ring, ring->page->aux_size, size);
}

/* The first event of a ring creates it, and the others write to it. */
static void open_event(struct session *session, struct ring *ring, enum session_event which,
		       pid_t tid)
{
	struct file_event *event = &session->events[which];
	int fd = (int)syscall(SYS_perf_event_open, &event->attr, tid, (int)ring->cpu, -1,
			      PERF_FLAG_FD_CLOEXEC);

	/* A thread may have ended since it was listed. */
	if (fd < 0 && errno == ESRCH)
		return;
	if (fd < 0)
		explain_open(session, &event->attr, tid, ring->cpu, errno);

	if (!ring->page)
		create_ring(&session->target, ring, fd, which == EVENT_TRACE);
	else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		die("cannot make two events share a ring: %s", strerror(errno));
	if (ioctl(fd, PERF_EVENT_IOC_ID, APPEND(event->ids, event->nr_ids)))
		die("cannot read an event's ID: %s", strerror(errno));

	*APPEND(session->polls, session->nr_polls) = (struct pollfd){ .fd = fd, .events = POLLIN };
	if (which == EVENT_TRACE)
		*APPEND(ring->trace_fds, ring->nr_trace_fds) = fd;
	else
		*APPEND(session->side_band_fds, session->nr_side_band_fds) = fd;
}

static void open_ring(struct session *session, u32 cpu, const pid_t *tids, size_t count)
{
	struct ring ring = { .cpu = cpu, .tid = tids[0] };

	for (size_t i = 0; i < count; i++) {
		if (cpu == NO_CPU || session->target.cpus.has[cpu])
			open_event(session, &ring, EVENT_TRACE, tids[i]);
		open_event(session, &ring, EVENT_SIDE_BAND, tids[i]);
	}
	if (ring.page)
		*APPEND(session->rings, session->nr_rings) = ring;
}

static void drop_unfit_cpus(struct cpus *cpus)
{
	bool any = false;

	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++) {
		const char *obstacle = cpus->has[cpu] ? pmu_obstacle(cpu) : NULL;

		if (obstacle) {
			tell("CPU%u will not be traced: %s", cpu, obstacle);
			cpus->has[cpu] = false;
		}
		any |= cpus->has[cpu];
	}
	if (!any)
		die("none of the CPUs can trace");
}

void session_open(struct session *session, const char *event)
{
	struct target *target = &session->target;
	struct rlimit files;
	struct cpus online;

	/* A process of many threads needs two descriptors for each, on each CPU. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	size_rings(target);
	prepare_events(session, event);
	drop_unfit_cpus(&target->cpus);
	cpus_read(&online, "online");
	explain_watch_log();

	if (target->per_thread) {
		for (size_t i = 0; i < target->nr_tids; i++)
			open_ring(session, NO_CPU, &target->tids[i], 1);
	} else {
		/* Code can be mapped on a CPU that does not trace, so all get a ring. */
		for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
			if (online.has[cpu])
				open_ring(session, cpu, target->tids, target->nr_tids);
	}
	if (!session->events[EVENT_TRACE].nr_ids)
		die("the process ended before it could be traced");
}

static void control(const int *fds, size_t count, unsigned long request)
{
	for (size_t i = 0; i < count; i++)
		if (ioctl(fds[i], request, 0))
			tell("cannot start or stop an event: %s", strerror(errno));
}

void session_start_side_band(const struct session *session)
{
	control(session->side_band_fds, session->nr_side_band_fds, PERF_EVENT_IOC_ENABLE);
}

void ring_trace(const struct ring *ring, bool on)
{
	control(ring->trace_fds, ring->nr_trace_fds,
		on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE);
}

void session_trace(struct session *session, bool on)
{
	session->stopped = !on;
	for (size_t i = 0; i < session->nr_rings; i++)
		ring_trace(&session->rings[i], on);
}

void session_close(struct session *session)
{
	for (size_t i = 0; i < session->nr_rings; i++) {
		struct ring *ring = &session->rings[i];

		if (ring->aux)
			munmap(ring->aux, ring->page->aux_size);
		munmap(ring->page, (1 + session->target.data_pages) * getpagesize());
		for (size_t j = 0; j < ring->nr_trace_fds; j++)
			close(ring->trace_fds[j]);
		free(ring->trace_fds);
	}
	for (size_t i = 0; i < session->nr_side_band_fds; i++)
		close(session->side_band_fds[i]);
	for (enum session_event i = 0; i < SESSION_EVENTS; i++)
		free(session->events[i].ids);
	free(session->side_band_fds);
	free(session->rings);
	free(session->polls);
	free(session->target.tids);
}
