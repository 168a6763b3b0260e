/* SPDX-License-Identifier: GPL-2.0 */
/* An SoC-400 trace port with no probe on its pins. */
#ifndef BOARD_TPIU_H
#define BOARD_TPIU_H

#include "device.h"

#define TPIU_FFSR		0x300
#define TPIU_FFCR		0x304

#define TPIU_FFSR_STOPPED	BIT(1)
#define TPIU_FFCR_FLUSH		BIT(6)
#define TPIU_FFCR_STOP_ON_FLUSH	BIT(12)

extern const struct device_ops tpiu_ops;

#endif
