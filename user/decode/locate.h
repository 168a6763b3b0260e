/* SPDX-License-Identifier: GPL-2.0 */
/* Which code a thread had at an address, at the point that its trace has reached. */
#ifndef CORETAP_LOCATE_H
#define CORETAP_LOCATE_H

#include "decode/recording.h"

/* Addresses that share one answer. */
struct region {
	u64 start, end;
	u64 bias;
	struct image *image;
};

struct locator {
	struct recording *recording;
	struct thread *thread;
	u64 begin, end;		/* the times between which the thread ran */
	struct region recent[4];
	unsigned int nr_found;
};

/* Follow @thread, which is in the kernel now, through @chunk. */
void locator_start(struct locator *locator, struct thread *thread, const struct chunk *chunk);
/* The thread enters the kernel, and is due back at @address. */
void locator_exception(struct locator *locator, u64 address, bool syscall);
/* Addresses must come in the order of execution. Valid until the next call. */
const struct region *locate(struct locator *locator, u64 address);

#endif /* CORETAP_LOCATE_H */
