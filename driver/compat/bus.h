/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTAP_COMPAT_BUS_H
#define CTAP_COMPAT_BUS_H

#include <linux/amba/bus.h>
#include <linux/platform_device.h>

#include <compat-probes.h>

/* What a driver's remove callback returns, and its last statement. */
#ifdef HAVE_AMBA_REMOVE_VOID
#define ctap_amba_remove_t	void
#define CTAP_AMBA_REMOVED
#else
#define ctap_amba_remove_t	int
#define CTAP_AMBA_REMOVED	0
#endif

#ifdef HAVE_PLATFORM_REMOVE_VOID
#define ctap_platform_remove_t	void
#define CTAP_PLATFORM_REMOVED
#else
#define ctap_platform_remove_t	int
#define CTAP_PLATFORM_REMOVED	0
#endif

/* A bus that cannot match on this offers the probe more devices, which it declines. */
#ifndef HAVE_AMBA_UCI
struct amba_cs_uci_id {
	unsigned int devarch;
	unsigned int devarch_mask;
	unsigned int devtype;
};
#endif

/* Older kernels keep their own state in a bus_type. */
#ifdef HAVE_CONST_BUS
#define ctap_bus_t		const struct bus_type
#else
#define ctap_bus_t		typeof(platform_bus_type)
#endif

#endif /* CTAP_COMPAT_BUS_H */
