/* SPDX-License-Identifier: GPL-2.0 */
/* Whose bytes the formatter's frames hold. OpenCSD drops those of an unknown ID in silence. */
#ifndef CORETAP_FRAMES_H
#define CORETAP_FRAMES_H

#include "perfdata/units.h"

struct census {
	u64 bytes[TRACE_IDS];
	bool synced[TRACE_IDS];	/* those include a synchronisation packet */
	u64 leading;		/* bytes before the first ID */
	u64 impossible;		/* changes to an ID that no source can have */
};

/* The in-tree driver writes this frame over the start of a buffer that wrapped. */
static inline bool is_barrier(struct cursor trace)
{
	static const u32 barrier[] = { 0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff };

	return trace.left >= sizeof(barrier) && !memcmp(trace.at, barrier, sizeof(barrier));
}

void frames_survey(struct cursor trace, struct census *census);
/* Whether the frames hold a synchronisation packet of any of @units. */
bool census_has_unit(const struct census *census, const struct units *units);
/* Whether @trace has a synchronisation packet as it is, without frames. */
bool holds_bare_sync(struct cursor trace);

#endif /* CORETAP_FRAMES_H */
