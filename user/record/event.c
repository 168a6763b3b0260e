// SPDX-License-Identifier: GPL-2.0
#include "record/event.h"

/* Older headers lack config3, which ends the 136-byte attributes. */
#define CONFIG3_OFFSET		128
#define AUX_ACTION_OFFSET	116

#define AUTOFDO_WINDOW		5000
#define STROBE_MAX		0xffff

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

/* Cuts "NAME/TERMS/MODIFIERS" after NAME, applies the modifiers and returns the terms. */
static char *split_event(struct perf_event_attr *attr, char *text)
{
	char *modifiers = text, *terms;

	strsep(&modifiers, "/");
	terms = strsep(&modifiers, "/");
	if (!modifiers)
		return NULL;
	if (modifiers[strspn(modifiers, "uk")])
		die_usage("the modifiers are u and k, not '%s'", modifiers);
	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.exclude_user = *modifiers && !strchr(modifiers, 'u'),
		.exclude_kernel = *modifiers && !strchr(modifiers, 'k'),
		.exclude_hv = !!*modifiers,
	};
	return terms;
}

/* A term may name a file in events/, which stands for the terms in it. */
static bool apply_named_event(struct perf_event_attr *attr, const char *name)
{
	struct line event = read_line(PMU_DIR "/events/%s", name);

	for (char *terms = event.text; terms && *terms;)
		parse_term(attr, strsep(&terms, ","));
	return event.found;
}

bool event_parse(struct perf_event_attr *attr, const char *text, bool per_cpu)
{
	char *name = xasprintf("%s", text), *terms = split_event(attr, name);
	bool paused = false;

	if (!terms || strcmp(name, CORETAP_PMU_NAME) != 0)
		die_usage("the event must look like " CORETAP_PMU_NAME "/TERMS/MODIFIERS, not '%s'",
			  text);
	attr->type = pmu_type();
	if (per_cpu) {
		set_term(attr, "contextid", 1);
		set_term(attr, "timestamp", all_have_timestamps());
	}
	while (terms && *terms) {
		char *term = strsep(&terms, ",");

		if (!strcmp(term, "aux-action=start-paused"))
			paused = true;
		else if (!strncmp(term, "aux-action", strlen("aux-action")))
			die_usage("the only aux-action of " CORETAP_PMU_NAME " is start-paused");
		else if (!apply_named_event(attr, term))
			parse_term(attr, term);
	}
	free(name);
	return paused;
}

void event_set_action(struct perf_event_attr *attr, enum aux_action action)
{
	const u32 bits = action;

	memcpy((u8 *)attr + AUX_ACTION_OFFSET, &bits, sizeof(bits));
}

static void name_trigger(struct perf_event_attr *attr, const char *name)
{
	static const struct {
		const char *name;
		u32 type, config;
	} known[] = {
		{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
		{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
		{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
		{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
		{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	};
	char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!strcmp(name, known[i].name)) {
			attr->type = known[i].type;
			attr->config = known[i].config;
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		join(&list, ", ", known[i].name);
	die_usage("only one event can be recorded; these can pause or resume it: %s", list);
}

enum aux_action event_parse_trigger(struct perf_event_attr *attr, const char *text)
{
	char *name = xasprintf("%s", text), *terms = split_event(attr, name);
	enum aux_action action = AUX_NONE;
	bool valid = true;

	name_trigger(attr, name);
	while (valid && terms && *terms) {
		const char *term = strsep(&terms, ",");

		if (!strcmp(term, "aux-action=pause"))
			action = AUX_PAUSE;
		else if (!strcmp(term, "aux-action=resume"))
			action = AUX_RESUME;
		else
			valid = !strncmp(term, "period=", strlen("period=")) &&
				parse_u64(term + strlen("period="), &attr->sample_period);
	}
	if (!valid || !action || !attr->sample_period)
		die_usage("'%s' must look like %s/aux-action=pause|resume,period=N/", text, name);
	event_set_action(attr, action);
	free(name);
	return action;
}

static void use_preset(struct perf_event_attr *attr, u64 preset)
{
	if (!apply_named_event(attr, "autofdo"))
		die("--strobe: this driver has neither strobe terms nor the autofdo event");
	set_term(attr, "preset", preset);
}

void event_strobe(struct perf_event_attr *attr, const char *text)
{
	/* By preset. Without one, the in-tree driver takes what configfs holds. */
	static const u16 periods[] = { 0, 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };
	char *first = xasprintf("%s", text), *second = first;
	u64 window, period, preset = 1;

	strsep(&second, ",");
	if (!second && parse_u64(first, &preset) && preset && preset < ARRAY_SIZE(periods)) {
		use_preset(attr, preset);
	} else if (!second || !parse_u64(first, &window) || !parse_u64(second, &period) ||
		   min_u64(window, period) < 2 || max_u64(window, period) > STROBE_MAX) {
		die_usage("--strobe takes WINDOW,PERIOD, each from 2 to %d, or a preset, 1 to 9",
			  STROBE_MAX);
	} else if (read_line(PMU_DIR "/format/strobe_window").found) {
		set_term(attr, "strobe_window", window);
		set_term(attr, "strobe_period", period);
	} else {
		while (preset < ARRAY_SIZE(periods) && periods[preset] != period)
			preset++;
		if (window != AUTOFDO_WINDOW || preset == ARRAY_SIZE(periods))
			die("--strobe: the in-tree driver has only presets: a window of %d, %s",
			    AUTOFDO_WINDOW, "a period of 2, 4, 8, 16, 64, 128, 512, 1024 or 4096");
		use_preset(attr, preset);
	}
	free(first);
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
