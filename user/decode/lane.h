/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the chunks of one CPU, one at a time, into ranges and branches. */
#ifndef CORETAP_LANE_H
#define CORETAP_LANE_H

#include "decode/decode.h"
#include "decode/tree.h"

struct lane {
	struct recording *recording;
	const struct consumer *consumer;
	const struct chunk *chunk;
	struct tree tree;
	struct stream *streams[TRACE_IDS];
	u64 instructions;
	bool after_gap;		/* trace was lost before this chunk */

	bool pausing;		/* stop wherever another thread may take over... */
	u64 paused_at;		/* ...which is at this offset in the chunk */
};

void lane_init(struct lane *lane, struct recording *recording, const struct consumer *consumer);
void lane_free(struct lane *lane);
void lane_start(struct lane *lane, const struct chunk *chunk);
/* Returns true after a pause, and false at the end of the chunk. */
bool lane_run(struct lane *lane);

#endif /* CORETAP_LANE_H */
