#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# coretap record accepts or rejects its arguments before it opens any event. sysfs is a mock.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

pmu=sys/bus/event_source/devices/cs_etm

# Makes a PMU with no trace units, and ./program, which has two functions named twin.
prepare()
{
	export SYSFS_PATH=$PWD/sys
	mkdir -p $pmu/{format,events} sys/devices/system/cpu
	echo 0 | tee sys/devices/system/cpu/{present,online} > /dev/null
	echo 99 > $pmu/type
	echo 2 > $pmu/nr_addr_filters
	echo config:14 > $pmu/format/contextid
	echo config:28 > $pmu/format/timestamp

	echo '.globl _start; _start: nop; twin: nop; last: ret' > a.s
	echo 'twin: ret' > b.s
	aarch64-linux-gnu-gcc -nostdlib -static a.s b.s -o program
}

# rejects STATUS REGEX OPTION...
rejects()
{
	run "$1" record "${@:3}" -- ./program
	expect_match "$2" err
	[ ! -e perf.data ] || fail "record left a file"
}

# accepts OPTION...: the options pass, and record fails only because no CPU can trace.
accepts()
{
	rejects 1 'none of the CPUs can trace' "$@"
}

every_form_of_filter_is_read()
{
	local filter

	prepare
	for filter in 'filter _start' 'filter _start / last @ program' 'filter twin #2' \
		      'filter _start#g/8' 'filter *' 'filter 0x400000/0x100' \
		      'start _start @program stop last' 'filter last,filter twin#1@./program'; do
		accepts --filter "$filter"
	done
}

bad_filters_are_explained()
{
	prepare
	rejects 1 "no function 'absent' in ./program" --filter 'filter absent'
	rejects 1 "no function 'twin#3'" --filter 'filter twin#3'
	rejects 1 "'twin' is ambiguous.*#1 at 0x.*#2 at 0x" --filter 'filter twin'
	rejects 1 'too many filters: 3.* 2' --filter 'start last stop last' --filter 'filter last'
	rejects 1 'cannot open absent' --filter 'filter last @absent'
	rejects 1 'a.s is not an ELF file' --filter 'filter last @a.s'
	rejects 1 'no code at 0x400000.*offset' --filter 'filter 0x400000/4 @program'
	rejects 2 'range from last is empty' --filter 'filter last/_start'
	rejects 2 'range from 0x10 is empty' --filter 'filter 0x10'
	rejects 2 'one address' --filter 'start last/4'
	rejects 2 'cannot read' --filter last
	rejects 2 'cannot read' --filter ''
	rejects 2 'not with -a' -a --filter 'filter last @program'
	rejects 2 'user space is not traced' -e cs_etm//k --filter 'filter last @program'
	cp program 'my program,1'
	rejects 1 "cannot take 'my program,1'" --filter 'filter last @my program,1'
}

strobing_falls_back_to_presets()
{
	prepare
	rejects 1 'neither strobe terms nor' --strobe 5000,8
	echo configid=0x1234 > $pmu/events/autofdo
	echo config2:32-63 > $pmu/format/configid
	echo config:0-3 > $pmu/format/preset
	accepts --strobe 5000,8
	accepts --strobe 9
	accepts -e cs_etm/autofdo,preset=2/u
	rejects 1 'only presets' --strobe 100,8
	for value in 0 10 1,8 5000,65536 '5000,' fast; do
		rejects 2 'takes WINDOW,PERIOD' --strobe "$value"
	done
}

bad_pauses_are_explained()
{
	local paused=(-e cs_etm/aux-action=start-paused/u)

	prepare
	accepts "${paused[@]}" -e cycles/aux-action=resume,period=9/
	rejects 2 'would stay paused' "${paused[@]}"
	rejects 2 'must look like' "${paused[@]}" -e cycles/aux-action=resume/
	rejects 2 'would stay paused' "${paused[@]}" -e cycles
	rejects 2 'only one event' "${paused[@]}" -e cs_etm//k
	rejects 2 'only aux-action' -e cs_etm/aux-action=pause/
}

add_counters()
{
	local cpu=${pmu%/*}/$1

	mkdir -p "$cpu"/{format,events}
	echo 98 > "$cpu/type"
	echo config:0-15 > "$cpu/format/event"
	echo event=0x10 > "$cpu/events/br_mis_pred"
}

every_form_of_event_is_read()
{
	local list

	prepare
	add_counters big
	for list in cycles cycles:u,instructions:k r1f dTLB-load-misses big/event=0x11,period=9/uk \
		    big/br_mis_pred/ br_mis_pred/freq=99/:u 'faults,cs_etm/timestamp=0/k,cs' \
		    '{cycles,big/event=8,name=x/}:uS,{branches}' \
		    '{cs_etm/aux-action=start-paused/,r11/aux-action=resume,period=9/}:u'; do
		accepts -e "$list"
	done
	echo config:12 > $pmu/format/cycacc
	accepts -M ipc,branch-misses
	accepts --code-page-size
	expect_match 'faults is sampled too' err
}

bad_events_are_explained()
{
	prepare
	add_counters big
	add_counters little
	rejects 2 "no event or PMU 'dance'" -e cycles,dance
	rejects 2 "no event or PMU 'rx'" -e rx
	rejects 2 'both big and little' -e br_mis_pred
	rejects 2 "unknown term 'colour'.*has: event" -e big/colour=1/
	rejects 2 "unknown term 'event'.*takes period" -e cycles/event=1/
	rejects 2 'does not fit in 16 bits' -e big/event=0x10000/
	rejects 2 'number above 0' -e cycles/period=0/
	rejects 2 "modifiers are u and k, not 'S'" -e cycles:S
	rejects 2 'modifiers of a group' -e '{cycles}:p'
	rejects 2 "lacks its '}'" -e '{cycles,branches'
	for list in '' 'cycles,' '{}' '{{cycles}' cycles/period=1 cs_etm; do
		rejects 2 'must look like' -e "$list"
	done
	rejects 2 'metrics are ipc and branch-misses' -M speed
	rejects 2 'kcore is for kernel trace' --kcore
}

perfs_spellings_are_accepted()
{
	local options

	prepare
	for options in '-m 128k' '-m 128k,4m' '-m 8 -m ,16M' -Se --snapshot=e -Se65536 -S65536 -q \
		       '-Se cs_etm//u' '-Sm ,1M' "-p $$,$BASHPID" "-p $$ -p $BASHPID" \
		       '-o perf.data -o perf.data'; do
		# shellcheck disable=SC2086 # each is several words
		accepts $options
	done
	rejects 2 'exclude -p' -Sa -p $$
	rejects 2 '-S takes e, a number' --snapshot=x
	rejects 2 '-S takes e, a number' -Se12x
	rejects 2 "process IDs.*not ''" -p $$,
	rejects 1 'no process 2147483647' -p $$,2147483647
	rejects 2 'cannot go through a pipe' --kcore -o -
	rejects 2 "'sched:sched_switch' is a tracepoint" -e sched:sched_switch
	rejects 2 "'mem:0x1000' is a breakpoint" -e mem:0x1000
	rejects 2 "modifiers are u and k, not 'x'" -e cycles:x
	rejects 2 "no event or PMU 'dance'" -e dance:u
}

tasks_times_and_triggers_are_checked()
{
	local options value

	prepare
	mkfifo control ack
	for options in "-t $$,$BASHPID" "--tid $$ --per-thread" '-D 10' '--delay 0-10,20-30' \
		       '-D -1 --control fifo:control,ack' '--control fd:0' --exit-status \
		       --switch-events '--switch-events --per-thread' '-S --trigger last' \
		       '-S --trigger twin#2@program' '-S -a --trigger last'; do
		# shellcheck disable=SC2086 # each is several words
		accepts $options
	done
	rejects 2 '-t traces single threads' -t $$ -p $$
	rejects 2 "thread IDs.*not 'x'" -t x
	rejects 1 'no thread 2147483647' -t 2147483647
	rejects 2 '-G traces a whole cgroup' -G a --per-thread
	rejects 2 '-G takes one cgroup' -G a,b
	for value in '' soon -2 10- 20-10 10-20,15-30 10,20 10-20-30; do
		rejects 2 '--delay takes milliseconds' --delay "$value"
	done
	rejects 2 'would never start' -D -1
	for value in control fifo: pipe:control; do
		rejects 2 '--control takes fifo:' --control "$value"
	done
	rejects 1 'cannot open absent' --control fifo:control,absent
	rejects 1 'a.s is not a FIFO' --control fifo:a.s
	rejects 1 'descriptor 77 is not open for reading' --control fd:77
	rejects 2 'needs timestamps' --switch-events --per-thread -e cs_etm/timestamp=0/u
	rejects 2 'needs -S' --trigger last
	rejects 1 "--trigger: there is no function 'absent'" -S --trigger absent
	rejects 1 "--trigger: 'twin' is ambiguous" -S --trigger twin
	rejects 1 'no instruction at 0x400000' -S --trigger 0x400000
	rejects 2 'only a function in user space' -S --trigger 'schedule@[kernel]'
	for value in '' last@ 'last twin'; do
		rejects 2 'takes SYMBOL or SYMBOL@FILE' -S --trigger "$value"
	done
	run 2 record -a -S --trigger last@program
	expect_match 'needs a command, -p or -t' err
	run 2 record -a --exit-status
	expect_match 'needs a command' err
}

no_value_is_dropped()
{
	prepare
	rejects 2 '--cpu takes one value' -C 0 -C 1
	rejects 2 "both '@a' and '@b'" -e cs_etm/@a,@b/u
}

# overrides REGEX OPTION...: the options pass, with that warning.
overrides()
{
	accepts "${@:2}"
	expect_match "$1" err
}

a_later_setting_overrides()
{
	prepare
	overrides "--output.*'b' replaces 'a'" -o a --output b
	overrides "--output.*'a' replaces 'b'" -o a -o b -o a
	overrides "--copy-images.*'b' replaces 'a'" --copy-images a --copy-images b
	overrides '2048 KiB replaces 1024 KiB' -m ,1M -m ,2M
	overrides '128 KiB replaces 64 KiB' -Se65536 -m ,128k
	overrides "'timestamp=0' replaces 'timestamp'" -e cs_etm/timestamp,timestamp=0/u
	overrides "'period=2' replaces 'period=1'" -e cycles/period=1,period=2/
	# The mock cannot strobe.
	rejects 1 "--strobe.*'2' replaces '1'" --strobe 1 --strobe 2
}

coarse_cycle_counts_are_reported()
{
	prepare
	echo config:12 > $pmu/format/cycacc
	accepts -M ipc
	expect_match 'no cc_threshold, so each cycle count covers 256' err
	rejects 2 'no cc_threshold; it needs Linux 6.3' -e cs_etm/cc_threshold=4/u
	echo config3:0-11 > $pmu/format/cc_threshold
	accepts -M ipc
	expect_no_match cc_threshold err
}

# The header is cut back to the attributes of Linux 5.10.
config3_needs_no_new_headers()
{
	local user=$here/../../user

	prepare
	echo config3:0-11 > $pmu/format/cc_threshold
	mkdir linux
	sed -E '/PERF_ATTR_SIZE_VER([789]|1.)|__u64\s+(config[3-9]|sig_data);/d' \
		/usr/include/linux/perf_event.h > linux/perf_event.h
	gcc -fms-extensions -D_GNU_SOURCE -I. -I"$user" -I"$user/.." -o terms \
		"$user"/pmu/terms.c "$user"/util/{memory,progress,sysfs,text}.c -xc - <<-'EOF'
	#include "pmu/terms.h"
	int main(void)
	{
		struct perf_event_attr attr = {};

		term_set(&attr, "cs_etm", "cc_threshold", 4);
		printf("%zu %zu %llu", sizeof(struct header_event_attr), sizeof(attr),
		       ((u64 *)&attr)[16]);
	}
	EOF
	expect_equal "sizes and config3" "$(./terms)" '120 136 4'
}

triggers_must_count_on_every_cluster()
{
	local pause=aux-action=pause,period=9

	prepare
	echo 0-1 | tee sys/devices/system/cpu/{present,online} > /dev/null
	add_counters big
	echo 0-1 > "${pmu%/*}/big/cpus"
	accepts --per-thread -e cycles/$pause/
	echo 0 > "${pmu%/*}/big/cpus"
	rejects 1 'confine the trace to the CPUs of one PMU' --per-thread -e cycles/$pause/
	rejects 1 'cannot count on CPU1' -e big/event=1,$pause/
	accepts -C 0 -e big/event=1,$pause/
	accepts -e cycles/$pause/
	accepts --per-thread -e task-clock/$pause/
}

run_cases \
	perfs_spellings_are_accepted \
	tasks_times_and_triggers_are_checked \
	no_value_is_dropped \
	a_later_setting_overrides \
	coarse_cycle_counts_are_reported \
	config3_needs_no_new_headers \
	triggers_must_count_on_every_cluster \
	every_form_of_filter_is_read \
	bad_filters_are_explained \
	strobing_falls_back_to_presets \
	bad_pauses_are_explained \
	every_form_of_event_is_read \
	bad_events_are_explained
