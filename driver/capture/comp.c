// SPDX-License-Identifier: GPL-2.0
/* The components that have been probed. */

#include <linux/err.h>
#include <linux/wait_bit.h>

#include "capture/sink.h"
#include "capture/source.h"
#include "compat/clk.h"
#include "topology/firmware.h"

/* Protects the graph, and who holds each component. */
DEFINE_MUTEX(ctap_topology_lock);
struct ctap_graph ctap_topology;

static bool name_is_taken(const struct ctap_comp *comp)
{
	struct ctap_node *node;

	ctap_for_each_node(node, &ctap_topology)
		if (node->kind == comp->node.kind &&
		    ctap_comp_of(node)->index == comp->index)
			return true;
	return false;
}

/* A part of a core is numbered after its CPU, and the rest as they come. */
static int comp_name(struct ctap_comp *comp)
{
	while (name_is_taken(comp)) {
		if (comp->type->in_core) {
			dev_err(comp->dev, "CPU%u already has such a component\n",
				comp->index);
			return -EEXIST;
		}
		comp->index++;
	}

	snprintf(comp->name, sizeof(comp->name), "%s%u", comp->type->prefix,
		 comp->index);
	return 0;
}

/* Finds out what a powered component is, and builds its structure. */
static struct ctap_comp *comp_build(const struct ctap_comp *bare)
{
	const struct ctap_comp_type *type = bare->type;
	struct ctap_comp *comp;
	int err;

	if (type->refine)
		type = type->refine(&bare->regs);
	if (!type)
		return ERR_PTR(-ENODEV);

	comp = devm_kzalloc(bare->dev, type->size, GFP_KERNEL);
	if (!comp)
		return ERR_PTR(-ENOMEM);

	*comp = *bare;
	comp->type = type;
	comp->node.kind = type->kind;
	comp->node.fixed = !comp->regs.base && !type->in_core;
	init_irq_work(&comp->fault_work, ctap_comp_log_fault);
	if (type->kind != CTAP_TRBE)
		ctap_firmware_read_node(comp->dev, &comp->node);

	err = type->setup ? type->setup(comp) : 0;
	if (!err && !comp->node.nr_outputs &&
	    (type->kind == CTAP_ETM || type->kind == CTAP_FUNNEL || type->kind == CTAP_REPLICATOR))
		dev_warn(comp->dev, "is dangling: firmware connects it to nothing\n");
	return err ? ERR_PTR(err) : comp;
}

static int comp_get_resources(struct ctap_comp *bare, const struct resource *frame)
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

static int comp_list(struct ctap_comp *comp)
{
	int err = comp_name(comp);

	if (err)
		return err;

	if (ctap_is_sink(&comp->node))
		ctap_sink_assign_id(ctap_sink_of(comp));
	ctap_graph_add(&ctap_topology, &comp->node);
	if (ctap_node_in_cycle(&comp->node))
		dev_warn(comp->dev, "%s closes a cycle in the trace graph; routes leave the loop out\n",
			 comp->name);

	/* This also stops whatever an earlier kernel left running. */
	ctap_comp_identify(comp, comp->type->in_core ? comp->index : CTAP_NO_CPU);
	return 0;
}

/**
 * ctap_comp_add() - make a component available to routes
 * @dev: the device, being probed; the result lives as long as it is bound
 * @frame: where its registers are, if it has any
 * @type: how to drive it
 * @index: the CPU of a TRBE, and otherwise 0
 *
 * A component that cannot trace is added all the same, so that it can say why.
 *
 * Return: the component, or an error pointer.
 */
struct ctap_comp *ctap_comp_add(struct device *dev, const struct resource *frame,
				const struct ctap_comp_type *type, unsigned int index)
{
	struct ctap_comp bare = { .dev = dev, .type = type, .index = index, .cpu = CTAP_NO_CPU };
	struct ctap_comp *comp;
	int err;

	err = comp_get_resources(&bare, frame) ?: ctap_comp_power_up(&bare);
	if (err)
		return ERR_PTR(err);

	comp = comp_build(&bare);
	ctap_comp_power_down(&bare);
	if (IS_ERR(comp))
		return comp;

	mutex_lock(&ctap_topology_lock);
	err = comp_list(comp);
	mutex_unlock(&ctap_topology_lock);
	return err ? ERR_PTR(err) : comp;
}

/* Returns any component that @dev has added and not yet unlisted, or NULL. */
struct ctap_comp *ctap_comp_find(const struct device *dev)
{
	struct ctap_node *node;

	mutex_lock(&ctap_topology_lock);
	ctap_for_each_node(node, &ctap_topology)
		if (ctap_comp_of(node)->dev == dev)
			break;
	mutex_unlock(&ctap_topology_lock);
	return node ? ctap_comp_of(node) : NULL;
}

/* Keeps new captures away from a component that is being removed. */
void ctap_comp_unlist(struct ctap_comp *comp)
{
	struct ctap_node *node;

	mutex_lock(&ctap_topology_lock);
	ctap_graph_remove(&ctap_topology, &comp->node);
	ctap_for_each_node(node, &ctap_topology)
		if (node->kind == CTAP_ETM &&
		    ctap_source_of(ctap_comp_of(node))->default_sink == &comp->node)
			ctap_source_of(ctap_comp_of(node))->default_sink = NULL;
	mutex_unlock(&ctap_topology_lock);
}

/* Removal cannot be refused, so it has to wait for the running captures. */
void ctap_comp_wait_unheld(struct ctap_comp *comp)
{
	if (READ_ONCE(comp->holders))
		dev_notice(comp->dev, "removal of %s waits for a capture to end\n",
			   comp->name);
	wait_var_event(&comp->holders, !READ_ONCE(comp->holders));

	/* The last holder lets go with the lock held. */
	mutex_lock(&ctap_topology_lock);
	mutex_unlock(&ctap_topology_lock);
	irq_work_sync(&comp->fault_work);
}
