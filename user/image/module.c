// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel module's code, from its file. The kernel puts the executable sections
 * first and in order, and the link addresses here are offsets from their start.
 * The module's file does not say where a call out of it goes, so that becomes an
 * indirect one, after which a decoder waits for an address.
 */
#include "image/a64.h"
#include "image/image.h"

#define BRANCH_IMMEDIATE	0x03ffffffU
#define PLACEHOLDER_SIZE	1
#define MIN_PAGE_SIZE		4096

/* The init code lies elsewhere, and is soon freed. */
static bool is_core_text(const struct image *image, const GElf_Shdr *section)
{
	const char *name = NULL;
	size_t strings;

	if (!elf_getshdrstrndx(image->elf, &strings))
		name = elf_strptr(image->elf, strings, section->sh_name);
	return name && strncmp(name, ".init", strlen(".init")) != 0 &&
	       (section->sh_flags & SHF_EXECINSTR);
}

/* Each segment's p_paddr is the section's index, and its p_offset is its address. */
static void lay_out(struct image *image, const u8 *file, size_t file_size)
{
	Elf_Scn *section = NULL;
	bool after_plt = false;
	GElf_Shdr header;

	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		u64 align = max_u64(header.sh_addralign, 1), start;
		GElf_Phdr *segment;

		if (!is_core_text(image, &header) || align > file_size)
			continue;
		/* The kernel sizes a PLT at load, so only a new page after one is a known place. */
		if (header.sh_size == PLACEHOLDER_SIZE) {
			after_plt = true;
			continue;
		}
		if (after_plt && align < MIN_PAGE_SIZE)
			break;
		start = (image->size + after_plt + align - 1) / align * align;
		after_plt = false;
		if (header.sh_offset > file_size || header.sh_size > file_size - header.sh_offset ||
		    start + header.sh_size > file_size)
			continue;

		memcpy(image->relocated + start, file + header.sh_offset, header.sh_size);
		image->size = start + header.sh_size;
		segment = APPEND(image->segments, image->nr_segments);
		segment->p_offset = start;
		segment->p_vaddr = start;
		segment->p_paddr = elf_ndxscn(section);
		segment->p_filesz = header.sh_size;
	}
}

const GElf_Phdr *module_section(const struct image *image, size_t index)
{
	for (size_t i = 0; i < image->nr_segments; i++)
		if (image->segments[i].p_paddr == index)
			return &image->segments[i];
	return NULL;
}

static void relocate_branch(struct image *image, u64 at, const GElf_Rela *relocation,
			    const GElf_Sym *symbol)
{
	const GElf_Phdr *home = module_section(image, symbol->st_shndx);
	u32 word = a64_read(image->relocated + at);

	if (home)
		word = (word & ~BRANCH_IMMEDIATE) |
		       ((home->p_offset + symbol->st_value + relocation->r_addend - at) / A64_SIZE &
			BRANCH_IMMEDIATE);
	else
		word = a64_classify(word).links ? A64_BLR_X16 : A64_BR_X16;
	memcpy(image->relocated + at, &word, sizeof(word));
}

static void relocate(struct image *image, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(image->elf, header->sh_link), NULL);
	const GElf_Phdr *code = module_section(image, header->sh_info);
	Elf_Data *list = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; code && gelf_getrela(list, i, &relocation); i++) {
		u64 type = GELF_R_TYPE(relocation.r_info);

		if ((type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26) &&
		    relocation.r_offset / A64_SIZE < code->p_filesz / A64_SIZE &&
		    !(relocation.r_offset % A64_SIZE) &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			relocate_branch(image, code->p_offset + relocation.r_offset, &relocation,
					&symbol);
	}
}

bool image_read_module(struct image *image)
{
	size_t file_size = 0;
	const u8 *file = (const u8 *)elf_rawfile(image->elf, &file_size);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	image->relocated = xcalloc(file_size, 1);
	image->bytes = image->relocated;
	lay_out(image, file, file_size);
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_type == SHT_RELA)
			relocate(image, section, &header);
	return image->size;
}
