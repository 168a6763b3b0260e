// SPDX-License-Identifier: GPL-2.0
/* Two passes over a recording: its frames and packets, and then the code that they lead through. */
#include "check/check.h"
#include "decode/decode.h"
#include "decode/tally.h"

#define SYNC_SIZE	12
/* How many damaged chunks are searched for a slip, and how much sound trace proves one. */
#define MAX_SEARCHED	4
#define SLIP_PROOF	256

static bool starts_with_sync(struct cursor trace)
{
	return holds_unformatted_sync(take_bytes(&trace, SYNC_SIZE));
}

/* A frame can hold a whole synchronisation packet, so finding one proves nothing. */
static bool has_wrong_format_flag(const struct evidence *evidence, const struct frame_stats *stats)
{
	const struct chunk *chunk = evidence->chunk;
	bool known = frame_stats_have_unit(stats, &evidence->recording->units);

	if (aux_is_unformatted(&chunk->aux))
		return known && !stats->impossible && !starts_with_sync(chunk->trace);
	if (known && !stats->impossible)
		return false;
	return starts_with_sync(chunk->trace) ||
	       (!known && stats->impossible && holds_unformatted_sync(chunk->trace));
}

/* Whether the chunk ends with @proof bytes of sound packets from offset @shift, @shift + 2... */
static bool reads_from(const struct evidence *evidence, unsigned int shift, u64 proof)
{
	const struct units *units = &evidence->recording->units;
	struct evidence scratch = *evidence;
	struct chunk chunk = *evidence->chunk;
	struct packet_reader *reader = packet_examiner(&scratch);
	bool slipped = false;

	scratch.cpus = xcalloc(units->count, sizeof(*scratch.cpus));
	for (; shift < FRAME_SIZE && !slipped; shift += 2) {
		chunk.trace = evidence->chunk->trace;
		take_bytes(&chunk.trace, shift);
		scratch.clean_bytes = 0;
		packet_reader_read(reader, whole_chunk(&chunk));
		slipped = scratch.clean_bytes >= proof;
	}
	packet_reader_free(reader);
	free(scratch.cpus);
	return slipped;
}

/*
 * When frames slip by an even number of bytes, their IDs stay plausible and their
 * packets break. By an odd number, data passes for IDs. Either shows in that the
 * chunk's end makes far more sense if it is read from another offset.
 */
static bool has_slipped(const struct evidence *evidence, bool has_errors, bool has_stray_ids)
{
	if (has_errors && reads_from(evidence, 2, SLIP_PROOF + 4 * evidence->clean_bytes))
		return true;
	return has_stray_ids && reads_from(evidence, 1, SLIP_PROOF);
}

static void examine_frames(struct evidence *evidence, const struct id_map *ids, bool has_errors)
{
	const struct frame_stats *stats = &evidence->stats;
	const struct chunk *chunk = evidence->chunk;
	bool has_stray_ids = false;

	/* A file that lacks a part of the trace may end anywhere, through no fault of the sink. */
	evidence->partial_frames += chunk->aux.size % FRAME_SIZE != 0;
	evidence->barriers += is_barrier(chunk->trace) && !chunk->opens_snapshot;
	evidence->reserved_ids += stats->impossible;
	for (unsigned int id = 1; id < FIRST_RESERVED_ID; id++) {
		if (ids->units[id])
			continue;
		evidence->unknown_ids[id].bytes += stats->bytes[id];
		evidence->unknown_ids[id].synced |= stats->synced[id];
		evidence->unknown_ids[id].stm |= stats->stm[id];
		has_stray_ids |= stats->bytes[id] && !stats->synced[id] && !stats->stm[id];
	}
	if ((has_errors || has_stray_ids) && evidence->searched++ < MAX_SEARCHED)
		evidence->slipped += has_slipped(evidence, has_errors, has_stray_ids);
}

static void examine_chunk(struct evidence *evidence, struct packet_reader *reader)
{
	const struct unit *units = evidence->recording->units.all;
	const struct chunk *chunk = evidence->chunk;
	bool unformatted = aux_is_unformatted(&chunk->aux);
	u64 errors = evidence->errors;
	struct id_map ids;
	bool accepted;

	frames_survey(chunk->trace, &evidence->stats);
	if (has_wrong_format_flag(evidence, &evidence->stats)) {
		evidence->not_unformatted += unformatted;
		evidence->not_framed += !unformatted;
		return;
	}

	if (unformatted)
		chunk_survey(&evidence->recording->units, chunk, &evidence->stats);
	evidence->clean_bytes = 0;
	accepted = packet_reader_read(reader, whole_chunk(chunk));
	chunk_map_ids(&evidence->recording->units, chunk, &ids);
	for (unsigned int id = 0; id < TRACE_IDS; id++)
		if (ids.units[id])
			close_period(&evidence->cpus[ids.units[id] - units]);
	if (unformatted) {
		evidence->decoder_errors += !accepted;
		return;
	}
	evidence->refused += !accepted && evidence->errors == errors &&
			     !evidence->stats.impossible;
	examine_frames(evidence, &ids, evidence->errors > errors);
}

void gather_packets(struct evidence *evidence, struct pass *pass)
{
	const struct recording *recording = pass->recording;
	const struct units *units = &recording->units;
	struct packet_reader *reader;

	*evidence = (struct evidence){
		.recording = recording,
		.attr = recording_attr(recording),
		.cpus = xcalloc(units->count, sizeof(*evidence->cpus)),
	};
	reader = packet_examiner(evidence);
	for (size_t i = 0; i < recording->nr_chunks; i++) {
		evidence->chunk = &recording->chunks[i];
		pass_turn_to(pass, evidence->chunk->trace.left);
		pass_add_chunk_gaps(pass, NULL, evidence->chunk);
		examine_chunk(evidence, reader);
	}
	packet_reader_free(reader);

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++) {
		evidence->gaps[kind] = pass_gaps(pass, kind);
		for (size_t i = 0; i < units->count; i++)
			evidence->cpus[i].counts[COUNT_GAPS] += pass->gaps[i][kind];
	}
}

/* Only the losses matter here, and counting is the fastest way to find them. */
int gather_code(struct evidence *evidence, struct pass *pass, struct error *error)
{
	struct tally tally = {};
	const struct consumer consumer = tally_consumer(&tally);
	int ret = decode_trace(pass, &consumer, error);

	tally_free(&tally);
	evidence->decoder_errors = pass_gaps(pass, GAP_DAMAGE);
	evidence->followed_code = true;
	return ret;
}

void evidence_free(struct evidence *evidence)
{
	free(evidence->cpus);
}
