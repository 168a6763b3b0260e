// SPDX-License-Identifier: GPL-2.0
/* Runs an engine over one CPU's chunks, and keeps a stretch for each trace unit in them. */
#include "decode/cpu_decoder.h"
#include "decode/frames.h"

struct stretch *cpu_decoder_add_stretch(struct cpu_decoder *decoder, const struct unit *unit)
{
	struct stretch **slot = &decoder->stretches[unit->values[UNIT_TRACE_ID]];
	struct stretch *stretch = *slot ?: xcalloc(1, sizeof(*stretch));
	struct worker *worker = decoder->worker;

	stretch->stream = (struct stream){
		.consumer = &worker->consumer,
		.chunk = decoder->chunk,
		.unit = unit,
		.hold = &worker->hold,
		.locator.recording = worker->pass->recording,
		.locator.pass = worker->pass,
		.locator.independent = pass_is_independent(worker->pass, decoder->chunk),
		.resumed = true,
	};
	if (decoder->after_gap)
		stream_break(&stretch->stream);
	stretch_start(stretch, &worker->steps, decoder->pausing);
	decoder->active[decoder->nr_active++] = stretch;
	*slot = stretch;
	return stretch;
}

bool cpu_decoder_context(struct cpu_decoder *decoder, const struct stretch *stretch,
			 enum stretch_event event, u64 offset)
{
	u32 tid = stretch->reading.tid;

	/* The thread may have come from another CPU of a shared sink, and ran there first. */
	for (size_t i = 0; tid && tid != NO_TID && i < decoder->nr_active; i++)
		if (decoder->active[i] != stretch && decoder->active[i]->reading.tid == tid)
			stretch_end(decoder->active[i]);
	decoder->paused_at = offset;
	return decoder->pausing && event == STRETCH_TURN;
}

void cpu_decoder_init(struct cpu_decoder *decoder, struct worker *worker, u32 cpu)
{
	*decoder = (struct cpu_decoder){ .worker = worker, .cpu = cpu };
	decoder->engine_state = worker->engine->create(decoder);
}

void cpu_decoder_free(struct cpu_decoder *decoder)
{
	decoder->worker->engine->destroy(decoder->engine_state);
	for (size_t i = 0; i < TRACE_IDS; i++) {
		if (decoder->stretches[i])
			stretch_free(decoder->stretches[i]);
		free(decoder->stretches[i]);
	}
}

void cpu_decoder_start(struct cpu_decoder *decoder, const struct part *part)
{
	struct worker *worker = decoder->worker;

	decoder->chunk = part->chunk;
	decoder->is_first_part = !part->from;
	decoder->has_all_units = !part->only;
	decoder->counts_damage = !part->repeats || worker->engine != &native_engine;
	decoder->after_gap = decoder->is_first_part && chunk_follows_gap(part->chunk);
	decoder->paused_at = 0;
	if (!part->repeats)
		pass_turn_to(worker->pass, part->to - part->from);
	if (!part->repeats && decoder->after_gap)
		pass_add_chunk_gaps(worker->pass, &worker->consumer, part->chunk);
	worker->engine->start(decoder->engine_state, part);
}

static void add_gap(struct cpu_decoder *decoder, enum gap_kind kind)
{
	pass_add_gap(decoder->worker->pass, &decoder->worker->consumer, decoder->chunk->cpu, kind);
}

/* The engine found nothing of any unit in the chunk, so look for trace under other IDs. */
static void find_unknown_ids(struct cpu_decoder *decoder)
{
	struct pass *pass = decoder->worker->pass;
	struct frame_stats stats;
	struct id_map ids;
	bool found = false;

	chunk_map_ids(&pass->recording->units, decoder->chunk, &ids);
	frames_survey(decoder->chunk->trace, &stats);
	for (unsigned int id = 1; id < FIRST_RESERVED_ID; id++) {
		if (!stats.synced[id] || ids.units[id])
			continue;
		add_shared(&pass->unknown_id_bytes[id], stats.bytes[id]);
		found = true;
	}
	if (found)
		add_gap(decoder, GAP_UNKNOWN_ID);
}

static void end_chunk(struct cpu_decoder *decoder)
{
	if (!decoder->nr_active && decoder->is_first_part && decoder->has_all_units &&
	    !aux_is_unformatted(&decoder->chunk->aux))
		find_unknown_ids(decoder);
	while (decoder->nr_active) {
		struct stretch *stretch = decoder->active[--decoder->nr_active];

		stretch_end(stretch);
		stretch->stream.chunk = NULL;
	}
}

bool cpu_decoder_run(struct cpu_decoder *decoder)
{
	enum read_state state;

	while ((state = decoder->worker->engine->run(decoder->engine_state)) == READ_DAMAGED) {
		for (size_t i = 0; i < decoder->nr_active; i++)
			stretch_damage(decoder->active[i]);
		if (decoder->counts_damage)
			add_gap(decoder, GAP_DAMAGE);
	}
	if (state == READ_DONE)
		end_chunk(decoder);
	return state == READ_PAUSED;
}
