/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the threads that had one TID is running, at the point that the trace has reached. */
#ifndef CORETAP_LIFETIME_H
#define CORETAP_LIFETIME_H

#include "decode/locate.h"

#define NO_SYSCALL	0xffffffffU

/* The number of the system call that the SVC at @place makes, or NO_SYSCALL if unknown. */
u32 syscall_at(const struct place *place);

/* Start the locator's thread afresh if the chunk's times show that its TID was reused. */
void lifetime_catch_up(struct locator *locator);
/* Start the locator's thread afresh if its return from the kernel to @address shows TID reuse. */
void lifetime_follow(struct locator *locator, u64 address);
/*
 * Call this after each stretch. An exec gives a thread its leader's TID, but the trace
 * shows that only from its next context switch on, so its state is copied to that TID.
 */
void lifetime_take_over_leader(const struct locator *locator);

#endif /* CORETAP_LIFETIME_H */
