// SPDX-License-Identifier: GPL-2.0

#include <libfdt.h>

#include "bus.h"
#include "catu.h"
#include "clock.h"
#include "dt.h"
#include "etm.h"
#include "link.h"
#include "tmc.h"
#include "topology.h"
#include "tpiu.h"
#include "trbe.h"
#include "undriven.h"

/* The first that matches is taken. */
static const struct device_ops *const components[] = {
	&etm_ops, &soc600_etr_ops, &octeontx2_etr_ops, &etr_ops, &etf_ops, &etb_ops,
	&funnel_ops, &static_funnel_ops, &replicator_ops, &static_replicator_ops,
	&tpiu_ops, &catu_ops, &stm_ops, &cti_ops, &gpio_ops, &ete_ops, &sysreg_etm_ops,
};

static bool describes(const void *fdt, int node, const struct device_ops *ops)
{
	for (size_t i = 0; i < G_N_ELEMENTS(ops->compatible) && ops->compatible[i]; i++)
		if (!fdt_node_check_compatible(fdt, node, ops->compatible[i]))
			return !ops->matches || ops->matches(fdt, node);
	return false;
}

static struct device *create(const void *fdt, int node)
{
	const char *compatible = fdt_getprop(fdt, node, "compatible", NULL);

	if (!compatible || dt_is_disabled(fdt, node))
		return NULL;

	trbe_create_all(fdt, node);
	for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
		if (describes(fdt, node, components[i])) {
			struct device *dev = bus_add(components[i], dt_address(fdt, node));

			dev->dma = dt_dma_window(fdt, node);
			if (dev->ops->init)
				dev->ops->init(dev, fdt, node);
			device_reset(dev);
			return dev;
		}
	}
	if (g_str_has_prefix(compatible, "arm,coresight-"))
		fatal("%s: %s is not modelled", fdt_get_name(fdt, node, NULL), compatible);
	return NULL;
}

/*
 * An endpoint sits in a port, and that in the device or in a list of its ports.
 * The older binding marks an input on the endpoint, and the newer by the list.
 */
static struct link link_of(const void *fdt, struct device *const *by_node, int endpoint,
			   bool *input)
{
	int port = fdt_parent_offset(fdt, endpoint);
	int node = fdt_parent_offset(fdt, port);

	*input = dt_has(fdt, endpoint, "slave-mode") || dt_is_named(fdt, node, "in-ports");
	if (!dt_has(fdt, node, "compatible"))
		node = fdt_parent_offset(fdt, node);
	return (struct link){ node < 0 ? NULL : by_node[node / 4], dt_cell(fdt, port, "reg", 0) };
}

/* An output that leads to no working device is left open, and its trace is lost. */
static void connect_output(const void *fdt, struct device *const *by_node, int endpoint)
{
	struct link from, to;
	bool input;

	from = link_of(fdt, by_node, endpoint, &input);
	if (!from.dev || input)
		return;
	to = link_of(fdt, by_node, dt_follow(fdt, endpoint, "remote-endpoint", 0), &input);
	if (!to.dev)
		return;

	if (from.port >= from.dev->ops->outputs || from.dev->out[from.port].dev)
		fatal("%s has no free output %u", from.dev->name, from.port);
	if (!input || to.port >= to.dev->ops->inputs || to.dev->in[to.port].dev)
		fatal("%s has no free input %u for %s", to.dev->name, to.port, from.dev->name);
	if (to.dev->ops == &catu_ops ? !tmc_is_etr(from.dev) : tmc_is_etr(from.dev))
		fatal("%s cannot feed %s", from.dev->name, to.dev->name);
	from.dev->out[from.port] = to;
	to.dev->in[to.port] = from;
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

	/* QEMU takes PSCI calls by SMC exactly when the kernel has EL2. */
	if (!fdt_stringlist_search(fdt, fdt_path_offset(fdt, "/psci"), "method", "smc"))
		core_kernel_level = 2;

	/* Node offsets are multiples of four. */
	by_node = g_new0(struct device *, size / 4);
	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL))
		by_node[node / 4] = create(fdt, node);
	for (int node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL)) {
		if (by_node[node / 4])
			clock_connect(by_node[node / 4], fdt, node);
		else if (dt_has(fdt, node, "remote-endpoint"))
			connect_output(fdt, by_node, node);
	}
}
