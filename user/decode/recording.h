/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A perf.data file or a sink's dump, taken apart for decoding.
 *
 * A recording is constant once it is open, except that each image caches its
 * code and symbols on first use. All that decoding changes is in struct pass.
 */
#ifndef CORETAP_RECORDING_H
#define CORETAP_RECORDING_H

#include "decode/kernel.h"
#include "perfdata/execs.h"
#include "perfdata/units.h"
#include "util/table.h"

#define MAX_THREADS	64

/* The trace of one AUX record. Its packets can be parsed without any other chunk. */
struct chunk {
	struct cursor trace;	/* empty if the bytes are missing from the file */
	struct aux_body aux;	/* offset in the ring, size and flags */
	u64 position;		/* offset of the AUX record in the file */
	u64 begin, end;		/* the traced code ran between these two perf times */
	u64 uncovered;		/* bytes of trace before the chunk whose AUX records were lost */
	u64 snapshot;		/* the number of the snapshot that saved it, or 0 */
	u32 ring;		/* the CPU or thread that owns the ring */
	u32 pid, tid, cpu;	/* from the AUX record, or NO_TID and NO_CPU */
	bool opens_gap;		/* this is the first AUX record that flags a new gap */
	bool follows_slip;	/* in a dump, the bytes before the chunk were not whole frames */
	bool opens_snapshot;	/* this is the oldest chunk that a snapshot kept */
};

/* The trace of a chunk, from each unit's first A-Sync after @from to its first after @to. */
struct part {
	const struct chunk *chunk;
	u64 from, to;		/* offsets in the chunk, between frames */
	u8 id;			/* the trace ID that is in force at @from, or 0 */
	const struct unit *only;	/* the one unit whose trace is wanted, or NULL for all */
	bool repeats;		/* the chunk has been started before, for another unit */
};

static inline struct part whole_chunk(const struct chunk *chunk)
{
	return (struct part){ .chunk = chunk, .to = chunk->trace.left };
}

/* A counter of a sink that rose during the recording. */
struct risen_counter {
	const char *sink, *name;
	const char *meaning;	/* the recorder's explanation, for the user */
	u64 rise;
};

/* A reason why a result may lack something, at no known place in the trace. */
enum caveat {
	CAVEAT_FULL_RING,
	CAVEAT_COUNTERS,
	CAVEAT_UNFINISHED,
	CAVEAT_WRITE_FAILED,
	CAVEAT_EXEC,
	CAVEAT_PAUSES,
	CAVEAT_CRASH,
	CAVEATS
};

/* The losses that the file's records show, before any trace is decoded. */
struct losses {
	u64 lost_records;	/* side-band records that the kernel dropped */
	u64 lost_by_events;	/* dropped records by the events' own counts, which perf saves */
	u64 full_rings;		/* rings that may have dropped records without counting them */
	u64 uncovered_bytes;	/* bytes of trace whose AUX records were lost */
	u64 pauses, paused_ns;	/* how often and how long tracing stopped for snapshots */
	struct risen_counter *counters;
	size_t nr_counters;
	struct execs execs;	/* the execs at which the kernel stopped tracing a task */
	const char *write_failure;	/* why the recorder could not write the end, or NULL */
	char *caveats[CAVEATS];	/* a sentence for each caveat that applies, or NULL */
};

/* One --binary FILE[@ADDRESS]. */
struct dump_binary {
	const char *path;
	bool has_address;
	u64 address;		/* where the file was loaded */
};

struct ids {
	u32 *all;
	size_t count;
};

/* What the user chose of a recording. An empty list leaves nothing out. */
struct selection {
	struct ids pids, tids;
	struct names comms;
	bool has_period;
	struct interval period;
	u64 snapshot;		/* its number from 1, or 0 for all */
};

struct recording_options {
	const char *path;
	struct names paths;	/* each -i of a verb that merges several; @path is one of them */
	bool merges;		/* the verb takes several */
	const char *symfs;
	const char *buildid_dir;
	const char *vmlinux;
	u64 vmlinux_address;	/* run-time address of the kernel's _text, or 0 */
	unsigned int threads;	/* 0 for one on each CPU */
	bool full_decoder;	/* always use the OpenCSD engine, and decode in order */
	bool quiet;		/* show no progress */
	struct selection selection;
	bool no_demangle;	/* show names as they are in the symbol table */

	bool dump;		/* the input is a sink's dump (--raw), a crash dump or a capture */
	bool is_capture;	/* the input is a directory in Arm's snapshot format */
	const char *sysfs;	/* the directory that describes a dump's trace units, or NULL */
	const char *cpu_list;	/* the argument of --cpu, or NULL */
	struct cpus cpus;	/* @cpu_list, parsed */
	struct dump_binary *binaries;	/* freed by recording_close() */
	size_t nr_binaries;
};

static inline bool options_have_cpu(const struct recording_options *options, u32 cpu)
{
	return !options->cpu_list || cpu >= MAX_CPUS || options->cpus.has[cpu];
}

struct recording {
	const struct recording_options *options;
	struct perf_file file;	/* for a dump, only the path and any mapping are set */
	struct units units;
	struct images images;
	struct tasks tasks;
	struct kernel kernel;
	struct image *unmapped;	/* stands for user addresses that no mapping covers */
	char *default_buildid_dir;
	struct cursor dump;	/* the bytes of a dump */
	u8 *dump_copy;		/* holds @dump if that cannot be mapped, or else is NULL */
	struct names dump_paths;	/* of a dump's binaries, or a capture's files */
	struct capture *capture;	/* if the input is one, or else NULL */
	bool is_crash;		/* the input is a crash dump */

	struct chunk *chunks;	/* sorted by the time of their end */
	size_t nr_chunks;
	u64 trace_bytes;	/* the size of all chunks together */
	bool has_samples;	/* the file has SAMPLE records */
	bool cpu_wide;		/* whole CPUs were traced */
	bool has_cpu_rings;	/* each ring is of a CPU, and not of a thread */
	struct losses losses;
};

/* Fails unless the input holds CoreSight trace. Call recording_close() even then. */
int recording_open(struct recording *recording, const struct recording_options *options,
		   struct error *error);
void recording_close(struct recording *recording);

/* The attributes of the trace event, or NULL. */
const struct perf_event_attr *recording_attr(const struct recording *recording);
/* Whether side-band records may be missing, so that trace may go to the wrong code. */
bool recording_is_uncertain(const struct recording *recording);

/* dump.c: the part of recording_open() that reads a dump. */
int dump_open(struct recording *recording, struct error *error);

/* caveats.c */
/* Takes any record, and notes what it says of losses. */
void caveats_note(struct losses *losses, struct record *record);
/* Call this after all records, once the chunks are cut. */
void caveats_conclude(struct recording *recording);
/* Report on stderr the counters that rose and the pauses, which are not errors in themselves. */
void caveats_report_notes(const struct losses *losses);
/* Report on stderr all caveats, and the notes of caveats_report_notes(). */
void caveats_report(const struct losses *losses);
void caveats_free(struct losses *losses);

#endif /* CORETAP_RECORDING_H */
