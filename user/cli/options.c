// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"
#include "util/util.h"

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
	return option;
}
