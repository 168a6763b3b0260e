// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "record/pmu.h"

/* TRCDEVARCH without its architect and revision. */
#define DEVARCH_ID_MASK		0xffff
#define DEVARCH_ID_ETE		0x5a13

struct line read_line(const char *format, ...)
{
	struct line line = {};
	char path[PATH_MAX];
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	file = fopen(path, "re");
	if (!file)
		return line;
	line.found = fgets(line.text, sizeof(line.text), file);
	line.text[strcspn(line.text, "\n")] = '\0';
	fclose(file);
	return line;
}

bool cpus_parse(struct cpus *cpus, const char *list)
{
	char *copy = xasprintf("%s", list), *rest = copy, *item;
	bool valid = true;

	*cpus = (struct cpus){};
	while (valid && (item = strsep(&rest, ","))) {
		const char *from = strsep(&item, "-");
		u64 first, last;

		valid = parse_u64(from, &first) && parse_u64(item ?: from, &last) &&
			first <= last && last < MAX_CPUS;
		while (valid && first <= last)
			cpus->has[first++] = true;
	}
	free(copy);
	return valid;
}

void cpus_read(struct cpus *cpus, const char *which)
{
	if (!cpus_parse(cpus, read_line("/sys/devices/system/cpu/%s", which).text))
		die("cannot tell which CPUs are %s; is /sys mounted?", which);
}

u32 pmu_type(void)
{
	u64 type;

	if (parse_u64(read_line(PMU_DIR "/type").text, &type))
		return type;
	die("this kernel has no " CORETAP_PMU_NAME " PMU; on an Arm board, %s",
	    "load the driver with 'modprobe coretap'");
}

char *pmu_list(const char *directory)
{
	char *path = xasprintf(PMU_DIR "/%s", directory), *list = NULL;
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		char *old = list;

		if (entries[i]->d_name[0] != '.') {
			list = xasprintf("%s%s%s", old ?: "", old ? ", " : "", entries[i]->d_name);
			free(old);
		}
		free(entries[i]);
	}
	free((void *)entries);
	free(path);
	return list ?: xasprintf("none");
}

const char *pmu_obstacle(u32 cpu)
{
	static const char * const reasons[][2] = {
		{ "offline", "it is offline; bring it online" },
		{ "no-route", "firmware describes no route from its trace unit to a sink" },
		{ "forbidden", "firmware or a fuse forbids trace (TRCAUTHSTATUS)" },
		{ "claimed", "a debugger has claimed its trace unit; detach the debugger" },
		{ "stuck", "its trace unit never reports idle; check its clock and power" },
		{ "unsupported", "its trace unit is of a kind that the driver does not support" },
	};
	struct line status = read_line(PMU_DIR "/cpu%u/status", cpu);

	if (!strcmp(read_line("/sys/devices/system/cpu/cpu%u/online", cpu).text, "0"))
		return reasons[0][1];
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (!strcmp(status.text, reasons[i][0]))
			return reasons[i][1];
	if (status.found && strcmp(status.text, "ready") != 0)
		return "the driver says that it is not ready; see the kernel log";
	if (!read_line(PMU_DIR "/cpu%u/trcidr/trcidr0", cpu).found)
		return "no ETMv4 or ETE was found for it; check the device tree or ACPI tables";
	return NULL;
}

bool pmu_read_unit(u32 cpu, struct unit *unit)
{
	static const char * const files[UNIT_VALUES] = {
		[UNIT_IDR0] = "trcidr/trcidr0",
		[UNIT_IDR1] = "trcidr/trcidr1",
		[UNIT_IDR2] = "trcidr/trcidr2",
		[UNIT_IDR8] = "trcidr/trcidr8",
		[UNIT_AUTHSTATUS] = "mgmt/trcauthstatus",
		[UNIT_DEVARCH] = "mgmt/trcdevarch",
	};

	*unit = (struct unit){ .cpu = cpu };
	for (enum unit_value i = UNIT_IDR0; i < UNIT_VALUES; i++)
		if (!parse_u64(read_line(PMU_DIR "/cpu%u/%s", cpu, files[i]).text,
			       &unit->values[i]) && i != UNIT_DEVARCH)
			return false;
	unit->values[UNIT_TRACE_ID] = CORETAP_LEGACY_TRACE_ID(cpu);
	unit->ete = (unit->values[UNIT_DEVARCH] & DEVARCH_ID_MASK) == DEVARCH_ID_ETE;
	if (!parse_u64(read_line(PMU_DIR "/cpu%u/ts_source", cpu).text, &unit->timestamp_source))
		unit->timestamp_source = ~0ULL;
	return true;
}

bool pmu_is_coretap(void)
{
	return !access("/sys/module/coretap", F_OK);
}

int pmu_paranoia(void)
{
	return (int)strtol(read_line("/proc/sys/kernel/perf_event_paranoid").text, NULL, 10);
}
