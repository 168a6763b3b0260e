/* SPDX-License-Identifier: GPL-2.0 */
/* The calling CPU's trace unit, through system registers, by the offsets of its frame. */
#ifndef CTAP_HW_SYSREG_H
#define CTAP_HW_SYSREG_H

#include <linux/types.h>

bool ctap_sysreg_is_present(void);
u64 ctap_sysreg_read(u32 offset);
void ctap_sysreg_write(u32 offset, u64 val);

#endif /* CTAP_HW_SYSREG_H */
