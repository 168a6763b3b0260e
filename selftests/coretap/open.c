// SPDX-License-Identifier: GPL-2.0
/* What perf_event_open() accepts and refuses, and what it logs when it refuses. */
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "event.h"

#define CONFIG(name)	(1ULL << CORETAP_CFG_##name)
/* A little more than the interval of the driver's rate limit. */
#define LOG_INTERVAL_US	5100000

static long long read_trcidr(int cpu, int number)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU "/cpu%d/trcidr/trcidr%d", cpu, number);
	return read_number(path);
}

static bool is_sink_id(unsigned int id)
{
	bool found = false;
	glob_t sinks;

	if (glob(PMU "/sinks/*", 0, NULL, &sinks))
		return false;
	for (size_t i = 0; i < sinks.gl_pathc; i++)
		found |= read_number(sinks.gl_pathv[i]) == id;
	globfree(&sinks);
	return found;
}

static bool logged(int kmsg, const char *text)
{
	char record[1024];
	ssize_t size;

	while ((size = read(kmsg, record, sizeof(record) - 1)) > 0) {
		record[size] = '\0';
		if (strstr(record, text))
			return true;
	}
	return false;
}

FIXTURE(event) {
	struct perf_event_attr attr;
	int cpu;
	int kmsg;
};

FIXTURE_SETUP(event)
{
	self->attr = user_trace(_metadata);
	self->cpu = sched_getcpu();
	self->kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	ASSERT_GE(self->kmsg, 0);
	ASSERT_EQ(lseek(self->kmsg, 0, SEEK_END), 0);
}

FIXTURE_TEARDOWN(event)
{
	close(self->kmsg);
}

TEST_F(event, opens_for_a_task_a_cpu_or_both)
{
	EXPECT_EQ(try_open(&self->attr, 0, -1), 0);
	EXPECT_EQ(try_open(&self->attr, -1, self->cpu), 0);
	self->attr.inherit = 1;
	EXPECT_EQ(try_open(&self->attr, 0, self->cpu), 0);
}

TEST_F(event, unknown_sink_is_refused)
{
	self->attr.config2 = 1;
	while (is_sink_id(self->attr.config2))
		self->attr.config2++;

	EXPECT_EQ(try_open(&self->attr, 0, -1), ENXIO);
	EXPECT_TRUE(logged(self->kmsg, "coretap: perf: "));
	EXPECT_EQ(try_open(&self->attr, -1, self->cpu), ENXIO);
}

TEST_F(event, features_are_refused_if_the_unit_lacks_them)
{
	static const struct {
		__u64 config;
		int trcidr;
		long long present;
	} features[] = {
		{ CONFIG(BRANCH_BROADCAST), 0, 1 << 5 },
		{ CONFIG(CYCACC), 0, 1 << 7 },
		{ CONFIG(RETSTACK), 0, 1 << 9 },
		{ CONFIG(TIMESTAMP), 0, 0x1f << 24 },
		{ CONFIG(CONTEXTID1), 2, 0x1f << 5 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		long long id = read_trcidr(self->cpu, features[i].trcidr);
		bool present = id & features[i].present;

		ASSERT_GE(id, 0);
		self->attr.config = features[i].config;
		EXPECT_EQ(try_open(&self->attr, 0, self->cpu), present ? 0 : EINVAL)
			TH_LOG("config %#llx", self->attr.config);
		EXPECT_EQ(logged(self->kmsg, " lacks "), !present);
	}
}

TEST_F(event, stall_needs_stallctl_and_sysstall)
{
	bool can_stall = (read_trcidr(self->cpu, 3) >> 26 & 3) == 3;

	self->attr.config1 = 1ULL << CORETAP_CFG1_STALL;
	EXPECT_EQ(try_open(&self->attr, 0, self->cpu), can_stall ? 0 : EINVAL);
	EXPECT_EQ(logged(self->kmsg, "stall its core"), !can_stall);
}

TEST_F(event, contextid2_needs_a_kernel_at_el2)
{
	char format[32];

	/* "contextid" is an alias of the one that holds the PID. */
	ASSERT_TRUE(read_line(PMU "/format/contextid", format, sizeof(format)));
	self->attr.config = CONFIG(CONTEXTID2);
	if (atoi(format + strlen("config:")) == CORETAP_CFG_CONTEXTID2) {
		EXPECT_EQ(try_open(&self->attr, 0, self->cpu), 0);
	} else {
		EXPECT_EQ(try_open(&self->attr, 0, self->cpu), EINVAL);
		EXPECT_TRUE(logged(self->kmsg, "coretap: perf: "));
	}
}

TEST_F(event, reserved_config_bits_are_refused)
{
	const __u64 defined = CONFIG(BRANCH_BROADCAST) | CONFIG(CYCACC) | CONFIG(CONTEXTID1) |
			      CONFIG(CONTEXTID2) | CONFIG(TIMESTAMP) | CONFIG(RETSTACK);

	for (int bit = CORETAP_CFG_PRESET_HI + 1; bit < 64; bit++) {
		self->attr.config = 1ULL << bit;
		if (self->attr.config & defined)
			continue;
		EXPECT_EQ(try_open(&self->attr, 0, -1), EINVAL)
			TH_LOG("bit %d", bit);
	}
	EXPECT_TRUE(logged(self->kmsg, "coretap: perf: "));

	self->attr.config = 0;
	for (int bit = CORETAP_CFG1_STALL + 1; bit < 64; bit++) {
		self->attr.config1 = 1ULL << bit;
		EXPECT_EQ(try_open(&self->attr, 0, -1), EINVAL)
			TH_LOG("bit %d of config1", bit);
	}
	EXPECT_TRUE(logged(self->kmsg, "are set in config1"));

	/* That took half of the lines that the rate limit allows, which later tests may need. */
	usleep(LOG_INTERVAL_US);
}

TEST_F(event, bad_strobes_presets_and_configids_are_refused)
{
	enum { NONE, AUTOFDO, UNKNOWN };
	static const struct {
		int id;
		__u64 preset, window, period;
		const char *complaint;
	} strobes[] = {
		{ NONE, 0, 2, 2, NULL },
		{ NONE, 0, 65535, 65535, NULL },
		{ AUTOFDO, 0, 0, 0, NULL },
		{ AUTOFDO, 9, 0, 0, NULL },
		{ AUTOFDO, 1, 300, 0, NULL },
		{ NONE, 0, 500, 0, "2 or more" },
		{ NONE, 0, 0, 10, "2 or more" },
		{ NONE, 0, 1, 10, "2 or more" },
		{ AUTOFDO, 0, 0, 1, "2 or more" },
		{ NONE, 1, 0, 0, "preset 1 " },
		{ AUTOFDO, 10, 0, 0, "preset 10 " },
		{ AUTOFDO, 15, 0, 0, "preset 15 " },
		{ UNKNOWN, 0, 0, 0, "no configuration" },
	};
	__u64 ids[] = { [UNKNOWN] = 0 };
	char line[32];

	if ((read_trcidr(self->cpu, 5) >> 28 & 7) < 2)
		SKIP(return, "needs a trace unit with two counters");
	ASSERT_TRUE(read_line(PMU "/events/autofdo", line, sizeof(line)));
	ids[AUTOFDO] = strtoull(line + strlen("configid="), NULL, 0);
	ids[UNKNOWN] = ids[AUTOFDO] ^ 1;

	for (size_t i = 0; i < ARRAY_SIZE(strobes); i++) {
		const char *complaint = strobes[i].complaint;

		self->attr.config = strobes[i].preset << CORETAP_CFG_PRESET_LO;
		self->attr.config1 = STROBE(strobes[i].window, strobes[i].period);
		self->attr.config2 = ids[strobes[i].id] << CORETAP_CFG2_CONFIGID_LO;
		EXPECT_EQ(try_open(&self->attr, 0, self->cpu), complaint ? EINVAL : 0)
			TH_LOG("row %zu", i);
		EXPECT_EQ(logged(self->kmsg, complaint ?: "coretap: perf: "), !!complaint)
			TH_LOG("row %zu", i);
	}
}

/*
 * Sets @count filters on this program. Returns 0, or else the error. Given a
 * path through /proc, the perf core would take two of its locks in the wrong order.
 */
static int try_filters(int fd, const char *filter, int count)
{
	static char text[32 * PATH_MAX], program[PATH_MAX];
	char *end = text;

	if (!realpath("/proc/self/exe", program))
		return errno;
	while (count--)
		end += sprintf(end, "%s@%s ", filter, program);
	return ioctl(fd, PERF_EVENT_IOC_SET_FILTER, text) ? errno : 0;
}

TEST_F(event, bad_filters_are_refused)
{
	int pairs = read_trcidr(self->cpu, 4) & 0xf;
	int most = read_number(PMU "/nr_addr_filters");
	int fd = open_event(&self->attr, 0, -1);

	ASSERT_GE(fd, 0);
	if (!pairs)
		SKIP(return, "needs a trace unit with address comparators");

	EXPECT_EQ(try_filters(fd, "start 0x100/0x10", 1), EOPNOTSUPP);
	EXPECT_TRUE(logged(self->kmsg, "not a range"));
	EXPECT_EQ(try_filters(fd, "stop 0x100/0x10", 1), EOPNOTSUPP);
	EXPECT_TRUE(logged(self->kmsg, "not a range"));
	EXPECT_EQ(try_filters(fd, "filter 0x100/0x10", pairs + 1), EOPNOTSUPP);
	EXPECT_TRUE(logged(self->kmsg, "comparators"));
	EXPECT_EQ(try_filters(fd, "start 0x100", most + 1), EOPNOTSUPP);
	EXPECT_TRUE(logged(self->kmsg, "comparators"));
	EXPECT_EQ(try_filters(fd, "filter 0x100", 1), EINVAL);

	/* The event is none the worse, and takes as many as the unit can hold. */
	EXPECT_EQ(try_filters(fd, "filter 0x100/0x10", pairs), 0);
	close(fd);
}

TEST_HARNESS_MAIN
