/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries that a recording mapped: finding them, their code and their symbols. */
#ifndef CORETAP_IMAGE_H
#define CORETAP_IMAGE_H

#include "perfdata/reader.h"

#define RANK_GLOBAL	1

/* Code is addressed by its offset in the file, which ASLR does not change. */
struct symbol {
	u64 start, end;
	char *name;
	unsigned int rank;	/* among names for the same code */
};

struct image {
	const char *path;	/* as recorded */
	const char *name;	/* its last part */
	size_t index;		/* in images.all */
	struct build_id id;
	bool looked_for;
	char *problem;		/* why there is no code, or NULL */
	u64 misses;		/* times that the trace came here and found no code */

	Elf *elf;
	const u8 *bytes;
	size_t size;
	GElf_Phdr *segments;	/* the executable ones */
	size_t nr_segments;
	u64 entry;
	struct symbol *symbols;	/* sorted and disjoint */
	size_t nr_symbols;
};

struct images {
	const struct perf_file *file;
	const char *symfs;
	const char *buildid_dir;
	struct image **all;
	size_t count;
};

/* @id may be NULL, for the one in the file's trailer. Nothing is read yet. */
struct image *images_get(struct images *images, const char *path, const struct build_id *id);
/* Stands for addresses that no binary describes. */
struct image *images_placeholder(struct images *images, const char *name, const char *problem);
void images_free(struct images *images);

/* Find and read the binary, once. On failure, image->problem says why. */
bool image_load(const struct images *images, struct image *image);
/* A part of that, once image->elf is open. Returns whether it holds code. */
bool image_read_segments(struct image *image);
bool image_has_code_at(const struct image *image, u64 offset);
bool image_offset_of(const struct image *image, u64 address, u64 *offset);

/* Reading and sorting leave aliases and labels in; loading does both, and drops those. */
void symbols_read(struct image *image);
void symbols_sort(struct image *image);
void symbols_load(struct image *image);
/* The symbol at @offset or NULL, and in @end the offset where that answer changes. */
const struct symbol *symbols_find(const struct image *image, u64 offset, u64 *end);

#endif /* CORETAP_IMAGE_H */
