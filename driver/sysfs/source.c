// SPDX-License-Identifier: GPL-2.0
/* The files of a trace unit. */

#include "capture/path.h"
#include "sysfs/bus.h"

static struct ctap_source *to_source(struct device *dev)
{
	return ctap_source_of(ctap_bus_device(dev));
}

static ssize_t cpu_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", ctap_bus_device(dev)->index);
}
static DEVICE_ATTR_RO(cpu);

static ssize_t route_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct ctap_source *source = to_source(dev);
	struct ctap_route route;
	unsigned int i;
	int len = 0;

	mutex_lock(&ctap_devices_lock);
	ctap_route_find(&source->cdev.node, NULL, source->default_sink, &route);
	for (i = 0; i < route.length; i++)
		len += sysfs_emit_at(buf, len, "%s%s", i ? " " : "",
				     ctap_hop_device(&route.hops[i])->name);
	mutex_unlock(&ctap_devices_lock);
	return len + sysfs_emit_at(buf, len, "\n");
}
static DEVICE_ATTR_RO(route);

static ssize_t status_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const names[] = {
		[CTAP_STATUS_READY]		= "ready",
		[CTAP_STATUS_OFFLINE]		= "offline",
		[CTAP_STATUS_NO_ROUTE]		= "no-route",
		[CTAP_STATUS_FORBIDDEN]		= "forbidden",
		[CTAP_STATUS_CLAIMED]		= "claimed",
		[CTAP_STATUS_STUCK]		= "stuck",
		[CTAP_STATUS_UNSUPPORTED]	= "unsupported",
	};
	enum ctap_status status;

	mutex_lock(&ctap_devices_lock);
	status = ctap_source_status(to_source(dev));
	mutex_unlock(&ctap_devices_lock);
	return sysfs_emit(buf, "%s\n", names[status]);
}
static DEVICE_ATTR_RO(status);

/* perf takes -1 to mean that the timestamp's clock is not known. */
static ssize_t ts_source_show(struct device *dev, struct device_attribute *attr,
			      char *buf)
{
	return sysfs_emit(buf, "-1\n");
}
static DEVICE_ATTR_RO(ts_source);

static struct attribute *source_attrs[] = {
	&dev_attr_cpu.attr,
	&dev_attr_route.attr,
	&dev_attr_status.attr,
	&dev_attr_ts_source.attr,
	NULL
};

/* A register as it was read or last written, which costs no access. */
struct cached_register {
	struct device_attribute attr;
	size_t offset;
};

static ssize_t cached_show(struct device *dev, struct device_attribute *attr,
			   char *buf)
{
	size_t offset = container_of(attr, struct cached_register, attr)->offset;
	const u32 *value = (void *)&to_source(dev)->etm + offset;

	return sysfs_emit(buf, "0x%x\n", READ_ONCE(*value));
}

#define CACHED(name, member)						\
	(&(&(struct cached_register) {					\
		__ATTR(name, 0444, cached_show, NULL),			\
		offsetof(struct ctap_etm, member)			\
	})->attr.attr)
#define IDR(n)	CACHED(trcidr##n, idr[n])

static struct attribute *trcidr_attrs[] = {
	IDR(0), IDR(1), IDR(2), IDR(3), IDR(4), IDR(5),
	IDR(8), IDR(9), IDR(10), IDR(11), IDR(12), IDR(13),
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CACHED(trcauthstatus, authstatus),
	CACHED(trcdevarch, devarch),
	CACHED(trcconfig, shadow[TRCCONFIGR / 4]),
	CACHED(trctraceid, shadow[TRCTRACEIDR / 4]),
	NULL
};

static const struct attribute_group source_group = { .attrs = source_attrs };
static const struct attribute_group trcidr_group = { .name = "trcidr", .attrs = trcidr_attrs };
static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };

const struct attribute_group *ctap_source_groups[] = {
	&source_group,
	&trcidr_group,
	&mgmt_group,
	NULL
};
