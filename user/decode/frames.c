// SPDX-License-Identifier: GPL-2.0
/* Counting the bytes of each source in the formatter's frames, and finding its first sync. */
#include "decode/frames.h"

#define FLAGS_BYTE	(FRAME_SIZE - 1)
#define ID_FLUSH	0x7b
#define ID_TRIGGER	0x7d
#define NO_ID		TRACE_IDS
#define SURVEY_STEP	65536
#define SEARCH_STEP	128
/* The second bytes of two packets whose header is zero. */
#define DISCARD		0x03
#define OVERFLOW	0x05
/* An STM's synchronisation packet has 21 nibbles of ones, so this many whole bytes. */
#define STM_SYNC_ONES	10

static const u8 sync_packet[12] = { [11] = 0x80 };

struct survey {
	struct frame_stats *stats;
	unsigned int id;		/* the current source, or NO_ID */
	size_t zeroes[TRACE_IDS];	/* how many bytes of 0x00 each source last sent */
	u8 ones[TRACE_IDS];		/* how many bytes of 0xff each source last sent */
};

/* A unit starts with a synchronisation packet, which only Overflow and Discard may precede. */
static void note_early_byte(struct frame_stats *stats, unsigned int id, u8 byte, size_t zeroes)
{
	if (byte == 0x80 && zeroes >= sizeof(sync_packet) - 1) {
		stats->synced[id] = true;
		stats->cut[id] |= zeroes >= sizeof(sync_packet);
	} else if (zeroes != 1 || (byte != OVERFLOW && byte != DISCARD)) {
		stats->cut[id] = true;
	}
}

static void note_byte(struct survey *survey, u8 byte)
{
	struct frame_stats *stats = survey->stats;
	unsigned int id = survey->id;

	if (id == NO_ID) {
		stats->leading += byte != 0;
		return;
	}
	stats->bytes[id]++;
	if (byte && !stats->synced[id])
		note_early_byte(stats, id, byte, survey->zeroes[id]);
	survey->zeroes[id] = byte ? 0 : survey->zeroes[id] + 1;
	survey->ones[id] = byte == 0xff ? survey->ones[id] + 1 : 0;
	stats->stm[id] |= survey->ones[id] == STM_SYNC_ONES;
}

/*
 * An even byte is an ID if it is odd. Its flag then says that the byte after it
 * is still the old source's, and is otherwise the byte's lowest bit.
 */
static void survey_frame(struct survey *survey, const u8 *frame)
{
	for (unsigned int at = 0; at < FLAGS_BYTE; at += 2) {
		bool flag = frame[FLAGS_BYTE] >> at / 2 & 1, has_next = at + 1 < FLAGS_BYTE;
		unsigned int id = frame[at] >> 1;

		if (frame[at] & 1) {
			if (flag && has_next)
				note_byte(survey, frame[at + 1]);
			has_next &= !flag;
			survey->id = id;
			survey->stats->impossible += id >= FIRST_RESERVED_ID && id != ID_FLUSH &&
						      id != ID_TRIGGER;
		} else {
			note_byte(survey, frame[at] | flag);
		}
		if (has_next)
			note_byte(survey, frame[at + 1]);
	}
}

static void survey_frames(struct survey *survey, struct cursor trace)
{
	const u8 *end = trace.at + trace.left - trace.left % FRAME_SIZE;
	struct frame_stats *stats = survey->stats;

	for (const u8 *frame = trace.at; frame < end; frame += FRAME_SIZE) {
		const struct cursor bytes = { .at = frame, .left = FRAME_SIZE };
		unsigned int id = survey->id;

		if (id != NO_ID && stats->synced[id] && !frame_has_ids(frame))
			stats->bytes[id] += FLAGS_BYTE;
		else if (is_barrier(bytes))
			survey->id = NO_ID;
		else
			survey_frame(survey, frame);
	}
}

void frames_survey(struct cursor trace, struct frame_stats *stats)
{
	struct survey survey = { .stats = stats, .id = NO_ID };

	*stats = (struct frame_stats){};
	if (trace.left)
		survey_frames(&survey, trace);
}

void chunk_survey(const struct units *units, const struct chunk *chunk, struct frame_stats *stats)
{
	const struct unit *unit = units_find(units, chunk->cpu) ?: units->all;
	struct survey survey = {
		.stats = stats,
		.id = unit->values[UNIT_TRACE_ID] & TRACE_ID_MASK,
	};

	if (!aux_is_unformatted(&chunk->aux)) {
		frames_survey(chunk->trace, stats);
		return;
	}
	*stats = (struct frame_stats){};
	for (size_t at = 0; at < chunk->trace.left && !stats->synced[survey.id]; at++)
		note_byte(&survey, chunk->trace.at[at]);
	stats->bytes[survey.id] = chunk->trace.left;
}

static bool is_any_cut(const struct units *units, const struct frame_stats *stats, bool *all_synced)
{
	bool cut = stats->leading;

	*all_synced = true;
	for (size_t i = 0; i < units->count; i++) {
		unsigned int id = units->all[i].values[UNIT_TRACE_ID] & TRACE_ID_MASK;

		cut |= stats->cut[id];
		*all_synced &= stats->synced[id];
	}
	return cut;
}

/* A dump can be vast, so this reads it only until the answer is known. */
bool chunk_starts_in_mid_trace(const struct units *units, const struct chunk *chunk)
{
	struct frame_stats stats = {};
	struct survey survey = { .stats = &stats, .id = NO_ID };
	struct cursor trace = chunk->trace;
	bool all_synced;

	if (aux_is_unformatted(&chunk->aux)) {
		chunk_survey(units, chunk, &stats);
		trace.left = 0;
	}
	while (!is_any_cut(units, &stats, &all_synced)) {
		if (all_synced || !trace.left)
			return false;
		survey_frames(&survey, take_bytes(&trace, min_u64(trace.left, SURVEY_STEP)));
	}
	return true;
}

/* The first unit to ask for a trace ID gets it. */
static void map_id(struct id_map *ids, const struct unit *unit)
{
	u64 id = unit->values[UNIT_TRACE_ID];

	if (id && id < FIRST_RESERVED_ID && !ids->units[id])
		ids->units[id] = unit;
}

void chunk_map_ids(const struct units *units, const struct chunk *chunk, struct id_map *ids)
{
	const struct unit *own = units_find(units, chunk->cpu), *all = units->all;

	*ids = (struct id_map){};
	if (aux_is_unformatted(&chunk->aux)) {
		own = own ?: all;
		ids->units[own->values[UNIT_TRACE_ID]] = own;
		return;
	}

	if (own)
		map_id(ids, own);
	/* A shared sink puts the trace of other CPUs into this one's ring. */
	for (size_t i = 0; i < units->count; i++)
		if (all[i].announced && (!own || !own->announced || own->sink == all[i].sink))
			map_id(ids, &all[i]);
	for (size_t i = 0; i < units->count; i++)
		if (!all[i].announced)
			map_id(ids, &all[i]);
}

void part_map_ids(const struct units *units, const struct part *part, struct id_map *ids)
{
	if (!part->only) {
		chunk_map_ids(units, part->chunk, ids);
		return;
	}
	*ids = (struct id_map){};
	map_id(ids, part->only);
}

void frames_find_ids(struct cursor trace, bool named[TRACE_IDS])
{
	const u8 *end = trace.at + trace.left - trace.left % FRAME_SIZE;

	for (const u8 *frame = trace.at; frame < end; frame += FRAME_SIZE) {
		if (!frame_has_ids(frame))
			continue;
		for (unsigned int at = 0; at < FLAGS_BYTE; at += 2)
			named[frame[at] >> 1] |= frame[at] & 1;
	}
}

/* memmem() takes a byte at a time for so short a pattern. The compiler vectorises this. */
static bool has_half_sync(const u8 *at)
{
	u8 found = 0;

	for (size_t i = 0; i < SEARCH_STEP; i++)
		found |= (at[i] == 0xff) & (at[i + 1] == 0x7f);
	return found;
}

const u8 *find_half_sync(struct cursor trace)
{
	size_t at = 0;

	while (at + SEARCH_STEP < trace.left && !has_half_sync(trace.at + at))
		at += SEARCH_STEP;
	for (; at + 1 < trace.left; at++)
		if (trace.at[at] == 0xff && trace.at[at + 1] == 0x7f)
			return trace.at + at;
	return NULL;
}

/* A frame sync ends with a half sync. */
const u8 *find_frame_sync(struct cursor trace)
{
	const u8 *start = trace.at, *half;

	while ((half = find_half_sync(trace))) {
		if (half - start >= 2 && !memcmp(half - 2, FRAME_SYNC, FRAME_SYNC_SIZE))
			return half - 2;
		take_bytes(&trace, half - trace.at + 1);
	}
	return NULL;
}

bool frame_stats_have_unit(const struct frame_stats *stats, const struct units *units)
{
	for (size_t i = 0; i < units->count; i++)
		if (stats->synced[units->all[i].values[UNIT_TRACE_ID] & TRACE_ID_MASK])
			return true;
	return false;
}

bool holds_unformatted_sync(struct cursor trace)
{
	return trace.left && memmem(trace.at, trace.left, sync_packet, sizeof(sync_packet));
}
