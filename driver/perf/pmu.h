/* SPDX-License-Identifier: GPL-2.0 */
/* The perf front end. */
#ifndef CTAP_PERF_PMU_H
#define CTAP_PERF_PMU_H

#include "capture/device.h"

int ctap_pmu_add_device(struct ctap_device *comp);
void ctap_pmu_remove_device(struct ctap_device *comp);
int ctap_pmu_init(void);
void ctap_pmu_exit(void);

#endif /* CTAP_PERF_PMU_H */
