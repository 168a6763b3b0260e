/* SPDX-License-Identifier: GPL-2.0 */
/* One record's worth of trace, from the loan of a ring to its return. */
#ifndef CTAP_CAPTURE_BATCH_H
#define CTAP_CAPTURE_BATCH_H

#include "capture/output.h"

/**
 * struct ctap_batch - a batch
 * @job: whose it is
 * @output: the ring, while the batch is open
 * @window: its free part
 * @path: this CPU's path in that ring's capture, or NULL
 * @buffer: and the buffer for it
 * @in_place: the sink writes to @span, and not to its private buffer
 * @span: see @in_place
 */
struct ctap_batch {
	struct ctap_job *job;
	struct ctap_output *output;
	struct ctap_window window;
	const struct ctap_path *path;
	const struct ctap_buffer *buffer;
	bool in_place;
	struct ctap_span span;
};

bool ctap_batch_open(struct ctap_batch *batch);
bool ctap_batch_reopen(struct ctap_batch *batch);
bool ctap_batch_place(struct ctap_batch *batch);
int ctap_batch_start(struct ctap_batch *batch);
size_t ctap_batch_capacity(const struct ctap_batch *batch);
bool ctap_batch_is_due(const struct ctap_batch *batch, size_t level);
void ctap_batch_collect(struct ctap_batch *batch);
void ctap_batch_close(struct ctap_batch *batch);
void ctap_batch_stall(struct ctap_batch *batch, atomic64_t *counter);

#endif /* CTAP_CAPTURE_BATCH_H */
