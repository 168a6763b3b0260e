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
	int *trace_fds, *side_band_fds;
	size_t nr_trace_fds, nr_side_band_fds;
	bool in_gap;		/* a gap has been counted, and no trace has come since */
	bool interrupted;	/* its CPU ran without an event, since the last AUX record */
};

/* An event that was opened after the file listed them goes by the ID of an earlier one. */
struct alias {
	u64 id, listed_id;
};

#define POLL_HOTPLUG	0

struct session {
	struct target target;
	struct file_event events[SESSION_EVENTS];
	struct ring *rings;
	size_t nr_rings;
	struct pollfd *polls;	/* hotplug at POLL_HOTPLUG, then every open event */
	size_t nr_polls;
	struct alias *aliases;
	size_t nr_aliases;
	char *refusals[MAX_CPUS];	/* why a CPU is left out, until that is told */
	bool started, stopped;
	bool had_offline_cpus;

	struct writer writer;
	struct file_section units_at;
	void *paths;		/* a search tree of the mapped files */
	u64 trace_bytes, gaps, lost_records;
};

/* open.c */
void session_open(struct session *session, const char *event);
/* The kernel ends the events of a whole CPU when it goes offline, so open others. */
void session_reopen(struct session *session, u32 cpu);
void session_start_side_band(const struct session *session);
void session_trace(struct session *session, bool on);
void ring_trace(const struct ring *ring, bool on);
void session_close(struct session *session);

/* hotplug.c */
/* A descriptor that is readable when a CPU may have come online, or -1. */
int hotplug_watch(void);
void hotplug_handle(struct session *session);

/* drain.c: move all that the rings hold into the file. */
void session_drain(struct session *session);

/* describe.c */
void describe_hardware(struct session *session);
/* Bring that up to date, for CPUs that have come online since. */
void describe_hardware_again(struct session *session);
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
/* Why the trace event was refused with @error. The caller frees it. */
char *explain_refusal(const struct session *session, u32 cpu, int error);
/* Tell, and forget, session->refusals. */
void explain_left_out(struct session *session);
__noreturn void explain_open(const struct session *session, const struct perf_event_attr *attr,
			     pid_t tid, u32 cpu, int error);
__noreturn void explain_mmap(const struct ring *ring, bool aux, u64 size, int error);

#endif /* CORETAP_SESSION_H */
