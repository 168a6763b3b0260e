#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With either recorder's default buffers, a million calls on each CPU are all kept.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

calls_per_cpu=1000000

# a_long_tour_is_whole coretap|perf per-thread|per-cpu
a_long_tour_is_whole()
{
	local recorder=$1

	find_sinks
	((${#cpus[@]} <= 8)) || skip "needs at most eight CPUs"
	hide_kernel_symbols
	record_steps tour.data "$2" "${tour[@]}"
	need_punctual_timers
	expect_calls coretap tour.data
}

run_cases "a_long_tour_is_whole "{coretap,perf}" "{per-thread,per-cpu}
