/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One trace unit's part of a chunk. OpenCSD's decoder or the walker says what
 * happened at which address, and this works out in which thread and binary.
 */
#ifndef CORETAP_STREAM_H
#define CORETAP_STREAM_H

#include "decode/decode.h"
#include "decode/locate.h"

struct stream {
	const struct consumer *consumer;
	const struct chunk *chunk;
	const struct unit *unit;
	struct locator locator;
	struct thread own;	/* the thread, if no other chunk can know of it */
	bool a32;		/* it is in AArch32 state */
	bool broken;		/* nothing has been decoded since a gap */
	bool resumed;		/* nor since trace came on */
	bool has_ranges;
};

/* Instructions from @start up to @end, of which the last has @last_size. */
struct stretch {
	u64 start, end;
	u8 last_size;
	bool thumb;
	enum branch_kind leaving;
};

/* Sets *@size to how much code there is from @address on, in one piece; perhaps none. */
const struct region *stream_code(struct stream *stream, u64 address, u64 *size);

void stream_run(struct stream *stream, const struct stretch *stretch);
/* The two ends of that, for a caller that counts the instructions itself. */
void stream_enter(struct stream *stream, struct place first);
void stream_leave(struct stream *stream, struct place last, enum branch_kind leaving);

void stream_miss(struct stream *stream, u64 address);
void stream_exception(struct stream *stream, unsigned int number, u64 resume);
/* Each ID is NULL if the trace did not give it. */
void stream_context(struct stream *stream, bool a64, const u32 *context_id, const u32 *vmid);
void stream_cycles(struct stream *stream, u32 count);
void stream_gap(struct stream *stream, enum gap_kind kind);

#endif /* CORETAP_STREAM_H */
