// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/utsname.h>

#include "image/image.h"

#define MAX_IMAGES	65536

struct image *images_get(struct images *images, const char *path, const struct build_id *id)
{
	const char *slash = strrchr(path, '/');
	struct image *image;

	for (size_t i = 0; i < images->count; i++) {
		image = images->all[i];
		if (!strcmp(image->path, path) && (!id || !memcmp(id, &image->id, sizeof(*id))))
			return image;
	}
	if (images->count == MAX_IMAGES)
		die("%s maps more than %d binaries, which is the limit", images->file->path,
		    MAX_IMAGES);

	image = xcalloc(1, sizeof(*image));
	image->path = path;
	image->name = slash ? slash + 1 : path;
	image->id = id ? *id : perf_file_build_id(images->file, path);
	image->index = images->count;
	image->lowest_miss = ~0ULL;
	*APPEND(images->all, images->count) = image;
	return image;
}

struct image *images_placeholder(struct images *images, const char *name, const char *problem)
{
	struct image *image = images_get(images, name, NULL);

	image->looked_for = true;
	image->problem = xstrdup(problem);
	return image;
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->count; i++) {
		struct image *image = images->all[i];

		for (size_t j = 0; j < image->nr_symbols; j++)
			free(image->symbols[j].name);
		free(image->symbols);
		free(image->segments);
		free(image->relocated);
		free(image->problem);
		elf_end(image->elf);
		free(image);
	}
	free((void *)images->all);
}

/* Why @elf is not the binary that ran, or NULL. */
static char *mismatch(const struct image *image, Elf *elf, const char *path)
{
	struct build_id id = elf_build_id(elf);
	GElf_Ehdr header;

	/* Older recordings pad a short ID with zeroes, as struct build_id does. */
	if (image->id.size && memcmp(id.bytes, image->id.bytes, sizeof(id.bytes)) != 0)
		return xasprintf("%s was not used: its build ID is %s, but %s was recorded", path,
				 build_id_text(&id).hex, build_id_text(&image->id).hex);
	if (!gelf_getehdr(elf, &header) ||
	    (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM))
		return xasprintf("%s was not used: it is not an Arm binary", path);
	return NULL;
}

/* Takes over @path. The first reason to refuse a file that exists is kept. */
static void try_path(struct image *image, char *path)
{
	char *problem = NULL;
	Elf *elf;

	if (image->elf)
		goto out;

	elf = elf_open(path);
	if (elf)
		problem = mismatch(image, elf, path);
	else if (errno == ENOEXEC)
		problem = xasprintf("%s is not an ELF file", path);
	else if (errno != ENOENT && errno != ENOTDIR)
		problem = xasprintf("cannot open %s: %s", path, strerror(errno));

	image->differs |= elf && problem;
	if (problem)
		elf_end(elf);
	else
		image->elf = elf;
	if (image->problem)
		free(problem);
	else
		image->problem = problem;
out:
	free(path);
}

static void try_cache(struct image *image, const char *dir)
{
	char *link = build_id_link(dir, &image->id);

	try_path(image, xasprintf("%s/%s", link, build_id_leaf(image->path)));
	free(link);
	/* The same place, for a copy of the cache that lost its links. */
	try_path(image, build_id_copy(dir, image->path, &image->id));
}

static void try_own_vdso(const struct images *images, struct image *image)
{
	const char *release = perf_file_string(images->file, FEATURE_OS_RELEASE);
	struct utsname names;
	char *problem;
	Elf *elf;

	uname(&names);
	if (image->elf || (!image->id.size && strcmp(release, names.release) != 0))
		return;
	elf = elf_open_vdso();
	if (!elf)
		return;
	problem = mismatch(image, elf, VDSO_NAME);
	if (problem)
		elf_end(elf);
	else
		image->elf = elf;
	free(problem);
}

/* One without a file of its own is named "[MODULE]", and "_" there may have been "-". */
static void try_module(const struct images *images, struct image *image)
{
	char *name = xasprintf("%.*s", (int)strcspn(image->path + 1, "]"), image->path + 1);

	try_path(image, xasprintf("%s/%s.ko", images->symfs, name));
	for (char *letter = name; *letter; letter++)
		*letter = *letter == '_' ? '-' : *letter;
	try_path(image, xasprintf("%s/%s.ko", images->symfs, name));
	free(name);
}

static void try_files(const struct images *images, struct image *image)
{
	if (image->file)
		try_path(image, xstrdup(image->file));
	if (image->path[0] == '/')
		try_path(image, xasprintf("%s%s", images->symfs, image->path));
	if (image->path[0] == '/' && *images->symfs)
		try_path(image, xasprintf("%s/%s", images->symfs, image->name));
	else if (image->kernel && *images->symfs)
		try_module(images, image);

	if (image->id.size)
		try_cache(image, images->buildid_dir);
	else if (image->path[0] == '/')
		try_path(image, xasprintf("%s%s", images->buildid_dir, image->path));
}

static void find_binary(const struct images *images, struct image *image)
{
	bool vdso = !strcmp(image->path, VDSO_NAME);

	if (!vdso && !image->kernel && (image->path[0] != '/' || image->path[1] == '/')) {
		image->problem = xstrdup("the code was in memory only, so there is no image");
		return;
	}
	try_files(images, image);
	if (vdso)
		try_own_vdso(images, image);
	if (image->elf || image->problem)
		return;

	if (image->kernel)
		image->problem = xasprintf("there is no image of the kernel's code; %s",
					   "record with --kcore, or give --vmlinux and --symfs");
	else
		image->problem = xasprintf("binary not found (build ID %s); %s",
					   build_id_text(&image->id).hex,
					   "say where it is with --symfs or --buildid-dir");
}

bool image_read_segments(struct image *image)
{
	GElf_Phdr segment;

	image->bytes = (const u8 *)elf_rawfile(image->elf, &image->size);
	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && segment.p_filesz &&
		    segment.p_offset <= image->size &&
		    segment.p_filesz <= image->size - segment.p_offset)
			*APPEND(image->segments, image->nr_segments) = segment;
	return image->nr_segments;
}

static void read_binary(struct image *image)
{
	GElf_Ehdr header = {};

	free(image->problem);
	image->problem = NULL;
	image->differs = false;
	gelf_getehdr(image->elf, &header);
	image->a32 = header.e_machine == EM_ARM;
	if (header.e_type == ET_REL ? image_read_module(image) : image_read_segments(image))
		image_offset_of(image, header.e_entry & ~1ULL, &image->entry);
	else
		image->problem = xstrdup("the binary is cut short, or holds no code");
}

bool image_load(const struct images *images, struct image *image)
{
	if (!image->looked_for) {
		image->looked_for = true;
		find_binary(images, image);
		if (image->elf)
			read_binary(image);
	}
	return !image->problem;
}

bool image_has_code_at(const struct image *image, u64 offset)
{
	for (size_t i = 0; i < image->nr_segments; i++)
		if (offset - image->segments[i].p_offset < image->segments[i].p_filesz)
			return true;
	return false;
}

bool image_offset_of(const struct image *image, u64 address, u64 *offset)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];

		if (address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}

u64 image_address_of(const struct image *image, u64 offset)
{
	for (size_t i = 0; i < image->nr_segments; i++)
		if (offset - image->segments[i].p_offset < image->segments[i].p_filesz)
			return offset - image->segments[i].p_offset + image->segments[i].p_vaddr;
	return offset;
}

const char *image_lack(const struct image *image)
{
	return image->problem ?: "the address is outside its code";
}

char *image_misses(const struct image *image)
{
	return xasprintf("%s: not decoded at %llu place%s, such as %#llx: %s", image->path,
			 image->misses, plural(image->misses), image->lowest_miss,
			 image_lack(image));
}
