// SPDX-License-Identifier: GPL-2.0
/* The devices that have been probed. */

#include <linux/err.h>
#include <linux/wait_bit.h>

#include "capture/sink.h"
#include "capture/source.h"
#include "compat/clk.h"
#include "topology/firmware.h"

/* Protects the graph, and who holds each device. */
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

/* A part of a core is numbered after its CPU, and the rest as they come. */
static int device_name(struct ctap_device *cdev)
{
	while (name_is_taken(cdev)) {
		if (cdev->type->in_core) {
			dev_err(cdev->dev, "CPU%u already has such a component\n",
				cdev->index);
			return -EEXIST;
		}
		cdev->index++;
	}

	snprintf(cdev->name, sizeof(cdev->name), "%s%u", cdev->type->prefix,
		 cdev->index);
	return 0;
}

/* Finds out what a powered component is, and builds its structure. */
static struct ctap_device *device_build(const struct ctap_device *bare)
{
	const struct ctap_device_type *type = bare->type;
	struct ctap_device *cdev;
	int err;

	if (type->refine)
		type = type->refine(&bare->regs);
	if (!type)
		return ERR_PTR(-ENODEV);

	cdev = devm_kzalloc(bare->dev, type->size, GFP_KERNEL);
	if (!cdev)
		return ERR_PTR(-ENOMEM);

	*cdev = *bare;
	cdev->type = type;
	cdev->node.kind = type->kind;
	cdev->node.fixed = !cdev->regs.base && !type->in_core;
	init_irq_work(&cdev->fault_work, ctap_device_log_fault);
	if (type->kind != CTAP_TRBE)
		ctap_firmware_read_node(cdev->dev, &cdev->node);

	err = type->setup ? type->setup(cdev) : 0;
	if (!err && !cdev->node.nr_outputs && (type->kind == CTAP_ETM || type->kind == CTAP_FUNNEL ||
					       type->kind == CTAP_REPLICATOR))
		dev_warn(cdev->dev, "is dangling: firmware connects it to nothing\n");
	return err ? ERR_PTR(err) : cdev;
}

static int device_get_resources(struct ctap_device *bare, const struct resource *frame)
{
	bare->nr_clocks = devm_clk_bulk_get_all(bare->dev, &bare->clocks);
	if (bare->nr_clocks < 0)
		return bare->nr_clocks;
	if ((!bare->type->acquire && !bare->type->refine) || (bare->type->in_core && !frame))
		return 0;

	if (!frame) {
		dev_warn(bare->dev, "firmware gives it no register frame\n");
		return -ENODEV;
	}
	bare->regs.base = devm_ioremap_resource(bare->dev, frame);
	return PTR_ERR_OR_ZERO(bare->regs.base);
}

static int device_list(struct ctap_device *cdev)
{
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
	ctap_device_identify(cdev, cdev->type->in_core ? cdev->index : CTAP_NO_CPU);
	return 0;
}

/**
 * ctap_device_add() - make a component available to routes
 * @dev: the device, being probed; the result lives as long as it is bound
 * @frame: where its registers are, if it has any
 * @type: how to drive it
 * @index: the CPU of a TRBE, and otherwise 0
 *
 * A component that cannot trace is added all the same, so that it can say why.
 *
 * Return: the component, or an error pointer.
 */
struct ctap_device *ctap_device_add(struct device *dev, const struct resource *frame,
				    const struct ctap_device_type *type, unsigned int index)
{
	struct ctap_device bare = { .dev = dev, .type = type, .index = index, .cpu = CTAP_NO_CPU };
	struct ctap_device *cdev;
	int err;

	err = device_get_resources(&bare, frame) ?: ctap_device_power_up(&bare);
	if (err)
		return ERR_PTR(err);

	cdev = device_build(&bare);
	ctap_device_power_down(&bare);
	if (IS_ERR(cdev))
		return cdev;

	mutex_lock(&ctap_devices_lock);
	err = device_list(cdev);
	mutex_unlock(&ctap_devices_lock);
	return err ? ERR_PTR(err) : cdev;
}

/* Returns any component that @dev has added and not yet unlisted, or NULL. */
struct ctap_device *ctap_device_find(const struct device *dev)
{
	struct ctap_node *node;

	mutex_lock(&ctap_devices_lock);
	ctap_for_each_node(node, &ctap_devices)
		if (ctap_device_of(node)->dev == dev)
			break;
	mutex_unlock(&ctap_devices_lock);
	return node ? ctap_device_of(node) : NULL;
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
