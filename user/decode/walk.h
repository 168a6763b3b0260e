/* SPDX-License-Identifier: GPL-2.0 */
/* The fast path: from OpenCSD's packets to counts, for A64 code. */
#ifndef CORETAP_WALK_H
#define CORETAP_WALK_H

#include "decode/blocks.h"
#include "decode/stream.h"
#include "decode/tree.h"

#define RETURN_STACK	16	/* no unit's is deeper */

enum walk_state {
	WALK_LOST,
	WALK_SYNCED,		/* and waiting for a Trace Info packet */
	WALK_ON,
};

/* It starts out with only the first two members set. */
struct walker {
	struct stream *stream;
	struct blocks *blocks;
	enum walk_state state;
	bool has_context, has_address, had_address;
	u64 address;		/* of the next instruction */

	/* While it is not NULL, @stream has not been told of the blocks up to this one. */
	struct block *last;
	u64 last_address;
	bool taken;
	struct region region;	/* which they all lie in */

	bool in_exception;	/* its address is to come */
	bool at_target;
	unsigned int exception;

	u64 returns[RETURN_STACK];
	unsigned int top, depth;
	bool may_return;	/* to the top of the stack, unless an address comes */
};

/* Whether the walker can follow all that @unit was set up to produce. */
bool walk_suits(const struct unit *unit);
/* Returns whether the packet gave a context. */
bool walk_packet(struct walker *walker, const ocsd_etmv4_i_pkt *packet);
/* Bring the stream up to date. */
void walk_settle(struct walker *walker);
/* And then wait for the next synchronisation. */
void walk_lose_sync(struct walker *walker);

#endif /* CORETAP_WALK_H */
