// SPDX-License-Identifier: GPL-2.0
/*
 * Finds what an address space had mapped at an address, at any time.
 *
 * Each state of an address space is a search tree (a treap) of the addresses at
 * which the mapping changes. A new mapping copies only the paths that it alters,
 * so all earlier states stay valid, and a fork shares its parent's tree.
 */
#include <stdint.h>

#include "decode/space.h"

/* Nodes are known by their index, and 0 is the empty tree. */
struct boundary {
	u64 address;
	struct mapping *mapping;	/* what is mapped up to the next boundary, or NULL */
	u32 below, above;		/* the subtrees of lower and of higher addresses */
};

struct halves {
	u32 below, above;
};

static u64 priority(const struct boundaries *boundaries, u32 node)
{
	u64 hash = boundaries->all[node].address * 0x9e3779b97f4a7c15ULL;

	return (hash ^ hash >> 32) * 0xff51afd7ed558ccdULL;
}

static u32 add_node(struct boundaries *boundaries, struct boundary node)
{
	/* So many nodes take 96 GiB, so running out of indices counts as running out of memory. */
	if (boundaries->count == UINT32_MAX)
		die_no_memory();
	*APPEND(boundaries->all, boundaries->count) = node;
	return boundaries->count - 1;
}

/* Returns @node with these children: itself, or a copy if a finished tree has it. */
static u32 relink(struct boundaries *boundaries, u32 node, u32 below, u32 above)
{
	struct boundary changed = boundaries->all[node];

	if (changed.below == below && changed.above == above)
		return node;
	changed.below = below;
	changed.above = above;
	if (node < boundaries->nr_shared)
		return add_node(boundaries, changed);
	boundaries->all[node] = changed;
	return node;
}

/* A boundary at @address itself is in neither half. */
static struct halves split(struct boundaries *boundaries, u32 root, u64 address)
{
	const struct boundary node = boundaries->all[root];
	struct halves halves = { node.below, node.above };

	if (root && node.address < address) {
		halves = split(boundaries, node.above, address);
		halves.below = relink(boundaries, root, node.below, halves.below);
	} else if (root && node.address > address) {
		halves = split(boundaries, node.below, address);
		halves.above = relink(boundaries, root, halves.above, node.above);
	}
	return halves;
}

static u32 merge(struct boundaries *boundaries, u32 below, u32 above)
{
	const struct boundary low = boundaries->all[below], high = boundaries->all[above];

	if (!below || !above)
		return below ?: above;
	if (priority(boundaries, below) > priority(boundaries, above))
		return relink(boundaries, below, low.below, merge(boundaries, low.above, above));
	return relink(boundaries, above, merge(boundaries, below, high.below), high.above);
}

static struct mapping *look_up(const struct boundaries *boundaries, u32 root, u64 address,
			       struct extent *extent)
{
	struct mapping *found = NULL;

	while (root) {
		const struct boundary *node = &boundaries->all[root];

		if (node->address <= address) {
			found = node->mapping;
			root = node->above;
			if (extent)
				extent->start = max_u64(extent->start, node->address);
		} else {
			root = node->below;
			if (extent)
				extent->end = min_u64(extent->end, node->address);
		}
	}
	return found;
}

static u32 add_mapping(struct boundaries *boundaries, u32 root, struct mapping *mapping)
{
	const struct boundary start = { .address = mapping->start, .mapping = mapping };
	const struct boundary end = {
		.address = mapping->end,
		.mapping = look_up(boundaries, root, mapping->end, NULL),
	};
	struct halves halves;

	if (start.address >= end.address)
		return root;
	boundaries->nr_shared = boundaries->count;
	halves = split(boundaries, root, start.address);
	halves.above = split(boundaries, halves.above, end.address).above;
	halves.below = merge(boundaries, halves.below, add_node(boundaries, start));
	halves.above = merge(boundaries, add_node(boundaries, end), halves.above);
	return merge(boundaries, halves.below, halves.above);
}

void space_index(struct space *space, struct boundaries *boundaries)
{
	if (!boundaries->count)
		add_node(boundaries, (struct boundary){});
	space->boundaries = boundaries;
	space->roots = xcalloc(space->nr_mappings + 1, sizeof(*space->roots));
	if (space->parent)
		space->roots[0] = space->parent->roots[space->nr_inherited];
	for (size_t i = 0; i < space->nr_mappings; i++)
		space->roots[i + 1] = add_mapping(boundaries, space->roots[i], &space->mappings[i]);
}

/* Whether the trees @before and @after have different code at any address of @mapping. */
static bool replaces(const struct boundaries *boundaries, u32 before, u32 after,
		     const struct mapping *mapping)
{
	for (u64 address = mapping->start; address < mapping->end;) {
		struct extent extent = { address, mapping->end };
		const struct mapping *old = look_up(boundaries, before, address, &extent);
		const struct mapping *new = look_up(boundaries, after, address, &extent);

		if (old && new && !same_code(old, new))
			return true;
		address = extent.end;
	}
	return false;
}

u64 space_last_replacement(const struct space *space)
{
	const struct space *next = space->next;
	const u32 *roots = space->roots;

	for (size_t i = 0; next && i < next->nr_mappings; i++)
		if (replaces(space->boundaries, roots[space->nr_mappings],
			     next->roots[next->nr_mappings], &next->mappings[i]))
			return next->time;
	for (size_t i = space->nr_mappings; i--;)
		if (replaces(space->boundaries, roots[i], roots[i + 1], &space->mappings[i]))
			return space->mappings[i].time;
	return 0;
}

static int compare_time(const void *mapping, const void *time)
{
	return compare_u64(((const struct mapping *)mapping)->time, *(const u64 *)time);
}

struct mapping *space_find(const struct space *space, u64 address, u64 time, struct extent *extent)
{
	size_t count = count_up_to(&time, space->mappings, space->nr_mappings,
				   sizeof(*space->mappings), compare_time);

	return look_up(space->boundaries, space->roots[count], address, extent);
}

/* How many of its own mappings the space had once it had @mapping. */
static size_t count_with(const struct space *space, const struct mapping *mapping)
{
	size_t index = ((uintptr_t)mapping - (uintptr_t)space->mappings) / sizeof(*mapping);

	return mapping && index < space->nr_mappings ? index + 1 : 0;
}

struct mapping *space_next(const struct space *space, u64 address, const struct mapping *after,
			   struct extent *extent)
{
	size_t known = count_with(space, after), low = known, high = space->nr_mappings;

	/* Find the last state in which nothing newer than @after covers the address. */
	while (low < high) {
		size_t middle = high - (high - low) / 2;

		if (count_with(space, look_up(space->boundaries, space->roots[middle], address,
					      NULL)) > known)
			high = middle - 1;
		else
			low = middle;
	}
	look_up(space->boundaries, space->roots[low], address, extent);
	if (low == space->nr_mappings)
		return NULL;
	return look_up(space->boundaries, space->roots[low + 1], address, extent);
}
