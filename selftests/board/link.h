/* SPDX-License-Identifier: GPL-2.0 */
/* SoC-400 funnels and replicators, static and programmable. */
#ifndef BOARD_LINK_H
#define BOARD_LINK_H

#include "device.h"

#define FUNNEL_CTRL		0x000
#define REPLICATOR_IDFILTER(n)	(4 * (n))
#define REPLICATOR_CLOSED	0xff

extern const struct device_ops funnel_ops, static_funnel_ops;
extern const struct device_ops replicator_ops, static_replicator_ops;

#endif
