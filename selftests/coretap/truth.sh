#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What coretap decodes is what the model saw running, instruction for instruction.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

pie_with_libraries_threads_fork_and_exec()
{
	local cpu

	need_model
	load_coretap
	set_knob /proc/sys/kernel/randomize_va_space 2

	boardctl truth start
	coretap record -o family.data -- "$here/family" > family.out
	boardctl truth stop > truth.out
	expect_equal "places that ASLR gave the library" \
		"$(awk '!seen[$3]++' family.out | wc -l)" 2

	# Order is defined on each CPU, not between them.
	mkdir ran decoded
	awk '$3 { exit 1 } { print $2, $4 > ("ran/cpu" $1) }' truth.out ||
		fail "the kernel was traced"
	coretap script -i family.data --show instructions |
		awk '{ print $1, $3 > ("decoded/cpu" $2) }'

	for cpu in "${cpus[@]}"; do
		[ -s "ran/cpu$cpu" ] || fail "nothing was traced on CPU$cpu"
	done
	diff -r ran decoded | head -n 20 || fail "'<' ran, '>' was decoded"

	# The model knows only what it traced, so make sure that was everything.
	expect_calls coretap family.data "$(awk '{ n += $2 } END { print n }' family.out)"
}

run_cases pie_with_libraries_threads_fork_and_exec
