// SPDX-License-Identifier: GPL-2.0
/*
 * A private buffer is empty whenever its ETR is stopped, and only bytes that
 * the ETR has just written are ever copied from it. So all rings share one,
 * and it outlives the ring that started a shared ETR. A ring that needs more
 * gets a larger one, and all are freed with the last ring.
 */

#include <linux/mm.h>
#include <linux/slab.h>

#include "capture/memory.h"

static bool alloc_flat(struct ctap_memory *memory, struct device *dev, size_t size)
{
	memory->buf = ctap_dmabuf_alloc(dev, size, size);
	return memory->buf;
}

static bool alloc_scattered(struct ctap_memory *memory, struct device *dev,
			    size_t size)
{
	memory->buf = ctap_dmabuf_alloc(dev, size, PAGE_SIZE);
	if (!memory->buf)
		return false;
	if (!ctap_scatter_build(&memory->tables, memory->buf))
		return true;

	ctap_dmabuf_free(memory->buf);
	return false;
}

static bool alloc_any(struct ctap_memory *memory, const struct ctap_sink *sink,
		      size_t size)
{
	struct device *dev = sink->cdev.dev;

	if (memory->layout != CTAP_LAYOUT_SCATTERED && alloc_flat(memory, dev, size))
		return true;
	return memory->layout != CTAP_LAYOUT_FLAT && sink->can_scatter &&
	       alloc_scattered(memory, dev, size);
}

/* A smaller buffer only needs draining more often, so it beats an error. */
static struct ctap_memory *memory_alloc(struct ctap_sink *sink, size_t wanted,
					enum ctap_layout layout)
{
	struct ctap_memory *memory = kzalloc(sizeof(*memory), GFP_KERNEL);
	size_t size = wanted;

	if (!memory)
		return NULL;

	memory->wanted = wanted;
	memory->layout = layout;
	while (!alloc_any(memory, sink, size)) {
		if (size <= CTAP_MIN_BUFFER_SIZE) {
			kfree(memory);
			return NULL;
		}
		size = PAGE_ALIGN(size / 2);
	}

	if (size < wanted)
		pr_notice_ratelimited("%s: no memory for a buffer of %zu KiB; obtained %zu KiB\n",
				      sink->cdev.name, wanted / SZ_1K, size / SZ_1K);
	WRITE_ONCE(sink->size_obtained, size);
	return memory;
}

struct ctap_memory *ctap_memory_get(struct ctap_memory_pool *pool,
				    struct ctap_sink *sink, size_t size)
{
	enum ctap_layout layout = READ_ONCE(sink->settings.layout);
	struct ctap_memory *memory;

	mutex_lock(&pool->lock);
	for (memory = pool->newest; memory; memory = memory->next)
		if (memory->wanted >= size && memory->layout == layout)
			break;

	if (!memory) {
		memory = memory_alloc(sink, size, layout);
		if (memory) {
			memory->next = pool->newest;
			pool->newest = memory;
		}
	}
	pool->users += !!memory;
	mutex_unlock(&pool->lock);
	return memory;
}

/* @leak is for an ETR that may still be writing. */
void ctap_memory_put(struct ctap_memory_pool *pool, bool leak)
{
	mutex_lock(&pool->lock);
	pool->users--;
	while (!pool->users && pool->newest) {
		struct ctap_memory *memory = pool->newest;

		pool->newest = memory->next;
		if (!leak) {
			ctap_scatter_free(&memory->tables, memory->buf->dev);
			ctap_dmabuf_free(memory->buf);
		}
		kfree(memory);
	}
	mutex_unlock(&pool->lock);
}
