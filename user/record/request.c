// SPDX-License-Identifier: GPL-2.0
/* Parsing and checking the options of coretap record. */
#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "cli/options.h"
#include "perfdata/writer.h"
#include "record/cgroup.h"
#include "record/command.h"
#include "record/filter.h"
#include "record/request.h"
#include "uapi/coretap.h"

#define MAX_RING_BYTES		BIT_ULL(36)
#define BRANCH_GROUP		"{cycles,branches,branch-misses}"

enum record_option {
	OPTION_PER_THREAD = 0x100,
	OPTION_FILTER,
	OPTION_STROBE,
	OPTION_DATA_PAGE_SIZE,
	OPTION_CODE_PAGE_SIZE,
	OPTION_COPY_IMAGES,
	OPTION_KCORE,
	OPTION_TRIGGER,
	OPTION_CONTROL,
	OPTION_EXIT_STATUS,
	OPTION_SWITCH_EVENTS,
	OPTION_PANIC,
};

static const char help[] =
	"usage: coretap record [OPTION...] [--] [COMMAND [ARGUMENT...]]\n\n"
	"Trace COMMAND with its threads and children. With -a, -C, -G, -p or -t, trace\n"
	"those instead, until COMMAND ends or until Ctrl-C.\n\n"
	"  -o, --output FILE      where to write (default: perf.data); an existing\n"
	"                         file is kept as FILE.old; - is the standard output\n"
	"  -e, --event EVENT      cs_etm/TERMS/MODIFIERS (default: cs_etm//u); a term\n"
	"                         is @SINK or NAME[=VALUE]; u is user, k is kernel\n"
	"  -e NAME/aux-action=pause|resume,period=N/\n"
	"                         an event that pauses or resumes trace\n"
	"  -e EVENT,{EVENT,...}   events and groups to sample, spelt as for perf\n"
	"  -M, --metrics LIST     ipc adds cycle counts to the trace; branch-misses\n"
	"                         samples a group of counters\n"
	"      --data-page-size, --code-page-size\n"
	"                         add that, and the data address, to each sample\n"
	"      --copy-images DIR  save the mapped binaries, for --buildid-dir\n"
	"  -N, --no-buildid-cache save no binaries in ~/.debug\n"
	"      --kcore            save the kernel's code; FILE becomes a directory\n"
	"      --filter FILTERS   trace only 'filter SYMBOL|ADDRESS/SIZE [@FILE]', or\n"
	"                         from 'start SYMBOL' to 'stop SYMBOL'; FILE is the\n"
	"                         command unless it is given, and may be [kernel]\n"
	"      --strobe WINDOW,PERIOD | PRESET\n"
	"                         trace WINDOW cycles in every WINDOW x PERIOD\n"
	"  -S, --snapshot[=[e][BYTES]]\n"
	"                         save only the newest trace, on SIGUSR2 and at exit\n"
	"      --trigger SYMBOL[@FILE]\n"
	"                         with -S, also each time that function is reached\n"
	"  -D, --delay MS         start to trace after that time, or only in ranges such\n"
	"                         as 10-20,50-60; with -1, wait for --control\n"
	"      --control fifo:CONTROL[,ACK] | fd:CONTROL[,ACK]\n"
	"                         take enable, disable, snapshot, stop and ping from there\n"
	"      --switch-events    record when each thread leaves a CPU and comes back\n"
	"      --exit-status      if COMMAND fails, exit with its status\n"
	"      --panic[=off]      trace the kernel, on every CPU or on those of -C, until an\n"
	"                         oops or a panic; the next boot has /dev/crash_coretap\n"
	"  -a, --all-cpus         trace all that runs, on every CPU\n"
	"  -C, --cpu LIST         trace all that runs on these CPUs, such as 0,2-3\n"
	"  -p, --pid PID,...      trace running processes\n"
	"  -t, --tid TID,...      trace running threads, without new threads or children\n"
	"  -G, --cgroup NAME      trace a cgroup, on every CPU or on those of -C\n"
	"      --per-thread       use a ring for each thread, not for each CPU; new\n"
	"                         threads and children are not followed\n"
	"  -m, --mmap-pages [RECORDS][,TRACE]\n"
	"                         ring sizes, in pages or with K, M or G\n"
	"  -q, --quiet            print only warnings and errors\n";

/* Round @bytes up to a power of two of pages. *@pages is 0, or what an earlier option set. */
static void set_ring_size(u64 *pages, u64 bytes)
{
	u64 page = getpagesize(), count = 1;

	while (count * page < bytes)
		count *= 2;
	if (*pages && *pages != count)
		tell("a ring was given two sizes, so %llu KiB replaces %llu KiB",
		     count * page / 1024, *pages * page / 1024);
	*pages = count;
}

static void parse_pages(u64 *pages, char *text)
{
	static const char units[] = "BKMG";
	size_t length = text ? strlen(text) : 0;
	u64 scale = getpagesize(), size;
	const char *unit;

	if (!length)
		return;
	unit = strchr(units, toupper((u8)text[length - 1]));
	if (unit) {
		scale = BIT_ULL(10 * (unit - units));
		text[length - 1] = '\0';
	}
	if (!parse_u64(text, &size) || !size || size > MAX_RING_BYTES / scale)
		die_usage("-m takes sizes from one page to 64G, such as ',1024' or '128,16M'");
	set_ring_size(pages, size * scale);
}

/* In perf, "e" asks for a snapshot at exit. coretap always takes one. */
static bool parse_snapshot(struct target *target, const char *text)
{
	u64 bytes = 0;

	text += *text == 'e';
	if (*text && (!parse_u64(text, &bytes) || bytes > MAX_RING_BYTES))
		return false;
	if (bytes)
		set_ring_size(&target->aux_pages, bytes);
	return true;
}

/* The text attached to -S may instead be further options, as in -Sa and -Se cs_etm//k. */
static void take_snapshot_value(struct target *target, char **argv, char *value)
{
	bool joined = argv[optind - 1][1] != '-';
	bool event_follows = joined && !strcmp(value, "e") && argv[optind] &&
			     starts_with(argv[optind], CORETAP_PMU_NAME "/");

	if (!event_follows && parse_snapshot(target, value))
		return;
	if (!joined || !isalpha((u8)*value) || (*value == 'e' && isdigit((u8)value[1])))
		die_usage("-S takes e, a number of bytes or both, as in -Se65536, not '%s'", value);
	value[-1] = '-';
	argv[--optind] = value - 1;
}

static pid_t parse_id(const char *text, char option, const char *noun)
{
	u64 id;

	if (!parse_u64(text, &id) || !id || id > INT_MAX)
		die_usage("-%c takes %s IDs such as 12,34, not '%s'", option, noun, text);
	return (pid_t)id;
}

static void add_once(pid_t **ids, size_t *count, pid_t id)
{
	for (size_t i = 0; i < *count; i++)
		if ((*ids)[i] == id)
			return;
	*APPEND(*ids, *count) = id;
}

static void add_process_of(struct request *request, pid_t tid, const char *noun)
{
	struct names status = read_list('\n', "/proc/%d/status", tid);
	pid_t pid = tid;

	if (!status.count)
		die("there is no %s %d", noun, tid);
	for (size_t i = 0; i < status.count; i++)
		if (starts_with(status.all[i], "Tgid:"))
			pid = (pid_t)strtol(status.all[i] + strlen("Tgid:"), NULL, 10);
	names_free(&status);
	add_once(&request->pids, &request->nr_pids, pid);
}

static void parse_pids(struct request *request, char *list)
{
	while (list)
		add_process_of(request, parse_id(strsep(&list, ","), 'p', "process"), "process");
}

static void parse_tids(struct request *request, char *list)
{
	while (list) {
		pid_t tid = parse_id(strsep(&list, ","), 't', "thread");

		add_process_of(request, tid, "thread");
		add_once(&request->tids, &request->nr_tids, tid);
	}
}

static void parse_metrics(struct target *target, char *list)
{
	while (list) {
		const char *name = strsep(&list, ",");

		if (!strcmp(name, "ipc"))
			target->count_cycles = true;
		else if (!strcmp(name, "branch-misses"))
			*APPEND(target->events.all, target->events.count) = BRANCH_GROUP;
		else
			die_usage("the metrics are ipc and branch-misses, not '%s'", name);
	}
}

/* Suffixes such as ".old" are added to the output's name, so it must not end in a slash. */
static char *trim_slashes(char *path)
{
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	return path;
}

static void parse_options(int argc, char **argv, struct request *request, struct target *target)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "event", required_argument, NULL, 'e' },
		{ "all-cpus", no_argument, NULL, 'a' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "pid", required_argument, NULL, 'p' },
		{ "per-thread", no_argument, NULL, OPTION_PER_THREAD },
		{ "mmap-pages", required_argument, NULL, 'm' },
		{ "filter", required_argument, NULL, OPTION_FILTER },
		{ "strobe", required_argument, NULL, OPTION_STROBE },
		{ "snapshot", optional_argument, NULL, 'S' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "data-page-size", no_argument, NULL, OPTION_DATA_PAGE_SIZE },
		{ "code-page-size", no_argument, NULL, OPTION_CODE_PAGE_SIZE },
		{ "no-buildid-cache", no_argument, NULL, 'N' },
		{ "copy-images", required_argument, NULL, OPTION_COPY_IMAGES },
		{ "kcore", no_argument, NULL, OPTION_KCORE },
		{ "tid", required_argument, NULL, 't' },
		{ "cgroup", required_argument, NULL, 'G' },
		{ "delay", required_argument, NULL, 'D' },
		{ "control", required_argument, NULL, OPTION_CONTROL },
		{ "trigger", required_argument, NULL, OPTION_TRIGGER },
		{ "switch-events", no_argument, NULL, OPTION_SWITCH_EVENTS },
		{ "exit-status", no_argument, NULL, OPTION_EXIT_STATUS },
		{ "panic", optional_argument, NULL, OPTION_PANIC },
		{ "help", no_argument, NULL, 'h' },
		{}
	};

	for (;;) {
		int option = next_option(argc, argv, "+:ho:e:aC:p:t:G:D:m:M:NS::q", options, help);
		char *value = optarg;

		request->excludes_panic |= option != -1 && option != OPTION_PANIC &&
					   option != 'a' && option != 'C' && option != 'q';
		switch (option) {
		case OPTION_PANIC:
			if (value && strcmp(value, "off") != 0)
				die_usage("--panic takes only off, not '%s'", value);
			request->panic = value ? PANIC_DISARM : PANIC_ARM;
			break;
		case 'o':
			request->output = trim_slashes(value);
			break;
		case 'e':
			*APPEND(target->events.all, target->events.count) = value;
			break;
		case 'M':
			parse_metrics(target, value);
			break;
		case OPTION_DATA_PAGE_SIZE:
			target->page_sizes |= SAMPLE_DATA_PAGE_SIZE;
			break;
		case OPTION_CODE_PAGE_SIZE:
			target->page_sizes |= SAMPLE_CODE_PAGE_SIZE;
			break;
		case OPTION_COPY_IMAGES:
			target->image_dir = value;
			break;
		case OPTION_KCORE:
			target->kcore = true;
			break;
		case OPTION_FILTER:
			join(&target->filters, ",", value);
			break;
		case OPTION_STROBE:
			target->strobe = value;
			break;
		case 'N':
			target->no_cache = true;
			break;
		case 'S':
			target->snapshot = true;
			if (value)
				take_snapshot_value(target, argv, value);
			break;
		case 'q':
			inform_silence();
			break;
		case 'C':
			request->cpu_list = value;
			target->cpu_wide = true;
			break;
		case 'a':
			target->cpu_wide = true;
			break;
		case 'p':
			request->has_pid_option = true;
			parse_pids(request, value);
			break;
		case 't':
			target->no_inherit = true;
			parse_tids(request, value);
			break;
		case 'G':
			target->cgroup = value;
			target->cpu_wide = true;
			break;
		case 'D':
			request->delay = value;
			break;
		case OPTION_CONTROL:
			request->control = value;
			break;
		case OPTION_TRIGGER:
			request->trigger = value;
			break;
		case OPTION_SWITCH_EVENTS:
			target->switch_events = true;
			break;
		case OPTION_EXIT_STATUS:
			request->exit_status = true;
			break;
		case OPTION_PER_THREAD:
			target->per_thread = true;
			break;
		case 'm':
			parse_pages(&target->data_pages, strsep(&value, ","));
			parse_pages(&target->aux_pages, value);
			break;
		default:
			request->command = optind < argc ? argv + optind : NULL;
			return;
		}
	}
}

/* With the /proc of another PID namespace, the wrong process's mappings would be read. */
static void check_proc(const struct request *request)
{
	char self[32] = "";
	u64 pid;

	if (readlink("/proc/self", self, sizeof(self) - 1) > 0 && parse_u64(self, &pid) &&
	    pid != (u64)getpid())
		die("%s the /proc of this PID namespace; see unshare --mount-proc",
		    request->trigger ? "--trigger needs" : "-a, -C and -p need");
}

static void check_request(const struct request *request, struct target *target)
{
	struct cpus present;

	if (request->panic && (request->excludes_panic || request->command))
		die_usage("--panic makes no recording, so it takes no command, and only -a, -C and -q");
	if (request->panic == PANIC_DISARM && request->cpu_list)
		die_usage("--panic=off disarms every CPU, so it excludes -C");
	if (!request->command && !request->pids && !target->cpu_wide && !request->panic)
		die_usage("name a command, or use -a, -C or -p; see 'coretap record --help'");
	if (request->tids && (request->has_pid_option || target->cpu_wide))
		die_usage("-t traces single threads, so it excludes -p, -a, -C and -G");
	if (target->cgroup && (request->pids || target->per_thread))
		die_usage("-G traces a whole cgroup, so it excludes -p and --per-thread");
	if (request->trigger && !target->snapshot)
		die_usage("--trigger takes snapshots, so it needs -S");
	if (request->trigger && !request->command && !request->pids)
		die_usage("--trigger needs a command, -p or -t, whose threads it watches");
	if (request->exit_status && !request->command)
		die_usage("--exit-status needs a command");
	if (target->cpu_wide && (request->pids || target->per_thread))
		die_usage("-a and -C trace whole CPUs, so they exclude -p and --per-thread");
	if (target->kcore && writer_is_pipe(request->output))
		die_usage("--kcore writes a directory, which cannot go through a pipe");
	if (request->pids || target->cpu_wide || request->trigger)
		check_proc(request);

	if (!request->cpu_list) {
		cpus_read(&target->cpus, "present");
		return;
	}
	if (!cpus_parse(&target->cpus, request->cpu_list))
		die_usage("-C takes a list such as 0,2-3, not '%s'", request->cpu_list);
	cpus_read(&present, "present");
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (target->cpus.has[cpu] && !present.has[cpu])
			die("there is no CPU%u", cpu);
}

/* The program that all the processes run, or NULL if they differ. */
static char *common_program(const struct request *request)
{
	char *program = filter_program_of(request->pids[0]);

	for (size_t i = 1; program && i < request->nr_pids; i++) {
		char *other = filter_program_of(request->pids[i]);

		if (strcmp(program, other) != 0) {
			free(program);
			program = NULL;
		}
		free(other);
	}
	return program;
}

static char *find_program(const struct request *request)
{
	if (request->pids)
		return common_program(request);
	return request->command ? command_path(request->command[0]) : NULL;
}

struct request request_parse(int argc, char **argv, struct target *target)
{
	struct request request = { .output = "perf.data" };

	parse_options(argc, argv, &request, target);
	check_request(&request, target);
	if (target->filters && !target->cpu_wide)
		target->program = find_program(&request);
	if (request.trigger)
		request.program = find_program(&request);
	if (target->cgroup)
		target->cgroup_fd = cgroup_open(target->cgroup);
	return request;
}

void request_free(struct request *request)
{
	free(request->pids);
	free(request->tids);
	free(request->program);
}
