/* SPDX-License-Identifier: GPL-2.0 */
/* A CoreSight component: a page of registers and its trace bus connections. */
#ifndef BOARD_DEVICE_H
#define BOARD_DEVICE_H

#include <glib.h>
#include <stddef.h>

#include "host.h"

#define DEVICE_SIZE	4096
#define DEVICE_PORTS	8

/* Management registers, the same in every component. */
#define CS_ITCTRL	0xf00
#define CS_CLAIMSET	0xfa0
#define CS_CLAIMCLR	0xfa4
#define CS_DEVAFF0	0xfa8
#define CS_LAR		0xfb0
#define CS_LSR		0xfb4
#define CS_AUTHSTATUS	0xfb8
#define CS_DEVARCH	0xfbc
#define CS_DEVID	0xfc8
#define CS_DEVTYPE	0xfcc
#define CS_PIDR4	0xfd0
#define CS_PIDR0	0xfe0
#define CS_CIDR0	0xff0

#define CS_LAR_KEY	0xc5acce55
#define CS_LSR_PRESENT	BIT(0)
#define CS_LSR_LOCKED	BIT(1)

enum reg_flags {
	REG_RO		= 0,
	REG_WRITABLE	= BIT(0),
	REG_IDLE_ONLY	= BIT(1),	/* not to be written while running */
	REG_WIDE	= BIT(2),	/* 64 bits */
	REG_NO_LOCK	= BIT(3),	/* outside the software lock */
	REG_NO_OS_LOCK	= BIT(4),
	REG_REQUIRED	= BIT(5),	/* UNKNOWN at reset, yet always in use */
	REG_SETTING	= REG_WRITABLE | REG_IDLE_ONLY,
};

/* A register, or an array of them. A table ends with an empty entry. */
struct reg {
	const char *name;
	unsigned int offset;
	unsigned int count;
	unsigned int flags;
};

struct device;

struct device_ops {
	const char *compatible;
	const struct reg *registers;
	size_t size;

	/* Names the device and gives it its state at power-on. */
	void (*init)(struct device *dev, const void *fdt, int node);
	/* May a REG_IDLE_ONLY register not be written now? */
	bool (*busy)(const struct device *dev, unsigned int offset);
	/* A write that broke no rule. The device stores what it keeps of it. */
	void (*write)(struct device *dev, unsigned int offset, u32 value);
	/* Optional: runs after a read, so it prepares the next one. */
	void (*read)(struct device *dev, unsigned int offset);
	/* Optional: trace arrives at an input port. */
	void (*receive)(struct device *dev, unsigned int port, u8 id,
			const u8 *data, size_t size);
	/* Optional: a flush request arrives from downstream. */
	void (*flush)(struct device *dev);
};

struct link {
	struct device *dev;
	unsigned int port;
};

/* The first member of each component's own structure. */
struct device {
	const struct device_ops *ops;
	char name[24];
	struct link in[DEVICE_PORTS];
	struct link out[DEVICE_PORTS];
	bool os_locked;
	u64 reads;
	u64 writes;

	/* The guest loads from the window, and its stores land there first. */
	u32 *window;
	u32 regs[DEVICE_SIZE / 4];
	bool written[DEVICE_SIZE / 4];
};

static inline u32 reg_get(const struct device *dev, unsigned int offset)
{
	return dev->regs[offset / 4];
}

static inline void reg_set(struct device *dev, unsigned int offset, u32 value)
{
	dev->regs[offset / 4] = value;
	__atomic_store_n(&dev->window[offset / 4], value, __ATOMIC_RELEASE);
}

void device_identify(struct device *dev, u32 part, u32 type, u32 claim_tags);
const struct reg *device_register(const struct device *dev, unsigned int offset);
const char *device_register_name(const struct device *dev, unsigned int offset);
void device_read(struct device *dev, unsigned int offset, unsigned int size);
void device_write(struct device *dev, unsigned int offset, unsigned int size, u64 value);
void device_require_settings(const struct device *dev);
void device_send(struct device *dev, unsigned int port, u8 id,
		 const u8 *data, size_t size);
void device_flush_inputs(struct device *dev);

/* Both end the run: one blames the guest, the other the way it was set up. */
G_NORETURN void violation(const struct device *dev, const char *format, ...) G_GNUC_PRINTF(2, 3);
G_NORETURN void fatal(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
