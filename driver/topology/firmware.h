/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a component's connections from firmware. */
#ifndef CTAP_TOPOLOGY_FIRMWARE_H
#define CTAP_TOPOLOGY_FIRMWARE_H

#include <linux/device.h>

#include "topology/graph.h"

/*
 * Fills in the ID and the edges of @node. A connection that makes no sense is
 * logged and left out, so that the others still work.
 */
void ctap_of_read_node(struct device *dev, struct ctap_node *node);

/* Returns the CPU that a trace unit belongs to, or -ENODEV. */
int ctap_of_read_cpu(struct device *dev);

#endif /* CTAP_TOPOLOGY_FIRMWARE_H */
