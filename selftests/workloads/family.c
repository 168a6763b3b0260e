// SPDX-License-Identifier: GPL-2.0
/*
 * Three threads, a forked child and a child that execs all call tick() in a
 * shared library, each a different number of times. They visit the CPUs in
 * the same order and yield often, so their trace is interleaved in each sink.
 *
 * Each prints "TID CALLS ADDRESS-OF-TICK" when it is done.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define ROUNDS	4

/* The values are the calls that each makes in a round. */
enum member {
	LEADER = 11,
	FIRST_THREAD = 13,
	SECOND_THREAD = 17,
	FORKED = 19,
	EXECED = 23,
};

static void work(enum member member)
{
	int calls = 0;

	for (int cpu = next_cpu(-1); cpu >= 0; cpu = next_cpu(cpu)) {
		move_to(cpu);
		for (int round = 0; round < ROUNDS; round++) {
			for (unsigned int i = 0; i < member; i++, calls++)
				tick();
			sched_yield();
		}
	}
	dprintf(STDOUT_FILENO, "%d %d %lx\n", gettid(), calls, (unsigned long)tick);
}

static void *thread_main(void *member)
{
	work((uintptr_t)member);
	return NULL;
}

static pthread_t start_thread(enum member member)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, thread_main, (void *)(uintptr_t)member))
		errx(1, "cannot start a thread");
	return thread;
}

static void start_child(enum member member)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return;

	if (member == EXECED) {
		roam();
		execl("/proc/self/exe", "family", "child", NULL);
		err(1, "exec");
	}
	work(member);
	_exit(0);
}

int main(int argc, char **argv)
{
	pthread_t first, second;
	int status;

	(void)argv;
	if (argc > 1) {
		work(EXECED);
		return 0;
	}

	move_to(next_cpu(-1));
	start_child(FORKED);
	start_child(EXECED);
	first = start_thread(FIRST_THREAD);
	second = start_thread(SECOND_THREAD);
	work(LEADER);

	pthread_join(first, NULL);
	pthread_join(second, NULL);
	while (wait(&status) > 0)
		if (status)
			errx(1, "a child failed with status %#x", status);
	return 0;
}
