// SPDX-License-Identifier: GPL-2.0
/* What the option parsing of all verbs shares. */
#include "cli/options.h"
#include "util/util.h"

/* The verb adds up the values of these options. */
static const char * const lists[] = {
	"binary", "comm", "event", "filter", "input", "metrics", "mmap-pages", "pid", "snapshot",
	"tid", NULL
};

/* For these options the last value counts, as in perf, so a script's default can be overridden. */
static const char * const settings[] = {
	"addresses", "axis", "copy-images", "last", "limit", "output", "strobe", "sysfs", "threads",
	"vmlinux", NULL
};

static bool is_among(const char * const *names, const char *name)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

/* Without this check, a second value would silently replace the first. */
static void check_second_value(const struct option *option, int id, const char *value)
{
	static struct given {
		int id;
		char *value;
	} *given;
	static size_t count;
	size_t i = count;

	while (option->name && option->val != id)
		option++;
	if (!option->name || !option->has_arg || !value || is_among(lists, option->name))
		return;
	while (i && given[i - 1].id != id)
		i--;
	if (i && strcmp(given[i - 1].value, value) != 0) {
		if (!is_among(settings, option->name))
			die_usage("--%s takes one value, but was given both '%s' and '%s'",
				  option->name, given[i - 1].value, value);
		tell("--%s was given twice, so '%s' replaces '%s'", option->name, value,
		     given[i - 1].value);
	}
	*APPEND(given, count) = (struct given){ id, xstrdup(value) };
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *help)
{
	int option;

	opterr = 0;
	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == 'h') {
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	}
	if (option == ':')
		die_usage("%s needs a value; see 'coretap %s --help'", argv[optind - 1], argv[0]);
	if (option == '?' && optopt > ' ' && optopt <= '~')
		die_usage("unknown option -%c; see 'coretap %s --help'", optopt, argv[0]);
	if (option == '?')
		die_usage("unknown option %s; see 'coretap %s --help'", argv[optind - 1], argv[0]);
	if (option == -1 && optind < argc && letters[0] != '+')
		die_usage("unexpected argument %s; see 'coretap %s --help'", argv[optind], argv[0]);
	check_second_value(options, option, optarg);
	return option;
}
