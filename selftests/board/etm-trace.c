// SPDX-License-Identifier: GPL-2.0
/* Decides which runs the unit traces, and which packets describe them. */

#include "etm.h"
#include "truth.h"

/* Less than this stays inside the unit until a flush, or until it stops. */
#define FIFO_THRESHOLD		32

/* The architecture lets a unit merge timestamp requests that come too fast. */
#define TIMESTAMP_SPACING	32

/* One clock for all units. It ticks with each instruction that any observes. */
static u64 system_time = 1ULL << 32;

static void drain(struct etm *etm)
{
	struct encoder *enc = &etm->encoder;

	device_send(&etm->dev, 0, reg_get(&etm->dev, TRCTRACEIDR), enc->bytes, enc->size);
	etm->since_sync += enc->size;
	enc->size = 0;
}

void etm_flush(struct device *dev)
{
	struct etm *etm = (struct etm *)dev;

	packet_flush_atoms(&etm->encoder);
	drain(etm);
}

static void timestamp(struct etm *etm)
{
	if (reg_get(&etm->dev, TRCCONFIGR) & TRCCONFIGR_TS)
		packet_timestamp(&etm->encoder, system_time);
	etm->timestamp_requested = false;
	etm->since_timestamp = 0;
}

static void synchronize(struct etm *etm)
{
	etm_flush(&etm->dev);
	packet_sync(&etm->encoder);
	etm->since_sync = 0;
	etm->knows_context = false;
	etm->knows_address = false;
}

void etm_trace_start(struct etm *etm)
{
	etm->tracing = false;
	etm->counters_at_zero = 0;
	synchronize(etm);
}

static bool sync_is_due(const struct etm *etm)
{
	u32 period = reg_get(&etm->dev, TRCSYNCPR);

	return period && etm->since_sync + etm->encoder.size >= BIT(period);
}

static bool is_in_view(const struct etm *etm, const struct run *run)
{
	u32 control = reg_get(&etm->dev, TRCVICTLR);

	return !(etm->dev.faults & FAULT_FORBIDDEN) &&
	       !(control & BIT(TRCVICTLR_EXCLUDE_SHIFT + run->level)) &&
	       control & TRCVICTLR_STARTED && etm_event(etm, control);
}

/* Sends whatever a decoder lacks to find the run's first instruction. */
static void trace_beginning(struct etm *etm, const struct run *run)
{
	struct context context = { .level = run->level, .id = run->context_id };
	struct encoder *enc = &etm->encoder;

	if (!etm->tracing || run->after_gap) {
		packet_trace_on(enc);
		etm->knows_context = false;
		etm->knows_address = false;
	}

	context.has_id = reg_get(&etm->dev, TRCCONFIGR) & TRCCONFIGR_CID &&
			 (!etm->knows_context || context.id != etm->context.id);
	if (!etm->knows_context || context.has_id || context.level != etm->context.level) {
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

	if (run->exception)
		packet_exception(enc, run->exception, run->address + run->count * INSN_SIZE);
	else
		packet_atom(enc, run->taken);
	if (run->waypoint == WAYPOINT_ERET)
		packet_exception_return(enc);

	etm->knows_address = !changes_level && run->waypoint != WAYPOINT_INDIRECT;
	if (changes_level ||
	    (etm->timestamp_requested && etm->since_timestamp >= TIMESTAMP_SPACING))
		timestamp(etm);
}

void etm_trace(struct device *dev, const struct run *run)
{
	struct etm *etm = (struct etm *)dev;

	etm_count(etm, run->count);
	if (!is_in_view(etm, run)) {
		system_time += run->count;
		etm->tracing = false;
		return;
	}
	truth_record(etm->cpu, run);

	if (sync_is_due(etm))
		synchronize(etm);
	trace_beginning(etm, run);

	system_time += run->count + 1;
	etm->since_timestamp += run->count;
	etm->timestamp_requested |= etm_event(etm, reg_get(dev, TRCTSCTLR));
	trace_ending(etm, run);

	if (etm->encoder.size >= FIFO_THRESHOLD)
		drain(etm);
}
