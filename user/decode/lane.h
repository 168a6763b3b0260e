/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the chunks of one CPU, one at a time, with OpenCSD's decoder or the walker. */
#ifndef CORETAP_LANE_H
#define CORETAP_LANE_H

#include "decode/walk.h"

struct track {
	struct stream stream;
	struct walker walker;
};

struct lane {
	struct recording *recording;
	const struct consumer *consumer;
	struct blocks *blocks;	/* for the walker, or NULL */
	const struct chunk *chunk;
	struct tree tree;
	struct track *tracks[TRACE_IDS];
	struct track *active[TRACE_IDS];	/* those that the chunk has trace of */
	size_t nr_active;
	bool has_ranges;
	bool after_gap;		/* trace was lost before this chunk */

	bool pausing;		/* stop wherever another thread may take over... */
	u64 paused_at;		/* ...which is at this offset in the chunk */
};

void lane_init(struct lane *lane, struct recording *recording, const struct consumer *consumer,
	       struct blocks *blocks);
void lane_free(struct lane *lane);
void lane_start(struct lane *lane, const struct chunk *chunk);
/* Returns true after a pause, and false at the end of the chunk. */
bool lane_run(struct lane *lane);

#endif /* CORETAP_LANE_H */
