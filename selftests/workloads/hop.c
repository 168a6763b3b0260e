// SPDX-License-Identifier: GPL-2.0
/*
 * One thread calls tick() CALLS times on each CPU in turn.
 *
 * usage: hop CALLS
 */
#include <err.h>
#include <stdlib.h>

#include "workload.h"

int main(int argc, char **argv)
{
	long calls = argc == 2 ? strtol(argv[1], NULL, 0) : 0;

	if (calls <= 0)
		errx(2, "usage: hop CALLS");

	for (int cpu = next_cpu(-1); cpu >= 0; cpu = next_cpu(cpu)) {
		move_to(cpu);
		for (long i = 0; i < calls; i++)
			tick();
	}
	return 0;
}
