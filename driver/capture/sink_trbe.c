// SPDX-License-Identifier: GPL-2.0
/*
 * A TRBE as a sink. It interrupts when it is full, but by then it has stopped,
 * and trace is lost until the interrupt is taken. So the timer drains it like
 * any other sink, and the interrupt only makes up for a timer that is late.
 */

#include <linux/cpuhotplug.h>
#include <linux/vmalloc.h>

#include "capture/memory.h"
#include "capture/stream.h"
#include "compat/irq.h"
#include "hw/etm_regs.h"
#include "hw/trbe.h"

/**
 * struct trbe_sink - a TRBE
 * @sink: the sink
 * @id: what it said of itself
 * @pool: its private buffers
 * @base: where it writes now
 * @in_place: that is in a ring, where it must not wrap
 */
struct trbe_sink {
	struct ctap_sink sink;
	struct ctap_trbe_id id;
	struct ctap_memory_pool pool;
	void *base;
	bool in_place;
};

/**
 * struct trbe_line - the interrupt of the TRBEs that one device describes
 * @node: in the hotplug state
 * @state: that
 * @irq: its number
 * @cpus: those that have it
 */
struct trbe_line {
	struct hlist_node node;
	enum cpuhp_state state;
	int irq;
	struct cpumask cpus;
};

/* A CPU's TRBE, once it is known that its registers may be touched. */
static DEFINE_PER_CPU(struct ctap_sink *, usable);

static struct trbe_sink *to_trbe(struct ctap_sink *sink)
{
	return container_of(sink, struct trbe_sink, sink);
}

const struct ctap_trbe_id *ctap_trbe_id_of(struct ctap_sink *sink)
{
	return &to_trbe(sink)->id;
}

/* One granule more takes whatever is written past the limit. */
static bool trbe_memory_alloc(struct ctap_memory *memory, const struct ctap_sink *sink)
{
	memory->bytes = vzalloc(memory->size + TRBE_GRANULE);
	return memory->bytes;
}

static void trbe_memory_free(struct ctap_memory *memory)
{
	vfree(memory->bytes);
}

static const struct ctap_memory_ops trbe_memory = {
	.alloc	= trbe_memory_alloc,
	.free	= trbe_memory_free,
};

static int trbe_alloc_buffer(struct ctap_sink *sink, struct ctap_buffer *buffer,
			     const struct ctap_ring *ring, bool in_place)
{
	buffer->memory = ctap_memory_get(&to_trbe(sink)->pool, sink, ring);
	return buffer->memory ? 0 : -ENOMEM;
}

static void trbe_free_buffer(struct ctap_sink *sink, struct ctap_buffer *buffer)
{
	ctap_memory_put(&to_trbe(sink)->pool, false);
}

/* The end of a span that is left for writes past the limit. */
static size_t trbe_guard(const struct ctap_sink *sink)
{
	return sink->cdev.regs.quirks & QUIRK_WRITES_PAST_LIMIT ? TRBE_GRANULE : 0;
}

static int trbe_start(struct ctap_sink *sink, const struct ctap_buffer *buffer,
		      const struct ctap_span *span)
{
	struct trbe_sink *trbe = to_trbe(sink);

	trbe->in_place = span;
	if (span) {
		trbe->base = (void *)(unsigned long)ctap_span_address(buffer->map, span);
		sink->capacity = span->size - trbe_guard(sink);
	} else {
		trbe->base = buffer->memory->bytes;
		sink->capacity = buffer->memory->size;
	}
	ctap_trbe_start((unsigned long)trbe->base, sink->capacity, !span);
	return 0;
}

static size_t trbe_offset(struct ctap_sink *sink, const struct ctap_trbe_level *level)
{
	return min_t(size_t, level->pointer - (unsigned long)to_trbe(sink)->base, sink->capacity);
}

static size_t trbe_level(struct ctap_sink *sink)
{
	struct ctap_trbe_level level;

	ctap_trbe_level(&level);
	return level.wrapped || level.failed ? sink->capacity : trbe_offset(sink, &level);
}

static int trbe_stop(struct ctap_sink *sink, struct ctap_fill *fill)
{
	struct trbe_sink *trbe = to_trbe(sink);
	struct ctap_trbe_level level;

	ctap_trbe_stop(&level);
	if (level.failed)
		return -EFAULT;

	if (!level.wrapped || !trbe->in_place) {
		*fill = ctap_fill_of(sink->capacity, trbe_offset(sink, &level), level.wrapped);
		return 0;
	}

	*fill = (struct ctap_fill) { .size = sink->capacity, .overran = true };
	if (sink->cdev.regs.quirks & QUIRK_OVERWRITES_BASE) {
		memset(trbe->base, ETM_IGNORE_PACKET, TRBE_OVERWRITE_BYTES);
		fill->wrapped = true;
	}
	return 0;
}

static void trbe_drain(struct ctap_sink *sink, const struct ctap_fill *fill,
		       const struct ctap_ring *ring, u64 pos)
{
	struct trbe_sink *trbe = to_trbe(sink);

	if (!trbe->in_place)
		ctap_fill_copy(fill, trbe->base, sink->capacity, ring, pos);
}

/* No other CPU's trace can reach it, so it is never asked to flush. */
static const struct ctap_sink_ops trbe_ops = {
	.alloc_buffer	= trbe_alloc_buffer,
	.free_buffer	= trbe_free_buffer,
	.start		= trbe_start,
	.level		= trbe_level,
	.stop		= trbe_stop,
	.drain		= trbe_drain,
	.virtual	= true,
};

static int trbe_setup(struct ctap_device *cdev)
{
	struct trbe_sink *trbe = to_trbe(ctap_sink_of(cdev));

	cdev->node.id = ctap_core_sink_id(cdev->index);
	cdev->node.nr_inputs = 1;
	cdev->node.raw = true;
	ctap_sink_init(&trbe->sink, &trbe_ops, CTAP_DEFAULT_BUFFER_SIZE);
	ctap_memory_init(&trbe->pool, &trbe_memory);
	return 0;
}

static int trbe_acquire(struct ctap_device *cdev)
{
	struct ctap_sink *sink = ctap_sink_of(cdev);
	int err = ctap_trbe_acquire(&to_trbe(sink)->id);

	cdev->regs.quirks = to_trbe(sink)->id.quirks;
	sink->min_span = TRBE_GRANULE + trbe_guard(sink);
	__this_cpu_write(usable, err ? NULL : sink);
	return err;
}

static void trbe_release(struct ctap_device *cdev)
{
	__this_cpu_write(usable, NULL);
}

const struct ctap_device_type ctap_trbe_type = {
	.prefix		= "trbe",
	.kind		= CTAP_TRBE,
	.in_core	= true,
	.size		= sizeof(struct trbe_sink),
	.setup		= trbe_setup,
	.acquire	= trbe_acquire,
	.release	= trbe_release,
};

/* A drain clears the cause, so one that came just before has left nothing to do. */
static irqreturn_t trbe_interrupt(int irq, void *data)
{
	if (!__this_cpu_read(usable) || !ctap_trbe_interrupts())
		return IRQ_NONE;

	ctap_stream_drain_now();
	return IRQ_HANDLED;
}

static int line_enable(unsigned int cpu, struct hlist_node *node)
{
	struct trbe_line *line = container_of(node, struct trbe_line, node);

	if (cpumask_test_cpu(cpu, &line->cpus))
		enable_percpu_irq(line->irq, IRQ_TYPE_NONE);
	return 0;
}

static int line_disable(unsigned int cpu, struct hlist_node *node)
{
	struct trbe_line *line = container_of(node, struct trbe_line, node);

	if (cpumask_test_cpu(cpu, &line->cpus))
		disable_percpu_irq(line->irq);
	return 0;
}

static void line_free(void *data)
{
	struct trbe_line *line = data;

	if (!hlist_unhashed(&line->node))
		cpuhp_state_remove_instance(line->state, &line->node);
	if (line->state > 0)
		cpuhp_remove_multi_state(line->state);
	free_percpu_irq(line->irq, &usable);
}

const struct cpumask *ctap_trbe_attach(struct platform_device *pdev)
{
	struct trbe_line *line = devm_kzalloc(&pdev->dev, sizeof(*line), GFP_KERNEL);
	int ret;

	if (!line)
		return ERR_PTR(-ENOMEM);

	line->irq = ctap_request_percpu_irq(pdev, trbe_interrupt, &usable, &line->cpus);
	if (line->irq < 0) {
		if (line->irq != -EPROBE_DEFER)
			dev_err(&pdev->dev, "firmware gives the TRBE no per-CPU interrupt that is free\n");
		return ERR_PTR(line->irq);
	}

	ret = devm_add_action_or_reset(&pdev->dev, line_free, line) ?:
	      cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/coretap/trbe:online",
				      line_enable, line_disable);
	if (ret < 0)
		return ERR_PTR(ret);

	line->state = ret;
	ret = cpuhp_state_add_instance(line->state, &line->node);
	return ret ? ERR_PTR(ret) : &line->cpus;
}
