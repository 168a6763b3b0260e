// SPDX-License-Identifier: GPL-2.0
/* Compile probes; see Kbuild.probes. This file is never linked. */

#include <linux/amba/bus.h>
#include <linux/build_bug.h>
#include <linux/hrtimer.h>
#include <linux/platform_device.h>
#include <uapi/linux/perf_event.h>

#define MEMBER_IS(type, member, expected) \
	static_assert(__same_type(((type *)0)->member, expected))

#ifdef PROBE_AMBA_REMOVE_VOID
MEMBER_IS(struct amba_driver, remove, void (*)(struct amba_device *));
#endif

#ifdef PROBE_ATTR_CONFIG3
MEMBER_IS(struct perf_event_attr, config3, __u64);
#endif

#ifdef PROBE_HRTIMER_SETUP
static_assert(sizeof(&hrtimer_setup));
#endif

#ifdef PROBE_SCHED_SWITCH_STATE
#include <trace/events/sched.h>

static inline void probe(void (*fn)(void *, bool, struct task_struct *,
				    struct task_struct *, unsigned int))
{
	register_trace_sched_switch(fn, NULL);
}
#endif
