// SPDX-License-Identifier: GPL-2.0
/*
 * Run a command between two switches of a task that once had a trace event, and
 * of a child that inherited only a software event from it.
 *
 * usage: outlive PMU-TYPE COMMAND
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_event(__u32 type, bool inherit)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = type, .inherit = inherit, .disabled = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

int main(int argc, char **argv)
{
	int trace, ready[2], done[2], status;
	pid_t child;
	char byte;

	if (argc != 3)
		errx(2, "usage: outlive PMU-TYPE COMMAND");

	trace = open_event(atoi(argv[1]), false);
	open_event(PERF_TYPE_SOFTWARE, true);
	if (pipe(ready) || pipe(done))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	close(trace);
	close(ready[1]);

	/* Each read ends when the other side closes its pipe. */
	if (!child) {
		close(done[1]);
		return read(done[0], &byte, 1) || usleep(1000);
	}
	if (read(ready[0], &byte, 1) || system(argv[2]))
		errx(1, "'%s' failed", argv[2]);
	close(done[1]);
	return wait(&status) != child || status;
}
