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

#include "capture/cpu.h"
#include "capture/device.h"

/* Completes "<name> ..." for an error from holding or refreshing a device. */
const char *ctap_device_strerror(int err)
{
	switch (err) {
	case -EBUSY:
		return "is claimed by an external debugger";
	case -EACCES:
		return "is forbidden to trace by the platform (see its AUTHSTATUS)";
	case -ETIMEDOUT:
		return "is stuck: it does not respond in time";
	case -ENODEV:
		return "is of an architecture that is not supported";
	case -EFAULT:
		return "could not write to memory";
	case -EREMOTEIO:
		return "has trace that firmware failed to copy out";
	case -ENXIO:
		return "is not implemented by its CPU";
	case -EPERM:
		return "is owned by a higher exception level; firmware or the hypervisor must give it up";
	case -EADDRNOTAVAIL:
		return "cannot reach its buffer while KPTI unmaps the kernel; boot with kpti=0 if that is safe";
	case -ENOTRECOVERABLE:
		return "can corrupt memory on this revision of the core (erratum 1902691)";
	default:
		return "cannot be powered up";
	}
}

void ctap_device_log(const struct ctap_device *cdev, int err)
{
	char where[16] = "";

	if (cdev->cpu != CTAP_NO_CPU)
		snprintf(where, sizeof(where), "CPU%d: ", cdev->cpu);

	if (err == -ETIMEDOUT)
		pr_err_ratelimited("%s%s is stuck: timed out waiting for %s, which reads %#x\n",
				   where, cdev->name, cdev->regs.timeout_name,
				   cdev->regs.timeout_value);
	else
		pr_warn_ratelimited("%s%s %s\n", where, cdev->name,
				    ctap_device_strerror(err));
}

void ctap_device_log_fault(struct irq_work *work)
{
	struct ctap_device *cdev = container_of(work, struct ctap_device, fault_work);

	ctap_device_log(cdev, cdev->error);
}

/*
 * Takes a held component out of use if @err is an error, and returns @err. It
 * is not tried again, since each try could be another long wait with interrupts
 * off. The message is deferred because the scheduler's locks may be held.
 */
int ctap_device_fault(struct ctap_device *cdev, int err)
{
	if (err && !cdev->error) {
		WRITE_ONCE(cdev->error, err);
		irq_work_queue(&cdev->fault_work);
	}
	return err;
}

int ctap_device_power_up(struct ctap_device *cdev)
{
	/* Without runtime PM in the kernel this returns 1, for "already on". */
	int err = pm_runtime_get_sync(cdev->dev);

	if (err >= 0)
		err = clk_bulk_prepare_enable(cdev->nr_clocks, cdev->clocks);
	if (err)
		pm_runtime_put(cdev->dev);
	return err ? -EIO : 0;
}

void ctap_device_power_down(struct ctap_device *cdev)
{
	clk_bulk_disable_unprepare(cdev->nr_clocks, cdev->clocks);
	pm_runtime_put(cdev->dev);
}

static int device_acquire(struct ctap_device *cdev)
{
	int err = 0;

	if (cdev->acquired &&
	    (cdev->cpu == CTAP_NO_CPU || cdev->epoch == ctap_cpu_epoch()))
		return 0;

	if (cdev->type->acquire)
		err = cdev->type->acquire(cdev);
	cdev->identified = true;
	cdev->acquired = !err;
	cdev->epoch = ctap_cpu_epoch();
	return err;
}

/* Makes a held component ready for use. Interrupts must be off. */
int ctap_device_refresh(struct ctap_device *cdev)
{
	int err = READ_ONCE(cdev->error);

	if (err || cdev->cpu == CTAP_NO_CPU)
		return err;
	return ctap_device_fault(cdev, device_acquire(cdev));
}

/* The release operation of a component that only needs its claim dropped. */
void ctap_device_disclaim(struct ctap_device *cdev)
{
	ctap_disclaim(&cdev->regs);
}

static void acquire_call(void *data)
{
	struct ctap_device *cdev = data;

	cdev->error = device_acquire(cdev);
}

static void refresh_call(void *data)
{
	ctap_device_refresh(data);
}

static void release_call(void *data)
{
	struct ctap_device *cdev = data;

	if (cdev->acquired && !device_acquire(cdev) && cdev->type->release)
		cdev->type->release(cdev);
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
 * ctap_device_hold() - keep a component powered and claimed
 * @cdev: the component
 * @client: for whom
 * @cpu: the CPU that it is private to, or %CTAP_NO_CPU
 *
 * If that CPU is offline, the claim is left to ctap_device_refresh().
 *
 * Return: 0, -EALREADY if another client holds it, or an error that
 * ctap_device_strerror() explains.
 */
int ctap_device_hold(struct ctap_device *cdev, const struct ctap_client *client,
		     int cpu)
{
	int err;

	lockdep_assert_held(&ctap_devices_lock);

	if (cdev->holders) {
		err = cdev->client == client ? READ_ONCE(cdev->error) : -EALREADY;
		if (!err)
			cdev->holders++;
		return err;
	}

	cdev->cpu = cpu;
	err = ctap_device_power_up(cdev);
	if (err)
		return err;

	irq_work_sync(&cdev->fault_work);
	cdev->acquired = false;
	cdev->error = 0;
	call_on(cdev->cpu, acquire_call, cdev);

	err = cdev->error;
	if (err) {
		ctap_device_power_down(cdev);
		/* A debugger may leave; the rest lasts, so route around it. */
		if (err != -EBUSY && cdev->node.kind != CTAP_ETM)
			cdev->node.unusable = true;
		return err;
	}

	cdev->client = client;
	cdev->holders = 1;
	return 0;
}

void ctap_device_unhold(struct ctap_device *cdev)
{
	lockdep_assert_held(&ctap_devices_lock);

	if (cdev->holders == 1) {
		call_on(cdev->cpu, release_call, cdev);
		ctap_device_power_down(cdev);
	}

	/* Order the store before the test for waiters in wake_up_var(). */
	smp_store_mb(cdev->holders, cdev->holders - 1);
	wake_up_var(&cdev->holders);
}

static void reacquire_call(void *data)
{
	struct ctap_device *cdev = data;

	cdev->acquired = false;
	ctap_device_fault(cdev, device_acquire(cdev));
}

/* After system sleep, and before any trace runs. The private ones have epochs. */
void ctap_device_reacquire_shared(void)
{
	struct ctap_node *node;

	mutex_lock(&ctap_devices_lock);
	ctap_for_each_node(node, &ctap_devices) {
		struct ctap_device *cdev = ctap_device_of(node);

		if (cdev->holders && cdev->cpu == CTAP_NO_CPU && !cdev->error)
			call_on(CTAP_NO_CPU, reacquire_call, cdev);
	}
	mutex_unlock(&ctap_devices_lock);
}

/* Tells whether a component would work, without disturbing its holders. */
int ctap_device_check(struct ctap_device *cdev, int cpu)
{
	int err = ctap_device_hold(cdev, cdev->client, cpu);

	if (!err)
		ctap_device_unhold(cdev);
	return err;
}

/* Acquires a component for the first time, and logs it if that fails. */
void ctap_device_identify(struct ctap_device *cdev, int cpu)
{
	int err;

	if (cdev->holders) {
		call_on(cdev->cpu, refresh_call, cdev);
		return;
	}

	err = ctap_device_check(cdev, cpu);
	if (err)
		ctap_device_log(cdev, err);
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
static int device_owner(const struct ctap_device *cdev)
{
	const struct ctap_node *source;
	int cpu;

	mutex_lock(&ctap_devices_lock);
	source = ctap_graph_sole_source(&ctap_devices, &cdev->node);
	cpu = source ? container_of(source, struct ctap_device, node)->index : CTAP_NO_CPU;
	mutex_unlock(&ctap_devices_lock);
	return cpu;
}

/* Reads a register that has no side effect, whoever has the component. */
int ctap_device_peek(struct ctap_device *cdev, u32 offset, u32 *value)
{
	struct peek peek = { &cdev->regs, offset, value };
	int err = ctap_device_power_up(cdev);

	if (err)
		return err;

	err = call_on(device_owner(cdev), peek_call, &peek);
	ctap_device_power_down(cdev);
	return err;
}
