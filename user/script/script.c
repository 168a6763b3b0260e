// SPDX-License-Identifier: GPL-2.0
/* coretap script: the flow, in order. */
#include <unistd.h>

#include "cli/input.h"
#include "decode/locate.h"
#include "decode/opencsd.h"
#include "decode/selection.h"
#include "script/last.h"
#include "verbs.h"

static const char help[] =
	"usage: coretap script [OPTION...]\n\n"
	"Print the trace, each thread in the order that it ran.\n\n"
	INPUT_HELP
	"      --show WHAT        one line for each of:\n"
	"          branches       TID CPU KIND FROM SYMBOL => TO SYMBOL (the default)\n"
	"          calls          TID CPU ADDRESS FUNCTION (BINARY)\n"
	"          instructions   TID CPU ADDRESS SYMBOL (BINARY)\n"
	"          packets        CPU OFFSET PACKET; this needs no binaries\n"
	"          samples        TID CPU EVENT PERIOD ADDRESS SYMBOL (BINARY) FIELD=VALUE...\n"
	"  -F, --fields +time     add the time in seconds after the CPU\n"
	"      --last N           print only each thread's last N branches, the fault\n"
	"                         that ended it, and its call stack then\n";

enum {
	OPTION_SHOW = OPTION_OWN,
	OPTION_LAST,
};

static void print_gap(void *context __unused, u32 cpu, enum gap_kind kind)
{
	fputs("# gap", stdout);
	if (cpu != NO_CPU)
		printf(" on CPU%u", cpu);
	printf(": %s", gap_cause(kind));
	end_line();
}

static void print_snapshot(void *context __unused, u32 cpu)
{
	fputs("# snapshot", stdout);
	if (cpu != NO_CPU)
		printf(" on CPU%u", cpu);
	end_line();
}

static void print_cycles(void *context __unused, u32 tid, u32 cpu, u32 count)
{
	printf("# cycles: %d %u %u", (int)tid, cpu, count);
	end_line();
}

static void print_miss(void *context __unused, u32 tid, u32 cpu, const struct place *place)
{
	printf("# not decoded: %d %u ", (int)tid, cpu);
	print_place(stdout, place, true);
	end_line();
}

struct sample_printer {
	const struct recording *recording;
	const char *prefix;	/* for the start of each line */
	bool with_time;
};

static void print_page_size(const char *name, u64 size)
{
	const char *unit = "BKMGT";

	for (; size && !(size % 1024) && unit[1]; size /= 1024)
		unit++;
	printf(" %s=%llu%.*s", name, size, *unit != 'B', unit);
}

static void print_sample(void *context, const struct sample *sample)
{
	const struct sample_printer *printer = context;
	struct place place = locate_sample(printer->recording, sample);
	u64 fields = sample->event->attr.sample_type;

	if (!sample_is_selected(printer->recording, sample))
		return;
	printf("%s%d %d ", printer->prefix, (int)sample->tid, (int)sample->cpu);
	if (printer->with_time)
		printf("%llu.%09llu ", sample->time / NSEC_PER_SEC, sample->time % NSEC_PER_SEC);
	print_field(stdout, sample->event->name, " ");
	printf(" %llu ", sample->period);
	print_place(stdout, &place, true);
	if (fields & PERF_SAMPLE_ADDR)
		printf(" address=0x%llx", sample->address);
	if (fields & SAMPLE_DATA_PAGE_SIZE)
		print_page_size("data_page_size", sample->data_page_size);
	if (fields & SAMPLE_CODE_PAGE_SIZE)
		print_page_size("code_page_size", sample->code_page_size);
	end_line();
}

static void show_samples(const struct recording *recording, const char *prefix, bool with_time)
{
	struct sample_printer printer = { recording, prefix, with_time };
	struct error error = {};

	if (!recording->has_samples)
		die("%s holds no samples; add a sampled event with 'coretap record -e'",
		    recording->file.path);
	if (with_time && !recording->file.timed)
		die("the samples of %s have no times", recording->file.path);
	if (samples_visit(&recording->file, print_sample, &printer, &error))
		die("%s", error.message);
}

struct packet_printer {
	struct pass *pass;
	u64 count;		/* packets printed so far */
};

static bool print_packet(void *context, const struct unit *unit, const struct packet *packet)
{
	struct packet_printer *printer = context;

	if (!options_have_cpu(printer->pass->recording->options, unit->cpu))
		return false;
	printf("%u %llu %s", unit->cpu, packet->offset, packet->text);
	end_line();
	printer->count++;
	if (packet->kind == PACKET_OVERFLOW)
		pass_add_gap(printer->pass, NULL, unit->cpu, GAP_OVERFLOW);
	return false;
}

static void show_packets(struct pass *pass, const struct consumer *consumer)
{
	const struct recording *recording = pass->recording;
	struct packet_printer printer = { .pass = pass };
	const struct packet_client client = { .context = &printer, .packet = print_packet };
	struct error error = {};
	struct opencsd_reader *reader = opencsd_reader_new(&recording->units, client, OPENCSD_TEXT,
							   &error);

	for (size_t i = 0; i < recording->nr_chunks && !error_is_set(&error); i++) {
		const struct chunk *chunk = &recording->chunks[i];

		printf("# AUX record: %llu bytes at %#llx in ring %d, flags %#llx\n",
		       chunk->aux.size, chunk->aux.offset, (int)chunk->ring, chunk->aux.flags);
		pass_turn_to(pass, chunk->trace.left);
		pass_add_chunk_gaps(pass, consumer, chunk);
		if (!opencsd_reader_read(reader, whole_chunk(chunk)))
			pass_add_gap(pass, NULL, chunk->cpu, GAP_DAMAGE);
	}
	opencsd_reader_free(reader);
	if (error_is_set(&error))
		die("%s", error.message);
	pass_report_losses(pass);
	if (!printer.count)
		die("%s: none of its %llu bytes of trace has the ID of a recorded CPU; see 'coretap check'",
		    recording->file.path, recording->trace_bytes);
}

struct request {
	const char *show;
	u64 last;		/* the argument of --last, or 0 */
	bool with_time;
};

static bool shows(const struct request *request, const char *what)
{
	return !strcmp(request->show, what);
}

static void parse(int argc, char **argv, struct request *request, struct recording_options *options)
{
	static const struct option own[] = {
		{ "show", required_argument, NULL, OPTION_SHOW },
		{ "fields", required_argument, NULL, 'F' },
		{ "last", required_argument, NULL, OPTION_LAST },
		{}
	};
	int option;

	while ((option = input_next_option(argc, argv, own, help, options)) != -1) {
		if (option == OPTION_SHOW)
			request->show = optarg;
		else if (option == 'F' && !strcmp(optarg, "+time"))
			request->with_time = true;
		else if (option == 'F')
			die_usage("-F takes only +time, not %s", optarg);
		else if (!parse_u64(optarg, &request->last) || !request->last ||
			 request->last > MAX_LAST)
			die_usage("--last takes a number from 1 to %d, not %s", MAX_LAST, optarg);
	}
	if (request->last && !shows(request, "branches"))
		die_usage("--last prints branches, so it cannot show %s", request->show);
	if (!shows(request, "packets"))
		return;
	input_refuse_selection(options, "--show packets");
	if (request->with_time)
		die_usage("packets have no times; their timestamps are among them");
}

int script_main(int argc, char **argv)
{
	static char buffer[65536];
	struct lines lines = {};
	struct consumer consumer = {
		.context = &lines,
		.gap = print_gap,
		.snapshot = print_snapshot,
		.cycles = print_cycles,
		.miss = print_miss,
	};
	struct recording_options options = { .quiet = isatty(STDOUT_FILENO) };
	struct request request = { .show = "branches" };
	struct recording recording;
	struct pass pass;

	parse(argc, argv, &request, &options);
	if (shows(&request, "branches"))
		consumer.branch = print_branch;
	else if (shows(&request, "calls"))
		consumer.range = print_calls;
	else if (shows(&request, "instructions"))
		consumer.range = print_instructions;
	else if (!shows(&request, "packets") && !shows(&request, "samples"))
		die_usage("--show takes branches, calls, instructions, packets or samples, not %s",
			  request.show);

	if (consumer.branch)
		consumer.fault = print_fault;

	if (!options.quiet)
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	input_open(&recording, &options);
	pass_init(&pass, &recording);
	pass.wants_timestamps = request.with_time;
	lines.now = request.with_time ? &pass.now : NULL;
	if (request.last) {
		print_last(&pass, &lines, request.last);
	} else if (consumer.branch || consumer.range) {
		input_decode(&pass, &consumer);
	} else if (shows(&request, "packets")) {
		show_packets(&pass, &consumer);
	} else {
		show_samples(&recording, "", request.with_time);
		pass_report_losses(&pass);
	}
	/* The threads are not in the order of time, so the samples come after them all. */
	if (consumer.branch && !request.last && recording.has_samples)
		show_samples(&recording, "# sample: ", request.with_time);
	lines_free(&lines);
	pass_free(&pass);
	recording_close(&recording);
	return EXIT_SUCCESS;
}
