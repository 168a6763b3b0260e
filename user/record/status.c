// SPDX-License-Identifier: GPL-2.0
/* coretap status: each CPU's route, or what stands in the way. */
#include <unistd.h>

#include "record/pmu.h"
#include "verbs.h"

static const char help[] =
	"usage: coretap status\n\n"
	"Show the route from each CPU's trace unit to its sink, or why the CPU cannot\n"
	"trace. The exit status is 1 if none can.\n";

static bool print_cpu(u32 cpu)
{
	struct line route = read_line(PMU_DIR "/cpu%u/route", cpu);
	const char *obstacle = pmu_obstacle(cpu);
	char *rest = route.text;

	printf("CPU%-3u ", cpu);
	if (obstacle) {
		printf("cannot trace: %s\n", obstacle);
		return false;
	}

	fputs(route.found ? "ready  " : "has a trace unit; the driver shows no routes", stdout);
	while (rest) {
		print_text(stdout, strsep(&rest, " "));
		fputs(rest ? " -> " : "\n", stdout);
	}
	return true;
}

static void print_permissions(void)
{
	int level = pmu_paranoia();

	if (!geteuid() || level < 1)
		return;
	printf("kernel.perf_event_paranoid is %d: without CAP_PERFMON you can trace %s\n", level,
	       level > 2 ? "nothing" :
	       level > 1 ? "only your own programs, in user space" : "only your own programs");
}

int status_main(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	unsigned int ready = 0;
	struct cpus present;
	char *sinks;

	next_option(argc, argv, ":h", options, help);
	pmu_type();
	cpus_read(&present, "present");

	sinks = pmu_list("sinks");
	printf("Driver: %s\nSinks:  %s\n", pmu_is_coretap() ? "coretap" : "in-tree", sinks);
	free(sinks);
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (present.has[cpu])
			ready += print_cpu(cpu);
	print_permissions();
	if (!ready)
		die("no CPU can trace");
	return EXIT_SUCCESS;
}
