/* SPDX-License-Identifier: GPL-2.0 */
/* An ETR's private buffers. */
#ifndef CTAP_CAPTURE_MEMORY_H
#define CTAP_CAPTURE_MEMORY_H

#include <linux/mutex.h>

#include "buffer/scatter.h"
#include "capture/sink.h"

/**
 * struct ctap_memory - a private buffer
 * @next: the one allocated before it
 * @wanted: the size that was asked for
 * @layout: and the layout
 * @buf: the memory that was obtained
 * @tables: if that is scattered
 */
struct ctap_memory {
	struct ctap_memory *next;
	size_t wanted;
	enum ctap_layout layout;
	struct ctap_dmabuf *buf;
	struct ctap_scatter tables;
};

/**
 * struct ctap_memory_pool - all that one ETR has
 * @lock: protects @newest and @users
 * @newest: the list of buffers
 * @users: rings that use any of them
 */
struct ctap_memory_pool {
	struct mutex lock; /* see above */
	struct ctap_memory *newest;
	unsigned int users;
};

struct ctap_memory *ctap_memory_get(struct ctap_memory_pool *pool,
				    struct ctap_sink *sink, size_t size);
void ctap_memory_put(struct ctap_memory_pool *pool, bool leak);

#endif /* CTAP_CAPTURE_MEMORY_H */
