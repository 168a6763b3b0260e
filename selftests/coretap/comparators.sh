#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A trace unit's addr_*, ctxid_*, syncfreq and reset files shape a capture without perf.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

everywhere='0 0xffffffffffffffff'

# configure FILE=VALUE...: writes those files of $unit, in order.
configure()
{
	local setting

	for setting; do
		write_file "$unit/${setting%%=*}" "${setting#*=}"
	done
}

# Sets unit to the directory of the last CPU's trace unit, which traces user space.
use_unit()
{
	load_coretap
	need_routes
	((${#cpus[@]} > 1)) || skip "needs two CPUs"
	stay_on_first_cpu
	cpu=${cpus[-1]}
	sink=$(sink_of "$cpu")
	unit=$pmu/cpu$cpu
	(($(< "$unit/nr_addr_cmp") >= 2 && $(< "$unit/numcidc"))) ||
		skip "needs four address comparators and one for context IDs"
	at_exit configure enable_source=0 reset=1 syncfreq=c
	configure "mode=$mode_user_only"
}

# As use_unit, and sets tick and tock to the addresses of those functions, and tick_end and
# tock_end to those of their second and last instructions.
use_functions()
{
	use_unit
	read -r tick tock <<< "$("$steps" where)"
	printf -v tick_end %x $((tick + 4))
	printf -v tock_end %x $((tock + 4))
}

begin_capture()
{
	write_file "$devices/$sink/enable_sink" 0
	write_file "$devices/$sink/enable_sink" 1
	configure enable_source=1
}

end_capture()
{
	configure enable_source=0
	write_file "$devices/$sink/enable_sink" 0
}

# capture STEP...: captures those steps on $cpu.
capture()
{
	at_exit end_capture
	begin_capture
	"$steps" "cpu=$cpu" "$@"
	end_capture
}

# runs_of FUNCTION: prints how often report.json has all of it. Its caller may be out of view.
runs_of()
{
	awk -v RS='}' -v name="\"name\": *\"$1\"" \
		'$0 ~ name { sub(/.*"instructions": */, ""); count += $0 }
		 END { print count / 2 }' report.json
}

# expect_runs TICKS TOCKS
expect_runs()
{
	report_dump "$cpu" "$sink"
	expect_equal "runs of tick() and tock()" "$(runs_of tick) $(runs_of tock)" "$1 $2"
}

ranges_include_and_exclude()
{
	use_functions
	configure "addr_range=$tick $tick_end"
	capture tick=30 tock=20
	expect_runs 30 0
	expect_equal instructions "$(reported instructions)" 60

	configure "addr_range=$everywhere 0" addr_idx=2 "addr_range=$tick $tick_end 1"
	capture tick=30 tock=20
	expect_runs 0 20

	configure reset=0
	capture tick=30 tock=20
	expect_runs 30 20
}

a_range_matches_only_at_its_levels()
{
	use_functions
	configure "addr_range=$tick $tick_end" addr_exlevel_s_ns=0x6f \
		addr_idx=2 "addr_range=$tock $tock_end" \
		addr_idx=3 addr_exlevel_s_ns=0x10
	capture tick=30 tock=20
	expect_runs 30 0
}

# The hardware wants its start and stop addresses in ascending order, and one of these is not.
trace_starts_and_stops()
{
	use_functions
	configure "addr_idx=$1" "addr_start=$tock" "addr_idx=$2" "addr_stop=$tick_end"
	capture tick=5 tock=20 sleep=5 tock=10 tick=30 sleep=5 tick=7 tock=3
	expect_runs 1 33
}

# Neither idle nor a read of the dump starts it again, but the next capture does.
a_stop_alone_ends_the_trace_for_good()
{
	local address

	use_functions
	address=$(awk '$3 == "__arm64_sys_kill" { print $1; exit }' /proc/kallsyms)
	[[ $address == *[1-9a-f]* ]] || skip "needs the kernel's addresses"
	configure mode=0 addr_idx=1 "addr_stop=$address" \
		addr_idx=2 "addr_range=$tick $tick_end"

	at_exit end_capture
	for _ in first second; do
		begin_capture
		"$steps" "cpu=$cpu" tick=10 sleep=5 tick=20 parent=go tick=40 sleep=5 tick=80
		expect_runs 30 0
		"$steps" "cpu=$cpu" tick=160
		end_capture
		expect_runs 30 0
	done
}

filters_outlast_a_loss_of_power()
{
	local work=(tick=5 sleep=5 tock=20 sleep=5 tock=10 tick=30 sleep=5 tick=7)

	need_model
	use_functions
	[ -d "/sys/devices/system/cpu/cpu$cpu/cpuidle/state1" ] ||
		skip "needs an idle state that powers the CPU down"
	configure "addr_start=$tock" addr_idx=1 "addr_stop=$tick_end"
	watch_power_loss work "$(model_name "$(unit_of "$cpu")")"
	capture "${work[@]}"
	expect_power_loss
	expect_runs 1 30
}

# The chosen process runs on $cpu before and after another one, with idle in between.
a_context_id_chooses_a_process()
{
	local chosen

	use_functions
	mkfifo go first second
	"$steps" get=go "cpu=$cpu" tick=30 put=first get=second sleep=5 tick=10 &
	chosen=$!
	configure "ctxid_pid=$(printf %x $chosen)" "addr_range=$everywhere" addr_context=0 \
		addr_ctxtype=ctxid
	at_exit end_capture
	begin_capture
	"$steps" put=go get=first "cpu=$cpu" tock=20 put=second
	wait $chosen
	end_capture
	expect_runs 40 0
	expect_file "$unit/mode" "$mode_user_only"

	# No process has this PID, but all four of its bytes are ignored.
	configure ctxid_masks='f 0' ctxid_pid=7f123456
	capture tock=20
	expect_runs 0 20
}

# capture_with_syncfreq VALUE: sets bytes to the longest run of trace without a synchronisation
# point. The number of such points would vary, as each return from deep idle adds one.
capture_with_syncfreq()
{
	configure "syncfreq=$(printf %x "$1")" "mode=$mode_user_only"
	expect_equal syncfreq $(($(< "$unit/syncfreq"))) "$1"
	capture tick=4000
	cat "/dev/$sink" > dump.bin
	coretap script -i dump.bin --raw --cpu "$cpu" --show packets > listing
	bytes=$(awk '!/^#/ && $2 - sync > most { most = $2 - sync }
		     $3 == "I_ASYNC" { sync = $2 }
		     END { print most + 0 }' listing)
}

syncfreq_sets_the_period()
{
	local syncfreq bytes

	use_unit
	expect_file "$unit/syncfreq" 0xc
	for syncfreq in 8 10; do
		capture_with_syncfreq $syncfreq
		expect_above "bytes at syncfreq $syncfreq" "$bytes" $((2 ** syncfreq * 3 / 4))
		expect_below "bytes at syncfreq $syncfreq" "$bytes" $((2 ** syncfreq * 3 / 2))
	done
	capture_with_syncfreq 0
	expect_above "bytes without a period" "$bytes" $((2 ** 12 * 3 / 2))
}

# expect_shown FILE=CONTENT...
expect_shown()
{
	local setting

	for setting; do
		expect_file "$unit/${setting%%=*}" "${setting#*=}"
	done
}

# expect_refused ERROR-REGEX FILE=VALUE...
expect_refused()
{
	local setting

	for setting in "${@:2}"; do
		expect_bad_write "$unit/${setting%%=*}" "${setting#*=}" "$1"
	done
}

a_comparator_keeps_its_use_until_a_reset()
{
	use_unit
	configure 'addr_range=1000 0x5000 1' addr_exlevel_s_ns=0x4F addr_ctxtype=ctxid \
		addr_instdatatype=instr
	expect_refused 'not permitted' addr_{start,stop,single}=2000
	expect_shown 'addr_range=0x1000 0x5000' addr_exlevel_s_ns=0x4f addr_ctxtype=ctxid
	configure addr_idx=1
	expect_refused 'not permitted' 'addr_range=1 2'
	expect_shown 'addr_cmp_view=addr_cmp[0] range 0x1000 0x5000 exclude ctrl(0x4f04)'

	configure addr_idx=3 addr_single=3000 addr_idx=2
	expect_refused 'not permitted' 'addr_range=1 2'
	configure addr_start=2000 ctxid_pid=1234 'ctxid_masks=1 0'
	expect_refused 'not permitted' addr_stop=3000
	expect_refusal 'not permitted' cat "$unit/addr_stop"
	expect_shown addr_idx=0x2 addr_start=0x2000 ctxid_pid=0x1200 'ctxid_masks=0x1 0x0' \
		'addr_cmp_view=addr_cmp[2] start 0x2000 ctrl(0x0)'

	configure reset=0
	expect_shown addr_idx=0x0 'addr_cmp_view=addr_cmp[0] unused' ctxid_pid=0x0 \
		'ctxid_masks=0x0 0x0' addr_ctxtype=none syncfreq=0x8 "mode=$mode_user_only"
	configure reset=1 addr_stop=3000
	expect_shown mode=0x0 addr_stop=0x3000
}

bad_values_are_refused()
{
	local idr4

	use_unit
	idr4=$(< "$unit/trcidr/trcidr4")
	expect_equal counts "$(($(< "$unit/nr_addr_cmp"))) $(($(< "$unit/numcidc")))" \
		"$((idr4 & 15)) $((idr4 >> 24 & 15))"

	configure 'addr_range=1 2'
	expect_refused 'Invalid argument' "addr_idx=$(printf %x $((2 * (idr4 & 15))))" \
		{ctxid_idx,addr_context}="$(< "$unit/numcidc")" addr_idx=100 \
		addr_range={,1,'2 1','1 2 2','1 2 0 0','1 2x','1 10000000000000000'} \
		addr_instdatatype=data_load addr_ctxtype={vmid,all,} addr_exlevel_s_ns=0x80 \
		ctxid_pid=100000000 ctxid_masks={,'100000000 0','0 0 0'} \
		syncfreq={1,7,15,108} reset={,junk,-1}
	expect_shown 'addr_cmp_view=addr_cmp[0] range 0x1 0x2 include ctrl(0x0)' syncfreq=0xc \
		ctxid_pid=0x0 'ctxid_masks=0x0 0x0'
}

context_ids_are_refused_in_a_pid_namespace()
{
	use_unit
	# shellcheck disable=SC2016
	expect_exit 1 unshare -pf bash -c 'cd "$1"; cat ctxid_pid ctxid_masks; echo 1 > ctxid_pid
		echo 1 0 > ctxid_masks; echo ctxid > addr_ctxtype' bash "$unit"
	expect_equal refusals "$(grep -c 'Invalid argument' err)" 5
	expect_shown ctxid_pid=0x0 'ctxid_masks=0x0 0x0' addr_ctxtype=none
}

run_cases ranges_include_and_exclude a_range_matches_only_at_its_levels \
	"trace_starts_and_stops "{'0 3','3 0'} a_stop_alone_ends_the_trace_for_good \
	filters_outlast_a_loss_of_power a_context_id_chooses_a_process syncfreq_sets_the_period \
	a_comparator_keeps_its_use_until_a_reset bad_values_are_refused \
	context_ids_are_refused_in_a_pid_namespace
