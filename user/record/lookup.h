/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a function by name, in a binary or in the running kernel. */
#ifndef CORETAP_LOOKUP_H
#define CORETAP_LOOKUP_H

#include "image/image.h"
#include "util/kallsyms.h"

/* Its symbols are sorted, with aliases. Those of KERNEL_NAME have addresses, not offsets. */
struct image *lookup_open(const char *path);
/*
 * @name may end in #N for the Nth of that name, or in #g for the global one.
 * Returns false if there is none, and ends the program if there are several.
 */
bool lookup_symbol(const struct image *image, const char *name, u64 *start, u64 *end);

#endif /* CORETAP_LOOKUP_H */
