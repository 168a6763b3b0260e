// SPDX-License-Identifier: GPL-2.0
/* Chooses the packets that describe each run for which ViewInst is true ("in view"). */

#include "etm.h"
#include "sysreg.h"
#include "timebase.h"
#include "trbe.h"
#include "truth.h"

/* Fewer bytes than this stay in the unit's FIFO until a flush, or until the unit stops. */
#define FIFO_THRESHOLD		32

/* The architecture lets a unit merge timestamp requests that come too fast. */
#define TIMESTAMP_SPACING	32

/* With the "overflow" fault: the bytes between overflows, and the runs that each one loses. */
#define OVERFLOW_SPACING	3000
#define OVERFLOW_RUNS		50

static bool overflows_regularly(const struct etm *etm)
{
	return etm->dev.faults & FAULT_OVERFLOW || sysreg_core_outruns_unit(etm->cpu);
}

static void drain(struct etm *etm)
{
	struct encoder *enc = &etm->encoder;
	struct trbe *trbe = ete_enabled_trbe(etm);

	if (etm->sends_ignore && enc->size)
		packet_ignore(enc);
	if (trbe)
		trbe_receive(trbe, enc->bytes, enc->size);
	else if (ete_drives_bus(etm))
		device_send(&etm->dev, 0, reg_get(&etm->dev, TRCTRACEIDR), enc->bytes, enc->size);
	etm->sent += enc->size;
	etm->since_sync += enc->size;
	if (overflows_regularly(etm))
		etm->since_overflow += enc->size;
	enc->size = 0;
}

void etm_flush(struct device *dev)
{
	struct etm *etm = (struct etm *)dev;

	packet_flush_atoms(&etm->encoder);
	drain(etm);
}

/* Returns zero for a count that is unknown, or too large for the counter. */
static u32 counted_cycles(const struct etm *etm)
{
	return etm->since_cycle_count < ETM_CYCLE_LIMIT ? etm->since_cycle_count : 0;
}

static void timestamp(struct etm *etm)
{
	if (reg_get(&etm->dev, TRCCONFIGR) & TRCCONFIGR_TS)
		packet_timestamp(&etm->encoder, timebase_read(), counted_cycles(etm));
	etm->timestamp_requested = false;
	etm->since_timestamp = 0;
}

/* Resets the state that a decoder also resets at a Trace Info or a Trace On. */
static void reset_decoder_state(struct etm *etm)
{
	etm->knows_context = false;
	etm->knows_address = false;
	etm->return_count = 0;
}

static void synchronize(struct etm *etm)
{
	etm_flush(&etm->dev);
	packet_sync(&etm->encoder);
	etm->since_sync = 0;
	reset_decoder_state(etm);
}

void etm_trace_start(struct etm *etm)
{
	bool counts_cycles = reg_get(&etm->dev, TRCCONFIGR) & TRCCONFIGR_CCI;

	etm->encoder.threshold = counts_cycles ? reg_get(&etm->dev, TRCCCCTLR) : 0;
	etm->since_cycle_count = ETM_CYCLE_LIMIT;
	etm->runs_to_drop = 0;
	etm->tracing = false;
	etm_flush(&etm->dev);
	etm_fifo_reset(etm);
	synchronize(etm);
}

static bool sync_is_due(const struct etm *etm)
{
	u32 period = reg_get(&etm->dev, TRCSYNCPR);

	return period && !etm->syncs_only_at_start &&
	       etm->since_sync + etm->encoder.size >= BIT(period);
}

static void push_return(struct etm *etm, u64 address)
{
	memmove(etm->returns + 1, etm->returns, sizeof(etm->returns) - sizeof(address));
	etm->returns[0] = address;
	etm->return_count = MIN(etm->return_count + 1, ETM_RETURN_STACK);
}

/* Pops the return stack if @address is on top. Any other target leaves it unchanged. */
static bool pop_return(struct etm *etm, u64 address)
{
	if (!etm->return_count || etm->returns[0] != address)
		return false;
	memmove(etm->returns, etm->returns + 1, sizeof(etm->returns) - sizeof(address));
	etm->return_count--;
	return true;
}

/* Sends whatever a decoder lacks to find the run's first instruction. */
static void trace_beginning(struct etm *etm, const struct run *run)
{
	u32 config = reg_get(&etm->dev, TRCCONFIGR);
	/* A kernel at EL2 leaves CONTEXTIDR_EL1 to its guests. */
	struct context context = {
		.level = run->level,
		.id = core_kernel_level == 1 ? run->context_id : 0,
		.vmid = config & TRCCONFIGR_VMID ? ete_vmid(etm, run) : 0,
	};
	struct encoder *enc = &etm->encoder;

	if (!etm->tracing || run->after_gap) {
		packet_trace_on(enc);
		reset_decoder_state(etm);
	}
	if (etm->may_return && pop_return(etm, run->address))
		etm->knows_address = true;

	context.has_id = config & TRCCONFIGR_CID &&
			 (!etm->knows_context || context.id != etm->context.id);
	context.has_vmid = config & TRCCONFIGR_VMID &&
			   (!etm->knows_context || context.vmid != etm->context.vmid);
	if (!etm->knows_context || context.has_id || context.has_vmid ||
	    context.level != etm->context.level) {
		if (etm->knows_address)
			packet_context(enc, &context);
		else
			packet_address_context(enc, run->address, &context);
	} else if (!etm->knows_address) {
		packet_address(enc, run->address);
	}
	if (!etm->knows_context)
		timestamp(etm);

	etm->context = context;
	etm->tracing = true;
	etm->knows_context = true;
}

static void trace_ending(struct etm *etm, const struct run *run)
{
	struct encoder *enc = &etm->encoder;
	bool changes_level = run->exception || run->waypoint == WAYPOINT_ERET;
	u64 end = run->address + run->count * INSN_SIZE;
	bool indirect = run->waypoint == WAYPOINT_INDIRECT;
	bool broadcast = run->taken && etm_broadcasts(etm, end - INSN_SIZE, run->level);

	if (run->exception)
		packet_exception(enc, run->exception, end);
	else
		packet_atom(enc, run->taken);
	if (run->waypoint == WAYPOINT_ERET && etm->dev.ops != &ete_ops)
		packet_exception_return(enc);
	if (enc->threshold && etm->since_cycle_count >= enc->threshold) {
		packet_cycle_count(enc, counted_cycles(etm));
		etm->since_cycle_count = 0;
	}

	if (run->links && reg_get(&etm->dev, TRCCONFIGR) & TRCCONFIGR_RS)
		push_return(etm, end);
	etm->may_return = indirect && !run->links && !broadcast;
	etm->knows_address = !changes_level && !indirect && !broadcast;
	if (changes_level ||
	    (etm->timestamp_requested && etm->since_timestamp >= TIMESTAMP_SPACING))
		timestamp(etm);
}

static void overflow(struct etm *etm)
{
	packet_overflow(&etm->encoder);
	etm->overflows++;
}

/* Returns true if an overflow loses the next run. Trace restarts after the last lost run. */
static bool is_overflowing(struct etm *etm)
{
	if (etm->fifo.recovering) {
		if (!etm->fifo.fill)
			etm_trace_start(etm);
		return true;
	}
	if (etm->since_overflow >= OVERFLOW_SPACING && overflows_regularly(etm)) {
		overflow(etm);
		etm->since_overflow = 0;
		etm->runs_to_drop = OVERFLOW_RUNS;
	}
	if (!etm->runs_to_drop)
		return false;
	if (!--etm->runs_to_drop)
		etm_trace_start(etm);
	return true;
}

/* @cycles includes the instructions before the run that were out of view. */
static void encode(struct etm *etm, const struct run *run, u32 cycles)
{
	if (sync_is_due(etm))
		synchronize(etm);
	trace_beginning(etm, run);

	timebase_advance(cycles + 1);
	etm->since_timestamp += run->count;
	etm->since_cycle_count += cycles;
	trace_ending(etm, run);
}

/* Returns false if the run's packets do not fit in the FIFO, which loses all of them. */
static bool encode_into_fifo(struct etm *etm, const struct run *run, u32 cycles)
{
	struct encoder before;

	/* A sync sends all that came before it, which could not be taken back. */
	if (sync_is_due(etm))
		etm_flush(&etm->dev);
	before = etm->encoder;
	encode(etm, run, cycles);
	if (etm_fifo_accept(etm))
		return true;

	etm->encoder = before;
	overflow(etm);
	return false;
}

/*
 * Trace can begin at any instruction, but only a waypoint or an exception can
 * end it. So all of a run is traced from the first instruction that is in view.
 */
void etm_trace(struct device *dev, const struct run *whole)
{
	struct etm *etm = (struct etm *)dev;
	struct run run = *whole;
	u32 skipped;

	if (etm->fifo.bandwidth)
		etm_fifo_elapse(etm, whole->count);
	if (!etm_filter(etm, whole, &skipped) || dev->faults & FAULT_FORBIDDEN ||
	    is_overflowing(etm)) {
		timebase_advance(whole->count);
		etm->since_cycle_count += whole->count;
		etm->tracing = false;
		return;
	}
	run.address += skipped * INSN_SIZE;
	run.count -= skipped;
	run.after_gap |= skipped > 0;

	if (!etm->fifo.bandwidth)
		encode(etm, &run, whole->count);
	else if (!encode_into_fifo(etm, &run, whole->count))
		return;
	truth_record(etm->cpu, &run);

	if (etm->encoder.size >= FIFO_THRESHOLD)
		drain(etm);
}
