// SPDX-License-Identifier: GPL-2.0
/*
 * A random workload that keeps changing which code a path, an address or a TID
 * stands for. The seed fixes each task's steps, and not how tasks interleave.
 *
 * It forks, execs, starts threads, loads libraries at one address, reuses TIDs,
 * enters chroots and PID and mount namespaces, replaces its binaries, and stops
 * the recorder. Some of its binaries have no build ID, and some have the same
 * branches as another.
 *
 * usage: churn SEED [stop] [nested] 3>> LOG 4< STOCK 5< PROC
 *   stop    stop and continue the parent, which is the recorder, at random
 *   nested  the recorder is in a PID namespace, so give each thread one TID of its own
 *   LOG     gets a struct entry for each task and for each series of calls
 *   STOCK   the directory that holds the builds of this program and of its library
 *   PROC    the /proc of the initial PID namespace
 *
 * It works in /tmp/churn, which must not exist.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/types.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "churn.h"

#define HOME		"/tmp/churn"
#define PROGRAM		HOME "/app"
#define STEPS		48
#define MAX_CALLS	60
#define MAX_SLEEP_US	2000
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

enum { LOG_FD = 3, STOCK_FD, GLOBAL_PROC_FD, LOCAL_PROC_FD };

struct entry {
	char global[24];	/* PID/task/TID in the initial PID namespace */
	char local[24];		/* PID/task/TID in the recorder's PID namespace */
	char function[12];	/* the function that was called */
	__u32 calls;		/* number of calls of the function */
};

struct task {
	__u64 random;		/* the state of the task's random numbers */
	unsigned int steps;	/* steps left for the task and its descendants */
	pid_t recorder;		/* the process to stop, or 0 if there is none in reach */
	bool keeps_tids;	/* no TID may be used twice, or change in an exec */
};

struct child {
	struct task task;	/* the state that the child starts with */
	pid_t pid;		/* the child's PID, or 0 if it is a thread */
	pthread_t thread;	/* the child's handle, if it is a thread */
};

static const char * const programs[] = { "churn-a", "churn-b", "churn-c", "churn-d" };
static const char * const libraries[] = { "churn-x.so", "churn-y.so", "churn-z.so" };
static const char * const library_paths[] = { HOME "/one.so", HOME "/two.so" };

/* Held while a library is loaded, so that the next takes its address, and over a fork. */
static pthread_mutex_t loader = PTHREAD_MUTEX_INITIALIZER;

static void run_steps(struct task *task);

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

/* A linear congruential generator, of which only the high bits are used. */
static unsigned int below(struct task *task, unsigned int limit)
{
	task->random = task->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (task->random >> 32) % limit;
}

#define PICK(task, array)	((array)[below(task, ARRAY_SIZE(array))])

static void log_calls(const char *function, unsigned int calls)
{
	struct entry entry = { .calls = calls };

	must(readlinkat(GLOBAL_PROC_FD, "thread-self", entry.global, sizeof(entry.global)), "PROC");
	must(readlinkat(LOCAL_PROC_FD, "thread-self", entry.local, sizeof(entry.local)), "/proc");
	memcpy(entry.function, function, strnlen(function, sizeof(entry.function)));
	must(write(LOG_FD, &entry, sizeof(entry)), "LOG");
}

static void call(struct task *task, const char *(*function)(unsigned int calls))
{
	unsigned int calls = 1 + below(task, MAX_CALLS);

	log_calls(function(calls), calls);
}

static void call_libraries(struct task *task)
{
	unsigned int which = below(task, 2);

	pthread_mutex_lock(&loader);
	for (unsigned int left = 1 + below(task, 3); left; left--) {
		void *library = dlopen(library_paths[which++ % 2], RTLD_NOW);

		if (!library)
			errx(1, "%s", dlerror());
		call(task, dlsym(library, "make_calls"));
		dlclose(library);
	}
	pthread_mutex_unlock(&loader);
}

/* Makes a name in HOME that no other task will choose. snprintf() would swell the trace. */
static void fresh_name(struct task *task, char *name)
{
	name = stpcpy(name, HOME "/");
	for (int i = 0; i < 8; i++)
		*name++ = 'a' + below(task, 26);
	*name = '\0';
}

static void install(struct task *task, const char *build, const char *path)
{
	int from = must(openat(STOCK_FD, build, O_RDONLY | O_CLOEXEC), build), to;
	char name[32];

	/* A child that inherited the descriptor would make an exec fail with ETXTBSY. */
	pthread_mutex_lock(&loader);
	fresh_name(task, name);
	to = must(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755), name);
	/* A child's SIGCHLD can cut the copy short. */
	while (must(sendfile(to, from, NULL, INT_MAX), name))
		;
	close(to);
	close(from);
	pthread_mutex_unlock(&loader);
	must(rename(name, path), path);
}

static void replace_program(struct task *task)
{
	install(task, PICK(task, programs), PROGRAM);
}

static void replace_library(struct task *task)
{
	const char *build = PICK(task, libraries);

	install(task, build, PICK(task, library_paths));
}

static void fill_home(struct task *task)
{
	unsigned int first = below(task, ARRAY_SIZE(libraries));

	replace_program(task);
	for (size_t i = 0; i < ARRAY_SIZE(library_paths); i++)
		install(task, libraries[(first + i) % ARRAY_SIZE(libraries)], library_paths[i]);
}

static void enter_chroot(struct task *task)
{
	char root[32];

	fresh_name(task, root);
	must(mkdir(root, 0755), root);
	must(chroot(root), "chroot");
	must(chdir("/"), "chdir");
	must(mkdir("/tmp", 0755), "/tmp");
	must(mkdir(HOME, 0755), HOME);
	fill_home(task);
}

static void enter_mount_namespace(struct task *task)
{
	must(unshare(CLONE_NEWNS), "unshare");
	/* A chroot's root is not a mount point. */
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) && errno != EINVAL)
		err(1, "cannot make the mounts private");
	must(mount("none", HOME, "tmpfs", 0, NULL), "mount");
	fill_home(task);
}

static void wait_for(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0), "waitpid");
	if (status)
		errx(1, "a child ended with status %#x", status);
}

/* Returns in the first process of the namespace. */
static void enter_pid_namespace(struct task *task)
{
	pid_t pid;

	log_calls("", 0);
	must(unshare(CLONE_NEWPID), "unshare");
	pid = must(fork(), "fork");
	if (pid) {
		wait_for(pid);
		_exit(0);
	}
	task->recorder = 0;
}

/* The next task gets the lowest TID that is free, which another has probably had. */
static void rewind_tids(const struct task *task)
{
	int fd;

	if (task->keeps_tids)
		return;
	fd = must(openat(GLOBAL_PROC_FD, "sys/kernel/ns_last_pid", O_WRONLY), "ns_last_pid");
	must(write(fd, "1", 1), "ns_last_pid");
	close(fd);
}

static void migrate(struct task *task)
{
	unsigned int cpu = below(task, 4);
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

static void signal_recorder(const struct task *task, int signal)
{
	if (task->recorder)
		must(kill(task->recorder, signal), "kill");
}

/* The next program takes over the task, as a letter for each four bits of it. */
static void *exec_program(void *task)
{
	char text[2 * sizeof(struct task) + 1] = "";

	for (size_t i = 0; i < sizeof(text) - 1; i++)
		text[i] = 'a' + (((__u8 *)task)[i / 2] >> i % 2 * 4 & 15);
	execve(PROGRAM, (char *[]){ "app", "resume", text, NULL }, (char *[]){ NULL });
	err(1, PROGRAM);
}

static void resume(struct task *task, const char *text)
{
	for (size_t i = 0; i < 2 * sizeof(*task) && text[i]; i++)
		((__u8 *)task)[i / 2] |= (text[i] - 'a') << i % 2 * 4;
}

static void start_thread(pthread_t *thread, void *(*function)(void *), struct task *task)
{
	errno = pthread_create(thread, NULL, function, task);
	if (errno)
		err(1, "pthread_create");
}

/* Runs the steps of a process. It may leave some to another program. */
static void __attribute__((noreturn)) run_process(struct task *task)
{
	unsigned int later = below(task, 3) ? below(task, task->steps + 1) : 0;
	pthread_t thread;

	task->steps -= later;
	run_steps(task);
	task->steps = later;
	if (!later)
		_exit(0);
	if (below(task, 8) || task->keeps_tids)
		exec_program(task);
	/* A thread that calls exec takes over the TID of its leader. */
	start_thread(&thread, exec_program, task);
	for (;;)
		pause();
}

static void *run_thread(void *task)
{
	run_steps(task);
	return NULL;
}

static void start_child(struct task *task, struct child *child)
{
	child->task = *task;
	child->task.random ^= (__u64)below(task, UINT_MAX) << 16;
	child->task.steps = below(task, task->steps / 2 + 1);
	task->steps -= child->task.steps;
	child->pid = 0;
	if (!below(task, 3)) {
		start_thread(&child->thread, run_thread, &child->task);
		return;
	}

	pthread_mutex_lock(&loader);
	child->pid = must(fork(), "fork");
	pthread_mutex_unlock(&loader);
	if (child->pid)
		return;

	task = &child->task;
	if (!below(task, 4))
		enter_pid_namespace(task);
	if (!below(task, 4))
		enter_mount_namespace(task);
	if (!below(task, 4))
		enter_chroot(task);
	run_process(task);
}

static void end_child(const struct child *child)
{
	if (child->pid)
		wait_for(child->pid);
	else
		pthread_join(child->thread, NULL);
}

/* The context ID of a thread that took over a TID is stale until it has left the CPU. */
static void leave_cpu(void)
{
	struct rusage before, after;

	getrusage(RUSAGE_THREAD, &before);
	/* An interrupt can outlast so short a sleep. */
	do {
		usleep(1);
		getrusage(RUSAGE_THREAD, &after);
	} while (after.ru_nvcsw == before.ru_nvcsw);
}

static void run_steps(struct task *task)
{
	struct child children[STEPS];
	unsigned int count = 0;

	leave_cpu();
	call(task, make_calls);
	while (task->steps) {
		task->steps--;
		switch (below(task, 20)) {
		case 0 ... 3:
			start_child(task, &children[count++]);
			break;
		case 4:
			if (count)
				end_child(&children[--count]);
			rewind_tids(task);
			break;
		case 5 ... 6:
			call_libraries(task);
			break;
		case 7:
			replace_program(task);
			break;
		case 8:
			replace_library(task);
			break;
		case 9 ... 10:
			migrate(task);
			break;
		case 11 ... 12:
			usleep(below(task, MAX_SLEEP_US));
			break;
		case 13 ... 14:
			signal_recorder(task, SIGSTOP);
			break;
		case 15:
			signal_recorder(task, SIGCONT);
			break;
		default:
			call(task, make_calls);
			break;
		}
	}
	while (count)
		end_child(&children[--count]);
}

int main(int argc, char **argv)
{
	struct task task = {};
	int status;
	pid_t pid;

	if (argc < 2)
		errx(2, "usage: churn SEED [stop] [nested] 3>> LOG 4< STOCK 5< PROC");
	if (argc == 3 && !strcmp(argv[1], "resume")) {
		resume(&task, argv[2]);
		run_process(&task);
	}

	task.random = strtoull(argv[1], NULL, 10) * 0x9e3779b97f4a7c15ULL;
	task.steps = STEPS;
	for (int i = 2; i < argc; i++) {
		if (!strcmp(argv[i], "stop"))
			task.recorder = getppid();
		else if (!strcmp(argv[i], "nested"))
			task.keeps_tids = true;
		else
			errx(2, "unknown word '%s'", argv[i]);
	}
	must(dup2(must(open("/proc", O_RDONLY), "/proc"), LOCAL_PROC_FD), "dup2");
	must(mkdir(HOME, 0755), HOME);
	fill_home(&task);
	log_calls("", 0);

	/* This process stays, so that the recorder is continued however the others end. */
	pid = must(fork(), "fork");
	if (!pid)
		run_process(&task);
	must(waitpid(pid, &status, 0), "waitpid");
	signal_recorder(&task, SIGCONT);
	if (!status)
		log_calls("end", 0);
	return !!status;
}
