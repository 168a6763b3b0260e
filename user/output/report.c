// SPDX-License-Identifier: GPL-2.0
/* coretap report: instructions and calls in each function. */
#include "output/input.h"

static const char help[] =
	"usage: coretap report [OPTION...]\n\n"
	"Count the instructions that ran in each function, and its calls. A call is\n"
	"an execution of the function's first instruction.\n\n"
	INPUT_HELP
	"      --json             print JSON, not a table\n";

struct row {
	const struct image *image;
	const char *name;
	u64 instructions;
	u64 calls;
};

struct profile {
	const struct recording *recording;
	/* By image, then by symbol, with one more for code outside any symbol. */
	struct row **counts;
	struct row *rows;
	size_t nr_rows;
	u64 instructions;
};

static void count_range(void *context, const struct range *range)
{
	const struct image *image = range->start.image;
	struct profile *profile = context;
	struct row **rows = &profile->counts[image->index];
	struct piece piece = {};

	if (!*rows)
		*rows = xcalloc(image->nr_symbols + 1, sizeof(**rows));
	while (range_next_piece(range, &piece)) {
		size_t i = piece.symbol ? (size_t)(piece.symbol - image->symbols) :
					  image->nr_symbols;

		(*rows)[i].instructions += piece.instructions;
		(*rows)[i].calls += piece.call;
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare_u64(b->instructions, a->instructions) ?: strcmp(a->name, b->name) ?:
	       strcmp(a->image->path, b->image->path) ?: compare_u64(b->calls, a->calls);
}

static void rank(struct profile *profile)
{
	const struct images *images = &profile->recording->images;

	for (size_t i = 0; i < images->count; i++) {
		const struct image *image = images->all[i];

		for (size_t j = 0; profile->counts[i] && j <= image->nr_symbols; j++) {
			struct row row = profile->counts[i][j];

			row.image = image;
			row.name = j < image->nr_symbols ? image->symbols[j].name : "[unknown]";
			if (row.instructions)
				*APPEND(profile->rows, profile->nr_rows) = row;
		}
		free(profile->counts[i]);
	}
	free((void *)profile->counts);
	sort(profile->rows, profile->nr_rows, sizeof(*profile->rows), compare_rows);
}

static void print_table(const struct profile *profile)
{
	u64 gaps = recording_gaps(profile->recording);

	printf("%llu instructions from %llu bytes of trace, %llu gap%s\n\n", profile->instructions,
	       profile->recording->trace_bytes, gaps, plural(gaps));
	printf("%7s %13s %10s  %s\n", "Share", "Instructions", "Calls", "Function");
	for (size_t i = 0; i < profile->nr_rows; i++) {
		const struct row *row = &profile->rows[i];

		printf("%6.2f%% %13llu %10llu  ",
		       100.0 * (double)row->instructions / (double)profile->instructions,
		       row->instructions, row->calls);
		print_text(stdout, row->name);
		fputs(" (", stdout);
		print_text(stdout, row->image->name);
		puts(")");
	}
}

static void print_json_undecoded(const struct images *images)
{
	const char *separator = "";

	fputs("  \"undecoded\": [", stdout);
	for (size_t i = 0; i < images->count; i++) {
		if (!images->all[i]->misses)
			continue;
		printf("%s{\"image\": ", separator);
		print_json_string(stdout, images->all[i]->path);
		printf(", \"places\": %llu}", images->all[i]->misses);
		separator = ", ";
	}
	puts("],");
}

static void print_json(const struct profile *profile)
{
	const struct recording *recording = profile->recording;

	printf("{\n  \"instructions\": %llu,\n", profile->instructions);
	printf("  \"gaps\": %llu,\n", recording_gaps(recording));
	printf("  \"overflows\": %llu,\n", recording->losses.gaps[GAP_OVERFLOW]);
	printf("  \"lost_records\": %llu,\n", recording->losses.lost_records);
	printf("  \"trace_bytes\": %llu,\n", recording->trace_bytes);
	print_json_undecoded(&recording->images);
	puts("  \"functions\": [");
	for (size_t i = 0; i < profile->nr_rows; i++) {
		const struct row *row = &profile->rows[i];

		fputs("    {\"name\": ", stdout);
		print_json_string(stdout, row->name);
		printf(", \"instructions\": %llu, \"calls\": %llu, \"image\": ", row->instructions,
		       row->calls);
		print_json_string(stdout, row->image->path);
		puts(i + 1 < profile->nr_rows ? "}," : "}");
	}
	puts("  ]\n}");
}

int report_main(int argc, char **argv)
{
	static const struct option own[] = { { "json", no_argument, NULL, OPTION_OWN }, {} };
	struct recording_options options = {};
	struct recording recording;
	struct profile profile = { .recording = &recording };
	const struct consumer consumer = { .context = &profile, .range = count_range };
	bool json = false;

	while (input_next_option(argc, argv, own, help, &options) == OPTION_OWN)
		json = true;

	recording_open(&recording, &options);
	profile.counts = (struct row **)xcalloc(recording.images.count, sizeof(*profile.counts));
	profile.instructions = input_decode(&recording, &consumer);
	rank(&profile);
	if (json)
		print_json(&profile);
	else
		print_table(&profile);

	free(profile.rows);
	recording_close(&recording);
	return EXIT_SUCCESS;
}
