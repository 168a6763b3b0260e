// SPDX-License-Identifier: GPL-2.0
/* Cuts the independent chunks into parts, so that threads can share even a single chunk. */
#include "decode/deformat.h"
#include "decode/engine.h"
#include "decode/parts.h"

/*
 * More parts even out the threads' loads. But a part's worker must look through the rest
 * of the chunk for a unit that has gone idle, so they are few.
 */
#define PARTS_PER_THREAD	4
#define LEAST_PART		256

static void cut(struct parts *parts, const struct chunk *chunk, u64 most)
{
	u64 count = (chunk->trace.left + most - 1) / most;
	u64 size = count > 1 ? chunk->trace.left / count / FRAME_SIZE * FRAME_SIZE : 0;
	struct part part = whole_chunk(chunk);

	for (; count > 1; count--) {
		struct cursor frames = { .at = chunk->trace.at + part.from, .left = size };

		*APPEND(parts->all, parts->count) =
			(struct part){ chunk, part.from, part.from + size, .id = part.id };
		part.from += size;
		if (!aux_is_unformatted(&chunk->aux))
			part.id = deformat_last_id(frames, part.id);
	}
	*APPEND(parts->all, parts->count) = part;
}

/* A cycle count spans the place where a part ends, and so does speculation. */
static bool may_cut(const struct recording *recording, const struct consumer *consumer)
{
	for (size_t i = 0; i < recording->units.count; i++)
		if (!native_engine_suits(&recording->units.all[i]))
			return false;
	return !consumer->cycles;
}

struct parts parts_cut(const struct pass *pass, const struct consumer *consumer, size_t threads)
{
	const struct recording *recording = pass->recording;
	u64 most = recording->trace_bytes + 1;
	struct parts parts = {};

	if (threads > 1 && may_cut(recording, consumer))
		most = max_u64(most / threads / PARTS_PER_THREAD + 1, LEAST_PART);
	for (size_t i = 0; i < recording->nr_chunks; i++)
		if (pass->independent[i])
			cut(&parts, &recording->chunks[i], most);
	return parts;
}
