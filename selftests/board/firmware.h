/* SPDX-License-Identifier: GPL-2.0 */
/* The secure firmware's own calls. QEMU answers PSCI. */
#ifndef BOARD_FIRMWARE_H
#define BOARD_FIRMWARE_H

#include "types.h"

/* Answers an SMC in x0 to x3, or returns false to leave it to QEMU. */
bool firmware_call(unsigned int cpu, u64 x[4]);

#endif
