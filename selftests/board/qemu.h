/* SPDX-License-Identifier: GPL-2.0 */
/* QEMU's plugin interface, and the one thing that the plugin takes from outside it. */
#ifndef BOARD_QEMU_H
#define BOARD_QEMU_H

#include <qemu-plugin.h>

/*
 * When one thread runs all CPUs, as under -icount, QEMU builds the index of the
 * CPU that translated a block into its callbacks and its scoreboard accesses.
 * This variable, which it exports for its modules, does tell CPUs apart.
 */
extern __thread void *current_cpu __attribute__((tls_model("initial-exec")));

#endif
