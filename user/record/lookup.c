// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "record/lookup.h"

static void read_kernel(struct image *image)
{
	struct kallsyms symbols = { .file = fopen(KALLSYMS, "re") };

	if (!symbols.file)
		die("--filter: cannot read " KALLSYMS ": %s", strerror(errno));
	while (kallsyms_next(&symbols))
		*APPEND(image->symbols, image->nr_symbols) = symbol_from_kallsyms(&symbols);
	kallsyms_close(&symbols);
	if (!image->nr_symbols)
		die("--filter: " KALLSYMS " hides its addresses; see kernel.kptr_restrict");
}

static void read_file(struct image *image)
{
	image->elf = elf_open(image->path);
	if (!image->elf && errno == ENOEXEC)
		die("--filter: %s is not an ELF file; name the binary with @FILE", image->path);
	if (!image->elf)
		die("--filter: cannot open %s: %s", image->path, strerror(errno));
	if (!image_read_segments(image))
		die("--filter: %s is cut short, or holds no code", image->path);
	symbols_read(image);
}

struct image *lookup_open(const char *path)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->path = path;
	if (!strcmp(path, KERNEL_NAME))
		read_kernel(image);
	else
		read_file(image);
	symbols_sort(image);
	return image;
}

/* A symbol without a size reaches to the next. */
static u64 symbol_end(const struct image *image, const struct symbol *symbol)
{
	const struct symbol *next = symbol;

	if (symbol->end != symbol->start)
		return symbol->end;
	while (++next < image->symbols + image->nr_symbols)
		if (next->start != symbol->start)
			return next->start;
	return max_u64(image->size, symbol->start);
}

bool lookup_symbol(const struct image *image, const char *name, u64 *start, u64 *end)
{
	size_t length = strcspn(name, "#");
	const char *choice = name[length] ? name + length + 1 : NULL;
	bool global = choice && strlen(choice) == 1 && strchr("0gG", *choice);
	const struct symbol *found = NULL, *last = NULL;
	u64 wanted = 0, count = 0, matches = 0;
	char *places = NULL;

	if (choice && !global && !parse_u64(choice, &wanted))
		die_usage("--filter: a number or g must follow the # in '%s'", name);
	for (size_t i = 0; i < image->nr_symbols; i++) {
		const struct symbol *symbol = &image->symbols[i];
		char place[64];

		/* .symtab and .dynsym may both list it. */
		if (strncmp(symbol->name, name, length) != 0 || symbol->name[length] ||
		    (last && last->start == symbol->start))
			continue;
		last = symbol;
		snprintf(place, sizeof(place), "#%llu at %#llx", ++count, symbol->start);
		join(&places, ", ", place);
		if (global ? !(symbol->rank & RANK_GLOBAL) : wanted && wanted != count)
			continue;
		found = symbol;
		matches++;
	}
	if (matches > 1)
		die("--filter: '%s' is ambiguous in %s; choose one, as in '%.*s#1': %s", name,
		    image->path, (int)length, name, places);
	free(places);
	if (!found)
		return false;
	*start = found->start;
	*end = symbol_end(image, found);
	return true;
}
