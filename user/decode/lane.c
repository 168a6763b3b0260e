// SPDX-License-Identifier: GPL-2.0
#include "decode/lane.h"
#include "decode/locate.h"

#define EXCEPTION_CALL	2

/* What one trace unit is doing. */
struct stream {
	const struct chunk *chunk;
	const struct unit *unit;
	struct locator locator;
	struct thread nameless;	/* whatever runs on it, in a dump without context IDs */
	bool broken;		/* nothing has been decoded since a gap */
	bool resumed;		/* nor since trace came on */
};

static void report_gap(struct recording *recording, const struct consumer *consumer, u32 cpu,
		       enum gap_kind kind)
{
	recording->losses.gaps[kind]++;
	if (consumer->gap)
		consumer->gap(consumer->context, cpu, kind);
}

bool decode_chunk_gaps(struct recording *recording, const struct chunk *chunk,
		       const struct consumer *consumer)
{
	/* The in-tree driver writes four of these words over a wrapped buffer's start. */
	static const u32 barrier[] = { 0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff };
	const struct cursor *trace = &chunk->trace;

	if (chunk->opens_snapshot) {
		if (consumer->snapshot)
			consumer->snapshot(consumer->context, chunk->cpu);
		return true;
	}
	if (trace->left != chunk->aux.size)
		report_gap(recording, consumer, chunk->cpu, GAP_MISSING);
	else if ((chunk->aux.flags & AUX_FLAGS_LOSS) && !chunk->opens_gap)
		return true;
	else if (chunk->opens_gap ||
		 (trace->left >= sizeof(barrier) && !memcmp(trace->at, barrier, sizeof(barrier))))
		report_gap(recording, consumer, chunk->cpu, GAP_FLAGGED);
	else
		return false;
	return true;
}

static void switch_thread(struct lane *lane, struct stream *stream, u32 tid)
{
	const struct chunk *chunk = lane->chunk;
	u32 pid = tid == chunk->tid ? chunk->pid : tid;

	locator_start(&stream->locator,
		      tasks_thread(&lane->recording->tasks, pid, tid, chunk->end), chunk);
}

static struct stream *get_stream(struct lane *lane, u8 id)
{
	const struct unit *unit = lane->tree.sources[id % TRACE_IDS].unit;
	struct stream **slot = &lane->streams[id % TRACE_IDS];
	struct stream *stream;

	if (!unit)
		return NULL;
	if (!*slot)
		*slot = xcalloc(1, sizeof(**slot));
	stream = *slot;
	if (stream->chunk != lane->chunk)
		*stream = (struct stream){
			.chunk = lane->chunk,
			.unit = unit,
			.locator.recording = lane->recording,
			.broken = lane->after_gap,
		};
	return stream;
}

/* Without context IDs, the trace is that of the thread that the AUX record names. */
static struct thread *get_thread(struct lane *lane, struct stream *stream)
{
	struct space *space = lane->recording->tasks.only_space;

	if (stream->locator.thread)
		return stream->locator.thread;
	if (space) {
		stream->nameless = (struct thread){ .tid = NO_TID, .space = space };
		locator_start(&stream->locator, &stream->nameless, lane->chunk);
	} else {
		switch_thread(lane, stream, lane->chunk->tid);
	}
	return stream->locator.thread;
}

static u32 read_code(const void *context, ocsd_vaddr_t address,
		     ocsd_mem_space_acc_t space __unused, u8 id, u32 size, u8 *code)
{
	struct lane *lane = (struct lane *)context;
	struct stream *stream = get_stream(lane, id);
	const struct region *region;
	u64 offset;

	if (!stream)
		return 0;
	get_thread(lane, stream);
	region = locate(&stream->locator, address);
	offset = address - region->bias;
	if (region->image->problem || offset >= region->image->size)
		return 0;
	size = min_u64(size, min_u64(region->end - address, region->image->size - offset));
	memcpy(code, region->image->bytes + offset, size);
	return size;
}

static struct place place_in(const struct region *region, u64 address)
{
	return (struct place){ address, address - region->bias, region->image };
}

/* A branch is complete once the trace shows where the thread went. */
static void arrive(struct lane *lane, struct stream *stream, struct place place)
{
	const struct consumer *consumer = lane->consumer;
	struct thread *thread = stream->locator.thread;

	/* Where a filter, a strobe or a pause let trace resume is not the branch's target. */
	if (stream->resumed && thread->leaving < BRANCH_SYSCALL)
		thread->leaving = BRANCH_NONE;
	stream->resumed = false;
	if (consumer->branch && thread->leaving && !stream->broken) {
		const struct branch branch = {
			thread->tid, stream->unit->cpu, thread->leaving, thread->last, place
		};

		consumer->branch(consumer->context, &branch);
	}
	thread->leaving = BRANCH_NONE;
}

static void miss(struct lane *lane, struct stream *stream, u64 address)
{
	const struct consumer *consumer = lane->consumer;
	struct thread *thread = get_thread(lane, stream);
	struct place place = place_in(locate(&stream->locator, address), address);

	arrive(lane, stream, place);
	thread->last = (struct place){};
	place.image->misses++;
	if (consumer->miss)
		consumer->miss(consumer->context, thread->tid, stream->unit->cpu, &place);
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

static void on_range(struct lane *lane, struct stream *stream,
		     const ocsd_generic_trace_elem *element)
{
	const struct consumer *consumer = lane->consumer;
	struct thread *thread = get_thread(lane, stream);
	struct range range = {
		.tid = thread->tid,
		.cpu = stream->unit->cpu,
		.thumb = element->isa == ocsd_isa_thumb2,
	};

	/* Straight-line code can run on into the next mapping. */
	for (u64 address = element->st_addr; address < element->en_addr; address += range.size) {
		const struct region *region = locate(&stream->locator, address);
		const struct image *image = region->image;

		range.start = place_in(region, address);
		range.size = min_u64(element->en_addr, region->end) - address;
		if (image->problem || range.start.offset > image->size ||
		    range.size > image->size - range.start.offset || range.size % 2) {
			miss(lane, stream, address);
			return;
		}
		arrive(lane, stream, range.start);
		if (consumer->range)
			consumer->range(consumer->context, &range);
		thread->last = place_in(region, element->en_addr - element->last_instr_sz);
	}
	thread->leaving = branch_kind(element);
	stream->broken = false;
	lane->instructions += element->num_instr_range;
}

static void on_exception(struct lane *lane, struct stream *stream,
			 const ocsd_generic_trace_elem *element)
{
	bool syscall = element->exception_number == EXCEPTION_CALL;
	struct thread *thread = get_thread(lane, stream);
	u64 address = element->en_addr;

	if (!element->excep_ret_addr)
		return;
	/* It came between a branch and its target. */
	if (thread->leaving && thread->leaving < BRANCH_SYSCALL)
		arrive(lane, stream, place_in(locate(&stream->locator, address), address));
	/* A new program can fault on its first instruction. */
	if (thread->in_kernel)
		locate(&stream->locator, address);
	locator_exception(&stream->locator, address, syscall);
	if (thread->last.image && !thread->leaving)
		thread->leaving = syscall ? BRANCH_SYSCALL : BRANCH_EXCEPTION;
}

static void on_context(struct lane *lane, struct stream *stream, const ocsd_pe_context *context)
{
	u64 config = stream->unit->values[UNIT_CONFIGR];
	const struct thread *thread = stream->locator.thread;
	u32 tid;

	/* A kernel at EL2 keeps the TID in CONTEXTIDR_EL2, which is traced as the VMID. */
	if ((config & TRCCONFIGR_VMIDOPT) && context->vmid_valid)
		tid = context->vmid;
	else if (!(config & TRCCONFIGR_VMIDOPT) && context->ctxt_id_valid)
		tid = context->context_id;
	else
		return;

	/* Only a whole CPU's trace includes the idle task; otherwise the kernel set no ID. */
	if (!tid && !lane->recording->cpu_wide)
		return;
	if (!thread || thread->tid != tid)
		switch_thread(lane, stream, tid);
}

static void on_gap(struct lane *lane, struct stream *stream, enum gap_kind kind)
{
	report_gap(lane->recording, lane->consumer, stream->unit->cpu, kind);
	stream->broken = true;
	if (stream->locator.thread)
		stream->locator.thread->in_kernel = true;
}

static void on_lost_sync(struct lane *lane, struct stream *stream, unsync_info_t reason)
{
	if (reason == UNSYNC_OVERFLOW)
		on_gap(lane, stream, GAP_OVERFLOW);
	else if (reason > UNSYNC_DISCARD && reason != UNSYNC_EOT)
		on_gap(lane, stream, GAP_DAMAGE);
}

static ocsd_datapath_resp_t on_element(const void *context, ocsd_trc_index_t index, u8 id,
				       const ocsd_generic_trace_elem *element)
{
	struct lane *lane = (struct lane *)context;
	struct stream *stream = get_stream(lane, id);

	if (!stream)
		return OCSD_RESP_CONT;

	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		on_range(lane, stream, element);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		miss(lane, stream, element->st_addr);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		on_exception(lane, stream, element);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		on_lost_sync(lane, stream, element->unsync_eot_info);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (element->trace_on_reason == TRACE_ON_OVERFLOW && !stream->broken)
			on_gap(lane, stream, GAP_OVERFLOW);
		stream->resumed = true;
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		if (element->has_cc && lane->consumer->cycles)
			lane->consumer->cycles(lane->consumer->context,
					       get_thread(lane, stream)->tid, stream->unit->cpu,
					       element->cycle_count);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		on_context(lane, stream, &element->context);
		lane->paused_at = index;
		return lane->pausing ? OCSD_RESP_WAIT : OCSD_RESP_CONT;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}

void lane_init(struct lane *lane, struct recording *recording, const struct consumer *consumer)
{
	*lane = (struct lane){ .recording = recording, .consumer = consumer };
	tree_init(&lane->tree, &recording->units, (struct tree_client){
		.context = lane,
		.element = on_element,
		.read_code = read_code,
	});
}

void lane_free(struct lane *lane)
{
	tree_free(&lane->tree);
	for (size_t i = 0; i < TRACE_IDS; i++)
		free(lane->streams[i]);
}

void lane_start(struct lane *lane, const struct chunk *chunk)
{
	lane->chunk = chunk;
	lane->paused_at = 0;
	recording_turn_to(lane->recording, chunk);
	lane->after_gap = decode_chunk_gaps(lane->recording, chunk, lane->consumer);
	tree_start(&lane->tree, chunk);
}

bool lane_run(struct lane *lane)
{
	enum tree_state state;

	while ((state = tree_run(&lane->tree)) == TREE_DAMAGED) {
		report_gap(lane->recording, lane->consumer, lane->chunk->cpu, GAP_DAMAGE);
		for (size_t i = 0; i < TRACE_IDS; i++)
			if (lane->streams[i])
				lane->streams[i]->broken = true;
	}
	return state == TREE_PAUSED;
}
