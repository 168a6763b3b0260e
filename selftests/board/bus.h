/* SPDX-License-Identifier: GPL-2.0 */
/* The physical address space, and the record of register accesses. */
#ifndef BOARD_BUS_H
#define BOARD_BUS_H

#include "device.h"

/* Memory that the guest owns, and straight after it the register pages. */
struct bus_layout {
	u8 *host;
	u8 *host_registers;	/* if they do not follow the memory on the host too */
	u64 base;
	u64 memory_size;
	u64 registers_size;
};

void bus_init(const struct bus_layout *layout);
/* Names the device after its kind and its turn. Without registers, @address is unused. */
struct device *bus_add(const struct device_ops *ops, u64 address);
/* In the order of the device tree; NULL after the last. */
struct device *bus_device(unsigned int index);

/* Called just after the guest's load or store, which moved @value. */
void bus_access(unsigned int cpu, u64 address, unsigned int size, bool write,
		u64 value);
void bus_access_device(unsigned int cpu, struct device *dev, unsigned int offset,
		       unsigned int size, bool write, u64 value);
unsigned int bus_accessing_cpu(void);
bool bus_is_ram(u64 address, u64 size);
u8 *bus_map_dma(const struct device *dev, u64 address, u64 size);

bool bus_print_counts(GString *reply);
bool bus_start_log(GString *reply);
bool bus_stop_log(GString *reply);

#endif
