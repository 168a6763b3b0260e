// SPDX-License-Identifier: GPL-2.0
/* Compile probes; see Kbuild.probes. This file is never linked. */

#include <linux/amba/bus.h>
#include <linux/build_bug.h>
#include <linux/hrtimer.h>
#include <linux/platform_device.h>
#include <uapi/linux/perf_event.h>

struct amba_driver amba;
struct platform_driver platform;

#ifdef PROBE_AMBA_REMOVE_VOID
static_assert(__same_type(amba.remove, void (*)(struct amba_device *)));
#endif

#ifdef PROBE_PLATFORM_REMOVE_VOID
static_assert(__same_type(platform.remove, void (*)(struct platform_device *)));
#endif

#ifdef PROBE_CONST_BUS
static_assert(__same_type(&bus_register, int (*)(const struct bus_type *)));
#endif

#ifdef PROBE_ATTR_CONFIG3
static_assert(offsetof(struct perf_event_attr, config3));
#endif

#ifdef PROBE_HRTIMER_SETUP
void *setup = hrtimer_setup;
#endif

#ifdef PROBE_SCHED_SWITCH_STATE
#include <trace/events/sched.h>

static inline void probe(void (*fn)(void *, bool, struct task_struct *,
				    struct task_struct *, unsigned int))
{
	register_trace_sched_switch(fn, NULL);
}
#endif
