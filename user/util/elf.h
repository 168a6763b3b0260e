/* SPDX-License-Identifier: GPL-2.0 */
/* ELF files and their build IDs, for the recorder and the decoder alike. */
#ifndef CORETAP_ELF_H
#define CORETAP_ELF_H

#include <gelf.h>

#include "util/util.h"

#define BUILD_ID_MAX	20
#define VDSO_NAME	"[vdso]"

struct build_id {
	u8 bytes[BUILD_ID_MAX];
	u8 size;		/* 0 if there is none */
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX + 1];
};

/* NULL with errno set on failure; ENOEXEC means that it is no ELF file. */
Elf *elf_open(const char *path);
/* The vdso of this process, or NULL. */
Elf *elf_open_vdso(void);
/* Its first loadable segment, or one of zeroes. */
GElf_Phdr elf_first_segment(Elf *elf);

bool find_build_id_note(const void *notes, size_t size, struct build_id *id);
struct build_id elf_build_id(Elf *elf);
struct build_id_text build_id_text(const struct build_id *id);

/* Where perf keeps its build-id cache. The caller frees it. */
char *build_id_default_dir(void);
/* In the cache @dir, the link to the directory that holds a binary. The caller frees it. */
char *build_id_link(const char *dir, const struct build_id *id);
/* The copy that such a link leads to, of the binary @name. The caller frees it. */
char *build_id_copy(const char *dir, const char *name, const struct build_id *id);
/* The last part of that path. */
const char *build_id_leaf(const char *name);

#endif /* CORETAP_ELF_H */
