/* SPDX-License-Identifier: GPL-2.0 */
/* Idle states, hotplug and system sleep, in which components lose power. */
#ifndef CTAP_CAPTURE_CPU_H
#define CTAP_CAPTURE_CPU_H

#include <linux/percpu.h>

/**
 * struct ctap_cpu - a CPU's power history
 * @epoch: changes whenever the CPU may have been without power
 * @dying: it is between the hotplug callbacks, where that can happen unannounced
 * @asleep: the system is being suspended or shut down, so nothing may start
 */
struct ctap_cpu {
	unsigned int epoch;
	bool dying;
	bool asleep;
};

DECLARE_PER_CPU(struct ctap_cpu, ctap_cpu);

static inline unsigned int ctap_cpu_epoch(void)
{
	return __this_cpu_read(ctap_cpu.epoch);
}

static inline void ctap_cpu_distrust_if_dying(void)
{
	if (__this_cpu_read(ctap_cpu.dying))
		__this_cpu_inc(ctap_cpu.epoch);
}

int ctap_cpu_init(void);
void ctap_cpu_exit(void);

#endif /* CTAP_CAPTURE_CPU_H */
