/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that all units take their timestamps from. */
#ifndef BOARD_TIMEBASE_H
#define BOARD_TIMEBASE_H

#include "types.h"

u64 timebase_read(void);
void timebase_advance(u32 instructions);
/* From the first call on, the clock is the system counter, which has reached @count. */
void timebase_follow(u64 count);

#endif
