#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The verbs that read a recording handle their options as perf does, and report distinguishes
# the entries of a function from a loop back to its start.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

version_is_printed()
{
	run 0 --version
	expect_match '^coretap version ([0-9]|unknown$)' out
}

no_value_is_dropped()
{
	local verb

	generate export_scenarios.py plain
	for verb in report script check; do
		run 2 $verb -i other.data --input perf.data
		expect_match "--input takes one value.*'other.data' and 'perf.data'" err
	done
	run 2 report --symfs . --symfs /
	expect_match '--symfs takes one value' err
	run 2 script --show calls --show branches
	expect_match '--show takes one value' err
	run 2 export --to bolt --dso one --dso two
	expect_match '--dso takes one value' err
	run 0 report -i perf.data -i perf.data
}

a_later_setting_overrides()
{
	generate export_scenarios.py plain
	run 0 export --to folded --threads 1
	mv out wanted
	run 0 export --to folded --threads 2 -o first --threads 1 -o second
	expect_match "--output.*'second' replaces 'first'" err
	expect_match "--threads.*'1' replaces '2'" err
	cmp wanted second
	[ ! -e first ] || fail "export wrote the first file"
}

report_takes_perfs_flags()
{
	generate export_scenarios.py gap
	run 0 report
	mv out table
	run 0 report --stdio
	cmp out table
	run 0 report -q
	expect_file out "$(tail -n +4 table)"
	expect_match gap err
}

a_loop_is_not_an_entry()
{
	local decoder fields='{name}:{calls}:{entries}'

	generate export_scenarios.py loop_at_entry
	for decoder in --threads=1 --full-decoder; do
		run 0 report --json $decoder
		expect_json "*sorted('$fields'.format(**f) for f in r['functions'])" \
			'down:2:2 last:1:1 main:1:1 spin.cold:1:1 spin:500:1'
	done
	run 0 report --entries
	expect_match 'Calls +Entries  Function' out
	expect_match ' 500 +1  spin ' out
	run 0 report
	expect_match ' 500  spin ' out
}

run_cases \
	version_is_printed \
	no_value_is_dropped \
	a_later_setting_overrides \
	report_takes_perfs_flags \
	a_loop_is_not_an_entry
