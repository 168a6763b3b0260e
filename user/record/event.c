// SPDX-License-Identifier: GPL-2.0
#include "record/event.h"

/* Older headers lack config3, which ends the 136-byte attributes. */
#define CONFIG3_OFFSET		128

#define TRCIDR0_TSSIZE(idr0)	((idr0) >> 24 & 0x1f)

/* Where a file in format/ puts a term. */
struct field {
	size_t offset;
	u64 mask;
};

static bool find_field(const char *name, struct field *field)
{
	static const struct {
		const char *name;
		size_t offset;
	} words[] = {
		{ "config", offsetof(struct perf_event_attr, config) },
		{ "config1", offsetof(struct perf_event_attr, config1) },
		{ "config2", offsetof(struct perf_event_attr, config2) },
		{ "config3", CONFIG3_OFFSET },
	};
	struct line format = read_line(PMU_DIR "/format/%s", name);
	char *list = format.text;
	const char *word = strsep(&list, ":");
	struct cpus bits;

	*field = (struct field){};
	/* Bits are listed as CPUs are. As in perf, a whole word is a term too. */
	if (!format.found)
		word = name;
	if (!cpus_parse(&bits, list ?: "0-63"))
		return false;
	for (unsigned int bit = 0; bit < 64; bit++)
		field->mask |= (u64)bits.has[bit] << bit;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(word, words[i].name))
			field->offset = words[i].offset;
	return field->offset && field->offset < sizeof(struct perf_event_attr);
}

static void set_term(struct perf_event_attr *attr, const char *name, u64 value)
{
	struct field field;
	u64 *word;

	if (!find_field(name, &field))
		die_usage("unknown term '%s'; the driver has: %s", name, pmu_list("format"));

	word = (u64 *)attr + field.offset / sizeof(*word);
	*word &= ~field.mask;
	for (u64 mask = field.mask; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	if (value)
		die_usage("the value of '%s' does not fit in %d bit%s", name,
			  __builtin_popcountll(field.mask),
			  plural(__builtin_popcountll(field.mask)));
}

u64 event_term(const struct perf_event_attr *attr, const char *name)
{
	struct field field;
	u64 value = 0, bit = 1;

	if (!find_field(name, &field))
		return 0;
	for (u64 mask = field.mask; mask; mask &= mask - 1, bit <<= 1)
		if (((const u64 *)attr)[field.offset / sizeof(u64)] & mask & -mask)
			value |= bit;
	return value;
}

static void parse_term(struct perf_event_attr *attr, char *term)
{
	const char *name = strsep(&term, "=");
	u64 value = 1;

	if (name[0] == '@') {
		if (term || !parse_u64(read_line(PMU_DIR "/sinks/%s", name + 1).text, &value))
			die("there is no sink named '%s'; the sinks are: %s", name + 1,
			    pmu_list("sinks"));
		name = "sinkid";
	} else if (term && !parse_u64(term, &value)) {
		die_usage("the value of '%s' must be a number, not '%s'", name, term);
	}
	set_term(attr, name, value);
}

static bool all_have_timestamps(void)
{
	struct cpus online;
	struct unit unit;

	cpus_read(&online, "online");
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (online.has[cpu] && !pmu_obstacle(cpu) && pmu_read_unit(cpu, &unit) &&
		    !TRCIDR0_TSSIZE(unit.values[UNIT_IDR0]))
			return false;
	return true;
}

void event_parse(struct perf_event_attr *attr, const char *text, bool per_cpu)
{
	char *copy = xasprintf("%s", text), *modifiers = copy;
	const char *pmu = strsep(&modifiers, "/");
	char *terms = strsep(&modifiers, "/");

	if (strcmp(pmu, CORETAP_PMU_NAME) != 0 || !modifiers)
		die_usage("the event must look like " CORETAP_PMU_NAME "/TERMS/MODIFIERS, not '%s'",
			  text);
	if (modifiers[strspn(modifiers, "uk")])
		die_usage("the modifiers are u and k, not '%s'", modifiers);

	*attr = (struct perf_event_attr){
		.type = pmu_type(),
		.exclude_user = *modifiers && !strchr(modifiers, 'u'),
		.exclude_kernel = *modifiers && !strchr(modifiers, 'k'),
		.exclude_hv = !!*modifiers,
	};
	if (per_cpu) {
		set_term(attr, "contextid", 1);
		set_term(attr, "timestamp", all_have_timestamps());
	}
	while (terms && *terms)
		parse_term(attr, strsep(&terms, ","));
	free(copy);
}

u64 event_trcconfigr(const struct perf_event_attr *attr)
{
	static const struct {
		const char *term;
		u64 bits;
	} effects[] = {
		{ "branch_broadcast", TRCCONFIGR_BB },
		{ "cycacc", TRCCONFIGR_CCI },
		{ "contextid1", TRCCONFIGR_CID },
		{ "contextid2", TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT },
		{ "timestamp", TRCCONFIGR_TS },
		{ "retstack", TRCCONFIGR_RS },
	};
	u64 config = 0;

	for (size_t i = 0; i < ARRAY_SIZE(effects); i++)
		if (event_term(attr, effects[i].term))
			config |= effects[i].bits;
	/* Older drivers have only this name, for CONTEXTIDR_EL1. */
	if (event_term(attr, "contextid") && !(config & TRCCONFIGR_VMID))
		config |= TRCCONFIGR_CID;
	return config;
}
