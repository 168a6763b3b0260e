// SPDX-License-Identifier: GPL-2.0
/* connections/, in which out:N and in:N link to the devices on each port. */

#include "sysfs/bus.h"

#define LINK_NAME_SIZE	sizeof("out:255")

static ssize_t nr_links_show(struct device *dev, struct device_attribute *attr,
			     char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(to_bus_device(dev)->nr_links));
}
static DEVICE_ATTR_RO(nr_links);

static struct attribute *connections_attrs[] = {
	&dev_attr_nr_links.attr,
	NULL
};

const struct attribute_group ctap_connections_group = {
	.name = "connections",
	.attrs = connections_attrs,
};

static void set_link(struct ctap_bus_device *from, const char *side, u8 port,
		     struct ctap_bus_device *to, bool wanted)
{
	const char *group = ctap_connections_group.name;
	struct kernfs_node *dir, *link = NULL;
	char name[LINK_NAME_SIZE];

	snprintf(name, sizeof(name), "%s:%u", side, port);

	/* Bad firmware can wire one input twice, and sysfs would dump a stack. */
	dir = sysfs_get_dirent(from->dev.kobj.sd, group);
	if (dir)
		link = sysfs_get_dirent(dir, name);
	sysfs_put(dir);
	sysfs_put(link);

	if (wanted && link) {
		dev_warn(&from->dev, "firmware connects two outputs to %s\n", name);
	} else if (wanted) {
		if (!sysfs_add_link_to_group(&from->dev.kobj, group, &to->dev.kobj, name))
			from->nr_links++;
	} else if (link) {
		sysfs_remove_link_from_group(&from->dev.kobj, group, name);
		from->nr_links--;
	}
}

static struct ctap_bus_device *find_target(const struct ctap_edge *edge)
{
	struct ctap_bus_device *bdev;

	list_for_each_entry(bdev, &ctap_bus_devices, link)
		if (bdev->comp->node.id == edge->target)
			return bdev;
	return NULL;
}

/* Links a device with its neighbours on the bus, or unlinks it. */
void ctap_connections_update(const struct ctap_bus_device *changed, bool leaving)
{
	struct ctap_bus_device *from, *to;
	const struct ctap_edge *edge;

	lockdep_assert_held(&ctap_bus_lock);

	list_for_each_entry(from, &ctap_bus_devices, link) {
		ctap_for_each_output(edge, &from->comp->node) {
			if (from != changed && edge->target != changed->comp->node.id)
				continue;

			to = find_target(edge);
			if (!to)
				continue;
			set_link(from, "out", edge->out_port, to, !leaving);
			set_link(to, "in", edge->in_port, from, !leaving);
		}
	}
}
