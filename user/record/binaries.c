// SPDX-License-Identifier: GPL-2.0
/* The build IDs of the mapped files, and a copy of the vdso. */
#include <errno.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/session.h"

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* The ID is read at first sight, before the file can be rebuilt or removed. */
void binaries_note(struct session *session, const char *path)
{
	struct build_id id;
	Elf *elf;

	if (path[0] != '/' || tfind(path, &session->paths, compare_paths))
		return;
	if (!tsearch(xasprintf("%s", path), &session->paths, compare_paths))
		die("out of memory");

	elf = elf_open(path);
	if (!elf)
		return;
	id = elf_build_id(elf);
	if (id.size)
		writer_build_id(&session->writer, path, &id);
	elf_end(elf);
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

static bool store(char *path, const void *bytes, size_t size)
{
	char *draft = xasprintf("%s.%d", path, getpid());
	bool stored = false;
	FILE *file;

	make_parents(path);
	file = fopen(draft, "wxe");
	if (file) {
		stored = fwrite(bytes, size, 1, file) == 1;
		stored = !fclose(file) && stored && !rename(draft, path);
		if (!stored)
			unlink(draft);
	}
	free(draft);
	return stored;
}

/* The vdso is in no file, so it goes into perf's cache, where both tools look. */
static bool cache_vdso(Elf *vdso, const struct build_id *id)
{
	struct build_id_text text = build_id_text(id);
	char *dir = build_id_default_dir();
	char *copy = xasprintf("%s/" VDSO_NAME "/%s/vdso", dir, text.hex);
	char *link = xasprintf("%s/.build-id/%.2s/%s", dir, text.hex, text.hex + 2);
	char *target = xasprintf("../../" VDSO_NAME "/%s", text.hex);
	size_t size;
	const char *bytes = elf_rawfile(vdso, &size);
	bool cached = !access(copy, R_OK) || store(copy, bytes, size);

	if (cached) {
		make_parents(link);
		cached = !symlink(target, link) || errno == EEXIST;
	}
	if (!cached)
		tell("cannot save the vdso in %s (%s); it will decode only under this kernel", dir,
		     strerror(errno));
	free(target);
	free(link);
	free(copy);
	free(dir);
	return cached;
}

void binaries_finish(struct session *session)
{
	Elf *vdso = elf_open_vdso();

	if (vdso) {
		struct build_id id = elf_build_id(vdso);

		/* Given an ID, perf looks in the cache alone; without, at its own vdso. */
		if (id.size && cache_vdso(vdso, &id))
			writer_build_id(&session->writer, VDSO_NAME, &id);
		elf_end(vdso);
	}
	tdestroy(session->paths, free);
}
