#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The decoder follows the right code, in the right order, through forged recordings that are
# hard to get from a real run.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# What the programs "one" and "two" of scenarios.py do.
one='1 main, 2 work, 1 main'
two='2 begin, 3 toil, 1 begin'

tid_column=1
cpu_column=2

# expect_flow SCENARIO WANTED [COLUMN]: the runs of instructions in the output of script,
# by function or by another column.
expect_flow()
{
	local got

	forge "$1"
	run 0 script --show instructions
	got=$(awk -v column="${3:-4}" '!/^#/ { sub(/\+.*/, ""); print $column }' out | uniq -c |
	      awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $1, $2 }')
	expect_equal "flow of $1" "$got" "$2"
}

every_form_of_file()
{
	local form

	for form in plain version0 version2 unformatted leading_bytes; do
		expect_flow "$form" "$one"
		expect_file err ""
		run 0 script --show packets
		expect_match I_ATOM out
	done
}

branches_and_calls()
{
	forge plain
	run 0 script
	expect_equal branches "$(cut -d ' ' -f 1-3,5,9 out)" \
		$'7 0 call main+0x0 work+0x0\n7 0 return work+0x4 main+0x4'
	run 0 script --show calls
	expect_equal calls "$(cut -d ' ' -f 4- out)" $'main (one)\nwork (one)'
}

hw_id_names_the_cpu()
{
	expect_flow hw_id "4 1" $cpu_column
}

vmid_names_the_thread()
{
	expect_flow vmid "4 8" $tid_column
}

exec_inside_a_record()
{
	expect_flow exec_inside_a_record "$one, $two"
}

a_later_record_does_not_apply_an_exec_early()
{
	expect_flow exec_then_another_cpu "$one, 2 begin, 3 toil, 3 begin, 3 toil, 1 begin"
}

child_execs_and_parent_does_not()
{
	expect_flow fork_then_exec "$one, $two, $one"
}

library_replaced_inside_a_record()
{
	expect_flow replaced_library "1 load, 2 first, 3 load, 3 second"
	expect_file err ""
}

# replaced_code_is_counted_apart SCENARIO: unlike script, report decodes records out of order.
replaced_code_is_counted_apart()
{
	forge "$1"
	run 0 report --strict
	expect_match ' 2 +[01] +first ' out
	expect_match ' 2 +[01] +second ' out
}

thread_keeps_its_order_across_rings()
{
	expect_flow migration "4 1, 1 0" $cpu_column
}

whole_cpus_merge_by_timestamps()
{
	expect_flow whole_cpus "4 0, 4 1, 4 0" $cpu_column
}

nothing_is_invented_across_a_gap()
{
	expect_flow records_decode_independently "2 main, 2 work, 1 main"
	expect_match '^# gap on CPU0' out
}

every_gap_is_counted_and_reported()
{
	local row scenario instructions cause

	for row in 'records_decode_independently:5:driver lost' overflow:8:FIFO damage:8:damaged \
		   'missing_trace:4:not in the file'; do
		IFS=: read -r scenario instructions cause <<< "$row"
		forge "$scenario"
		run 0 report --json
		expect_json 'r["instructions"], r["gaps"]' "$instructions 1"
		expect_match "1 gap: .*$cause" err
	done
}

lost_records_are_reported()
{
	forge lost_records
	run 0 report --json
	expect_json 'r["lost_records"]' 3
	expect_match '3 side-band records lost' err
}

kernel_without_an_image_is_reported()
{
	forge kernel
	run 0 report --json
	expect_json 'r["undecoded"]' "[{'image': '[kernel]', 'places': 1}]"
	expect_match "no image of the kernel" err
}

names_stay_text()
{
	forge odd_name
	run 0 report --json
	expect_json 'ascii(r["functions"][0]["image"].split("/")[-1])' \
		"'a\"b\\\\c\\x1b[2J\\n\\xff\\xe9'"
	run 0 report
	expect_match '\\x1b\[2J\\x0a\\xff' out
	rm a\"*
	run 1 script
	expect_match '\\x1b\[2J\\x0a\\xff' err
	expect_equal "unescaped bytes" "$(cat out err | tr -d -c '\033\377')" ""
}

gap_flagged_twice_is_one()
{
	forge gap_flagged_twice
	run 0 report --json
	expect_json 'r["instructions"], r["gaps"]' "16 3"
}

trace_ids_are_scoped_by_sink()
{
	forge many_cpus
	run 0 script --show calls
	expect_equal CPUs "$(awk '$4 == "work" { print $2 }' out)" "$(seq 0 127)"
}

records_in_one_block_decode_independently()
{
	local piece

	for piece in 0 1 2; do
		forge one_cut $piece
		run 0 script --show instructions
		cat out >> separate
	done
	expect_count 12 work separate
	forge three_cuts
	run 0 script --show instructions
	diff separate out
}

overflows_have_their_own_count()
{
	forge overflow
	run 0 report --json
	expect_json 'r["gaps"], r["overflows"]' "1 1"
	run 0 script --show packets
	expect_match '1 gap: .*FIFO' err
	forge damage
	run 0 report --json
	expect_json 'r["gaps"], r["overflows"]' "1 0"
}

snapshots_decode_what_was_saved()
{
	forge snapshots
	run 0 report --json
	expect_json 'r["instructions"], r["gaps"], r["trace_bytes"]' "16 0 320"
	expect_file err ""
	run 0 script
	expect_count 2 '^# snapshot on CPU0' out

	# Only loss inside a snapshot is a gap.
	forge wrapped_snapshots
	run 0 report --json
	expect_json 'r["instructions"], r["gaps"]' "16 2"

	forge no_snapshot
	expect_undecodable 'holds no snapshot' perf.data
}

no_branch_is_invented_across_a_filter()
{
	expect_flow filtered "4 work"
	run 0 script
	expect_file out ""
}

cycle_counts_are_shown()
{
	expect_flow cycle_counts "1 main, 2 work, 2 main, 2 work, 1 main"
	expect_equal remarks "$(grep '^#' out)" "# cycles: 7 0 100"
}

memory_does_not_grow_with_the_trace()
{
	local mib peak=()

	for mib in 6 60; do
		forge long_trace $mib
		peak+=("$(python3 -S -c 'import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)' \
			  "$tool" report | tail -n 1)")
	done
	expect_below "peak KiB for ten times the trace" "${peak[1]}" $((peak[0] + 4096))
}

run_cases \
	records_in_one_block_decode_independently \
	overflows_have_their_own_count \
	snapshots_decode_what_was_saved \
	no_branch_is_invented_across_a_filter \
	cycle_counts_are_shown \
	memory_does_not_grow_with_the_trace \
	every_form_of_file \
	branches_and_calls \
	hw_id_names_the_cpu \
	vmid_names_the_thread \
	exec_inside_a_record \
	a_later_record_does_not_apply_an_exec_early \
	child_execs_and_parent_does_not \
	'replaced_code_is_counted_apart '{library_replaced_later,exec_on_shared_sink} \
	library_replaced_inside_a_record \
	thread_keeps_its_order_across_rings \
	whole_cpus_merge_by_timestamps \
	nothing_is_invented_across_a_gap \
	every_gap_is_counted_and_reported \
	gap_flagged_twice_is_one \
	trace_ids_are_scoped_by_sink \
	lost_records_are_reported \
	kernel_without_an_image_is_reported \
	names_stay_text
