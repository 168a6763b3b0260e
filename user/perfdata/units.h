/* SPDX-License-Identifier: GPL-2.0 */
/* The AUXTRACE_INFO record, which describes each CPU's trace unit. */
#ifndef CORETAP_UNITS_H
#define CORETAP_UNITS_H

#include "perfdata/reader.h"

#define TRCCONFIGR_BB		BIT_ULL(3)
#define TRCCONFIGR_CCI		BIT_ULL(4)
#define TRCCONFIGR_CID		BIT_ULL(6)
#define TRCCONFIGR_VMID		BIT_ULL(7)
#define TRCCONFIGR_COND		(7ULL << 8)
#define TRCCONFIGR_TS		BIT_ULL(11)
#define TRCCONFIGR_RS		BIT_ULL(12)
#define TRCCONFIGR_QE		(3ULL << 13)
#define TRCCONFIGR_VMIDOPT	BIT_ULL(15)

#define TRCIDR1_VERSION(idr1)	((idr1) >> 4 & 0xff)
#define DEVARCH_REVISION(value)	((value) >> 16 & 0xf)
#define TRCIDR2_WFXMODE		BIT_ULL(31)
#define ETM_VERSION_4_3		0x43

#define TRACE_ID_MASK		0x7f
#define TRACE_IDS		128
#define FIRST_RESERVED_ID	0x70

/* In the order of the file. Only an ETE has UNIT_DEVARCH. */
enum unit_value {
	UNIT_CONFIGR,
	UNIT_TRACE_ID,
	UNIT_IDR0,
	UNIT_IDR1,
	UNIT_IDR2,
	UNIT_IDR8,
	UNIT_AUTHSTATUS,
	UNIT_DEVARCH,
	UNIT_VALUES
};

struct unit {
	u32 cpu;
	bool ete;		/* the unit is an ETE, and not an ETMv4 */
	u64 values[UNIT_VALUES];
	u64 timestamp_source;	/* ts_source in sysfs, or all ones if that is unknown */
	bool announced;		/* a HW_ID record gave the trace ID */
	u32 sink;		/* the sink at which the trace ID is unique, or 0 for all */
	bool ends_at_fault;	/* in a crash dump, the last fault caused an oops */
	bool ends_at_interrupt;	/* in a crash dump, the last interrupt came to stop the unit */
};

struct units {
	u32 pmu_type;		/* perf_event_attr.type of the trace event */
	bool snapshot;		/* the recording was made in snapshot mode */
	struct unit *all;
	size_t count;
};

int units_parse(struct units *units, const struct perf_file *file, struct record *record,
		struct error *error);
void units_format(const struct units *units, struct buffer *body);

/*
 * Fill in all but TRCCONFIGR and the trace ID from a unit's sysfs directory.
 * Returns false if it has no ID registers, as before its CPU is first online.
 */
bool unit_read(struct unit *unit, u32 cpu, const char *directory);

/* Apply a HW_ID record. */
int units_announce(struct units *units, u32 cpu, u64 hw_id, struct error *error);
void units_sort(struct units *units);
struct unit *units_find(const struct units *units, u32 cpu);

/* The units from the index @first on. The result is valid until a unit is added. */
static inline struct units units_from(const struct units *units, size_t first)
{
	return (struct units){ .all = units->all + first, .count = units->count - first };
}

/* A kernel at EL2 keeps the TID in CONTEXTIDR_EL2, which is traced as the VMID. */
static inline const u32 *unit_pick_tid(const struct unit *unit, const u32 *context_id,
				       const u32 *vmid)
{
	return unit->values[UNIT_CONFIGR] & TRCCONFIGR_VMIDOPT ? vmid : context_id;
}

#endif /* CORETAP_UNITS_H */
