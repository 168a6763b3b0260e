/* SPDX-License-Identifier: GPL-2.0 */
/* What the option parsing of all verbs shares. */
#ifndef CORETAP_OPTIONS_H
#define CORETAP_OPTIONS_H

#include <getopt.h>

/*
 * getopt_long() that prints @help and exits for option 'h', and refuses bad
 * options. A second value for an option that takes one is refused, or replaces the
 * first with a warning. Unless @letters starts with '+', it refuses operands too.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *help);

#endif /* CORETAP_OPTIONS_H */
