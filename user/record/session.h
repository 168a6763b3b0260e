/* SPDX-License-Identifier: GPL-2.0 */
/* A recording in progress: its events, their rings and the file. */
#ifndef CORETAP_SESSION_H
#define CORETAP_SESSION_H

#include <poll.h>
#include <sys/types.h>

#include "perfdata/writer.h"
#include "record/pmu.h"

/* What to record. */
struct target {
	bool per_thread;	/* a ring for each thread, not for each CPU */
	bool cpu_wide;
	bool on_exec;		/* start when the task calls exec */
	struct cpus cpus;	/* that are to trace */
	pid_t *tids;		/* just -1 if @cpu_wide */
	size_t nr_tids;
	u64 data_pages, aux_pages;	/* 0 for the default */
};

enum session_event {
	EVENT_TRACE,
	/* Apart, since the kernel can disable the other and not every CPU traces. */
	EVENT_SIDE_BAND,
	SESSION_EVENTS
};

struct ring {
	int fd;
	u32 cpu, tid;
	struct perf_event_mmap_page *page;
	u8 *aux;		/* NULL on a CPU that does not trace */
	int *trace_fds;
	size_t nr_trace_fds;
};

struct session {
	struct target target;
	struct file_event events[SESSION_EVENTS];
	struct ring *rings;
	size_t nr_rings;
	struct pollfd *polls;	/* every open event */
	size_t nr_polls;
	int *side_band_fds;
	size_t nr_side_band_fds;
	bool stopped;

	struct writer writer;
	void *paths;		/* a search tree of the mapped files */
	u64 trace_bytes, gaps, lost_records;
};

/* open.c */
void session_open(struct session *session, const char *event);
void session_start_side_band(const struct session *session);
void session_trace(struct session *session, bool on);
void ring_trace(const struct ring *ring, bool on);
void session_close(struct session *session);

/* drain.c: move all that the rings hold into the file. */
void session_drain(struct session *session);

/* describe.c */
void describe_hardware(struct session *session);
/* Write the records that a running process would have caused; -1 for all. */
void describe_process(struct session *session, pid_t pid);
/* The numbered entries of /proc (@pid is -1) or of a process's task list. */
pid_t *list_tasks(pid_t pid, size_t *count);

/* binaries.c */
void binaries_note(struct session *session, const char *path);
void binaries_finish(struct session *session);

/* explain.c */
void explain_watch_log(void);
/* Pass on what the driver has logged since then. Returns whether there was any. */
bool explain_from_log(void);
__noreturn void explain_open(const struct session *session, const struct perf_event_attr *attr,
			     pid_t tid, u32 cpu, int error);
__noreturn void explain_mmap(const struct ring *ring, bool aux, u64 size, int error);

#endif /* CORETAP_SESSION_H */
