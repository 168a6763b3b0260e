/* SPDX-License-Identifier: GPL-2.0 */
/* Builds the components that a device tree describes, and connects them. */
#ifndef BOARD_TOPOLOGY_H
#define BOARD_TOPOLOGY_H

void topology_load(const char *dtb_path);

#endif
