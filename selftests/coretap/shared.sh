#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a shared sink, no recording gets another's trace, and what it misses is told.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# expect_only FILE FUNCTION CALLS OTHER-FUNCTION; adds its gaps to $gaps.
expect_only()
{
	local found

	coretap report -i "$1" --json > report.json
	expect_equal "calls of $4() in $1" "$(reported_calls "$4")" 0
	found=$(sed -n 's/^ *"gaps": *\([0-9]*\).*/\1/p' report.json)
	((found)) || expect_equal "calls of $2() in $1, with no gap" "$(reported_calls "$2")" "$3"
	gaps=$((gaps + found))
}

# record_and_separate CPU
record_and_separate()
{
	find_sinks
	sink=${sinks[$1]}
	[ "${sinks[cpus[0]]}" = "${sinks[cpus[-1]]}" ] || skip "needs CPUs that share a sink"
	busy=$(counter "$sink" gaps_busy)
	gaps=0
	record_two tasks "${cpus[0]}" "$1"
	expect_only tick.data tick 500 tock
	expect_only tock.data tock 300 tick
}

tasks_on_two_cpus_are_kept_apart_and_the_loss_is_counted()
{
	record_and_separate "${cpus[-1]}"
	expect_above "gaps in the two files" "$gaps" 0
	expect_above gaps_busy "$(counter "$sink" gaps_busy)" "$busy"
}

tasks_that_take_turns_on_one_cpu_are_kept_apart()
{
	taskset -p -c "${cpus[0]}" $BASHPID
	record_and_separate "${cpus[0]}"
	expect_equal "gaps in the two files" "$gaps" 0
}

run_cases tasks_on_two_cpus_are_kept_apart_and_the_loss_is_counted \
	tasks_that_take_turns_on_one_cpu_are_kept_apart
