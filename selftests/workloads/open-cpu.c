// SPDX-License-Identifier: GPL-2.0
/*
 * Open an event for a whole CPU, and print the error if there is one. coretap
 * does not ask for a CPU that it knows cannot trace, and stock perf is slow.
 *
 * usage: open-cpu PMU-TYPE CPU
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .sample_period = 1 };

	if (argc != 3)
		errx(2, "usage: open-cpu PMU-TYPE CPU");

	attr.type = atoi(argv[1]);
	if (syscall(SYS_perf_event_open, &attr, -1, atoi(argv[2]), -1, 0) < 0)
		err(1, "CPU%s", argv[2]);
	return 0;
}
