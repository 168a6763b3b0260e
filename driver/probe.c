// SPDX-License-Identifier: GPL-2.0
/*
 * Binding to the devices that firmware describes. Depending on the kernel and
 * the description they arrive on the AMBA or the platform bus, and on both it
 * is the description that says what each one is.
 */

#include <linux/acpi.h>
#include <linux/amba/bus.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/smp.h>

#include "capture/link.h"
#include "capture/sink.h"
#include "capture/source.h"
#include "capture/trbe_irq.h"
#include "compat/bus.h"
#include "compat/qos.h"
#include "perf/pmu.h"
#include "probe.h"
#include "sysfs/bus.h"

static const struct of_device_id of_matches[] = {
	{ .compatible = "arm,coresight-etm4x", .data = &ctap_etm_type },
	{ .compatible = "arm,coresight-etm4x-sysreg", .data = &ctap_etm_type },
	{ .compatible = "arm,embedded-trace-extension", .data = &ctap_ete_type },
	{ .compatible = "arm,trace-buffer-extension", .data = &ctap_trbe_type },
	{ .compatible = "arm,coresight-tmc", .data = &ctap_tmc_type },
	{ .compatible = "arm,coresight-dynamic-funnel", .data = &ctap_funnel_type },
	{ .compatible = "arm,coresight-funnel", .data = &ctap_funnel_type },
	{ .compatible = "arm,coresight-static-funnel", .data = &ctap_static_funnel_type },
	{ .compatible = "arm,coresight-dynamic-replicator", .data = &ctap_replicator_type },
	{ .compatible = "qcom,coresight-replicator1x", .data = &ctap_replicator_type },
	{ .compatible = "arm,coresight-static-replicator", .data = &ctap_static_replicator_type },
	{ .compatible = "arm,coresight-replicator", .data = &ctap_static_replicator_type },
	{ .compatible = "arm,coresight-tpiu", .data = &ctap_tpiu_type },
	{ .compatible = "arm,coresight-catu", .data = &ctap_catu_type },
	{}
};

#define ACPI_ID(hid, type)	{ hid, .driver_data = (kernel_ulong_t)&(type) }

static const struct acpi_device_id acpi_matches[] = {
	ACPI_ID("ARMHC500", ctap_etm_type),
	ACPI_ID("ARMHC501", ctap_tmc_type),
	ACPI_ID("ARMHC97C", ctap_tmc_type),
	ACPI_ID("ARMHC9FF", ctap_funnel_type),
	ACPI_ID("ARMHC9FE", ctap_static_funnel_type),
	ACPI_ID("ARMHC98D", ctap_replicator_type),
	ACPI_ID("ARMHC985", ctap_static_replicator_type),
	ACPI_ID("ARMHC979", ctap_tpiu_type),
	ACPI_ID("ARMHC9CA", ctap_catu_type),
	{}
};

static int add_component(struct device *dev, const struct resource *frame,
			 const struct ctap_comp_type *type, unsigned int index)
{
	struct ctap_comp *comp;
	int err;

	if (!type)
		return -ENODEV;

	comp = ctap_comp_add(dev, frame, type, index);
	if (IS_ERR(comp))
		return PTR_ERR(comp);

	err = ctap_bus_add_comp(comp);
	if (err)
		goto unlist;

	err = ctap_pmu_add_comp(comp);
	if (!err)
		return 0;

	ctap_bus_remove_comp(comp);
unlist:
	ctap_comp_unlist(comp);
	ctap_comp_wait_unheld(comp);
	return err;
}

static void remove_components(struct device *dev)
{
	struct ctap_comp *comp;

	while ((comp = ctap_comp_find(dev))) {
		ctap_pmu_remove_comp(comp);
		ctap_bus_remove_comp(comp);
		ctap_comp_unlist(comp);
		ctap_comp_wait_unheld(comp);
	}
}

static int add_trbes(struct platform_device *pdev)
{
	const struct cpumask *cpus = ctap_trbe_irq_request(pdev);
	int cpu, err;

	if (IS_ERR(cpus))
		return PTR_ERR(cpus);

	for_each_cpu_and(cpu, cpus, cpu_present_mask) {
		err = add_component(&pdev->dev, NULL, &ctap_trbe_type, cpu);
		if (err) {
			remove_components(&pdev->dev);
			return err;
		}
	}
	return 0;
}

/* A capture cannot give its hardware back, so there are no unbind files. */
#define DRIVER {				\
	.name			= KBUILD_MODNAME, \
	.owner			= THIS_MODULE,	\
	.of_match_table		= of_matches,	\
	.acpi_match_table	= acpi_matches,	\
	.suppress_bind_attrs	= true,		\
}

/* The AMBA core takes a runtime PM reference, and wants it back on removal. */
static int amba_probe(struct amba_device *adev, const struct amba_id *id)
{
	int err = add_component(&adev->dev, &adev->res, device_get_match_data(&adev->dev), 0);

	if (!err)
		pm_runtime_put(&adev->dev);
	return err;
}

static ctap_amba_remove_t amba_remove(struct amba_device *adev)
{
	remove_components(&adev->dev);
	pm_runtime_get_noresume(&adev->dev);
	return CTAP_AMBA_REMOVED;
}

/* Each core has a part number of its own, so units go by their architecture. */
static struct amba_cs_uci_id etm_architecture = {
	.devarch	= ETMV4_DEVARCH,
	.devarch_mask	= DEVARCH_MASK,
	.devtype	= ETM_DEVTYPE,
};

#define PID_JEDEC	BIT(19)
#define PART(pid)	{ .id = (pid), .mask = 0xfffff }

static const struct amba_id amba_ids[] = {
	PART(0xbb908), PART(0xbb9eb),			/* funnels */
	PART(0xbb909), PART(0xbb9ec),			/* replicators */
	PART(0xbb912), PART(0x4b912), PART(0xbb9e7),	/* TPIUs */
	PART(0xbb961),					/* SoC-400 TMC */
	PART(0xbb9e8), PART(0xbb9e9), PART(0xbb9ea),	/* SoC-600 TMCs */
	PART(0xbb9ee),					/* CATU */
	PART(PID_OCTEONTX2_ETM), PART(PID_OCTEONTX2_ETR),
	{ .id = PID_JEDEC, .mask = PID_JEDEC, .data = &etm_architecture },
	{}
};

static struct amba_driver amba_driver = {
	.drv		= DRIVER,
	.probe		= amba_probe,
	.remove		= amba_remove,
	.id_table	= amba_ids,
};

/* The bus has switched the device's power domain on. */
static int platform_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	const struct ctap_comp_type *type = device_get_match_data(dev);
	int err;

	pm_runtime_get_noresume(dev);
	pm_runtime_set_active(dev);
	pm_runtime_enable(dev);

	if (type == &ctap_trbe_type || platform_get_device_id(pdev))
		err = add_trbes(pdev);
	else
		err = add_component(dev, platform_get_resource(pdev, IORESOURCE_MEM, 0), type, 0);
	pm_runtime_put(dev);
	if (err)
		pm_runtime_disable(dev);
	return err;
}

static ctap_platform_remove_t platform_remove(struct platform_device *pdev)
{
	remove_components(&pdev->dev);
	pm_runtime_disable(&pdev->dev);
	return CTAP_PLATFORM_REMOVED;
}

/* With ACPI, the kernel makes this device from the interrupt that the MADT gives. */
static const struct platform_device_id platform_ids[] = { { .name = "arm,trbe" }, {} };

static struct platform_driver platform_driver = {
	.driver		= DRIVER,
	.id_table	= platform_ids,
	.probe		= platform_probe,
	.remove		= platform_remove,
};

static int register_drivers(void)
{
	int err = amba_driver_register(&amba_driver);

	if (err)
		return err;

	err = platform_driver_register(&platform_driver);
	if (err)
		amba_driver_unregister(&amba_driver);
	return err;
}

/*
 * Until the graph is complete, it is not known which components lose power with
 * a CPU. So no CPU may be in a deep idle state while they are probed.
 */
int ctap_probe_init(void)
{
	struct pm_qos_request awake = {};
	int err;

	cpu_latency_qos_add_request(&awake, 0);
	kick_all_cpus_sync();
	err = register_drivers();
	cpu_latency_qos_remove_request(&awake);
	return err;
}

void ctap_probe_exit(void)
{
	platform_driver_unregister(&platform_driver);
	amba_driver_unregister(&amba_driver);
}
