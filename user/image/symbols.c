// SPDX-License-Identifier: GPL-2.0
/* Function names, from the symbol tables and the PLT. */
#include "image/a64.h"
#include "image/image.h"

struct symtab {
	Elf_Data *symbols;
	size_t strings;
};

static void add_symbol(struct image *image, u64 address, u64 size, char *name, unsigned int rank)
{
	u64 start;

	if (image_offset_of(image, address, &start))
		*APPEND(image->symbols, image->nr_symbols) =
			(struct symbol){ start, start + min_u64(size, image->size), name, rank };
	else
		free(name);
}

struct symbol symbol_from_kallsyms(const struct kallsyms *symbols)
{
	return (struct symbol){
		.start = symbols->address,
		.end = symbols->address,
		.name = xstrdup(symbols->name),
		.rank = symbols->global ? RANK_GLOBAL : 0,
	};
}

static struct symtab open_table(Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return (struct symtab){};
	return (struct symtab){ elf_getdata(section, NULL), header.sh_link };
}

static const char *read_symbol(Elf *elf, struct symtab table, u32 index, GElf_Sym *symbol)
{
	const char *name;

	if (!gelf_getsym(table.symbols, (int)index, symbol))
		return NULL;
	name = elf_strptr(elf, table.strings, symbol->st_name);
	return name ? name : "";
}

static bool is_code(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	/* Names such as $x only mark the instruction set. */
	if (!name[0] || name[0] == '$')
		return false;
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return false;
	return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       (section.sh_flags & SHF_EXECINSTR);
}

static void load_table(struct image *image, struct symtab table)
{
	const char *name;
	GElf_Sym symbol;

	for (u32 i = 0; (name = read_symbol(image->elf, table, i, &symbol)); i++) {
		unsigned int binding = GELF_ST_BIND(symbol.st_info);
		unsigned int rank = 4 * !!symbol.st_size + 2 * (binding != STB_WEAK) +
				    RANK_GLOBAL * (binding == STB_GLOBAL);

		if (image->relocated) {
			const GElf_Phdr *section = module_section(image, symbol.st_shndx);

			if (!section)
				continue;
			symbol.st_value += section->p_vaddr;
		}
		/* The lowest bit of a value marks T32 code. */
		if (is_code(image->elf, &symbol, name))
			add_symbol(image, symbol.st_value & ~1ULL, symbol.st_size,
				   xstrdup(name), rank);
	}
}

static Elf_Scn *find_section(Elf *elf, const char *wanted, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t strings;

	if (elf_getshdrstrndx(elf, &strings))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header)) {
		const char *name = elf_strptr(elf, strings, header->sh_name);

		if (name && !strcmp(name, wanted))
			return section;
	}
	return NULL;
}

/* Slots and stubs come in the same order, so the search goes on from @next. */
static const char *slot_name(Elf *elf, Elf_Data *relocations, struct symtab table, u64 slot,
			     int *next)
{
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = *next; gelf_getrela(relocations, i, &relocation); i++) {
		if (relocation.r_offset == slot) {
			*next = i + 1;
			return read_symbol(elf, table, GELF_R_SYM(relocation.r_info), &symbol);
		}
	}
	return NULL;
}

/* Stubs vary in size with BTI and PAC, so each is known by the GOT slot that it loads. */
static void load_plt(struct image *image)
{
	GElf_Shdr plt = {}, header = {};
	Elf_Scn *relocations = find_section(image->elf, ".rela.plt", &header);
	Elf_Data *code = elf_rawdata(find_section(image->elf, ".plt", &plt), NULL);
	struct symtab table;
	int next = 0;

	if (!relocations || !code || !code->d_buf)
		return;
	table = open_table(elf_getscn(image->elf, header.sh_link));

	for (size_t at = A64_SIZE; at + 2 * A64_SIZE <= code->d_size; at += A64_SIZE) {
		const u8 *stub = (const u8 *)code->d_buf + at;
		u64 address = plt.sh_addr + at, slot;
		bool first = !next;
		const char *name;

		if (!a64_loads_got_slot(stub, address, &slot))
			continue;
		name = slot_name(image->elf, elf_getdata(relocations, NULL), table, slot, &next);
		if (!name || !name[0])
			continue;
		if (first)
			add_symbol(image, plt.sh_addr, 0, xstrdup(".plt"), 0);
		if (a64_read(stub - A64_SIZE) == A64_BTI_C)
			address -= A64_SIZE;
		add_symbol(image, address, plt.sh_addr + plt.sh_size - address,
			   xasprintf("%s@plt", name), 0);
	}
}

/* By address, and among aliases the one that perf would show comes first. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->start, b->start) ?:
	       compare_u64(b->rank, a->rank) ?:
	       compare_u64(strspn(a->name, "_"), strspn(b->name, "_")) ?:
	       compare_u64(strlen(b->name), strlen(a->name)) ?:
	       strcmp(a->name, b->name);
}

void symbols_sort(struct image *image)
{
	sort(image->symbols, image->nr_symbols, sizeof(*image->symbols), compare_symbols);
}

static void make_disjoint(struct image *image)
{
	struct symbol *symbols = image->symbols;
	size_t kept = 0;

	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct symbol *last = kept ? &symbols[kept - 1] : NULL;
		bool label = symbols[i].start == symbols[i].end;

		/* Drop aliases, and labels inside a function. */
		if (last && (last->start == symbols[i].start ||
			     (label && symbols[i].start < last->end)))
			free(symbols[i].name);
		else
			symbols[kept++] = symbols[i];
	}
	image->nr_symbols = kept;

	for (size_t i = 0; i < kept; i++) {
		u64 next = i + 1 < kept ? symbols[i + 1].start : image->size;

		if (symbols[i].end == symbols[i].start || symbols[i].end > next)
			symbols[i].end = next;
	}
}

void symbols_read(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			load_table(image, open_table(section));
	load_plt(image);
}

bool symbols_address(const struct image *image, const char *name, u64 *address)
{
	GElf_Shdr header;
	struct symtab table = open_table(find_section(image->elf, ".symtab", &header));
	const char *found;
	GElf_Sym symbol;

	for (u32 i = 0; (found = read_symbol(image->elf, table, i, &symbol)); i++) {
		*address = symbol.st_value;
		if (!strcmp(found, name))
			return true;
	}
	return false;
}

void symbols_load(struct image *image)
{
	if (image->has_symbols || image->problem)
		return;
	image->has_symbols = true;
	if (image->elf)
		symbols_read(image);
	symbols_sort(image);
	make_disjoint(image);
}

static int compare_start(const void *symbol, const void *offset)
{
	return compare_u64(((const struct symbol *)symbol)->start, *(const u64 *)offset);
}

const struct symbol *symbols_find(struct image *image, u64 offset, u64 *end)
{
	size_t low;

	symbols_load(image);
	low = count_up_to(&offset, image->symbols, image->nr_symbols, sizeof(*image->symbols),
			  compare_start);
	if (low && offset < image->symbols[low - 1].end) {
		*end = image->symbols[low - 1].end;
		return &image->symbols[low - 1];
	}
	*end = low < image->nr_symbols ? image->symbols[low].start : ~0ULL;
	return NULL;
}
