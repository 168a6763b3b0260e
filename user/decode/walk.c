// SPDX-License-Identifier: GPL-2.0
/*
 * While the trace stays in one mapping, an atom only counts a cached block and
 * picks the next. Everything else goes through the stream, just as it does
 * from OpenCSD's decoder.
 */
#include "decode/walk.h"
#include "image/a64.h"

/* An exception's address is also the target of the branch before it. */
#define EXCEPTION_AT_TARGET	2

/* Speculation, Q elements and conditional trace are left to OpenCSD. */
bool walk_suits(const struct unit *unit)
{
	return !unit->values[UNIT_IDR8] &&
	       !(unit->values[UNIT_CONFIGR] & (TRCCONFIGR_COND | TRCCONFIGR_QE));
}

static bool traces_waits(const struct unit *unit)
{
	return (unit->values[UNIT_IDR2] & TRCIDR2_WFXMODE) &&
	       (unit->ete || TRCIDR1_VERSION(unit->values[UNIT_IDR1]) >= ETM_VERSION_4_3);
}

void walk_settle(struct walker *walker)
{
	const struct block *last = walker->last;

	if (last) {
		u64 address = walker->last_address + last->size - A64_SIZE;

		stream_leave(walker->stream, place_in(&walker->region, address),
			     walker->taken ? last->kind : BRANCH_NONE);
	}
	walker->last = NULL;
}

void walk_lose_sync(struct walker *walker)
{
	walk_settle(walker);
	*walker = (struct walker){ .stream = walker->stream, .blocks = walker->blocks };
}

static void lose_trace(struct walker *walker, enum gap_kind kind)
{
	walk_lose_sync(walker);
	stream_gap(walker->stream, kind);
}

static void set_address(struct walker *walker, u64 address)
{
	walker->address = address;
	walker->has_address = true;
	walker->had_address = true;
	walker->may_return = false;
}

/* A unit with a return stack leaves out the address that the stack predicts. */
static void take_return(struct walker *walker)
{
	if (!walker->depth) {
		lose_trace(walker, GAP_DAMAGE);
		return;
	}
	walker->depth--;
	set_address(walker, walker->returns[walker->top-- % RETURN_STACK]);
}

/* Goes on from the end of @block, which starts at walker->address. */
static inline void pass(struct walker *walker, const struct block *block, bool taken)
{
	if (taken && (block->links || block->indirect)) {
		bool has_stack = walker->stream->unit->values[UNIT_CONFIGR] & TRCCONFIGR_RS;

		if (has_stack && block->links) {
			walker->returns[++walker->top % RETURN_STACK] =
				walker->address + block->size;
			walker->depth += walker->depth < RETURN_STACK;
		}
		walker->has_address = !block->indirect;
		walker->may_return = has_stack && block->indirect;
	}
	walker->address += block->step[taken];
}

static struct block *block_at(struct walker *walker, const struct region *region, u64 address)
{
	return blocks_get(walker->blocks, region->image, address - region->bias,
			  traces_waits(walker->stream->unit));
}

static void run(struct walker *walker, u64 start, u64 end, enum branch_kind leaving)
{
	stream_run(walker->stream, &(struct stretch){ start, end, A64_SIZE, false, leaving });
}

/* The code ends at walker->address, with the trace still going. */
static void run_out(struct walker *walker, u64 start)
{
	run(walker, start, walker->address, BRANCH_NONE);
	stream_miss(walker->stream, walker->address);
	walker->has_address = false;
}

/* The first atom in a mapping. Its block may run on into the next, or be missing. */
static void enter(struct walker *walker, bool taken)
{
	u64 start = walker->address, size;
	const struct region *region;
	struct block *block;

	walk_settle(walker);
	for (;; walker->address += size - size % A64_SIZE) {
		region = stream_code(walker->stream, walker->address, &size);
		if (size < A64_SIZE) {
			run_out(walker, start);
			return;
		}
		block = block_at(walker, region, walker->address);
		if (!block->open && block->size <= size)
			break;
	}

	/* Cycle counts are shared out by the order of blocks, which only the stream keeps. */
	if (start != walker->address || walker->blocks->tally->wants_cycles) {
		run(walker, start, walker->address + block->size,
		    taken ? block->kind : BRANCH_NONE);
	} else {
		walker->region = *region;
		walker->region.end = start + size;
		walker->region.start = start - min_u64(start - region->start, start - region->bias);
		stream_enter(walker->stream, place_in(region, start));
		block->counts[taken]++;
		walker->last = block;
		walker->last_address = start;
		walker->taken = taken;
	}
	pass(walker, block, taken);
}

/* The block at walker->address, if it lies in the same mapping as the last. */
static inline struct block *follow(struct walker *walker)
{
	const struct region *region = &walker->region;
	struct block *last = walker->last, *block;
	u64 address = walker->address;

	if (!last || address < region->start || address >= region->end)
		return NULL;

	block = last->next[walker->taken];
	if (!block || block->key.a != last->key.a + (address - walker->last_address)) {
		block = block_at(walker, region, address);
		if (block->open)
			return NULL;
		last->next[walker->taken] = block;
	}
	if (block->size > region->end - address)
		return NULL;

	if (walker->blocks->tally->wants_edges && walker->taken && last->kind) {
		if (!last->link || last->link->to != block)
			last->link = blocks_link(walker->blocks, last, block);
		last->link->count++;
	}
	return block;
}

static void walk_atoms(struct walker *walker, const ocsd_pkt_atom *atoms)
{
	for (u32 left = atoms->num, bits = atoms->En_bits; left; left--, bits >>= 1) {
		bool taken = bits & 1;
		struct block *block;

		if (walker->may_return)
			take_return(walker);
		if (!walker->has_address || !walker->has_context)
			continue;

		block = follow(walker);
		if (!block) {
			enter(walker, taken);
			continue;
		}
		block->counts[taken]++;
		walker->last = block;
		walker->last_address = walker->address;
		walker->taken = taken;
		pass(walker, block, taken);
	}
}

/* All that ran since the last atom, up to the address that it returns to. */
static void walk_exception(struct walker *walker, u64 resume)
{
	u64 start = walker->at_target || !walker->had_address ? resume : walker->address;
	u64 size = A64_SIZE;

	walk_settle(walker);
	for (walker->address = start; walker->address < resume && size >= A64_SIZE;) {
		stream_code(walker->stream, walker->address, &size);
		walker->address += min_u64(size - size % A64_SIZE, resume - walker->address);
	}
	if (walker->address < resume)
		run_out(walker, start);
	else
		run(walker, start, resume, BRANCH_NONE);
	if (walker->at_target)
		set_address(walker, resume);

	walker->in_exception = false;
	stream_exception(walker->stream, walker->exception, resume);
}

/* An ETE may name the next taken branch, in place of the atoms up to it. */
static void walk_source(struct walker *walker, u64 source)
{
	u64 start = walker->has_address && walker->address <= source ? walker->address : source;
	const struct region *region;
	const struct block *block;
	u64 size;

	walk_settle(walker);
	region = stream_code(walker->stream, source, &size);
	if (size < A64_SIZE) {
		stream_miss(walker->stream, source);
		return;
	}
	block = block_at(walker, region, source);
	if (block->size != A64_SIZE) {
		lose_trace(walker, GAP_DAMAGE);
		return;
	}
	run(walker, start, source + A64_SIZE, block->kind);
	set_address(walker, source);
	pass(walker, block, true);
}

static void walk_address(struct walker *walker, u64 address)
{
	if (walker->in_exception)
		walk_exception(walker, address);
	else
		set_address(walker, address);
}

static bool walk_context(struct walker *walker, const etmv4_context_t *context)
{
	if (!context->updated)
		return false;
	walk_settle(walker);
	walker->has_context = true;
	stream_context(walker->stream, context->SF, context->updated_c ? &context->ctxtID : NULL,
		       context->updated_v ? &context->VMID : NULL);
	return true;
}

static void start_exception(struct walker *walker, const ocsd_etmv4_i_pkt *packet)
{
	if (walker->may_return)
		take_return(walker);
	walker->in_exception = walker->state == WALK_ON;
	walker->exception = packet->exception_info.exceptionType;
	walker->at_target = packet->exception_info.addr_interp == EXCEPTION_AT_TARGET;
}

static void forget_returns(struct walker *walker)
{
	walker->depth = 0;
	walker->may_return = false;
}

/* The packets that are neither atoms nor addresses. */
static void walk_rare(struct walker *walker, const ocsd_etmv4_i_pkt *packet)
{
	switch (packet->type) {
	case ETM4_PKT_I_TRACE_ON:
		walk_settle(walker);
		walker->stream->resumed = true;
		forget_returns(walker);
		break;
	case ETM4_PKT_I_TRACE_INFO:
		forget_returns(walker);
		break;
	case ETM4_PKT_I_EXCEPT:
		start_exception(walker, packet);
		break;
	case ETM4_PKT_I_CCNT_F1:
	case ETM4_PKT_I_CCNT_F2:
	case ETM4_PKT_I_CCNT_F3:
		stream_cycles(walker->stream, packet->cycle_count);
		break;
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		walk_source(walker, packet->v_addr.val);
		break;
	case ETM4_PKT_I_OVERFLOW:
		lose_trace(walker, GAP_OVERFLOW);
		break;
	case ETM4_PKT_I_DISCARD:
		walk_lose_sync(walker);
		break;
	case ETM4_PKT_I_TIMESTAMP:
	case ETM4_PKT_I_FUNC_RET:
	case ETM4_PKT_I_EXCEPT_RTN ... ETE_PKT_I_TRANS_COMMIT:
	case ETM4_PKT_I_IGNORE:
	case ETM4_PKT_I_EVENT:
	case ETE_PKT_I_TS_MARKER:
	case ETM4_PKT_I_ASYNC:
	case ETM4_PKT_I_INCOMPLETE_EOT:
	case ETE_PKT_I_TRANS_FAIL:
		break;
	default:
		lose_trace(walker, GAP_DAMAGE);
		break;
	}
}

static void find_sync(struct walker *walker, ocsd_etmv4_i_pkt_type type)
{
	if (type == ETM4_PKT_I_ASYNC)
		walker->state = WALK_SYNCED;
	else if (type == ETM4_PKT_I_TRACE_INFO && walker->state == WALK_SYNCED)
		walker->state = WALK_ON;
}

bool walk_packet(struct walker *walker, const ocsd_etmv4_i_pkt *packet)
{
	bool has_context;

	/* A frame of barriers resets the packet layer. */
	if (packet->type == ETM4_PKT_I_NOTSYNC)
		walk_lose_sync(walker);
	if (walker->state != WALK_ON) {
		find_sync(walker, packet->type);
		return false;
	}

	switch (packet->type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
		if (walker->in_exception)
			lose_trace(walker, GAP_DAMAGE);
		else
			walk_atoms(walker, &packet->atom);
		return false;
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		walk_address(walker, packet->v_addr.val);
		return false;
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		has_context = walk_context(walker, &packet->context);
		walk_address(walker, packet->v_addr.val);
		return has_context;
	case ETM4_PKT_I_CTXT:
		return walk_context(walker, &packet->context);
	default:
		walk_rare(walker, packet);
		return false;
	}
}
