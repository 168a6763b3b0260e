// SPDX-License-Identifier: GPL-2.0
/* Why trace was lost, by the counters of the driver's sinks. */
#include "record/session.h"

static const struct {
	const char *counter;
	const char *meaning;
} causes[] = {
	{ "gaps_no_room", "the ring was full; try a larger one (-m ,SIZE), or --filter" },
	{ "gaps_wrap", "the sink filled before it was drained" },
	{ "gaps_busy", "another recording had the sink" },
	{ "gaps_shared", "the sink was drained while other CPUs traced" },
	{ "gaps_fault", "the hardware failed; see the kernel log" },
	{ "gaps_asleep", "the system was suspended" },
};

static u64 read_counter(const struct names *sinks, size_t index)
{
	struct line line = read_line(DEVICES_DIR "/%s/stats/%s",
				     sinks->all[index / ARRAY_SIZE(causes)],
				     causes[index % ARRAY_SIZE(causes)].counter);
	u64 value;

	return parse_u64(line.text, &value) ? value : 0;
}

void loss_watch(struct loss_counters *before)
{
	if (!pmu_is_coretap())
		return;
	before->sinks = read_directory(PMU_DIR "/sinks");
	before->values = xcalloc(before->sinks.count * ARRAY_SIZE(causes), sizeof(u64));
	for (size_t i = 0; i < before->sinks.count * ARRAY_SIZE(causes); i++)
		before->values[i] = read_counter(&before->sinks, i);
}

void loss_explain(const struct loss_counters *before)
{
	bool found = false;

	for (size_t i = 0; i < before->sinks.count * ARRAY_SIZE(causes); i++) {
		u64 now = read_counter(&before->sinks, i);

		if (now <= before->values[i])
			continue;
		tell(DEVICES_DIR "/%s/stats/%s rose by %llu: %s",
		     before->sinks.all[i / ARRAY_SIZE(causes)],
		     causes[i % ARRAY_SIZE(causes)].counter, now - before->values[i],
		     causes[i % ARRAY_SIZE(causes)].meaning);
		found = true;
	}
	if (!before->sinks.count)
		tell("this driver does not count the causes; a larger ring (-m ,SIZE) may help");
	else if (!found)
		tell("no sink counted a cause; see " DEVICES_DIR "/etm*/stats/");
}
