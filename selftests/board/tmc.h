/* SPDX-License-Identifier: GPL-2.0 */
/* An SoC-400 Trace Memory Controller, configured as an ETR. */
#ifndef BOARD_TMC_H
#define BOARD_TMC_H

#include "device.h"

#define TMC_RSZ		0x004
#define TMC_STS		0x00c
#define TMC_RRD		0x010
#define TMC_RRP		0x014
#define TMC_RWP		0x018
#define TMC_CTL		0x020
#define TMC_MODE	0x028
#define TMC_RRPHI	0x038
#define TMC_RWPHI	0x03c
#define TMC_AXICTL	0x110
#define TMC_DBALO	0x118
#define TMC_DBAHI	0x11c
#define TMC_FFSR	0x300
#define TMC_FFCR	0x304

#define TMC_STS_FULL		BIT(0)
#define TMC_STS_READY		BIT(2)
#define TMC_STS_FT_EMPTY	BIT(3)
#define TMC_STS_EMPTY		BIT(4)
#define TMC_AXICTL_NON_SECURE	BIT(1)
#define TMC_AXICTL_SCATTER	BIT(7)
#define TMC_FFSR_STOPPED	BIT(1)
#define TMC_FFCR_FORMAT		(BIT(0) | BIT(1))	/* EnFt, and EnTI which implies it */
#define TMC_FFCR_FLUSH		BIT(6)
#define TMC_FFCR_STOP_ON_FLUSH	BIT(12)

extern const struct device_ops tmc_ops;

#endif
