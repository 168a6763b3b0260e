/* SPDX-License-Identifier: GPL-2.0 */
/* One pass over a recording: all the state that decoding changes, and the losses that it finds. */
#ifndef CORETAP_PASS_H
#define CORETAP_PASS_H

#include "decode/consumer.h"
#include "decode/recording.h"

/* How far the pass has followed one traced thread. Times are perf times. */
struct thread {
	u32 tid;
	const struct lifetime *life;	/* NULL if no record mentions the TID */
	const struct space *space;	/* the current address space */
	const struct space *ran_in;	/* the space of the last user-space instruction, or NULL */
	u64 seen;		/* the time of its last chunk; see locator_arrive() */
	u32 cpu;		/* of its last turn */
	u64 reached;		/* time of the newest mapping that the thread has run in */
	u64 blind_until;	/* undecoded code may have made mappings up to this time */
	u32 last_syscall;	/* number of the last system call */
	bool in_kernel;		/* the next user-space address is a return from the kernel */
	u64 resume_address;	/* where the last exception is due to return to */
	bool leads;		/* an exec has given it its leader's TID */
	bool mapped;		/* a system call may have mapped code that has not run yet */
	bool loader_mapped;	/* the dynamic loader made the call of @mapped */
	enum branch_kind leaving;	/* the branch whose target is still unknown, if any */
	struct place last;	/* the last decoded instruction */
};

/* The places in one image at which the trace was not decoded. */
struct undecoded {
	u64 missing;		/* places that have no code */
	u64 lowest_missing;	/* the lowest address among the places that have no code */
	u64 doubtful;		/* places whose code may not be what ran */
	u64 contradictions;	/* times that well-formed packets did not fit the code */
};

/*
 * Workers run in parallel. They change the counters with add_shared(), and only
 * the worker that decodes in order touches @threads, @keeps_order, @doubts_order,
 * @blind_until and @inferred_mappings.
 */
struct pass {
	const struct recording *recording;
	bool *independent;	/* for each chunk, whether it decodes without the others */
	struct table threads;	/* a struct thread for each TID that the trace has named */
	bool mixes_threads;	/* a thread may leave its CPU in the middle of a chunk */
	bool keeps_order;	/* each thread's trace is decoded in the order that it ran */
	bool doubts_order;	/* some thread's trace may have come out of order */
	bool needs_order;	/* the consumer's result depends on that order */
	u64 blind_until;	/* the trace may not show what was mapped before this time */
	u64 read_bytes;		/* bytes of trace that have been read so far */

	bool wants_timestamps;	/* set this before decoding, to be given @clock and @now */
	struct clock *clock;
	struct interval now;	/* when what the consumer is being given ran */

	bool has_selected;	/* the user's choice has left at least one instruction */
	bool has_instructions;	/* at least one instruction was decoded */
	u64 (*gaps)[GAP_KINDS];	/* a row for each unit, then one for gaps of no known unit */
	u64 unknown_id_bytes[TRACE_IDS];	/* bytes under each trace ID that no unit has */
	struct undecoded *undecoded;	/* indexed by image->index */
	u64 inferred_mappings;	/* stretches that fit more than one binary that may have run */
	u64 misread_returns;	/* times that OpenCSD may have got the return stack wrong */
};

void pass_init(struct pass *pass, const struct recording *recording);
void pass_free(struct pass *pass);

/* Add @size to *@total and return the sum. Now and then, let go of the file's pages. */
u64 pass_count_read(const struct pass *pass, u64 *total, u64 size);
/* Call this before reading @size bytes of trace. It shows progress and bounds memory use. */
void pass_turn_to(struct pass *pass, u64 size);

static inline bool pass_is_independent(const struct pass *pass, const struct chunk *chunk)
{
	return pass->independent[chunk - pass->recording->chunks];
}

/* The state of @tid, which starts as at @time. A TID that no record mentions has nothing mapped. */
struct thread *pass_thread(struct pass *pass, u32 tid, u64 time);
/* The state of @tid at @time if nothing had been decoded yet. Any worker may call this. */
struct thread thread_at(const struct tasks *tasks, u32 tid, u64 time);
/* Start @thread afresh as @life, in the kernel and in the space that it had at @time. */
void thread_begin(struct thread *thread, const struct lifetime *life, u64 time);

/* losses.c */
const char *gap_cause(enum gap_kind kind);
/* Count a gap, and pass it on to @consumer unless that is NULL. */
void pass_add_gap(struct pass *pass, const struct consumer *consumer, u32 cpu, enum gap_kind kind);
/* Whether @chunk fails to continue the trace before it. */
bool chunk_follows_gap(const struct chunk *chunk);
/* pass_add_gap() for each gap that the AUX record of @chunk shows. */
void pass_add_chunk_gaps(struct pass *pass, const struct consumer *consumer,
			 const struct chunk *chunk);
u64 pass_gaps(const struct pass *pass, enum gap_kind kind);
u64 pass_all_gaps(const struct pass *pass);
/* At how many places @image was not decoded, for any reason. */
u64 pass_undecoded(const struct pass *pass, const struct image *image);
/* A sentence on the places at which @image had no code. The caller frees it. */
char *pass_describe_missing(const struct pass *pass, const struct image *image);
/* Whether all that ran is known to be in the result, apart from any pauses for snapshots. */
bool pass_is_sound(const struct pass *pass);
/* Whether all that ran is known to be in the result. */
bool pass_is_complete(const struct pass *pass);
/* Report on stderr all that the result lacks. */
void pass_report_losses(const struct pass *pass);
/* The trace IDs of @units, for a message. The caller frees it. */
char *describe_trace_ids(const struct units *units);

#endif /* CORETAP_PASS_H */
