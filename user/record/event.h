/* SPDX-License-Identifier: GPL-2.0 */
/* From "cs_etm/TERMS/MODIFIERS" to an event's attributes. */
#ifndef CORETAP_EVENT_H
#define CORETAP_EVENT_H

#include "record/pmu.h"

/* With @per_cpu, timestamps and context IDs are on unless the terms say otherwise. */
void event_parse(struct perf_event_attr *attr, const char *text, bool per_cpu);
/* The value of a term in @attr; 0 if the driver has no such term. */
u64 event_term(const struct perf_event_attr *attr, const char *name);
/* What the driver will program for @attr, which the decoder must know. */
u64 event_trcconfigr(const struct perf_event_attr *attr);

#endif /* CORETAP_EVENT_H */
