// SPDX-License-Identifier: GPL-2.0

#include <libfdt.h>

#include "bus.h"
#include "etm.h"
#include "tmc.h"
#include "topology.h"

static const struct device_ops *const components[] = { &etm_ops, &tmc_ops };

/* Returns the node that a phandle property points to. */
static int follow(const void *fdt, int node, const char *property)
{
	int size, target = -1;
	const fdt32_t *cell = fdt_getprop(fdt, node, property, &size);

	if (cell && size == sizeof(*cell))
		target = fdt_node_offset_by_phandle(fdt, fdt32_ld(cell));
	if (target < 0)
		fatal("%s has no valid \"%s\"", fdt_get_name(fdt, node, NULL), property);
	return target;
}

/* The first address in "reg", or zero. Buses are taken to map one to one. */
static u64 address_of(const void *fdt, int node)
{
	int size, cells = fdt_address_cells(fdt, fdt_parent_offset(fdt, node));
	const fdt32_t *reg = fdt_getprop(fdt, node, "reg", &size);
	u64 address = 0;

	for (int i = 0; reg && i < cells && i < size / 4; i++)
		address = address << 32 | fdt32_ld(&reg[i]);
	return address;
}

unsigned int topology_cpu(const void *fdt, int node)
{
	int sibling, cpu = follow(fdt, node, "cpu");
	unsigned int number = 0;

	fdt_for_each_subnode(sibling, fdt, fdt_parent_offset(fdt, cpu)) {
		if (sibling == cpu)
			break;
		number += g_str_has_prefix(fdt_get_name(fdt, sibling, NULL), "cpu@");
	}
	if (number >= MAX_CPUS)
		fatal("the model has room for %d CPUs", MAX_CPUS);
	return number;
}

static struct device *create(const void *fdt, int node)
{
	const char *compatible = fdt_getprop(fdt, node, "compatible", NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
		if (!fdt_node_check_compatible(fdt, node, components[i]->compatible)) {
			struct device *dev = bus_add(components[i], address_of(fdt, node));

			dev->ops->init(dev, fdt, node);
			return dev;
		}
	}
	if (compatible && g_str_has_prefix(compatible, "arm,coresight-"))
		fatal("%s: %s is not modelled", fdt_get_name(fdt, node, NULL), compatible);
	return NULL;
}

/* An endpoint sits in a port, in a list of ports, in a device. */
static struct link link_of(const void *fdt, struct device *const *by_node, int endpoint)
{
	int port = fdt_parent_offset(fdt, endpoint);
	int node = fdt_parent_offset(fdt, fdt_parent_offset(fdt, port));
	u64 number = address_of(fdt, port);

	if (node < 0 || !by_node[node / 4] || number >= DEVICE_PORTS)
		fatal("the graph leads to a port that no component has");
	return (struct link){ by_node[node / 4], number };
}

static void connect_outputs(const void *fdt, struct device *const *by_node, int node)
{
	int port, ports = fdt_subnode_offset(fdt, node, "out-ports");

	if (ports < 0)
		return;

	fdt_for_each_subnode(port, fdt, ports) {
		int endpoint = fdt_subnode_offset(fdt, port, "endpoint");
		struct link from = link_of(fdt, by_node, endpoint);
		struct link to = link_of(fdt, by_node, follow(fdt, endpoint, "remote-endpoint"));

		if (!to.dev->ops->receive || to.dev->in[to.port].dev)
			fatal("%s has no free input %u for %s", to.dev->name, to.port,
			      from.dev->name);
		from.dev->out[from.port] = to;
		to.dev->in[to.port] = from;
	}
}

void topology_load(const char *dtb_path)
{
	g_autofree struct device **by_node = NULL;
	g_autofree char *fdt = NULL;
	GError *error = NULL;
	gsize size;

	if (!g_file_get_contents(dtb_path, &fdt, &size, &error))
		fatal("%s", error->message);
	if (fdt_check_full(fdt, size))
		fatal("%s is not a device tree blob", dtb_path);

	/* Node offsets are multiples of four. */
	by_node = g_new0(struct device *, size / 4);
	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL))
		by_node[node / 4] = create(fdt, node);
	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL))
		if (by_node[node / 4])
			connect_outputs(fdt, by_node, node);
}
