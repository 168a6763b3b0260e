// SPDX-License-Identifier: GPL-2.0
/* Binding to the devices that firmware describes. */

#include <linux/amba/bus.h>
#include <linux/of.h>
#include <linux/pm_runtime.h>

#include "capture/sink.h"
#include "capture/source.h"
#include "compat/bus.h"
#include "hw/tmc.h"
#include "perf/pmu.h"
#include "probe.h"
#include "sysfs/bus.h"

static const struct of_device_id of_matches[] = {
	{ .compatible = "arm,coresight-etm4x", .data = &ctap_etm_type },
	{ .compatible = "arm,coresight-tmc", .data = &ctap_etr_type },
	{}
};

static int add_component(struct device *dev, void __iomem *base,
			 const struct ctap_device_type *type)
{
	struct ctap_device *cdev = ctap_device_add(dev, base, type);
	int err;

	if (IS_ERR(cdev))
		return PTR_ERR(cdev);

	err = ctap_bus_add_device(cdev);
	if (err)
		goto unlist;

	err = ctap_pmu_add_device(cdev);
	if (!err) {
		dev_set_drvdata(dev, cdev);
		return 0;
	}

	ctap_bus_remove_device(cdev);
unlist:
	ctap_device_unlist(cdev);
	ctap_device_wait_unheld(cdev);
	return err;
}

static void remove_component(struct device *dev)
{
	struct ctap_device *cdev = dev_get_drvdata(dev);

	ctap_pmu_remove_device(cdev);
	ctap_bus_remove_device(cdev);
	ctap_device_unlist(cdev);
	ctap_device_wait_unheld(cdev);
}

/* The AMBA core calls probe and remove with the device runtime-resumed. */
static int amba_probe(struct amba_device *adev, const struct amba_id *id)
{
	const struct of_device_id *match = of_match_node(of_matches, adev->dev.of_node);
	struct ctap_regs regs;
	int err;

	if (!match)
		return -ENODEV;

	regs.base = devm_ioremap_resource(&adev->dev, &adev->res);
	if (IS_ERR(regs.base))
		return PTR_ERR(regs.base);

	if (match->data == &ctap_etr_type && ctap_tmc_config(&regs) != TMC_CONFIG_ETR)
		return -ENODEV;

	err = add_component(&adev->dev, regs.base, match->data);
	if (!err)
		pm_runtime_put(&adev->dev);
	return err;
}

static ctap_amba_remove_t amba_remove(struct amba_device *adev)
{
	remove_component(&adev->dev);
	pm_runtime_get_noresume(&adev->dev);
	return CTAP_AMBA_REMOVED;
}

/* Each core has a part number of its own, so units go by their architecture. */
static struct amba_cs_uci_id etm_architecture = {
	.devarch	= 0x47704a13,
	.devarch_mask	= 0xfff0ffff,
	.devtype	= 0x13,
};

#define PID_JEDEC	BIT(19)
#define PART(pid)	{ .id = (pid), .mask = 0xfffff }

static const struct amba_id amba_ids[] = {
	PART(0xbb961),	/* SoC-400 TMC */
	PART(0xbb9e8),	/* SoC-600 ETR */
	{ .id = PID_JEDEC, .mask = PID_JEDEC, .data = &etm_architecture },
	{}
};

static struct amba_driver amba_driver = {
	.drv = {
		.name			= KBUILD_MODNAME,
		.owner			= THIS_MODULE,
		.suppress_bind_attrs	= true,
	},
	.probe		= amba_probe,
	.remove		= amba_remove,
	.id_table	= amba_ids,
};

int ctap_probe_init(void)
{
	return amba_driver_register(&amba_driver);
}

void ctap_probe_exit(void)
{
	amba_driver_unregister(&amba_driver);
}
