/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CTAP_COMPAT_PERF_H
#define CTAP_COMPAT_PERF_H

#include <linux/perf_event.h>

#include <compat-probes.h>

/* Kernels without this flag always try for large AUX chunks. */
#ifndef PERF_PMU_CAP_AUX_PREFER_LARGE
#define PERF_PMU_CAP_AUX_PREFER_LARGE	0
#endif

#ifdef PERF_PMU_CAP_AUX_PAUSE
#define ctap_event_is_paused(event)	((event)->hw.aux_paused)
#else
#define PERF_PMU_CAP_AUX_PAUSE		0
#define PERF_EF_PAUSE			0
#define PERF_EF_RESUME			0
#define ctap_event_is_paused(event)	((void)(event), false)
#endif

#ifdef HAVE_ATTR_CONFIG3
#define CTAP_HAS_CONFIG3		true
#define ctap_attr_config3(attr)		((attr)->config3)
#else
#define CTAP_HAS_CONFIG3		false
#define ctap_attr_config3(attr)		((void)(attr), 0ULL)
#endif

#ifdef HAVE_EXPORT_perf_report_aux_output_id
#define CTAP_HAS_HW_ID			true
#define ctap_report_hw_id		perf_report_aux_output_id
#else
#define CTAP_HAS_HW_ID			false
static inline void ctap_report_hw_id(struct perf_event *event, u64 id)
{
}
#endif

#endif /* CTAP_COMPAT_PERF_H */
