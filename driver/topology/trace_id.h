/* SPDX-License-Identifier: GPL-2.0 */
/* Trace IDs, which tell a decoder whose bytes a formatter frame holds. */
#ifndef CTAP_TOPOLOGY_TRACE_ID_H
#define CTAP_TOPOLOGY_TRACE_ID_H

#include <linux/types.h>

/* IDs run from 1 to this; the rest are reserved by the formatter. */
#define CTAP_MAX_TRACE_ID	0x6f

/* The IDs in use among CPUs whose trace can end up in one buffer. */
struct ctap_id_pool {
	struct {
		unsigned int cpu;
		unsigned int users;
	} ids[CTAP_MAX_TRACE_ID + 1];
};

u8 ctap_id_preferred(unsigned int cpu);
int ctap_id_get(struct ctap_id_pool *pool, unsigned int cpu, bool legacy_only);
void ctap_id_put(struct ctap_id_pool *pool, u8 id);

#endif /* CTAP_TOPOLOGY_TRACE_ID_H */
