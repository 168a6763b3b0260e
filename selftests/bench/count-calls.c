// SPDX-License-Identifier: GPL-2.0
/*
 * A dlfilter for "perf script --itrace=b" that prints how often tick() returned.
 * Perf would spend far longer on printing each branch than on decoding it.
 */
#include <perf/perf_dlfilter.h>
#include <stdio.h>
#include <string.h>

/* tick() is a NOP and a RET. */
#define RET_OFFSET	4

struct perf_dlfilter_fns perf_dlfilter_fns;

static unsigned long long returns;
static __u64 ret_address;

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	if (!ret_address) {
		const struct perf_dlfilter_al *al = perf_dlfilter_fns.resolve_ip(ctx);

		if (al && al->sym && !strcmp(al->sym, "tick") && al->symoff == RET_OFFSET)
			ret_address = sample->ip;
	}

	returns += ret_address && sample->ip == ret_address;
	return 1;
}

int stop(void *data, void *ctx)
{
	printf("%llu\n", returns);
	return 0;
}
