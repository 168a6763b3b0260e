// SPDX-License-Identifier: GPL-2.0
/*
 * The TMC's state machine: it is programmed while Disabled, goes to Running,
 * reaches Stopped through a flush, and returns to Disabled from there.
 */

#include <linux/bitfield.h>

#include "hw/tmc.h"

/* Circular buffers need the trigger bit too for the formatter to be on. */
static u32 running_ffcr(const struct ctap_regs *regs)
{
	return regs->quirks & QUIRK_NO_FORMATTER ? 0 : FFCR_FORMAT | FFCR_TRIGGERS;
}

enum ctap_tmc_config ctap_tmc_config(const struct ctap_regs *regs)
{
	return FIELD_GET(TMC_DEVID_CONFIG, ctap_read(regs, CS_DEVID));
}

/* No ID register tells of the ways in which it differs from SoC-400. */
bool ctap_tmc_is_soc600(const struct ctap_regs *regs)
{
	u32 pid = ctap_peripheral_id(regs);

	return pid >= PID_SOC600_ETR && pid <= PID_SOC600_ETF;
}

/**
 * ctap_tmc_acquire() - claim a TMC in any state, and leave it Disabled
 * @regs: the TMC
 *
 * A warm reset leaves a TMC running, perhaps into a path that has since been
 * closed. Clearing CTL stops it without the flush that might never finish.
 *
 * Return: 0, -EBUSY if a debugger has it, or -ETIMEDOUT.
 */
int ctap_tmc_acquire(struct ctap_regs *regs)
{
	int err = ctap_claim(regs);

	if (err)
		return err;

	ctap_tmc_disable(regs);
	err = ctap_poll(regs, TMC_STS, STS_READY, STS_READY);
	if (err)
		ctap_disclaim(regs);
	return err;
}

/* Returns once the TMC takes trace. */
void ctap_tmc_enable(const struct ctap_regs *regs)
{
	ctap_write(regs, TMC_FFCR, running_ffcr(regs));
	ctap_write_sync(regs, TMC_CTL, CTL_CAPTURE);
}

static int tmc_flush(struct ctap_regs *regs, u32 ffcr)
{
	ctap_write(regs, TMC_FFCR, ffcr | FFCR_FLUSH);
	return ctap_poll(regs, TMC_FFCR, FFCR_FLUSH, 0);
}

/* Pull in the trace that is still on its way, and keep running. */
int ctap_tmc_flush(struct ctap_regs *regs)
{
	return tmc_flush(regs, running_ffcr(regs));
}

/* Pull in the trace that is still on its way, pad the last frame, and stop. */
int ctap_tmc_stop(struct ctap_regs *regs)
{
	const u32 ffcr = running_ffcr(regs) | FFCR_STOP_ON_FLUSH;

	/* Its source is off by now, so nothing follows the flush. */
	if (regs->quirks & QUIRK_NO_STOP_ON_FLUSH)
		return ctap_tmc_flush(regs);

	ctap_write(regs, TMC_FFCR, ffcr);
	return tmc_flush(regs, ffcr) ?:
	       ctap_poll(regs, TMC_STS, STS_READY, STS_READY);
}

void ctap_tmc_disable(const struct ctap_regs *regs)
{
	ctap_write(regs, TMC_CTL, 0);
}

/*
 * Valid until the TMC is disabled, and exact once it has stopped. Only the low
 * half of the pointer is read. The status comes second, so that a running TMC
 * that wraps in between is seen as wrapped.
 */
void ctap_tmc_level(const struct ctap_regs *regs, struct ctap_tmc_level *level)
{
	u32 sts;

	level->pointer = ctap_read(regs, TMC_RWP);
	sts = ctap_read(regs, TMC_STS);
	level->wrapped = sts & STS_FULL;
	level->failed = sts & STS_MEM_ERROR;
}
