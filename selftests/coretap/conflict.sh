#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module will not load beside the in-tree stack, and says what to remove.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

refuses_beside_the_intree_stack()
{
	need_intree coresight
	displace_coretap
	modprobe coresight
	at_exit modprobe -r coresight

	mark_log
	expect_refusal 'Device or resource busy' load_coretap
	expect_log 'coretap: .*(rmmod|modprobe -r|remove).*coresight'
	[ -d "$pmu" ] || fail "the refusal took the in-tree PMU away"
}

traces_once_it_is_removed()
{
	need_intree coresight
	load_coretap
	coretap record -o hop.data --per-thread -- "${hop[@]}"
	expect_calls coretap hop.data
}

run_cases refuses_beside_the_intree_stack traces_once_it_is_removed
