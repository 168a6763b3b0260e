// SPDX-License-Identifier: GPL-2.0
/*
 * When the drain timer fires. A TMC has no interrupt, so this timer watches it fill.
 * The timer's handler is in capture/stream.c.
 *
 * The period is short enough for trace at drain_rate, since a quiet program can burst
 * at any moment. Two settings can lengthen it, and then a burst may wrap the sink:
 *
 * poll_limit   bounds the time for interrupts and for reading the level, which saves
 *              no trace. It leaves drains out, because they keep the trace whole.
 * drain_limit  bounds the whole handler, drains included.
 */

#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "capture/drain_timer.h"
#include "compat/android.h"
#include "compat/hrtimer.h"

#define MIN_PERIOD_NS		(2 * NSEC_PER_USEC)
#define SYNCS_PER_WRAP		4

/* A guess that is too low could trip the kernel's check for a hung timer interrupt. */
#define FIRST_COST_NS		(8 * NSEC_PER_USEC)
/* After so many measurements, the guess no longer weighs on the estimate. */
#define COST_SAMPLES		32

/* The share of time, in per cent, that polling may take while the sink fills quickly. */
#define BUSY_POLL_LIMIT		50

/* The trace of a poll's own interrupt. If it counted, fast polling would sustain itself. */
#define TRACE_PER_POLL		64

/* Below this many bytes a millisecond, copying costs less than polling a short span. */
#define QUIET_RATE		16000
/* A few such polls in a row may be only a system call. */
#define QUIET_POLLS		16

/* An early drain must take out much more than the synchronisation that follows it. */
#define MIN_EARLY_DRAIN		512

void ctap_drain_timer_init(struct ctap_drain_timer *timer,
			   enum hrtimer_restart (*handler)(struct hrtimer *))
{
	hrtimer_setup(&timer->hrtimer, handler, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	timer->cost = FIRST_COST_NS;
}

static u64 timer_lateness(const struct ctap_drain_timer *timer)
{
	return max_t(s64, ktime_sub(timer->entered, hrtimer_get_expires(&timer->hrtimer)), 0);
}

/*
 * Call first in the handler. Lateness has many causes, and a period that grew
 * with it would lose trace as soon as they ended. So the estimate rises only
 * while the interrupted code makes no progress between ticks. A tick that wakes
 * an idle CPU is late and always finds the same address, but it starves no task.
 */
void ctap_drain_timer_enter(struct ctap_drain_timer *timer)
{
	struct pt_regs *regs = get_irq_regs();
	unsigned long pc = regs ? instruction_pointer(regs) : 0;
	bool is_wake_up = is_idle_task(current) && !need_resched();
	u64 most = timer->latency - timer->latency / 4;

	if (pc == timer->interrupted && !is_wake_up)
		most = timer->latency + timer->latency / 4 + 64;
	timer->interrupted = pc;
	timer->entered = ktime_get();
	timer->latency = min(timer_lateness(timer), most);
	timer->only_polled = false;
}

/*
 * A module cannot see an interrupt return, so that is taken to last as long as the
 * entry. For the reason above, the estimate falls quickly and rises slowly. It does
 * not simply take the least, since a tick that shares another's interrupt has no entry.
 */
static void measure_cost(struct ctap_drain_timer *timer, ktime_t now)
{
	u64 cost = 2 * timer_lateness(timer);

	/* This would measure the wake-up. */
	if (is_idle_task(current))
		return;

	if (timer->only_polled)
		cost += ktime_sub(now, timer->entered);
	timer->cost = clamp(cost, timer->cost - timer->cost / 8,
			    timer->cost + timer->cost / 512 + 1);
	if (timer->cost_samples < COST_SAMPLES)
		timer->cost_samples++;
}

/* The level falls if another CPU has drained the sink. */
static void measure_rate(struct ctap_drain_timer *timer, size_t level)
{
	u64 added = level >= timer->level ? level - timer->level : level;
	u64 elapsed = max_t(s64, ktime_sub(timer->entered, timer->armed), MIN_PERIOD_NS);
	u64 rate = added > TRACE_PER_POLL ?
		   div64_u64((added - TRACE_PER_POLL) * NSEC_PER_MSEC, elapsed) : 0;

	timer->peak_rate = max(rate, timer->peak_rate - timer->peak_rate / 32);
	if (rate >= QUIET_RATE)
		timer->quiet_polls = 0;
	else if (timer->quiet_polls < QUIET_POLLS)
		timer->quiet_polls++;
}

/*
 * The time in which a sink could use up @free bytes, less a quarter for
 * interrupt latency.
 */
static u64 time_to_fill(const struct ctap_sink *sink, size_t free)
{
	return max(CTAP_PERIOD_AT_ONCE, div_u64((u64)(free - free / 4) * NSEC_PER_USEC,
						READ_ONCE(sink->settings.drain_rate)));
}

static size_t sync_spacing(const struct ctap_batch *batch)
{
	size_t capacity = READ_ONCE(batch->path->sink->capacity);

	return min(capacity, batch->output->ring.size) / SYNCS_PER_WRAP;
}

/* The time until a running batch needs the timer, if its sink holds @level bytes. */
u64 ctap_drain_timer_period(const struct ctap_batch *batch, size_t level)
{
	size_t capacity;

	if (ctap_needs_software_syncs(batch))
		return time_to_fill(batch->path->sink, sync_spacing(batch));
	if (batch->output->ring.overwrite)
		return CTAP_PERIOD_NEVER;

	capacity = ctap_batch_capacity(batch);
	return time_to_fill(batch->path->sink, capacity - min(level, capacity));
}

/* Synchronising at every tick would push a quiet program's trace out of the snapshot. */
bool ctap_drain_timer_sync_is_due(struct ctap_drain_timer *timer, const struct ctap_batch *batch)
{
	struct ctap_sink *sink = batch->path->sink;
	bool due = true;

	raw_spin_lock(&sink->lock);
	if (sink->running && sink->ops->position) {
		size_t position = sink->ops->position(sink);

		due = (position + sink->capacity - timer->synced_at) % sink->capacity >=
		      sync_spacing(batch);
		if (due)
			timer->synced_at = position;
	}
	raw_spin_unlock(&sink->lock);
	return due;
}

/* How long other code must run for @spent to be @limit per cent of the time. */
static u64 rest_after(u64 spent, u32 limit)
{
	return div_u64(spent * (100 - limit), limit);
}

/*
 * The shortest period that keeps polling within poll_limit. The higher limit for a busy
 * sink applies if that period would fill an eighth of it at the recent rate, because
 * its drains then cost more than its polls. It also applies to a short span, which a
 * quiet program is about to leave, and while the cost is still a guess.
 */
static u64 least_poll_period(const struct ctap_drain_timer *timer, const struct ctap_batch *batch,
			     size_t level)
{
	u32 limit = READ_ONCE(batch->path->sink->settings.poll_limit);
	u64 rest = rest_after(timer->cost, limit);

	if (timer->peak_rate * rest >= (u64)ctap_batch_capacity(batch) / 8 * NSEC_PER_MSEC ||
	    ctap_batch_span_is_short(batch, level) || timer->cost_samples < COST_SAMPLES)
		rest = rest_after(timer->cost, max_t(u32, limit, BUSY_POLL_LIMIT));

	/* The return from the interrupt takes the start of the period. */
	return rest + timer->cost / 2;
}

/**
 * ctap_drain_timer_poll() - decide whether to drain a sink
 * @timer: the timer, whose handler is running
 * @batch: the running batch
 * @level: the bytes that the sink holds
 *
 * Return: true if a drain is due.
 */
bool ctap_drain_timer_poll(struct ctap_drain_timer *timer, struct ctap_batch *batch, size_t level)
{
	measure_rate(timer, level);
	batch->quiet = timer->quiet_polls == QUIET_POLLS;
	if (ctap_batch_is_due(batch, level))
		return true;

	/* If the next poll may be too late for a burst, leave the burst nearly all the room. */
	if (level >= MIN_EARLY_DRAIN && level >= ctap_batch_capacity(batch) / 16 &&
	    least_poll_period(timer, batch, level) > ctap_drain_timer_period(batch, level) &&
	    !ctap_batch_span_is_short(batch, level))
		return true;

	timer->only_polled = true;
	return false;
}

/* The time until the next poll of a running batch, whose sink now holds @level bytes. */
u64 ctap_drain_timer_next_poll(struct ctap_drain_timer *timer, const struct ctap_batch *batch,
			       size_t level)
{
	timer->level = level;
	return max(ctap_drain_timer_period(batch, level), least_poll_period(timer, batch, level));
}

/* The shortest next period that keeps the handler within drain_limit. */
u64 ctap_drain_timer_rest(const struct ctap_drain_timer *timer, const struct ctap_sink *sink)
{
	u32 limit = READ_ONCE(sink->settings.drain_limit);

	if (limit == 100)
		return 0;

	return rest_after(timer->cost + ktime_sub(ktime_get(), timer->entered), limit);
}

/* Whatever the settings, leave time to return from the interrupt, or the program never runs. */
static ktime_t timer_expiry(struct ctap_drain_timer *timer, ktime_t now, u64 period)
{
	timer->armed = now;
	period = max3(period, timer->cost, 2 * timer->latency);
	return ktime_add_ns(now, max_t(u64, period, MIN_PERIOD_NS));
}

static __always_inline void timer_arm(struct ctap_drain_timer *timer, u64 period, size_t level,
				      s64 most_early)
{
	ktime_t expires = timer_expiry(timer, ktime_get(), period);

	timer->level = level;
	timer->quiet_polls = 0;
	if (!hrtimer_is_queued(&timer->hrtimer) ||
	    ktime_before(expires, hrtimer_get_expires(&timer->hrtimer)) ||
	    ktime_sub(expires, hrtimer_get_expires(&timer->hrtimer)) > most_early)
		hrtimer_start(&timer->hrtimer, expires, HRTIMER_MODE_ABS_PINNED_HARD);
}

/*
 * Makes the timer fire within @period, for a sink that holds @level bytes. It is never
 * cancelled, and one that will fire sooner is left alone, so most context switches do
 * not touch it.
 */
void ctap_drain_timer_arm(struct ctap_drain_timer *timer, u64 period, size_t level)
{
	timer_arm(timer, period, level, S64_MAX);
}

/*
 * The same for a batch that has just begun, and that needs no tick for all of @period.
 * A timer that is about to fire is put off, which costs far less than its interrupt.
 */
void ctap_drain_timer_arm_afresh(struct ctap_drain_timer *timer, u64 period)
{
	timer_arm(timer, period, 0, period - period / 4);
}

/* Call last in the handler, and return the result, to fire again after @period. */
enum hrtimer_restart ctap_drain_timer_leave(struct ctap_drain_timer *timer, u64 period)
{
	ktime_t now;

	/* The interrupted code now runs on, even if the next tick finds it at the same address. */
	if (period == CTAP_PERIOD_NEVER) {
		timer->interrupted = 0;
		return HRTIMER_NORESTART;
	}

	/* The expiry of a timer that has been armed meanwhile must not be written. */
	if (hrtimer_is_queued(&timer->hrtimer)) {
		ctap_drain_timer_arm(timer, period, timer->level);
		return HRTIMER_NORESTART;
	}

	now = ktime_get();
	measure_cost(timer, now);
	hrtimer_set_expires(&timer->hrtimer, timer_expiry(timer, now, period));
	return HRTIMER_RESTART;
}
