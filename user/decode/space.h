/* SPDX-License-Identifier: GPL-2.0 */
/* What an address space had mapped at an address, at any time. */
#ifndef CORETAP_SPACE_H
#define CORETAP_SPACE_H

#include "image/image.h"

struct mapping {
	u64 start, end;
	u64 bias;		/* an address, less its offset in the image */
	u64 time;		/* when the mapping was made */
	u32 tid;		/* the thread that made the mapping */
	struct image *image;
};

static inline bool same_code(const struct mapping *a, const struct mapping *b)
{
	return a->image == b->image && a->bias == b->bias;
}

/* The nodes of the search trees of all spaces. It starts out zeroed. */
struct boundaries {
	struct boundary *all;
	size_t count;
	size_t nr_shared;	/* how many nodes are in finished trees, and must not change */
};

/* What a process mapped from one fork or exec to the next exec. */
struct space {
	u64 time;		/* of the fork or exec */
	const char *name;	/* of the program, or NULL */
	struct mapping *mappings;	/* those that were not inherited, oldest first */
	size_t nr_mappings;
	const struct space *parent;	/* the space that this was forked from, or NULL */
	size_t nr_inherited;		/* @parent->nr_mappings at the time of the fork */
	struct space *next;	/* the space after the next exec, or NULL */

	const struct boundaries *boundaries;	/* the nodes that @roots index */
	u32 *roots;		/* the search tree before each mapping, and after the last */
};

struct extent {
	u64 start, end;
};

/* Call this once all mappings are known, and for a parent before its children. */
void space_index(struct space *space, struct boundaries *boundaries);

/* When other code last took addresses that had code, by a mapping or by the next exec; or 0. */
u64 space_last_replacement(const struct space *space);

/*
 * These return NULL if there is no such mapping. They narrow @extent, which may
 * be NULL, to addresses that have the same answer.
 */

/* The mapping that was in force at @time, be it inherited or not. */
struct mapping *space_find(const struct space *space, u64 address, u64 time, struct extent *extent);
/* The first of the space's own mappings to cover @address after @after, which may be NULL. */
struct mapping *space_next(const struct space *space, u64 address, const struct mapping *after,
			   struct extent *extent);

#endif /* CORETAP_SPACE_H */
