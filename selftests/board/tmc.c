// SPDX-License-Identifier: GPL-2.0

#include <inttypes.h>

#include "bus.h"
#include "formatter.h"
#include "tmc.h"

#define TMC_PART	0x001bb961
#define TMC_TYPE	0x21
#define TMC_CLAIM_TAGS	0xf

/* An ETR with a 128-bit memory bus and no scatter-gather. */
#define TMC_DEVID	0x01000440

enum tmc_state {
	TMC_DISABLED,
	TMC_RUNNING,
	TMC_STOPPED,
};

struct tmc {
	struct device dev;
	enum tmc_state state;
	struct formatter formatter;

	u8 *buffer;
	u64 base;
	u64 size;
	u64 position;
	bool full;
};

static const struct reg tmc_registers[] = {
	{ "RSZ",	TMC_RSZ,	1, REG_SETTING | REG_REQUIRED },
	{ "STS",	TMC_STS,	1, REG_RO },
	{ "RRD",	TMC_RRD,	1, REG_RO },
	{ "RRP",	TMC_RRP,	1, REG_SETTING },
	{ "RWP",	TMC_RWP,	1, REG_SETTING },
	{ "TRG",	0x01c,		1, REG_SETTING },
	{ "CTL",	TMC_CTL,	1, REG_WRITABLE },
	{ "MODE",	TMC_MODE,	1, REG_SETTING | REG_REQUIRED },
	{ "BUFWM",	0x034,		1, REG_SETTING },
	{ "RRPHI",	TMC_RRPHI,	1, REG_SETTING },
	{ "RWPHI",	TMC_RWPHI,	1, REG_SETTING },
	{ "AXICTL",	TMC_AXICTL,	1, REG_SETTING | REG_REQUIRED },
	{ "DBALO",	TMC_DBALO,	1, REG_SETTING | REG_REQUIRED },
	{ "DBAHI",	TMC_DBAHI,	1, REG_SETTING | REG_REQUIRED },
	{ "FFSR",	TMC_FFSR,	1, REG_RO },
	{ "FFCR",	TMC_FFCR,	1, REG_WRITABLE },
	{ "PSCR",	0x308,		1, REG_SETTING },
	{}
};

static void show_status(struct tmc *tmc)
{
	bool ready = tmc->state != TMC_RUNNING;

	reg_set(&tmc->dev, TMC_FFSR, ready ? TMC_FFSR_STOPPED : 0);
	reg_set(&tmc->dev, TMC_STS,
		(ready ? TMC_STS_READY | TMC_STS_FT_EMPTY : 0) |
		(tmc->full ? TMC_STS_FULL : 0) |
		(tmc->full || tmc->position ? 0 : TMC_STS_EMPTY));
}

/* Once the buffer has wrapped, the oldest data is at the write pointer. */
static void show_pointers(struct tmc *tmc)
{
	u64 write = tmc->base + tmc->position;
	u64 read = tmc->full ? write : tmc->base;

	reg_set(&tmc->dev, TMC_RWP, (u32)write);
	reg_set(&tmc->dev, TMC_RWPHI, write >> 32);
	reg_set(&tmc->dev, TMC_RRP, (u32)read);
	reg_set(&tmc->dev, TMC_RRPHI, read >> 32);
}

static void store_frame(void *sink, const u8 *frame)
{
	struct tmc *tmc = sink;

	memcpy(tmc->buffer + tmc->position, frame, FRAME_SIZE);
	tmc->position += FRAME_SIZE;
	if (tmc->position == tmc->size) {
		tmc->position = 0;
		tmc->full = true;
	}
	show_pointers(tmc);
	show_status(tmc);
}

static void check_settings(const struct tmc *tmc)
{
	const struct device *dev = &tmc->dev;

	device_require_settings(dev);
	if (!tmc->size || (tmc->base | tmc->size) % FRAME_SIZE)
		violation(dev, "%#" PRIx64 " bytes at %#" PRIx64 " are not whole memory words",
			  tmc->size, tmc->base);
	if (!(reg_get(dev, TMC_AXICTL) & TMC_AXICTL_NON_SECURE))
		violation(dev, "AXICTL asks for Secure writes");
	if (reg_get(dev, TMC_AXICTL) & TMC_AXICTL_SCATTER)
		violation(dev, "AXICTL asks for scatter-gather, which this ETR lacks");
	if (reg_get(dev, TMC_MODE))
		violation(dev, "FIFO modes are not modelled");
	if (!(reg_get(dev, TMC_FFCR) & TMC_FFCR_FORMAT))
		violation(dev, "bypassing the formatter is not modelled");
}

/* An SoC-400 starts at the base, whatever the pointers held. */
static void start(struct tmc *tmc)
{
	struct device *dev = &tmc->dev;

	tmc->base = (u64)reg_get(dev, TMC_DBAHI) << 32 | reg_get(dev, TMC_DBALO);
	tmc->size = (u64)reg_get(dev, TMC_RSZ) * 4;
	check_settings(tmc);

	tmc->buffer = bus_map_dma(dev, tmc->base, tmc->size);
	tmc->position = 0;
	tmc->full = false;
	tmc->formatter = (struct formatter){ .emit = store_frame, .sink = tmc };
	tmc->state = TMC_RUNNING;
	show_pointers(tmc);
}

static void write_ffcr(struct tmc *tmc, u32 value)
{
	struct device *dev = &tmc->dev;

	if (tmc->state == TMC_RUNNING && (value ^ reg_get(dev, TMC_FFCR)) & TMC_FFCR_FORMAT)
		violation(dev, "FFCR changes the format while it is enabled");

	if (tmc->state == TMC_RUNNING && value & TMC_FFCR_FLUSH) {
		device_flush_inputs(dev);
		formatter_pad(&tmc->formatter);
		if (value & TMC_FFCR_STOP_ON_FLUSH)
			tmc->state = TMC_STOPPED;
	}
	reg_set(dev, TMC_FFCR, value & ~TMC_FFCR_FLUSH);
}

static void tmc_write(struct device *dev, unsigned int offset, u32 value)
{
	struct tmc *tmc = (struct tmc *)dev;

	switch (offset) {
	case TMC_CTL:
		/* Disabling without a flush loses what the formatter holds. */
		if (!(value & 1))
			tmc->state = TMC_DISABLED;
		else if (tmc->state == TMC_DISABLED)
			start(tmc);
		reg_set(dev, offset, value & 1);
		break;
	case TMC_FFCR:
		write_ffcr(tmc, value);
		break;
	default:
		reg_set(dev, offset, value);
	}
	show_status(tmc);
}

static void tmc_read(struct device *dev, unsigned int offset)
{
	if (offset == TMC_RRD)
		violation(dev, "reading trace through RRD is not modelled");
}

/* Only the read pointer may move between a stop and a disable. */
static bool tmc_busy(const struct device *dev, unsigned int offset)
{
	enum tmc_state state = ((const struct tmc *)dev)->state;

	if (offset == TMC_RRP || offset == TMC_RRPHI)
		return state == TMC_RUNNING;
	return state != TMC_DISABLED;
}

static void tmc_receive(struct device *dev, unsigned int port G_GNUC_UNUSED, u8 id,
			const u8 *data, size_t size)
{
	struct tmc *tmc = (struct tmc *)dev;

	for (size_t i = 0; tmc->state == TMC_RUNNING && i < size; i++)
		formatter_put(&tmc->formatter, id, data[i]);
}

static void tmc_init(struct device *dev, const void *fdt G_GNUC_UNUSED, int node G_GNUC_UNUSED)
{
	g_snprintf(dev->name, sizeof(dev->name), "tmc_etr%u", bus_count(&tmc_ops) - 1);
	device_identify(dev, TMC_PART, TMC_TYPE, TMC_CLAIM_TAGS);
	reg_set(dev, CS_DEVID, TMC_DEVID);
	reg_set(dev, CS_AUTHSTATUS, 0x23);	/* it may write Non-secure memory only */
	show_status((struct tmc *)dev);
}

const struct device_ops tmc_ops = {
	.compatible	= "arm,coresight-tmc",
	.registers	= tmc_registers,
	.size		= sizeof(struct tmc),
	.init		= tmc_init,
	.busy		= tmc_busy,
	.write		= tmc_write,
	.read		= tmc_read,
	.receive	= tmc_receive,
};
