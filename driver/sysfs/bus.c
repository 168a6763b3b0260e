// SPDX-License-Identifier: GPL-2.0

#include <linux/amba/bus.h>
#include <linux/slab.h>

#include "sysfs/bus.h"

static struct bus_type coresight_bus = {
	.name = "coresight",
};

static void bus_device_release(struct device *dev)
{
	kfree(dev);
}

int ctap_bus_add_device(struct ctap_device *cdev)
{
	struct device *dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	int err;

	if (!dev)
		return -ENOMEM;

	device_initialize(dev);
	dev->bus = &coresight_bus;
	dev->parent = cdev->dev;
	dev->release = bus_device_release;
	if (cdev->node.kind == CTAP_ETM)
		dev->groups = ctap_source_groups;
	dev_set_drvdata(dev, cdev);

	err = dev_set_name(dev, "%s", cdev->name) ?: device_add(dev);
	if (err) {
		put_device(dev);
		return err;
	}

	cdev->bus_dev = dev;
	return 0;
}

void ctap_bus_remove_device(struct ctap_device *cdev)
{
	device_unregister(cdev->bus_dev);
}

/* Registering the name a second time would dump a stack, so look first. */
static bool bus_name_is_taken(void)
{
	struct kset *buses = bus_get_kset(&amba_bustype)->kobj.kset;
	struct kobject *other = kset_find_obj(buses, coresight_bus.name);

	kobject_put(other);
	return other;
}

int ctap_bus_init(void)
{
	if (!bus_name_is_taken())
		return bus_register(&coresight_bus);

	if (IS_BUILTIN(CONFIG_CORESIGHT))
		pr_err("the in-tree CoreSight drivers are built into this kernel; rebuild it without CONFIG_CORESIGHT=y\n");
	else
		pr_err("the in-tree CoreSight drivers are loaded; remove them first: rmmod coresight_etm4x coresight_tmc, any other coresight_* module, then coresight\n");
	return -EBUSY;
}

void ctap_bus_exit(void)
{
	bus_unregister(&coresight_bus);
}
