// SPDX-License-Identifier: GPL-2.0
/*
 * An ETR as a sink.
 *
 * A private buffer is empty whenever the ETR is stopped, and only bytes that
 * the ETR has just written are ever copied from it. So all rings share one,
 * and it outlives the ring that started a shared ETR. A ring that needs more
 * gets a larger one, and all are freed with the last ring.
 */

#include <linux/dma-mapping.h>
#include <linux/log2.h>
#include <linux/property.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer/dmabuf.h"
#include "capture/sink.h"
#include "hw/etr.h"

#define DEFAULT_BUFFER_SIZE	SZ_1M
#define MIN_BUFFER_SIZE		max_t(size_t, SZ_16K, PAGE_SIZE)
#define MAX_SNAPSHOT_SIZE	SZ_1G

/**
 * struct ctap_memory - one of an ETR's private buffers
 * @next: the one allocated before it
 * @wanted: the size that was asked for
 * @buf: the memory that was obtained
 */
struct ctap_memory {
	struct ctap_memory *next;
	size_t wanted;
	struct ctap_dmabuf *buf;
};

/**
 * struct etr_sink - an ETR
 * @sink: the sink
 * @etr: the hardware
 * @memory_lock: protects @memories and @nr_buffers
 * @memories: its private buffers
 * @nr_buffers: the rings that use them
 * @active: where it writes now: @span of the map, or else the memory
 * @span: see @active
 * @runaway: it could not be stopped, so its memory is never given back
 */
struct etr_sink {
	struct ctap_sink sink;
	struct ctap_etr etr;
	struct mutex memory_lock;
	struct ctap_memory *memories;
	unsigned int nr_buffers;
	struct ctap_buffer active;
	struct ctap_span span;
	bool runaway;
};

static struct etr_sink *to_etr(struct ctap_sink *sink)
{
	return container_of(sink, struct etr_sink, sink);
}

static struct ctap_memory *etr_alloc_memory(struct etr_sink *es, size_t wanted)
{
	struct ctap_memory *memory = kzalloc(sizeof(*memory), GFP_KERNEL);
	struct ctap_device *cdev = &es->sink.cdev;
	size_t size = wanted;

	if (!memory)
		return NULL;

	while (!(memory->buf = ctap_dmabuf_alloc(cdev->dev, size, size))) {
		if (size <= MIN_BUFFER_SIZE) {
			kfree(memory);
			return NULL;
		}
		size = PAGE_ALIGN(size / 2);
	}

	if (size < wanted)
		pr_notice_ratelimited("%s: no contiguous memory for a %zu KiB buffer; using %zu KiB\n",
				      cdev->name, wanted / SZ_1K, size / SZ_1K);
	memory->wanted = wanted;
	return memory;
}

static struct ctap_memory *etr_get_memory(struct etr_sink *es, size_t wanted)
{
	struct ctap_memory *memory;

	mutex_lock(&es->memory_lock);
	memory = es->memories;
	if (!memory || memory->wanted < wanted) {
		memory = etr_alloc_memory(es, wanted);
		if (!memory)
			goto unlock;
		memory->next = es->memories;
		es->memories = memory;
	}
	es->nr_buffers++;
unlock:
	mutex_unlock(&es->memory_lock);
	return memory;
}

static void etr_put_memory(struct etr_sink *es)
{
	mutex_lock(&es->memory_lock);
	es->nr_buffers--;
	while (!es->nr_buffers && es->memories) {
		struct ctap_memory *memory = es->memories;

		es->memories = memory->next;
		if (!es->runaway)
			ctap_dmabuf_free(memory->buf);
		kfree(memory);
	}
	mutex_unlock(&es->memory_lock);
}

static int etr_alloc_buffer(struct ctap_sink *sink, struct ctap_buffer *buffer,
			    const struct ctap_ring *ring, bool in_place)
{
	size_t size = READ_ONCE(sink->settings.buffer_size);

	/* Nothing drains a snapshot, so a ring's worth has to fit. */
	if (ring->overwrite)
		size = min_t(size_t, ring->size, MAX_SNAPSHOT_SIZE);

	buffer->memory = etr_get_memory(to_etr(sink), size);
	if (!buffer->memory)
		return -ENOMEM;

	if (in_place)
		buffer->map = ctap_ringmap_create(sink->cdev.dev, ring);
	return 0;
}

static void etr_free_buffer(struct ctap_sink *sink, struct ctap_buffer *buffer)
{
	struct etr_sink *es = to_etr(sink);

	if (buffer->map && es->runaway && buffer->map == es->active.map)
		ctap_ringmap_abandon(buffer->map);
	else if (buffer->map)
		ctap_ringmap_destroy(buffer->map);
	etr_put_memory(es);
}

static int etr_start(struct ctap_sink *sink, const struct ctap_buffer *buffer,
		     const struct ctap_span *span)
{
	struct etr_sink *es = to_etr(sink);
	struct ctap_etr_target target = {};

	if (span) {
		es->active = (struct ctap_buffer) { .map = buffer->map };
		es->span = *span;
		target.base = ctap_span_address(buffer->map, span);
		target.size = span->size;
	} else {
		es->active = (struct ctap_buffer) { .memory = buffer->memory };
		target.base = buffer->memory->buf->chunks[0].address;
		target.size = buffer->memory->buf->size;
	}

	sink->capacity = target.size;
	return ctap_etr_start(&es->etr, &target);
}

/* The write pointer as an offset, or -ERANGE if it is outside the buffer. */
static ssize_t etr_offset(const struct etr_sink *es, u64 pointer)
{
	u64 offset = pointer - es->etr.target.base;

	return offset <= es->etr.target.size ? offset : -ERANGE;
}

static size_t etr_level(struct ctap_sink *sink)
{
	struct etr_sink *es = to_etr(sink);
	struct ctap_tmc_level level;
	ssize_t offset;

	ctap_etr_level(&es->etr, &level);
	offset = etr_offset(es, level.pointer);
	return level.wrapped || level.failed || offset < 0 ? sink->capacity : offset;
}

static int etr_flush(struct ctap_sink *sink)
{
	return ctap_tmc_flush(&sink->cdev.regs);
}

static int etr_stop(struct ctap_sink *sink, struct ctap_fill *fill)
{
	struct etr_sink *es = to_etr(sink);
	struct ctap_tmc_level level;
	ssize_t offset;
	int err;

	err = ctap_etr_stop(&es->etr, &level);
	if (err) {
		es->runaway = true;
		WRITE_ONCE(sink->cdev.node.unusable, true);
	}
	if (err || level.timed_out)
		return -ETIMEDOUT;

	offset = etr_offset(es, level.pointer);
	if (level.failed || offset < 0)
		return -EFAULT;

	/* In place, only what lies in order from the base makes a record. */
	*fill = ctap_fill_of(sink->capacity, offset, level.wrapped && !es->active.map);
	fill->wrapped = level.wrapped;
	return 0;
}

static void etr_drain(struct ctap_sink *sink, const struct ctap_fill *fill,
		      const struct ctap_ring *ring, u64 pos)
{
	struct etr_sink *es = to_etr(sink);

	if (es->active.map)
		ctap_ringmap_device_wrote(es->active.map, &es->span, fill->size);
	else
		ctap_dmabuf_copy(es->active.memory->buf, fill, ring, pos);
}

static const struct ctap_sink_ops etr_ops = {
	.alloc_buffer	= etr_alloc_buffer,
	.free_buffer	= etr_free_buffer,
	.start		= etr_start,
	.level		= etr_level,
	.flush		= etr_flush,
	.stop		= etr_stop,
	.drain		= etr_drain,
};

static int etr_setup(struct ctap_device *cdev)
{
	struct etr_sink *es = to_etr(ctap_sink_of(cdev));
	u32 size = DEFAULT_BUFFER_SIZE, burst = ETR_MAX_BURST;

	device_property_read_u32(cdev->dev, "arm,buffer-size", &size);
	device_property_read_u32(cdev->dev, "arm,max-burst-size", &burst);
	size = clamp_t(size_t, size & PAGE_MASK, MIN_BUFFER_SIZE, MAX_SNAPSHOT_SIZE);

	ctap_sink_init(&es->sink, &etr_ops, size);
	mutex_init(&es->memory_lock);
	es->etr.regs = &cdev->regs;
	es->etr.burst = min_t(u32, burst, ETR_MAX_BURST);
	ctap_etr_identify(&es->etr);

	dma_set_max_seg_size(cdev->dev, UINT_MAX);
	return dma_set_mask_and_coherent(cdev->dev,
					 GENMASK_ULL(es->etr.address_bits - 1, 0));
}

static int etr_acquire(struct ctap_device *cdev)
{
	return ctap_etr_acquire(&to_etr(ctap_sink_of(cdev))->etr);
}

const struct ctap_device_type ctap_etr_type = {
	.prefix		= "tmc_etr",
	.kind		= CTAP_ETR,
	.size		= sizeof(struct etr_sink),
	.setup		= etr_setup,
	.acquire	= etr_acquire,
	.release	= ctap_device_disclaim,
};
