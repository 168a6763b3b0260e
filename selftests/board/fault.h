/* SPDX-License-Identifier: GPL-2.0 */
/* boardctl's commands that break a device, and that look at one. */
#ifndef BOARD_FAULT_H
#define BOARD_FAULT_H

#include <glib.h>

struct device;

/* The words are a kind of fault and, optionally, "off". */
bool fault_inject(GString *reply, struct device *dev, char **words);
bool fault_print_state(GString *reply, struct device *dev, char **words);

#endif
