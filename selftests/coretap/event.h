/* SPDX-License-Identifier: GPL-2.0 */
/* What all C kselftests need: opening an event, and reading and writing sysfs. */
#ifndef EVENT_H
#define EVENT_H

#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <coretap.h>
#include <kselftest_harness.h>

#define PMU		"/sys/bus/event_source/devices/" CORETAP_PMU_NAME
#define DEVICES		"/sys/bus/coresight/devices"
#define NAME_SIZE	32

#define STROBE(window, period)	((window) << CORETAP_CFG1_STROBE_WINDOW_LO | \
				 (period) << CORETAP_CFG1_STROBE_PERIOD_LO)

static inline int open_event(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return syscall(SYS_perf_event_open, attr, pid, cpu, -1, 0);
}

static inline bool kernel_before(const char *release)
{
	struct utsname name;

	return uname(&name) || strverscmp(name.release, release) < 0;
}

static inline bool is_preempt_rt(void)
{
	struct utsname name;

	return !uname(&name) && strstr(name.version, "PREEMPT_RT");
}

static inline bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "r");
	bool found = file && fgets(line, size, file);

	if (file)
		fclose(file);
	return found;
}

/* Returns -1 if the file cannot be read. */
static inline long long read_number(const char *path)
{
	char line[32];

	return read_line(path, line, sizeof(line)) ? strtoll(line, NULL, 0) : -1;
}

static inline bool write_number(const char *path, long long value)
{
	int fd = open(path, O_WRONLY);
	bool done = fd >= 0 && dprintf(fd, "%lld\n", value) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

/* Returns 0 if the event opens, or else the error. */
static inline int try_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = open_event(attr, pid, cpu);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

/* Finds the last name in a CPU's route. */
static inline bool find_sink(int cpu, char name[NAME_SIZE])
{
	char path[PATH_MAX], route[512];

	snprintf(path, sizeof(path), PMU "/cpu%d/route", cpu);
	return read_line(path, route, sizeof(route)) && strchr(route, ' ') &&
	       sscanf(strrchr(route, ' '), "%31s", name) == 1;
}

/*
 * Waits for up to a second, until what has been printed into a pipe has been read.
 * run_kselftest.sh reads it with a program that is slow to start. That program would
 * preempt a case, or under -icount hold it up from another CPU. The case would then
 * seem to make next to no trace, and the driver would copy what it does make.
 */
static inline void wait_until_output_is_read(void)
{
	struct stat output;
	int unread;

	if (fstat(STDOUT_FILENO, &output) || !S_ISFIFO(output.st_mode))
		return;
	for (int ms = 0; ms < 1000 && !ioctl(STDOUT_FILENO, FIONREAD, &unread) && unread; ms++)
		usleep(1000);
}

/* Each case starts here. Returns a disabled event for user space, with the module loaded. */
static inline struct perf_event_attr user_trace(struct __test_metadata *_metadata)
{
	long long type = read_number(PMU "/type");

	if (type < 0 &&
	    !system(getenv("CORETAP_KO") ? "insmod \"$CORETAP_KO\"" : "modprobe coretap"))
		type = read_number(PMU "/type");
	ASSERT_GE(type, 0)
		TH_LOG("there is no cs_etm PMU, and the module does not load");
	wait_until_output_is_read();
	return (struct perf_event_attr) {
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.sample_period = 1,
		.disabled = 1,
		.exclude_kernel = 1,
	};
}

#endif /* EVENT_H */
