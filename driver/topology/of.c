// SPDX-License-Identifier: GPL-2.0
/*
 * The device-tree bindings. Today's group ports under "in-ports" and
 * "out-ports". The older ones mix them, and mark inputs as "slave-mode".
 */

#include <linux/of.h>
#include <linux/of_graph.h>

#include "topology/firmware.h"

/* Returns the component that an endpoint belongs to, with a reference. */
static struct device_node *endpoint_owner(struct device_node *endpoint)
{
	struct device_node *np = of_get_next_parent(of_get_parent(endpoint));

	if (of_node_name_eq(np, "ports") || of_node_name_eq(np, "in-ports") ||
	    of_node_name_eq(np, "out-ports"))
		np = of_get_next_parent(np);
	return np;
}

static bool endpoint_is_input(struct device_node *endpoint)
{
	struct device_node *group = of_get_next_parent(of_get_parent(endpoint));
	bool input = of_node_name_eq(group, "in-ports");

	of_node_put(group);
	return input || of_property_read_bool(endpoint, "slave-mode");
}

static u32 endpoint_port(struct device_node *endpoint)
{
	struct device_node *port = of_get_parent(endpoint);
	u32 number = 0;

	of_property_read_u32(port, "reg", &number);
	of_node_put(port);
	return number;
}

static void read_output(struct device *dev, struct ctap_node *node,
			struct device_node *endpoint)
{
	struct device_node *remote = of_graph_get_remote_endpoint(endpoint);
	struct device_node *target = remote ? endpoint_owner(remote) : NULL;
	u32 port = endpoint_port(endpoint);

	if (!target)
		dev_warn(dev, "output %u is dangling: it has no remote endpoint\n",
			 port);
	else if (!of_device_is_available(target))
		dev_warn(dev, "output %u is dangling: %pOF is disabled\n",
			 port, target);
	else if (!endpoint_is_input(remote))
		dev_warn(dev, "output %u is dangling: %pOF is not an input\n",
			 port, remote);
	else
		ctap_firmware_add_output(dev, node, of_fwnode_handle(target), port,
					 endpoint_port(remote));

	of_node_put(target);
	of_node_put(remote);
}

static void read_ports(struct device *dev, struct ctap_node *node,
		       struct device_node *group)
{
	struct device_node *port, *endpoint;

	for_each_child_of_node(group, port) {
		if (!of_node_name_eq(port, "port"))
			continue;
		for_each_child_of_node(port, endpoint) {
			if (endpoint_is_input(endpoint))
				node->nr_inputs++;
			else
				read_output(dev, node, endpoint);
		}
	}
}

void ctap_of_read_node(struct device *dev, struct ctap_node *node)
{
	static const char * const groups[] = { "in-ports", "out-ports", "ports" };
	unsigned int i;

	node->id = of_fwnode_handle(dev->of_node);
	read_ports(dev, node, dev->of_node);

	for (i = 0; i < ARRAY_SIZE(groups); i++) {
		struct device_node *group;

		group = of_get_child_by_name(dev->of_node, groups[i]);
		if (group)
			read_ports(dev, node, group);
		of_node_put(group);
	}
}

int ctap_of_read_cpu(struct device *dev)
{
	struct device_node *np = of_parse_phandle(dev->of_node, "cpu", 0);
	int cpu = np ? of_cpu_node_to_id(np) : -ENODEV;

	of_node_put(np);
	return cpu;
}
