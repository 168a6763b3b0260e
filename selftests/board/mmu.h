/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's page tables, as a TRBE walks them. */
#ifndef BOARD_MMU_H
#define BOARD_MMU_H

#include "device.h"

#define MMU_PAGE_SIZE	0x1000

/* Fault status codes. The level of the table is added. */
#define FSC_TRANSLATION	0x04
#define FSC_ACCESS_FLAG	0x08
#define FSC_PERMISSION	0x0c

/* Translates a write on the calling CPU. Returns zero, or a fault status code. */
unsigned int mmu_translate(const struct device *dev, u64 address, u64 *physical);

#endif
