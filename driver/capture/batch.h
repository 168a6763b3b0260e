/* SPDX-License-Identifier: GPL-2.0 */
/* A batch: the trace of one AUX record, from the job's begin() operation to its end(). */
#ifndef CTAP_CAPTURE_BATCH_H
#define CTAP_CAPTURE_BATCH_H

#include "capture/job.h"

/**
 * struct ctap_batch - a CPU's current or last batch
 * @job: the job that is started on the CPU, or NULL
 * @output: the ring while the batch is open, and NULL while it is closed
 * @window: the free part of the ring when the batch was opened
 * @path: this CPU's path in the ring's capture, or NULL if it has none
 * @buffer: the ring's buffer for @path
 * @in_place: the sink writes to @span, and not to a bounce buffer or its own RAM
 * @quiet: the drain timer has found next to no trace of late
 * @span: the part of the ring that the sink writes to, if @in_place is set
 * @no_route_gaps: the gaps that were counted while @path was NULL
 */
struct ctap_batch {
	struct ctap_job *job;
	struct ctap_output *output;
	struct ctap_window window;
	const struct ctap_path *path;
	const struct ctap_buffer *buffer;
	bool in_place;
	bool quiet;
	struct ctap_span span;
	atomic64_t no_route_gaps;
};

/**
 * struct ctap_contents - what a sink held when it was stopped
 * @fill: where the trace lies in the sink's buffer
 * @capacity: the size of that buffer
 * @lent: that buffer, if the sink may meanwhile run on another, and otherwise NULL
 * @fault: why the trace is lost, or %CTAP_OK
 * @was_running: the sink had been started
 * @missed_trace: trace was lost before this, because the sink is shared
 */
struct ctap_contents {
	struct ctap_fill fill;
	size_t capacity;
	struct ctap_bounce *lent;
	enum ctap_fault fault;
	bool was_running;
	bool missed_trace;
};

/* These begin a batch. */
bool ctap_batch_open(struct ctap_batch *batch);
bool ctap_batch_reopen(struct ctap_batch *batch);
bool ctap_batch_refresh(struct ctap_batch *batch);
bool ctap_batch_place(struct ctap_batch *batch);
enum ctap_fault ctap_batch_start_sink(struct ctap_batch *batch);

size_t ctap_batch_capacity(const struct ctap_batch *batch);
bool ctap_batch_span_is_short(const struct ctap_batch *batch, size_t level);
bool ctap_batch_is_due(const struct ctap_batch *batch, size_t level);

void ctap_batch_stop_sink(struct ctap_batch *batch, struct ctap_contents *contents);

/* Each of these closes a batch. */
bool ctap_batch_commit(struct ctap_batch *batch, struct ctap_contents *contents);
void ctap_batch_collect(struct ctap_batch *batch);
void ctap_batch_close(struct ctap_batch *batch);
void ctap_batch_close_with_gap(struct ctap_batch *batch, enum ctap_gap gap);

#endif /* CTAP_CAPTURE_BATCH_H */
