/* SPDX-License-Identifier: GPL-2.0 */
/* How often each piece of code ran, in no order. */
#ifndef CORETAP_TALLY_H
#define CORETAP_TALLY_H

#include "decode/decode.h"
#include "util/table.h"

/* Instructions that ran one after another, up to a branch or an exception. */
struct run {
	struct key key;
	struct image *image;
	u64 offset, size;
	bool thumb;
	u64 count;
	u64 taken;		/* times that it ended with a taken branch */
	u64 timed, cycles;	/* times that a cycle count covered it, and its share of those */
};

/* Taken branches that are known to have landed in the same image. */
struct edge {
	struct key key;
	struct image *image;
	u64 from, to;
	u64 count;
};

struct tally {
	bool wants_edges, wants_cycles;
	struct table runs, edges;
	struct table clocks;	/* what each CPU ran since its last cycle count */
};

/* Fill @tally, which is zeroed but for its wishes. Returns whether anything ran. */
bool decode_counts(struct recording *recording, struct tally *tally);

struct consumer tally_consumer(struct tally *tally);
struct run *tally_run(struct tally *tally, struct image *image, u64 offset, u64 size, bool thumb);
struct edge *tally_edge(struct tally *tally, struct image *image, u64 from, u64 to);
void tally_merge(struct tally *tally, const struct tally *other);
void tally_free(struct tally *tally);

/* For range_next_piece() and instruction_size(). It has no address, thread or CPU. */
static inline struct range run_range(const struct run *run)
{
	return (struct range){
		.start = { .offset = run->offset, .image = run->image },
		.size = run->size,
		.thumb = run->thumb,
	};
}

#endif /* CORETAP_TALLY_H */
