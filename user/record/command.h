/* SPDX-License-Identifier: GPL-2.0 */
/* The command to be recorded, which waits until its events are open. */
#ifndef CORETAP_COMMAND_H
#define CORETAP_COMMAND_H

#include <sys/types.h>

#include "util/util.h"

struct command {
	char **argv;
	pid_t pid;		/* 0 if there is none, or it has ended */
	int gate;
	int status;
};

/* The file that exec will take for @name, as far as can be told. The caller frees it. */
char *command_path(const char *name);
void command_prepare(struct command *command, char **argv);
/* Returns 0, or the error of exec. */
int command_release(struct command *command);
bool command_has_ended(struct command *command);
/* End it if need be, and tell of a failure. */
void command_finish(struct command *command);

#endif /* CORETAP_COMMAND_H */
