/* SPDX-License-Identifier: GPL-2.0 */
/* What sysfs says about the cs_etm PMU and the CPUs. */
#ifndef CORETAP_PMU_H
#define CORETAP_PMU_H

#include "perfdata/units.h"
#include "uapi/coretap.h"

#define PMU_DIR		"/sys/bus/event_source/devices/" CORETAP_PMU_NAME

/* The first line of a file; empty, and not @found, if it cannot be read. */
struct line {
	bool found;
	char text[1024];
};

struct cpus {
	bool has[MAX_CPUS];
};

__printf(1, 2) struct line read_line(const char *format, ...);

/* Parse a list such as "0,2-3". */
bool cpus_parse(struct cpus *cpus, const char *list);
/* @which is "online" or "present". */
void cpus_read(struct cpus *cpus, const char *which);

/* Ends the program, with the remedy, if there is no PMU. */
u32 pmu_type(void);
/* The names in a directory of the PMU, for a message. The caller frees it. */
char *pmu_list(const char *directory);
/* Why @cpu cannot trace, or NULL if nothing is known against it. */
const char *pmu_obstacle(u32 cpu);
/* Fills in all but TRCCONFIGR. Returns false if @cpu has no trace unit. */
bool pmu_read_unit(u32 cpu, struct unit *unit);
bool pmu_is_coretap(void);
int pmu_paranoia(void);

#endif /* CORETAP_PMU_H */
