/* SPDX-License-Identifier: GPL-2.0 */
/* The sysfs front end: the "coresight" bus and its devices. */
#ifndef CTAP_SYSFS_BUS_H
#define CTAP_SYSFS_BUS_H

#include "capture/device.h"

extern const struct attribute_group *ctap_source_groups[];

static inline struct ctap_device *ctap_bus_device(struct device *dev)
{
	return dev_get_drvdata(dev);
}

int ctap_bus_add_device(struct ctap_device *cdev);
void ctap_bus_remove_device(struct ctap_device *cdev);
int ctap_bus_init(void);
void ctap_bus_exit(void);

#endif /* CTAP_SYSFS_BUS_H */
