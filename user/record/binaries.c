// SPDX-License-Identifier: GPL-2.0
/* The build IDs of the mapped files, and copies of them in perf's build-id layout. */
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/session.h"

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void read_id(struct session *session, const char *path)
{
	bool copying = session->target.image_dir;
	Elf *elf = elf_open(path);

	if (elf)
		*APPEND(session->binaries, session->nr_binaries) = (struct binary){
			path, elf_build_id(elf), copying ? open(path, O_RDONLY | O_CLOEXEC) : -1
		};
	else if (copying && errno != ENOEXEC)
		tell("%s will not be copied: %s", path, strerror(errno));
	elf_end(elf);
}

/*
 * An ID is read at first sight, before the file can be rebuilt or removed. A
 * thread does that, since the rings would fill while a slow disk answered.
 */
static void *read_ids(void *context)
{
	struct session *session = context;
	const char *path;

	while (read(session->path_pipe[0], (void *)&path, sizeof(path)) == sizeof(path))
		read_id(session, path);
	close(session->path_pipe[0]);
	return NULL;
}

void binaries_start(struct session *session)
{
	int error = pipe2(session->path_pipe, O_CLOEXEC) ? errno :
		    pthread_create(&session->id_reader, NULL, read_ids, session);

	if (error)
		die("cannot start a thread to read build IDs: %s", strerror(error));
}

void binaries_note(struct session *session, const char *path)
{
	char *key;

	/* Anonymous memory is named "//anon". */
	if (path[0] != '/' || path[1] == '/' || tfind(path, &session->paths, compare_paths))
		return;
	key = xstrdup(path);
	if (!tsearch(key, &session->paths, compare_paths))
		die_no_memory();
	if (write(session->path_pipe[1], (void *)&key, sizeof(key)) != sizeof(key))
		tell("cannot note the build ID of %s: %s", path, strerror(errno));
}

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

void binaries_check_directory(const char *directory)
{
	char *path = xasprintf("%s/.build-id", directory);

	if (!*directory)
		die_usage("--copy-images takes the name of a directory");
	make_parents(path);
	if ((mkdir(path, 0755) && errno != EEXIST) || access(path, W_OK))
		die("--copy-images: cannot write in %s: %s", directory, strerror(errno));
	free(path);
}

static bool store(char *path, Elf *elf, mode_t mode)
{
	char *draft = xasprintf("%s.%d", path, getpid());
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	bool stored = false;
	FILE *file;
	int fd;

	make_parents(path);
	fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	file = fd < 0 ? NULL : fdopen(fd, "w");
	if (file) {
		stored = fwrite(bytes, size, 1, file) == 1;
		stored = !fclose(file) && stored && !rename(draft, path);
		if (!stored)
			unlink(draft);
	}
	free(draft);
	return stored;
}

static bool has_id(Elf *elf, const struct build_id *id)
{
	struct build_id found = elf_build_id(elf);

	return !memcmp(&found, id, sizeof(found));
}

static bool is_cached(const char *path, const struct build_id *id)
{
	Elf *elf = elf_open(path);
	bool cached = elf && has_id(elf, id);

	elf_end(elf);
	return cached;
}

/* @name is the vdso's, or a path without its first slash. Sets errno if it fails. */
static bool cache(const char *dir, const char *name, Elf *elf, mode_t mode)
{
	struct build_id id = elf_build_id(elf);
	char *copy = id.size ? build_id_copy(dir, name, &id) : xasprintf("%s/%s", dir, name);
	char *target = xasprintf("../../%s/%s", name, build_id_text(&id).hex);
	char *link = build_id_link(dir, &id);
	bool cached = (id.size && is_cached(copy, &id)) || store(copy, elf, mode);

	if (cached && id.size) {
		make_parents(link);
		cached = !symlink(target, link) || errno == EEXIST;
	}
	free(target);
	free(link);
	free(copy);
	return cached;
}

static bool cache_vdso(const char *dir, Elf *vdso)
{
	if (cache(dir, VDSO_NAME, vdso, 0644))
		return true;
	tell("cannot save the vdso in %s (%s); it will decode only under this kernel", dir,
	     strerror(errno));
	return false;
}

/* The vdso is in no file, so it goes into perf's cache, where both tools look. */
static void describe_vdso(struct session *session)
{
	const char *image_dir = session->target.image_dir;
	Elf *vdso = elf_open_vdso();
	struct build_id id = vdso ? elf_build_id(vdso) : (struct build_id){};
	char *dir = build_id_default_dir();
	bool cached = id.size && cache_vdso(dir, vdso);

	if (id.size && image_dir)
		cached |= cache_vdso(image_dir, vdso);
	/* Given an ID, perf looks in the cache alone; without, at its own vdso. */
	if (cached)
		writer_build_id(&session->writer, PERF_RECORD_MISC_USER, VDSO_NAME, &id);
	elf_end(vdso);
	free(dir);
}

void binaries_describe(struct session *session)
{
	close(session->path_pipe[1]);
	pthread_join(session->id_reader, NULL);
	for (size_t i = 0; i < session->nr_binaries; i++)
		if (session->binaries[i].id.size)
			writer_build_id(&session->writer, PERF_RECORD_MISC_USER,
					session->binaries[i].path, &session->binaries[i].id);
	describe_vdso(session);
}

static bool copy_binary(const char *dir, const struct binary *binary)
{
	char *held = binary->fd < 0 ? xstrdup(binary->path) :
				      xasprintf("/proc/self/fd/%d", binary->fd);
	Elf *elf = elf_open(held);
	const char *problem = NULL;
	struct stat status;

	if (!elf || !has_id(elf, &binary->id))
		problem = "it was overwritten during the recording";
	else if (stat(held, &status) || !cache(dir, binary->path + 1, elf, status.st_mode & 0777))
		problem = strerror(errno);
	if (problem)
		tell("cannot copy %s to %s: %s", binary->path, dir, problem);
	elf_end(elf);
	free(held);
	return !problem;
}

bool binaries_finish(struct session *session)
{
	bool copied = true;

	for (size_t i = 0; session->target.image_dir && i < session->nr_binaries; i++) {
		copied &= copy_binary(session->target.image_dir, &session->binaries[i]);
		if (session->binaries[i].fd >= 0)
			close(session->binaries[i].fd);
	}
	free(session->binaries);
	tdestroy(session->paths, free);
	return copied;
}
