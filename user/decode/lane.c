// SPDX-License-Identifier: GPL-2.0
#include "decode/frames.h"
#include "decode/lane.h"

static struct track *start_track(struct lane *lane, struct track **slot, const struct unit *unit)
{
	struct track *track = *slot ?: xcalloc(1, sizeof(*track));

	track->stream = (struct stream){
		.consumer = lane->consumer,
		.chunk = lane->chunk,
		.unit = unit,
		.locator.recording = lane->recording,
		.broken = lane->after_gap,
		.resumed = true,
	};
	track->walker = (struct walker){ .stream = &track->stream, .blocks = lane->blocks };
	lane->active[lane->nr_active++] = track;
	*slot = track;
	return track;
}

static struct track *get_track(struct lane *lane, const struct unit *unit)
{
	struct track **slot = &lane->tracks[unit->values[UNIT_TRACE_ID]];

	return *slot && (*slot)->stream.chunk ? *slot : start_track(lane, slot, unit);
}

static bool on_packet(void *context, const struct unit *unit, u64 offset,
		      const ocsd_etmv4_i_pkt *packet)
{
	struct lane *lane = context;

	if (!walk_packet(&get_track(lane, unit)->walker, packet))
		return false;
	lane->paused_at = offset;
	return lane->pausing;
}

static struct stream *get_stream(struct lane *lane, u8 id)
{
	const struct unit *unit = lane->tree.sources[id % TRACE_IDS].unit;

	return unit ? &get_track(lane, unit)->stream : NULL;
}

static u32 read_code(const void *context, ocsd_vaddr_t address,
		     ocsd_mem_space_acc_t space __unused, u8 id, u32 wanted, u8 *code)
{
	struct stream *stream = get_stream((struct lane *)context, id);
	const struct region *region;
	u64 size;

	if (!stream)
		return 0;
	region = stream_code(stream, address, &size);
	size = min_u64(size, wanted);
	if (size)
		memcpy(code, region->image->bytes + (address - region->bias), size);
	return size;
}

static enum branch_kind branch_kind(const ocsd_generic_trace_elem *element)
{
	ocsd_instr_type type = element->last_i_type;

	if (!element->last_instr_exec || (type != OCSD_INSTR_BR && type != OCSD_INSTR_BR_INDIRECT))
		return BRANCH_NONE;

	switch (element->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return BRANCH_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V8_ERET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return BRANCH_RETURN;
	default:
		return BRANCH_JUMP;
	}
}

static void on_context(struct stream *stream, const ocsd_pe_context *context)
{
	stream_context(stream, context->bits64,
		       context->ctxt_id_valid ? &context->context_id : NULL,
		       context->vmid_valid ? &context->vmid : NULL);
}

static void on_lost_sync(struct stream *stream, unsync_info_t reason)
{
	if (reason == UNSYNC_OVERFLOW)
		stream_gap(stream, GAP_OVERFLOW);
	else if (reason > UNSYNC_DISCARD && reason != UNSYNC_EOT)
		stream_gap(stream, GAP_DAMAGE);
}

static ocsd_datapath_resp_t on_element(const void *context, ocsd_trc_index_t index, u8 id,
				       const ocsd_generic_trace_elem *element)
{
	struct lane *lane = (struct lane *)context;
	struct stream *stream;

	/* Every decoder of a tree reports the end, whether it had trace or not. */
	if (element->elem_type == OCSD_GEN_TRC_ELEM_EO_TRACE &&
	    element->unsync_eot_info != UNSYNC_OVERFLOW)
		return OCSD_RESP_CONT;
	stream = get_stream(lane, id);
	if (!stream)
		return OCSD_RESP_CONT;

	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		stream_run(stream, &(struct stretch){
			element->st_addr, element->en_addr, element->last_instr_sz,
			element->isa == ocsd_isa_thumb2, branch_kind(element)
		});
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		stream_miss(stream, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		if (element->excep_ret_addr)
			stream_exception(stream, element->exception_number, element->en_addr);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		on_lost_sync(stream, element->unsync_eot_info);
		break;
	case OCSD_GEN_TRC_ELEM_EO_TRACE:
		if (!stream->broken)
			stream_gap(stream, GAP_OVERFLOW);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (element->trace_on_reason == TRACE_ON_OVERFLOW && !stream->broken)
			stream_gap(stream, GAP_OVERFLOW);
		stream->resumed = true;
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		if (element->has_cc)
			stream_cycles(stream, element->cycle_count);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		on_context(stream, &element->context);
		lane->paused_at = index;
		return lane->pausing ? OCSD_RESP_WAIT : OCSD_RESP_CONT;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}

void lane_init(struct lane *lane, struct recording *recording, const struct consumer *consumer,
	       struct blocks *blocks)
{
	const struct tree_client walker = { .context = lane, .packet = on_packet };
	const struct tree_client library = {
		.context = lane,
		.element = on_element,
		.read_code = read_code,
	};

	*lane = (struct lane){ .recording = recording, .consumer = consumer, .blocks = blocks };
	tree_init(&lane->tree, &recording->units, blocks ? walker : library);
}

void lane_free(struct lane *lane)
{
	tree_free(&lane->tree);
	for (size_t i = 0; i < TRACE_IDS; i++)
		free(lane->tracks[i]);
}

void lane_start(struct lane *lane, const struct chunk *chunk)
{
	lane->chunk = chunk;
	lane->paused_at = 0;
	recording_turn_to(lane->recording, chunk);
	lane->after_gap = decode_chunk_gaps(lane->recording, chunk, lane->consumer);
	tree_start(&lane->tree, chunk);
}

/* OpenCSD found nothing of any unit in the chunk. Is there trace under another ID? */
static void find_strangers(struct lane *lane)
{
	struct census census;
	bool found = false;

	frames_survey(lane->chunk->trace, &census);
	for (unsigned int id = 1; id < FIRST_RESERVED_ID; id++) {
		if (!census.synced[id] || lane->tree.sources[id].unit)
			continue;
		add_shared(&lane->recording->losses.strangers[id], census.bytes[id]);
		found = true;
	}
	if (found)
		decode_gap(lane->recording, lane->consumer, lane->chunk->cpu, GAP_STRANGER);
}

static void end_chunk(struct lane *lane)
{
	if (!lane->nr_active && !lane->tree.raw)
		find_strangers(lane);
	while (lane->nr_active) {
		struct track *track = lane->active[--lane->nr_active];

		walk_settle(&track->walker);
		lane->has_ranges |= track->stream.has_ranges;
		track->stream.chunk = NULL;
	}
}

bool lane_run(struct lane *lane)
{
	enum tree_state state;

	while ((state = tree_run(&lane->tree)) == TREE_DAMAGED) {
		decode_gap(lane->recording, lane->consumer, lane->chunk->cpu, GAP_DAMAGE);
		for (size_t i = 0; i < lane->nr_active; i++) {
			walk_lose_sync(&lane->active[i]->walker);
			lane->active[i]->stream.broken = true;
		}
	}
	if (state == TREE_DONE)
		end_chunk(lane);
	return state == TREE_PAUSED;
}
