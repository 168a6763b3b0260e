// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

void tick(void)
{
	/* Without this, an optimising link could drop the calls. */
	asm volatile("nop");
}
