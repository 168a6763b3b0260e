#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The decoder attributes forged trace to the right thread and address space.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

scenario()
{
	generate task_scenarios.py "$@"
}

# expect_calls WANTED: both decoders find these calls of work() and of toil().
expect_calls()
{
	local decoder

	for decoder in --threads=2 --full-decoder; do
		run 0 report --json "$decoder"
		expect_json '*(sum(f["calls"] for f in r["functions"] if f["name"] == name)
				for name in ("work", "toil")), r["undecoded"]' "$1 []"
	done
}

reused_pid()
{
	scenario "$1"
	expect_calls "2 2"
	run 0 script --show calls
	expect_equal calls "$(awk '{ print $4 }' out | paste -s -d ' ')" \
		"child main work child begin toil child main work child begin toil"
}

a_thread_that_moves_inside_a_record_keeps_its_order()
{
	scenario moves
	expect_calls "1 1"
	run 0 script --show calls
	expect_equal calls "$(awk '$1 == 7 { print $2, $4 }' out | paste -s -d ,)" \
		"0 load,0 work,1 load,1 toil"
	expect_file err ""
}

an_unknown_order_is_not_guessed()
{
	scenario "$1"
	run 1 report --strict --json
	expect_json '[f["name"] for f in r["functions"]]' "['load', 'rest']"
	expect_match 'could not be inferred' err
	run 0 script
	expect_match 'stand still, so a thread that moved between CPUs may be out of order' err
}

a_reused_tid_is_not_guessed()
{
	scenario reuse_without_timestamps
	run 1 report --strict
	expect_match 'could not be inferred' err
}

each_doubt_in_a_stretch_is_tested()
{
	scenario two_doubts
	run 0 report --json
	expect_json '[f["name"] for f in r["functions"]]' "['main']"
	expect_match 'could not be inferred' err
}

a_shared_sink_does_not_decide_the_order()
{
	local decoder

	scenario held_back
	for decoder in --threads=1 --full-decoder; do
		run 0 script --show instructions "$decoder"
		expect_equal order "$(awk '{ print $2, $4 }' out | paste -s -d ,)" \
			"0 main+0x0,0 work+0x0,0 work+0x4,1 main+0x4,1 main+0x8"
	done
}

a_thread_that_execs_becomes_its_leader()
{
	scenario exec_from_a_thread
	expect_calls "1 1"
}

a_signal_at_a_clone_starts_no_thread()
{
	scenario signal_at_clone
	expect_calls "1 1"
}

an_unknown_system_call_starts_no_thread()
{
	scenario unseen_system_call
	run 0 script --show calls
	expect_equal calls "$(awk '{ print $4 }' out | paste -s -d ' ')" "child main after work"
}

a_cpu_wide_recording_is_recognised()
{
	scenario "$1"
	run 0 script --show instructions
	expect_equal "TIDs and CPUs" "$(awk '!/^#/ { print $1, $2 }' out | uniq -c | xargs)" \
		"5 7 0 5 7 1"
	expect_match '\[unmapped\]' err
}

damaged_first_mappings()
{
	scenario simpleperf cut
	expect_undecodable 'is damaged: the record at byte' perf.data
}

mappings_overlap_and_are_inherited()
{
	scenario layers > wanted
	run 0 script --show instructions
	awk '!/^#/ { print $1, $4, $5 }' out | diff wanted - | head
}

# Prints the process, the thread and their names, for each track of the timeline.
tracks()
{
	run 0 export --to perfetto -o timeline
	python3 -S -c 'import json
events = json.load(open("timeline"))["traceEvents"]
names = {(e["name"], e["pid"], e["tid"] * (e["name"] == "thread_name")): e["args"]["name"]
         for e in events if e["ph"] == "M"}
for pid, tid in sorted({(e["pid"], e["tid"]) for e in events}):
    print(pid, tid, names["process_name", pid, 0] + "/" + names["thread_name", pid, tid], end=", ")'
}

threads_have_names_and_a_process()
{
	scenario named_threads
	tracks > got
	expect_file got "7 7 name/name, 7 8 name/io;pool, 7 9 name/name, 7 10 name/io;pool, "
	run 0 export --to folded -o stacks
	expect_equal stacks "$(sort stacks | paste -s -d ,)" \
		'name;io\x3bpool;main 6,name;io\x3bpool;main;work 4,name;main 6,name;main;work 4'
}

each_lifetime_has_a_track()
{
	scenario reuse
	tracks > got
	expect_equal tracks "$(sed 's| name/name||g' got)" \
		"8 8, 20000000 20000000, 20000001 20000001, 20000002 20000002, "
}

run_cases "reused_pid "{reuse,killed,two_cpus,kernel_threads,in_a_task} \
	a_thread_that_moves_inside_a_record_keeps_its_order \
	"an_unknown_order_is_not_guessed moves_"{without_timestamps,with_timestamps_of_0} \
	"an_unknown_order_is_not_guessed moves_with_"{0_on_one_cpu,a_stopped_clock} \
	a_reused_tid_is_not_guessed a_shared_sink_does_not_decide_the_order \
	a_thread_that_execs_becomes_its_leader each_doubt_in_a_stretch_is_tested \
	a_signal_at_a_clone_starts_no_thread an_unknown_system_call_starts_no_thread \
	"a_cpu_wide_recording_is_recognised "{no_switch_records,simpleperf} damaged_first_mappings \
	mappings_overlap_and_are_inherited threads_have_names_and_a_process \
	each_lifetime_has_a_track
