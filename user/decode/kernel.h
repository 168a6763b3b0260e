/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's code: from a copy of its memory, or from vmlinux and the modules' files. */
#ifndef CORETAP_KERNEL_H
#define CORETAP_KERNEL_H

#include "decode/tasks.h"

#define KERNEL_START	BIT_ULL(63)

struct kernel {
	struct image *image;	/* stands for all that no mapping covers */
	struct image kcore;	/* has the bytes of the other images, if it is open */
	struct names names;	/* of those */
	struct space space;	/* ascending and disjoint */
};

/* Call this before the tasks are loaded... */
void kernel_init(struct kernel *kernel, struct images *images, const char *vmlinux);
/* ...and this after. */
void kernel_load(struct kernel *kernel, struct tasks *tasks);
void kernel_free(struct kernel *kernel);

/* The mapping that covers @address, or else the hole that does, which is not "entered". */
struct mapping kernel_find(const struct kernel *kernel, u64 address);

#endif /* CORETAP_KERNEL_H */
