/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of coretap export. One that has nothing to write ends the program. */
#ifndef CORETAP_EXPORT_H
#define CORETAP_EXPORT_H

#include "cli/input.h"

struct export {
	struct recording recording;
	FILE *out;
	const char *dso;	/* the one binary to profile, or NULL */
	u64 limit;		/* of calls in a timeline, or of different stacks */
};

void export_autofdo(struct export *export);
void export_bolt(struct export *export);
void export_folded(struct export *export);
void export_perfetto(struct export *export);

#endif /* CORETAP_EXPORT_H */
