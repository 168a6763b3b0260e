// SPDX-License-Identifier: GPL-2.0
/* The rules and the management registers that all components share. */

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "device.h"

#define EXIT_VIOLATION	3
#define CS_COMPONENT_ID	0xb105900d

static const struct reg management[] = {
	{ "ITCTRL",	CS_ITCTRL,	1, REG_SETTING | REG_NO_OS_LOCK },
	{ "CLAIMSET",	CS_CLAIMSET,	1, REG_WRITABLE },
	{ "CLAIMCLR",	CS_CLAIMCLR,	1, REG_WRITABLE },
	{ "DEVAFF",	CS_DEVAFF0,	2, REG_NO_OS_LOCK },
	{ "LAR",	CS_LAR,		1, REG_WRITABLE | REG_NO_LOCK | REG_NO_OS_LOCK },
	{ "LSR",	CS_LSR,		1, REG_NO_OS_LOCK },
	{ "AUTHSTATUS",	CS_AUTHSTATUS,	1, REG_NO_OS_LOCK },
	{ "DEVARCH",	CS_DEVARCH,	1, REG_NO_OS_LOCK },
	{ "DEVID",	CS_DEVID,	1, REG_NO_OS_LOCK },
	{ "DEVTYPE",	CS_DEVTYPE,	1, REG_NO_OS_LOCK },
	{ "PIDR4",	CS_PIDR4,	1, REG_NO_OS_LOCK },
	{ "PIDR",	CS_PIDR0,	4, REG_NO_OS_LOCK },
	{ "CIDR",	CS_CIDR0,	4, REG_NO_OS_LOCK },
	{}
};

/* Other CPUs are still running, so exit handlers are not safe to call. */
void violation(const struct device *dev, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	dprintf(STDERR_FILENO, "board: VIOLATION: %s: %s\n", dev->name,
		g_strdup_vprintf(format, args));
	va_end(args);
	_exit(EXIT_VIOLATION);
}

void fatal(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	dprintf(STDERR_FILENO, "board: %s\n", g_strdup_vprintf(format, args));
	va_end(args);
	_exit(EXIT_FAILURE);
}

void device_identify(struct device *dev, u32 part, u32 type, u32 claim_tags)
{
	for (unsigned int i = 0; i < 4; i++) {
		reg_set(dev, CS_PIDR0 + 4 * i, (part >> 8 * i) & 0xff);
		reg_set(dev, CS_CIDR0 + 4 * i, (CS_COMPONENT_ID >> 8 * i) & 0xff);
	}
	reg_set(dev, CS_PIDR4, 4);	/* Arm's JEP106 continuation code */
	reg_set(dev, CS_DEVTYPE, type);
	reg_set(dev, CS_CLAIMSET, claim_tags);
	reg_set(dev, CS_LSR, CS_LSR_PRESENT | CS_LSR_LOCKED);
}

static unsigned int width(const struct reg *reg)
{
	return reg->flags & REG_WIDE ? 8 : 4;
}

const struct reg *device_register(const struct device *dev, unsigned int offset)
{
	const struct reg *reg = offset >= CS_ITCTRL ? management : dev->ops->registers;

	for (; reg->name; reg++)
		if (offset - reg->offset < reg->count * width(reg))
			return reg;
	return NULL;
}

/* The result lasts until the next call. */
const char *device_register_name(const struct device *dev, unsigned int offset)
{
	const struct reg *reg = device_register(dev, offset);
	static char name[32];

	if (!reg)
		g_snprintf(name, sizeof(name), "%#05x", offset);
	else if (reg->count > 1)
		g_snprintf(name, sizeof(name), "%s%u", reg->name,
			   (offset - reg->offset) / width(reg));
	else
		return reg->name;
	return name;
}

static const struct reg *check_access(const struct device *dev, const char *verb,
				      unsigned int offset, unsigned int size)
{
	const struct reg *reg = device_register(dev, offset);

	if (offset % size || (size != 4 && !(reg && size == width(reg))))
		violation(dev, "%u-byte %s of %s", size, verb, device_register_name(dev, offset));
	if (dev->os_locked && !(reg && reg->flags & REG_NO_OS_LOCK))
		violation(dev, "%s of %s while the OS lock is set", verb,
			  device_register_name(dev, offset));
	return reg;
}

void device_read(struct device *dev, unsigned int offset, unsigned int size)
{
	check_access(dev, "read", offset, size);
	if (dev->ops->read)
		dev->ops->read(dev, offset);
}

static void write_word(struct device *dev, unsigned int offset, u32 value)
{
	u32 claimed = reg_get(dev, CS_CLAIMCLR);

	/* Undo the guest's store: most registers do not read back as written. */
	reg_set(dev, offset, reg_get(dev, offset));
	dev->written[offset / 4] = true;

	switch (offset) {
	case CS_LAR:
		reg_set(dev, CS_LSR, CS_LSR_PRESENT | (value == CS_LAR_KEY ? 0 : CS_LSR_LOCKED));
		break;
	case CS_CLAIMSET:
		reg_set(dev, CS_CLAIMCLR, claimed | (value & reg_get(dev, CS_CLAIMSET)));
		break;
	case CS_CLAIMCLR:
		reg_set(dev, CS_CLAIMCLR, claimed & ~value);
		break;
	case CS_ITCTRL:
		if (value)
			violation(dev, "integration mode is not modelled");
		break;
	default:
		dev->ops->write(dev, offset, value);
	}
}

void device_write(struct device *dev, unsigned int offset, unsigned int size, u64 value)
{
	const struct reg *reg = check_access(dev, "write", offset, size);
	const char *fault = NULL;

	if (!reg)
		fault = "which is reserved";
	else if (!(reg->flags & REG_WRITABLE))
		fault = "which is read-only";
	else if (reg_get(dev, CS_LSR) & CS_LSR_LOCKED && !(reg->flags & REG_NO_LOCK))
		fault = "while the software lock is set";
	else if (reg->flags & REG_IDLE_ONLY && dev->ops->busy(dev, offset))
		fault = "while it is enabled";
	if (fault)
		violation(dev, "write of %#" PRIx64 " to %s %s", value,
			  device_register_name(dev, offset), fault);

	write_word(dev, offset, (u32)value);
	if (size == 8)
		write_word(dev, offset + 4, value >> 32);
}

void device_require_settings(const struct device *dev)
{
	for (const struct reg *reg = dev->ops->registers; reg->name; reg++)
		if (reg->flags & REG_REQUIRED && !dev->written[reg->offset / 4])
			violation(dev, "enabled with %s never programmed", reg->name);
}

void device_send(struct device *dev, unsigned int port, u8 id,
		 const u8 *data, size_t size)
{
	const struct link *link = &dev->out[port];

	if (link->dev)
		link->dev->ops->receive(link->dev, link->port, id, data, size);
}

void device_flush_inputs(struct device *dev)
{
	for (unsigned int port = 0; port < DEVICE_PORTS; port++) {
		struct device *source = dev->in[port].dev;

		if (source && source->ops->flush)
			source->ops->flush(source);
	}
}
