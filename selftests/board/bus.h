/* SPDX-License-Identifier: GPL-2.0 */
/* The physical address space, and the record of register accesses. */
#ifndef BOARD_BUS_H
#define BOARD_BUS_H

#include "device.h"

/* Memory that the guest owns, and straight after it the register pages. */
struct bus_layout {
	uint8_t *host;
	uint64_t base;
	uint64_t memory_size;
	uint64_t registers_size;
};

void bus_init(const struct bus_layout *layout);
struct device *bus_add(const struct device_ops *ops, uint64_t address);
unsigned int bus_count(const struct device_ops *ops);

/* Called just after the guest's load or store, which moved @value. */
void bus_access(unsigned int cpu, uint64_t address, unsigned int size, bool write,
		uint64_t value);
uint8_t *bus_map_dma(const struct device *dev, uint64_t address, uint64_t size);

bool bus_print_counts(GString *reply);
bool bus_start_log(GString *reply);
bool bus_stop_log(GString *reply);

#endif
