// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/elf.h"

#define NOTE_ALIGN(size)	(((u64)(size) + 3) & ~3ULL)

Elf *elf_open(const char *path)
{
	struct stat status;
	Elf *elf;
	int fd;

	/* Paths come from recordings, and opening a device can have effects. */
	if (stat(path, &status))
		return NULL;
	if (!S_ISREG(status.st_mode)) {
		errno = ENOEXEC;
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD))) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	errno = ENOEXEC;
	return elf;
}

Elf *elf_open_vdso(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char *line = NULL;
	size_t room = 0;
	Elf *elf = NULL;

	if (!maps)
		return NULL;
	elf_version(EV_CURRENT);
	while (!elf && getline(&line, &room, maps) > 0) {
		void *start, *end;

		if (strstr(line, " " VDSO_NAME "\n") && sscanf(line, "%p-%p", &start, &end) == 2)
			elf = elf_memory(start, (char *)end - (char *)start);
	}
	free(line);
	fclose(maps);
	return elf;
}

GElf_Phdr elf_first_segment(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			return segment;
	return (GElf_Phdr){};
}

bool find_build_id_note(const void *notes, size_t size, struct build_id *id)
{
	GElf_Nhdr note;

	for (u64 at = 0, value; at + sizeof(note) <= size; at = value + NOTE_ALIGN(note.n_descsz)) {
		const u8 *name = (const u8 *)notes + at + sizeof(note);

		memcpy(&note, name - sizeof(note), sizeof(note));
		value = at + sizeof(note) + NOTE_ALIGN(note.n_namesz);
		if (value + note.n_descsz > size)
			break;
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(name, "GNU", sizeof("GNU")) != 0)
			continue;
		id->size = min_u64(note.n_descsz, BUILD_ID_MAX);
		memcpy(id->bytes, (const u8 *)notes + value, id->size);
		return true;
	}
	return false;
}

static bool find_build_id_at(Elf *elf, u64 offset, u64 size, struct build_id *id)
{
	size_t file_size = 0;
	const char *file = elf_rawfile(elf, &file_size);

	return offset < file_size && size <= file_size - offset &&
	       find_build_id_note(file + offset, size, id);
}

/* A kernel module has no segments, and a stripped binary may have no sections. */
struct build_id elf_build_id(Elf *elf)
{
	struct build_id id = {};
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE &&
		    find_build_id_at(elf, segment.p_offset, segment.p_filesz, &id))
			return id;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_type == SHT_NOTE &&
		    find_build_id_at(elf, header.sh_offset, header.sh_size, &id))
			break;
	return id;
}

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = { "none" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

char *build_id_default_dir(void)
{
	const char *home = getenv("HOME");

	return xasprintf("%s/.debug", home ? home : ".");
}

char *build_id_link(const char *dir, const struct build_id *id)
{
	struct build_id_text text = build_id_text(id);

	return xasprintf("%s/.build-id/%.2s/%s", dir, text.hex, text.hex + 2);
}

char *build_id_copy(const char *dir, const char *name, const struct build_id *id)
{
	return xasprintf("%s/%s/%s/%s", dir, name, build_id_text(id).hex, build_id_leaf(name));
}

const char *build_id_leaf(const char *name)
{
	return strcmp(name, VDSO_NAME) ? "elf" : "vdso";
}
