// SPDX-License-Identifier: GPL-2.0
/* coretap status: each CPU's route, or what stands in the way. */
#include <unistd.h>

#include "cli/options.h"
#include "pmu/pmu.h"
#include "status/status.h"
#include "verbs.h"

#define OPTION_DOT	0x100
#define DT_ETM4		"arm,coresight-etm4x"
#define DT_ETE		"arm,embedded-trace-extension"
#define ACPI_ETM4	"ARMHC500"

static const char help[] =
	"usage: coretap status [--dot]\n\n"
	"Show the route from each CPU's trace unit to its sink, or why the CPU cannot\n"
	"trace, and why any sink is refused. The exit status is 1 if no CPU can trace.\n\n"
	"      --dot              print the graph for Graphviz; default routes are bold\n";

static bool bus_has_unit(const char *bus)
{
	struct names devices = read_directory("/sys/bus/%s/devices", bus);
	bool found = false;

	for (size_t i = 0; i < devices.count && !found; i++) {
		const char *name = devices.all[i];
		struct line kind = read_line("/sys/bus/%s/devices/%s/of_node/compatible",
					     bus, name);

		/* The binding for system registers only adds a suffix. */
		found = !strncmp(kind.text, DT_ETM4, strlen(DT_ETM4)) ||
			!strcmp(kind.text, DT_ETE) || !strncmp(name, ACPI_ETM4, strlen(ACPI_ETM4));
	}
	names_free(&devices);
	return found;
}

/* The buses show what firmware describes, even without a driver. */
static void print_firmware(void)
{
	const char *lack = "neither a device tree nor ACPI tables describe a trace unit";

	if (bus_has_unit("amba") || bus_has_unit("platform") || bus_has_unit("acpi"))
		return;
	if (read_line("/sys/firmware/devicetree/base/compatible").found)
		lack = "the device tree describes no trace unit (" DT_ETM4 ",\n"
		       "        " DT_ETM4 "-sysreg or " DT_ETE ") that is enabled";
	else if (read_line("/sys/firmware/acpi/pm_profile").found)
		lack = "the ACPI tables describe no trace unit (" ACPI_ETM4 ")";
	printf("Firmware: %s;\n"
	       "        add the board's CoreSight nodes, or enable trace in its firmware\n", lack);
}

static void print_in_tree(void)
{
	struct names holders = read_directory("/sys/module/coresight/holders");

	if (!module_is_loaded("coresight")) {
		puts("Driver: in-tree, built in; coretap needs CONFIG_CORESIGHT=m or n");
		return;
	}
	fputs("Driver: in-tree; for coretap, remove its modules with 'rmmod ", stdout);
	for (size_t i = 0; i < holders.count; i++) {
		print_text(stdout, holders.all[i]);
		putchar(' ');
	}
	puts("coresight', then 'modprobe coretap'");
	names_free(&holders);
}

static void print_driver(void)
{
	if (pmu_is_coretap())
		puts("Driver: coretap");
	else if (pmu_exists() || module_is_loaded("coresight"))
		print_in_tree();
	else
		puts("Driver: none; the module is not loaded, so run 'modprobe coretap'");
}

static bool print_cpu(u32 cpu, const struct cpus *dump_sources)
{
	struct line route = read_line(PMU_DIR "/cpu%u/route", cpu);
	char *held = pmu_dump_obstacle(dump_sources, cpu);
	const char *obstacle = pmu_obstacle(cpu) ?: held;
	char *rest = route.text;

	printf("CPU%-3u ", cpu);
	if (obstacle) {
		fputs("cannot trace: ", stdout);
		print_text(stdout, obstacle);
		fputs(route.text[0] ? "\n       route  " : "", stdout);
		free(held);
	} else {
		fputs(route.found ? "ready  " : "has a trace unit; the driver shows no routes",
		      stdout);
	}
	while (rest) {
		print_text(stdout, strsep(&rest, " "));
		fputs(rest ? " -> " : "\n", stdout);
	}
	return !obstacle;
}

/* The driver words the reason, to follow the sink's name. */
static void print_refusals(void)
{
	struct names devices = read_directory(DEVICES_DIR);

	for (size_t i = 0; i < devices.count; i++) {
		struct line reason = read_line(DEVICES_DIR "/%s/refusal", devices.all[i]);

		if (!reason.text[0])
			continue;
		fputs("Unused: ", stdout);
		print_text(stdout, devices.all[i]);
		putchar(' ');
		print_text(stdout, reason.text);
		putchar('\n');
	}
	names_free(&devices);
}

/* Returns whether any can trace. */
static bool print_cpus(void)
{
	struct cpus present, dump_sources;
	char *sinks = pmu_list("sinks");
	bool any = false;

	fputs("Sinks:  ", stdout);
	print_text(stdout, sinks);
	putchar('\n');
	free(sinks);
	print_refusals();

	cpus_read(&present, "present");
	pmu_dump_sources(&dump_sources);
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (present.has[cpu])
			any |= print_cpu(cpu, &dump_sources);
	return any;
}

static void print_permissions(void)
{
	int level = pmu_paranoia();

	if (!geteuid() || level < 1)
		return;
	printf("kernel.perf_event_paranoid is %d: without CAP_PERFMON you can trace %s;\n"
	       "        for more, run as root, or 'sysctl kernel.perf_event_paranoid=%d'\n", level,
	       level > 2 ? "nothing" :
	       level > 1 ? "only your own programs, in user space" : "only your own programs",
	       level > 2 ? 2 : level - 1);
}

int status_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "dot", no_argument, NULL, OPTION_DOT },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	bool dot = false, any;

	while (next_option(argc, argv, ":h", options, help) == OPTION_DOT)
		dot = true;
	if (dot) {
		print_dot();
		return EXIT_SUCCESS;
	}

	print_driver();
	if (!pmu_exists()) {
		print_firmware();
		die("no CPU can trace: this kernel has no " CORETAP_PMU_NAME " PMU");
	}
	any = print_cpus();
	if (!any)
		print_firmware();
	print_permissions();
	if (!any)
		die("no CPU can trace");
	return EXIT_SUCCESS;
}
