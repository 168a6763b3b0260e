// SPDX-License-Identifier: GPL-2.0
/* The syntax of -e: lists and groups of NAME[/TERMS/][:][MODIFIERS]. */
#include "pmu/terms.h"
#include "record/event.h"
#include "record/eventlist.h"
#include "record/eventname.h"

/* Like strsep() on commas, but skips those between slashes or braces. */
static char *next_item(char **list)
{
	bool in_terms = false, in_group = false;
	char *item = *list, *at;

	for (at = item; *at && (*at != ',' || in_terms || in_group); at++) {
		in_terms ^= *at == '/';
		if (*at == '{' || *at == '}')
			in_group = *at == '{';
	}
	*list = *at ? at + 1 : NULL;
	*at = '\0';
	return item;
}

static void apply_modifiers(struct perf_event_attr *attr, const char *own, const char *group)
{
	bool user = strchr(own, 'u') || strchr(group, 'u');
	bool kernel = strchr(own, 'k') || strchr(group, 'k');

	if (own[strspn(own, "uk")])
		die_usage("the modifiers are u and k, not '%s'", own);
	attr->exclude_user = kernel && !user;
	attr->exclude_kernel = user && !kernel;
	attr->exclude_hv = user || kernel;
}

/* What follows "@name=" in @term, or NULL. */
static const char *value_of(const char *term, const char *name)
{
	const char *rest = skip_prefix(term, name);

	return rest && *rest == '=' ? rest + 1 : NULL;
}

static void apply_term(struct file_event *event, const char *pmu, char *term)
{
	const char *rate = value_of(term, "period") ?: value_of(term, "freq");
	const char *action = value_of(term, "aux-action"), *name = value_of(term, "name");
	struct perf_event_attr *attr = &event->attr;

	if (rate) {
		attr->freq = !!value_of(term, "freq");
		if (!parse_u64(rate, &attr->sample_period) || !attr->sample_period ||
		    attr->sample_period >= BIT_ULL(63))
			die_usage("a period or freq must be a number above 0, not '%s'", rate);
	} else if (name && *name) {
		free(event->name);
		event->name = xstrdup(name);
	} else if (!action) {
		term_apply(attr, pmu, term);
	} else if (!strcmp(action, "pause") || !strcmp(action, "resume")) {
		event_set_action(attr, strcmp(action, "pause") ? AUX_RESUME : AUX_PAUSE);
	} else {
		die_usage("the aux-action of '%s' must be pause or resume", event->name);
	}
}

static void add_trace(struct events *events, const struct target *target, struct file_event *event,
		      char *terms)
{
	bool is_timed = !target->per_thread || target->switch_events;

	if (!terms)
		die_usage("the event must look like " CORETAP_PMU_NAME "/TERMS/MODIFIERS, not '%s'",
			  event->name);
	if (events->all[EVENT_TRACE].name)
		die_usage("only one event can be of " CORETAP_PMU_NAME);
	events->start_paused = event_parse(&event->attr, terms, is_timed ? &target->cpus : NULL);
	events->all[EVENT_TRACE] = *event;
}

static void add_counter(struct events *events, struct file_event *event, const char *name,
			char *terms)
{
	struct line pmu;

	if (!eventname_find(&event->attr, name, &pmu))
		die_usage("there is no event or PMU '%s'; see 'perf list hw sw cache pmu'", name);
	while (terms && *terms)
		apply_term(event, pmu.found ? pmu.text : NULL, strsep(&terms, ","));
	if (!event_action(&event->attr))
		*APPEND(events->all, events->count) = *event;
	else if (event->attr.sample_period)
		*APPEND(events->triggers, events->nr_triggers) = *event;
	else
		die_usage("'%s' must look like %s/aux-action=pause|resume,period=N/", event->name,
			  name);
}

/* As in perf, NAME:REST is a tracepoint unless NAME is an event or REST is all modifiers. */
static void refuse_tracepoint(const char *whole, const char *name, const char *rest)
{
	static const char perf_modifiers[] = "ukhpPGHSDIWebR";
	struct perf_event_attr attr = {};
	struct line pmu;

	if (rest[strspn(rest, perf_modifiers)] && !eventname_find(&attr, name, &pmu))
		die_usage("'%s' is a %s, and coretap record takes none; use perf record for it",
			  whole, strcmp(name, "mem") ? "tracepoint" : "breakpoint");
}

/* Whether the two have one name. @SINK counts as the term '@'. */
static bool is_same_term(const char *a, const char *b)
{
	size_t length = strcspn(a, "=");

	return *a == '@' ? *b == '@' : strcspn(b, "=") == length && !strncmp(a, b, length);
}

/* Only the last value of a term counts. Two sinks are refused, since both may be wanted. */
static void check_repeated_terms(const char *terms)
{
	char *copy = xstrdup(terms);
	struct names seen = {};

	for (char *rest = copy; rest;) {
		char *term = strsep(&rest, ",");
		size_t i = seen.count;

		while (i && !is_same_term(seen.all[i - 1], term))
			i--;
		if (i && strcmp(seen.all[i - 1], term) != 0) {
			if (*term == '@')
				die_usage("an event cannot have both '%s' and '%s'",
					  seen.all[i - 1], term);
			tell("a term was given twice, so '%s' replaces '%s'", term,
			     seen.all[i - 1]);
		}
		*APPEND(seen.all, seen.count) = xstrdup(term);
	}
	names_free(&seen);
	free(copy);
}

static void add_event(struct events *events, const struct target *target, char *text,
		      const char *group_modifiers)
{
	struct file_event event = { .name = xstrdup(text) };
	bool has_terms = text[strcspn(text, "/:")] == '/';
	const char *name = strsep(&text, "/:");
	char *terms = has_terms ? strsep(&text, "/") : NULL;

	if (!*name || strpbrk(name, "{}") || (has_terms && !text))
		die_usage("an event must look like NAME:MODIFIERS or NAME/TERMS/, not '%s'",
			  event.name);
	if (terms)
		check_repeated_terms(terms);
	else if (text)
		refuse_tracepoint(event.name, name, text);
	event.attr.size = sizeof(event.attr);
	apply_modifiers(&event.attr, text ? text + (*text == ':') : "", group_modifiers);
	if (!strcmp(name, CORETAP_PMU_NAME))
		add_trace(events, target, &event, terms);
	else
		add_counter(events, &event, name, terms);
}

/* The trace event and its triggers always form their own group, wherever they are listed. */
static void add_group(struct events *events, const struct target *target, char *members)
{
	char *modifiers = strchr(members, '}');
	size_t leader = events->count;

	if (!modifiers)
		die_usage("the group '{%s' lacks its '}'", members);
	*modifiers++ = '\0';
	modifiers += *modifiers == ':';
	if (modifiers[strspn(modifiers, "ukS")])
		die_usage("the modifiers of a group are u, k and S, not '%s'", modifiers);

	while (members)
		add_event(events, target, next_item(&members), modifiers);
	for (size_t i = leader; i < events->count; i++) {
		struct file_event *event = &events->all[i];

		event->member = i > leader;
		if (strchr(modifiers, 'S')) {
			event->attr.sample_type = PERF_SAMPLE_READ;
			event->attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		}
	}
}

void eventlist_parse(struct events *events, const struct target *target, const char *list)
{
	char *copy = xstrdup(list);

	for (char *rest = copy; rest;) {
		char *item = next_item(&rest);

		if (*item == '{')
			add_group(events, target, item + 1);
		else
			add_event(events, target, item, "");
	}
	free(copy);
}
