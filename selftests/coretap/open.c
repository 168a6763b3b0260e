// SPDX-License-Identifier: GPL-2.0
/* What perf_event_open() accepts and refuses, and what it logs when it refuses. */
#include <fcntl.h>
#include <glob.h>
#include <sched.h>

#include "event.h"

#define CONFIG(name)	(1ULL << CORETAP_CFG_##name)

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

	/* The low byte holds presets and intervals in the in-tree driver. */
	for (int bit = 8; bit < 64; bit++) {
		self->attr.config = 1ULL << bit;
		if (self->attr.config & defined)
			continue;
		EXPECT_EQ(try_open(&self->attr, 0, -1), EINVAL)
			TH_LOG("bit %d", bit);
	}
	EXPECT_TRUE(logged(self->kmsg, "coretap: perf: "));
}

TEST_HARNESS_MAIN
