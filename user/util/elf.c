// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/elf.h"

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

static bool find_build_id_note(Elf_Data *notes, struct build_id *id)
{
	const char *bytes = notes->d_buf;
	size_t at = 0, name, value;
	GElf_Nhdr note;

	while ((at = gelf_getnote(notes, at, &note, &name, &value))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(bytes + name, "GNU", sizeof("GNU")) != 0)
			continue;
		id->size = min_u64(note.n_descsz, BUILD_ID_MAX);
		memcpy(id->bytes, bytes + value, id->size);
		return true;
	}
	return false;
}

struct build_id elf_build_id(Elf *elf)
{
	struct build_id id = {};
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Data *notes;

		if (segment.p_type != PT_NOTE)
			continue;
		notes = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
					     segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
		if (notes && find_build_id_note(notes, &id))
			break;
	}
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
