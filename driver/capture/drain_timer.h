/* SPDX-License-Identifier: GPL-2.0 */
/* The timer that brings a CPU back to its sink before the sink is full. */
#ifndef CTAP_CAPTURE_DRAIN_TIMER_H
#define CTAP_CAPTURE_DRAIN_TIMER_H

#include <linux/hrtimer.h>

#include "capture/batch.h"

/* A period is in nanoseconds, or is one of these. */
#define CTAP_PERIOD_NEVER	0ULL	/* the timer is not needed */
#define CTAP_PERIOD_AT_ONCE	1ULL	/* as soon as the interrupted code has had a turn */

/**
 * struct ctap_drain_timer - a CPU's drain timer
 * @hrtimer: the timer, which is pinned and runs in hard interrupt context
 * @latency: the estimated delay from expiry to the handler, in ns; it grows only
 *	while the interrupted address stays the same
 * @cost: the estimated time that a poll takes from the interrupted code, in ns
 * @cost_samples: how often @cost has been measured, up to a limit
 * @peak_rate: the highest recent rate of trace, in bytes a millisecond; it decays
 *	with each poll
 * @level: what the sink held at @armed, in bytes
 * @quiet_polls: how many polls in a row have found next to no new trace
 * @armed: when the present period began
 * @entered: when the handler last began
 * @interrupted: the address that the handler last interrupted, or 0 if the handler
 *	did not restart the timer
 * @synced_at: the sink's position at the last synchronisation that the timer made
 * @only_polled: the handler has read the level, and found no drain due
 * @arm_after_idle: the CPU is idle and the timer is off or slow, so the next switch
 *	to a task must arm it
 */
struct ctap_drain_timer {
	struct hrtimer hrtimer;
	u64 latency;
	u64 cost;
	unsigned int cost_samples;
	u64 peak_rate;
	size_t level;
	unsigned int quiet_polls;
	ktime_t armed;
	ktime_t entered;
	unsigned long interrupted;
	size_t synced_at;
	bool only_polled;
	bool arm_after_idle;
};

/* A snapshot wraps, and what is left of it must still hold a synchronisation point. */
static inline bool ctap_needs_software_syncs(const struct ctap_batch *batch)
{
	return batch->output->ring.overwrite &&
	       batch->path->source->comp.regs.quirks & QUIRK_SOFTWARE_SYNC;
}

void ctap_drain_timer_init(struct ctap_drain_timer *timer,
			   enum hrtimer_restart (*handler)(struct hrtimer *));
void ctap_drain_timer_enter(struct ctap_drain_timer *timer);
u64 ctap_drain_timer_period(const struct ctap_batch *batch, size_t level);
bool ctap_drain_timer_sync_is_due(struct ctap_drain_timer *timer, const struct ctap_batch *batch);
bool ctap_drain_timer_poll(struct ctap_drain_timer *timer, struct ctap_batch *batch, size_t level);
u64 ctap_drain_timer_next_poll(struct ctap_drain_timer *timer, const struct ctap_batch *batch,
			       size_t level);
u64 ctap_drain_timer_rest(const struct ctap_drain_timer *timer, const struct ctap_sink *sink);
void ctap_drain_timer_arm(struct ctap_drain_timer *timer, u64 period, size_t level);
void ctap_drain_timer_arm_afresh(struct ctap_drain_timer *timer, u64 period);
enum hrtimer_restart ctap_drain_timer_leave(struct ctap_drain_timer *timer, u64 period);

#endif /* CTAP_CAPTURE_DRAIN_TIMER_H */
