/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORETAP_VERBS_H
#define CORETAP_VERBS_H

#include <getopt.h>

/* Each takes its own name as argv[0], and returns the exit status. */
int status_main(int argc, char **argv);
int record_main(int argc, char **argv);
int report_main(int argc, char **argv);
int script_main(int argc, char **argv);
int check_main(int argc, char **argv);
int export_main(int argc, char **argv);

/*
 * getopt_long() that prints @help and exits for option 'h', and refuses bad
 * options. Unless @letters starts with '+', it refuses operands too.
 */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
		const char *help);

#endif /* CORETAP_VERBS_H */
