/* SPDX-License-Identifier: GPL-2.0 */
/* An ETMv4.0 trace unit. */
#ifndef BOARD_ETM_H
#define BOARD_ETM_H

#include "core.h"
#include "device.h"
#include "packet.h"

#define TRCPRGCTLR	0x004
#define TRCSTATR	0x00c
#define TRCCONFIGR	0x010
#define TRCEVENTCTL0R	0x020
#define TRCEVENTCTL1R	0x024
#define TRCSTALLCTLR	0x02c
#define TRCTSCTLR	0x030
#define TRCSYNCPR	0x034
#define TRCTRACEIDR	0x040
#define TRCVICTLR	0x080
#define TRCVIIECTLR	0x084
#define TRCVISSCTLR	0x088
#define TRCCNTRLDVR(n)	(0x140 + 4 * (n))
#define TRCCNTCTLR(n)	(0x150 + 4 * (n))
#define TRCCNTVR(n)	(0x160 + 4 * (n))
#define TRCIDR(n)	(0x1e0 + 4 * (n))
#define TRCRSCTLR(n)	(0x200 + 4 * (n))
#define TRCOSLAR	0x300
#define TRCOSLSR	0x304
#define TRCPDCR		0x310
#define TRCPDSR		0x314
#define TRCACVR(n)	(0x400 + 8 * (n))

#define TRCSTATR_IDLE		BIT(0)
#define TRCSTATR_PMSTABLE	BIT(1)
#define TRCCONFIGR_RES1		BIT(0)
#define TRCCONFIGR_CID		BIT(6)
#define TRCCONFIGR_TS		BIT(11)
#define TRCVICTLR_STARTED	BIT(9)
#define TRCVICTLR_EXCLUDE_SHIFT	20
#define TRCCNTCTLR_RLDSELF	BIT(16)
#define TRCCNTCTLR_CHAIN	BIT(17)
#define TRCRSCTLR_COUNTERS	(2U << 16)
#define TRCRSCTLR_INV		BIT(20)

#define ETM_COUNTERS	2
#define ETM_SELECTORS	16

struct etm {
	struct device dev;
	unsigned int cpu;
	bool running;
	unsigned int counters_at_zero;

	/* What a decoder knows so far. */
	struct encoder encoder;
	struct context context;
	bool tracing;
	bool knows_context;
	bool knows_address;

	u64 since_sync;		/* bytes */
	u64 since_timestamp;	/* cycles */
	bool timestamp_requested;
};

extern const struct device_ops etm_ops;

/* etm-trace.c */
void etm_trace_start(struct etm *etm);
void etm_trace(struct device *dev, const struct run *run);
void etm_flush(struct device *dev);

/* etm-events.c */
void etm_count(struct etm *etm, u32 cycles);
bool etm_event(const struct etm *etm, u32 event);

#endif
