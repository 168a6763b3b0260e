/* SPDX-License-Identifier: GPL-2.0 */
/* What the attribute files of all devices have in common. */
#ifndef CTAP_SYSFS_ATTR_H
#define CTAP_SYSFS_ATTR_H

#include <linux/device.h>
#include <linux/kernel.h>

/* One of a family of files, which a number tells apart. */
struct ctap_keyed_attr {
	struct device_attribute attr;
	size_t key;
};

#define CTAP_KEYED_ATTR(name, mode, show, store, key) \
	(&(&(struct ctap_keyed_attr) { __ATTR(name, mode, show, store), key })->attr.attr)
#define CTAP_KEYED_ATTR_RO(name, show, key) \
	CTAP_KEYED_ATTR(name, 0444, show, NULL, key)

static inline size_t ctap_attr_key(struct device_attribute *attr)
{
	return container_of(attr, struct ctap_keyed_attr, attr)->key;
}

/* Returns the number, or a negative error. */
static inline int ctap_parse_number(const char *text, int least, int most)
{
	int value, err = kstrtoint(text, 0, &value);

	if (err)
		return err;
	return value < least || value > most ? -EINVAL : value;
}

#endif /* CTAP_SYSFS_ATTR_H */
