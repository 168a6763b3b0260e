/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which sources have bytes in the formatter's frames. The packet reader silently
 * drops the bytes of an unknown ID, so they are counted here.
 */
#ifndef CORETAP_FRAMES_H
#define CORETAP_FRAMES_H

#include "decode/recording.h"

#define FRAME_SYNC	"\xff\xff\xff\x7f"
#define FRAME_SYNC_SIZE	4
/* The bits that mark an ID, in either half of a frame. */
#define FRAME_ID_BITS	0x0001000100010001ULL

/* The unit whose trace has each ID in one chunk, or NULL. */
struct id_map {
	const struct unit *units[TRACE_IDS];
};

/* Frame statistics. Each array is indexed by trace ID. */
struct frame_stats {
	u64 bytes[TRACE_IDS];	/* how many bytes the source sent */
	bool synced[TRACE_IDS];	/* the source sent a trace unit's synchronisation packet */
	bool stm[TRACE_IDS];	/* the source sent an STM's synchronisation packet */
	bool cut[TRACE_IDS];	/* the source's bytes start in mid-trace */
	u64 leading;		/* bytes before the first ID, other than zeroes */
	u64 impossible;		/* changes to an ID that no source can have */
};

/* The in-tree driver writes this frame over the start of a buffer that wrapped. */
static inline bool is_barrier(struct cursor trace)
{
	static const u32 barrier[] = { 0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff };

	return trace.left >= sizeof(barrier) && !memcmp(trace.at, barrier, sizeof(barrier));
}

static inline bool frame_has_ids(const u8 *frame)
{
	return (load_u64(frame) | load_u64(frame + 8)) & FRAME_ID_BITS;
}

static inline bool is_frame_sync(struct cursor trace)
{
	return trace.left >= FRAME_SYNC_SIZE && !memcmp(trace.at, FRAME_SYNC, FRAME_SYNC_SIZE);
}

/* The first two bytes in @trace that are those of a half sync, at any offset, or NULL. */
const u8 *find_half_sync(struct cursor trace);
/* The first frame sync in @trace, or NULL. */
const u8 *find_frame_sync(struct cursor trace);

void chunk_map_ids(const struct units *units, const struct chunk *chunk, struct id_map *ids);
void part_map_ids(const struct units *units, const struct part *part, struct id_map *ids);
/* Set @named for each trace ID that the frames change to. It is far faster than a survey. */
void frames_find_ids(struct cursor trace, bool named[TRACE_IDS]);

void frames_survey(struct cursor trace, struct frame_stats *stats);
/* frames_survey() for a chunk, whose bytes are all its CPU's if it is unformatted. */
void chunk_survey(const struct units *units, const struct chunk *chunk, struct frame_stats *stats);
/* Whether bytes precede the first synchronisation packet of any of @units. */
bool chunk_starts_in_mid_trace(const struct units *units, const struct chunk *chunk);
/* Whether the frames hold a synchronisation packet of any of @units. */
bool frame_stats_have_unit(const struct frame_stats *stats, const struct units *units);
/* Whether @trace has a synchronisation packet as it is, without frames. */
bool holds_unformatted_sync(struct cursor trace);

#endif /* CORETAP_FRAMES_H */
