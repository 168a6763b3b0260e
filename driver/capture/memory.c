// SPDX-License-Identifier: GPL-2.0
/*
 * A private buffer is empty whenever its sink is stopped, and only bytes that
 * the sink has just written are ever copied from it. So all rings share one,
 * and it outlives the ring that started a shared ETR. A ring that needs more
 * gets a larger one, and all are freed with the last ring.
 */

#include <linux/capability.h>
#include <linux/kmemleak.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "capture/memory.h"

/* A smaller buffer only needs draining more often, so it beats an error. */
static struct ctap_memory *memory_alloc(const struct ctap_memory_ops *ops, struct ctap_sink *sink,
					size_t wanted, enum ctap_layout layout)
{
	struct ctap_memory *memory = kzalloc(sizeof(*memory), GFP_KERNEL);

	if (!memory)
		return NULL;

	memory->wanted = wanted;
	memory->layout = layout;
	memory->size = wanted;
	while (!ops->alloc(memory, sink)) {
		if (memory->size <= CTAP_MIN_BUFFER_SIZE) {
			kfree(memory);
			return NULL;
		}
		memory->size = PAGE_ALIGN(memory->size / 2);
	}

	if (memory->size < wanted)
		pr_notice_ratelimited("%s: no memory for a buffer of %zu KiB; obtained %zu KiB\n",
				      sink->comp.name, wanted / SZ_1K, memory->size / SZ_1K);
	WRITE_ONCE(sink->size_obtained, memory->size);
	return memory;
}

/*
 * Nothing drains a snapshot, so a ring's worth has to fit. That is a ring for
 * each sink, and none of them counts towards the mlock limit.
 */
static size_t size_for(const struct ctap_sink *sink, const struct ctap_ring *ring)
{
	size_t size = READ_ONCE(sink->settings.buffer_size);

	if (ring->overwrite &&
	    (ring->size < size || ns_capable_noaudit(&init_user_ns, CAP_IPC_LOCK)))
		size = ring->size;
	return min_t(size_t, size, sink->max_buffer_size);
}

void ctap_memory_init(struct ctap_memory_pool *pool, const struct ctap_memory_ops *ops)
{
	pool->ops = ops;
	mutex_init(&pool->lock);
}

struct ctap_memory *ctap_memory_get(struct ctap_memory_pool *pool, struct ctap_sink *sink,
				    const struct ctap_ring *ring)
{
	size_t size = size_for(sink, ring);
	enum ctap_layout layout = READ_ONCE(sink->settings.layout);
	struct ctap_memory *memory;

	mutex_lock(&pool->lock);
	for (memory = pool->newest; memory; memory = memory->next)
		if (pool->ops->only_one || (memory->wanted >= size && memory->layout == layout))
			break;

	if (!memory) {
		memory = memory_alloc(pool->ops, sink, size, layout);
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
		if (leak) {
			kmemleak_not_leak(memory);
		} else {
			pool->ops->free(memory);
			kfree(memory);
		}
	}
	mutex_unlock(&pool->lock);
}
