// SPDX-License-Identifier: GPL-2.0
/*
 * Holding a component: its power domain, its clocks and its claim tag.
 *
 * A private component may share a power domain with its CPU, whatever is held.
 * So it is only touched from that CPU, and acquired anew after each time that
 * the CPU may have been off.
 */

#include <linux/pm_runtime.h>
#include <linux/smp.h>
#include <linux/wait_bit.h>

#include "capture/comp.h"
#include "capture/cpu.h"

int ctap_comp_power_up(struct ctap_comp *comp)
{
	/* Without runtime PM in the kernel this returns 1, for "already on". */
	int err = pm_runtime_get_sync(comp->dev);

	if (err >= 0)
		err = clk_bulk_prepare_enable(comp->nr_clocks, comp->clocks);
	if (err)
		pm_runtime_put(comp->dev);
	return err ? -EIO : 0;
}

void ctap_comp_power_down(struct ctap_comp *comp)
{
	clk_bulk_disable_unprepare(comp->nr_clocks, comp->clocks);
	pm_runtime_put(comp->dev);
}

static int comp_acquire(struct ctap_comp *comp)
{
	int err = 0;

	if (comp->acquired &&
	    (comp->cpu == CTAP_NO_CPU || ctap_cpu_kept_power_since(comp->epoch)))
		return 0;

	if (comp->type->acquire)
		err = comp->type->acquire(comp);
	comp->identified = true;
	comp->acquired = !err;
	comp->epoch = ctap_cpu_epoch();
	return err;
}

/* Makes a held component ready for use. Interrupts must be off. */
int ctap_comp_refresh(struct ctap_comp *comp)
{
	int err = READ_ONCE(comp->error);

	if (err || comp->cpu == CTAP_NO_CPU)
		return err;
	return ctap_comp_fault(comp, comp_acquire(comp));
}

/* The release operation of a component that only needs its claim dropped. */
void ctap_comp_disclaim(struct ctap_comp *comp)
{
	ctap_disclaim(&comp->regs);
}

static void acquire_call(void *data)
{
	struct ctap_comp *comp = data;

	comp->error = comp_acquire(comp);
}

static void refresh_call(void *data)
{
	ctap_comp_refresh(data);
}

static void release_call(void *data)
{
	struct ctap_comp *comp = data;

	if (comp->acquired && !comp_acquire(comp) && comp->type->release)
		comp->type->release(comp);
}

/* Returns -ENXIO, having done nothing, if the CPU is offline. */
static int call_on(int cpu, smp_call_func_t fn, void *data)
{
	if (cpu != CTAP_NO_CPU)
		return smp_call_function_single(cpu, fn, data, true);

	local_irq_disable();
	fn(data);
	local_irq_enable();
	return 0;
}

/**
 * ctap_comp_hold() - keep a component powered and claimed
 * @comp: the component
 * @client: for whom
 * @cpu: the CPU that it is private to, or %CTAP_NO_CPU
 *
 * If that CPU is offline, the claim is left to ctap_comp_refresh().
 *
 * Return: 0, -EALREADY if another client holds it, or an error that
 * ctap_comp_strerror() explains.
 */
int ctap_comp_hold(struct ctap_comp *comp, const struct ctap_client *client,
		   int cpu)
{
	int err;

	lockdep_assert_held(&ctap_topology_lock);

	if (comp->holders) {
		err = comp->client == client ? READ_ONCE(comp->error) : -EALREADY;
		if (!err)
			comp->holders++;
		return err;
	}

	comp->cpu = cpu;
	err = ctap_comp_power_up(comp);
	if (err)
		return err;

	irq_work_sync(&comp->fault_work);
	comp->acquired = false;
	comp->error = 0;
	call_on(comp->cpu, acquire_call, comp);

	err = comp->error;
	if (err) {
		ctap_comp_power_down(comp);
		/* A debugger may leave; the rest lasts, so route around it. */
		if (err != -EBUSY && comp->node.kind != CTAP_ETM)
			comp->node.unusable = true;
		return err;
	}

	comp->client = client;
	comp->holders = 1;
	return 0;
}

void ctap_comp_unhold(struct ctap_comp *comp)
{
	lockdep_assert_held(&ctap_topology_lock);

	if (comp->holders == 1) {
		call_on(comp->cpu, release_call, comp);
		ctap_comp_power_down(comp);
	}

	/* Order the store before the test for waiters in wake_up_var(). */
	smp_store_mb(comp->holders, comp->holders - 1);
	wake_up_var(&comp->holders);
}

static void reacquire_call(void *data)
{
	struct ctap_comp *comp = data;

	comp->acquired = false;
	ctap_comp_fault(comp, comp_acquire(comp));
}

/* After system sleep, and before any trace runs. The private ones have epochs. */
void ctap_comp_reacquire_shared(void)
{
	struct ctap_node *node;

	mutex_lock(&ctap_topology_lock);
	ctap_for_each_node(node, &ctap_topology) {
		struct ctap_comp *comp = ctap_comp_of(node);

		if (comp->holders && comp->cpu == CTAP_NO_CPU && !comp->error)
			call_on(CTAP_NO_CPU, reacquire_call, comp);
	}
	mutex_unlock(&ctap_topology_lock);
}

/* Tells whether a component would work, without disturbing its holders. */
int ctap_comp_check(struct ctap_comp *comp, int cpu)
{
	int err = ctap_comp_hold(comp, comp->client, cpu);

	if (!err)
		ctap_comp_unhold(comp);
	return err;
}

/* Acquires a component for the first time, and logs it if that fails. */
void ctap_comp_identify(struct ctap_comp *comp, int cpu)
{
	int err;

	if (comp->holders) {
		call_on(comp->cpu, refresh_call, comp);
		return;
	}

	err = ctap_comp_check(comp, cpu);
	if (err)
		ctap_comp_log(comp, err);
}

struct peek {
	const struct ctap_regs *regs;
	u32 offset;
	u32 *value;
};

static void peek_call(void *data)
{
	const struct peek *peek = data;

	*peek->value = ctap_read(peek->regs, peek->offset);
}

/* The CPU that a component is private to, or %CTAP_NO_CPU. */
static int comp_owner(const struct ctap_comp *comp)
{
	const struct ctap_node *source;
	int cpu;

	mutex_lock(&ctap_topology_lock);
	source = ctap_graph_sole_source(&ctap_topology, &comp->node);
	cpu = source ? container_of(source, struct ctap_comp, node)->index : CTAP_NO_CPU;
	mutex_unlock(&ctap_topology_lock);
	return cpu;
}

/* Reads a register that has no side effect, whoever has the component. */
int ctap_comp_peek(struct ctap_comp *comp, u32 offset, u32 *value)
{
	struct peek peek = { &comp->regs, offset, value };
	int err = ctap_comp_power_up(comp);

	if (err)
		return err;

	err = call_on(comp_owner(comp), peek_call, &peek);
	ctap_comp_power_down(comp);
	return err;
}
