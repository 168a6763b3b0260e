// SPDX-License-Identifier: GPL-2.0
/* The devices that have been probed. */

#include <linux/err.h>
#include <linux/wait_bit.h>

#include "capture/sink.h"
#include "capture/source.h"
#include "topology/firmware.h"

DEFINE_MUTEX(ctap_devices_lock);
struct ctap_graph ctap_devices;

static bool name_is_taken(const struct ctap_device *cdev)
{
	struct ctap_node *node;

	ctap_for_each_node(node, &ctap_devices)
		if (node->kind == cdev->node.kind &&
		    ctap_device_of(node)->index == cdev->index)
			return true;
	return false;
}

/* A trace unit is numbered after its CPU, and the rest as they come. */
static int device_name(struct ctap_device *cdev)
{
	while (name_is_taken(cdev)) {
		if (cdev->node.kind == CTAP_ETM) {
			dev_err(cdev->dev, "CPU%u already has a trace unit\n",
				cdev->index);
			return -EEXIST;
		}
		cdev->index++;
	}

	snprintf(cdev->name, sizeof(cdev->name), "%s%u", cdev->type->prefix,
		 cdev->index);
	return 0;
}

static int device_setup(struct ctap_device *cdev)
{
	int err;

	cdev->nr_clocks = devm_clk_bulk_get_all(cdev->dev, &cdev->clocks);
	if (cdev->nr_clocks < 0)
		return cdev->nr_clocks;
	if (!cdev->type->setup)
		return 0;

	err = ctap_device_power_up(cdev);
	if (err)
		return err;
	err = cdev->type->setup(cdev);
	ctap_device_power_down(cdev);
	return err;
}

static int device_list(struct ctap_device *cdev)
{
	bool is_source = cdev->node.kind == CTAP_ETM;
	int err = device_name(cdev);

	if (err)
		return err;

	if (ctap_is_sink(&cdev->node))
		ctap_sink_assign_id(ctap_sink_of(cdev));
	ctap_graph_add(&ctap_devices, &cdev->node);
	if (ctap_node_in_cycle(&cdev->node))
		dev_warn(cdev->dev, "%s closes a cycle in the trace graph; routes leave the loop out\n",
			 cdev->name);

	/* This also stops whatever an earlier kernel left running. */
	ctap_device_identify(cdev, is_source ? cdev->index : CTAP_NO_CPU);
	return 0;
}

/**
 * ctap_device_add() - make a component available to routes
 * @dev: the device, being probed; the result lives as long as it is bound
 * @base: its registers, or NULL for a link that has none
 * @type: how to drive it
 *
 * A component that cannot trace is added all the same, so that it can say why.
 *
 * Return: the component, or an error pointer.
 */
struct ctap_device *ctap_device_add(struct device *dev, void __iomem *base,
				    const struct ctap_device_type *type)
{
	struct ctap_device *cdev = devm_kzalloc(dev, type->size, GFP_KERNEL);
	int err;

	if (!cdev)
		return ERR_PTR(-ENOMEM);

	cdev->type = type;
	cdev->dev = dev;
	cdev->regs.base = base;
	cdev->node.kind = type->kind;
	cdev->node.fixed = !base;
	init_irq_work(&cdev->fault_work, ctap_device_log_fault);
	ctap_of_read_node(dev, &cdev->node);

	err = device_setup(cdev);
	if (err)
		return ERR_PTR(err);

	mutex_lock(&ctap_devices_lock);
	err = device_list(cdev);
	mutex_unlock(&ctap_devices_lock);
	return err ? ERR_PTR(err) : cdev;
}

/* Keeps new captures away from a component that is being removed. */
void ctap_device_unlist(struct ctap_device *cdev)
{
	struct ctap_node *node;

	mutex_lock(&ctap_devices_lock);
	ctap_graph_remove(&ctap_devices, &cdev->node);
	ctap_for_each_node(node, &ctap_devices)
		if (node->kind == CTAP_ETM &&
		    ctap_source_of(ctap_device_of(node))->default_sink == &cdev->node)
			ctap_source_of(ctap_device_of(node))->default_sink = NULL;
	mutex_unlock(&ctap_devices_lock);
}

/* Removal cannot be refused, so it has to wait for the running captures. */
void ctap_device_wait_unheld(struct ctap_device *cdev)
{
	if (READ_ONCE(cdev->holders))
		dev_notice(cdev->dev, "removal of %s waits for a capture to end\n",
			   cdev->name);
	wait_var_event(&cdev->holders, !READ_ONCE(cdev->holders));

	/* The last holder lets go with the lock held. */
	mutex_lock(&ctap_devices_lock);
	mutex_unlock(&ctap_devices_lock);
	irq_work_sync(&cdev->fault_work);
}
