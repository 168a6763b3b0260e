/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a cs_etm event's attributes. */
#ifndef CTAP_PERF_ATTR_H
#define CTAP_PERF_ATTR_H

#include "capture/capture.h"
#include "compat/perf.h"
#include "compat/sysfs.h"

extern const struct ctap_client ctap_perf_client;
extern const struct attribute_group ctap_format_group;
extern const struct attribute_group ctap_events_group;

int ctap_attr_parse(const struct perf_event_attr *attr,
		    struct ctap_etm_config *config, u32 *sink_id);

#endif /* CTAP_PERF_ATTR_H */
