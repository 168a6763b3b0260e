/* SPDX-License-Identifier: GPL-2.0 */
/* One thread's share of the decoding. */
#ifndef CORETAP_FLOW_H
#define CORETAP_FLOW_H

#include "decode/blocks.h"

/* It starts out with only the first three members set. */
struct flow {
	struct recording *recording;
	const struct consumer *consumer;
	struct blocks *blocks;	/* for the fast path, or NULL */
	struct queue **queues;
	size_t nr_queues;
};

/* All chunks but the calm ones. */
void flow_in_order(struct flow *flow);
void flow_chunk(struct flow *flow, const struct chunk *chunk);
/* Returns whether there were instructions. */
bool flow_finish(struct flow *flow);

#endif /* CORETAP_FLOW_H */
