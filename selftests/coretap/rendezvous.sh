#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The trace of several busy CPUs on one sink is whole, because they wait for each drain.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# use_shared_sink etr|etf: sets sink to one of that kind that every CPU reaches.
use_shared_sink()
{
	local path

	load_coretap
	need_routes
	((${#cpus[@]} > 2)) || skip "needs CPUs that share a sink"
	set_knob "$strict_sink" 1
	for path in "$pmu/sinks/tmc_$1"*; do
		sink=${path##*/}
		! coretap record -e "cs_etm/@$sink/u" -- "$steps" 2> /dev/null || return 0
	done
	[ "$1" = etr ] || skip "needs CPUs that share an ETF"
	skip "needs CPUs that share an ETR"
}

# on_every_cpu STEP...: prints a command that takes the steps on all CPUs at once.
on_every_cpu()
{
	local cpu

	for cpu in "${cpus[@]}"; do
		echo -n "$steps cpu=$cpu $* & "
	done
	echo wait
}

# record_shared LEVELS COMMAND OPTION...: the recorder has priority, so that it keeps up
# with a small ring.
record_shared()
{
	note_counters
	chrt --reset-on-fork --fifo 2 coretap record -e "cs_etm/@$sink/$1" "${@:3}" -- \
		sh -c "$2" 2> record.err || fail "$(< record.err)"
	cat record.err
	grep . "$devices/$sink"/stats/gaps_*
}

# expect_whole CALLS-ON-EACH-CPU
expect_whole()
{
	expect_calls_or_counted_gaps $(($1 * ${#cpus[@]}))
}

# On PREEMPT_RT, a task that comes back while its sink is closed for a copy counts a gap, as the
# driver cannot tell that the program has not run. No call may be missing even so.
# expect_whole_but_for_deferrals CALLS-ON-EACH-CPU
expect_whole_but_for_deferrals()
{
	coretap report --json > report.json
	expect_equal "calls of tick()" "$(reported_calls tick)" $(($1 * ${#cpus[@]}))
	expect_equal "gaps of other causes" "$(($(rise gaps) - $(rise gaps_shared)))" 0
}

# busy_cpus_keep_every_call KIND [-a]
busy_cpus_keep_every_call()
{
	use_shared_sink "$1"
	record_shared u "$(on_every_cpu sleep=20 wander=100000)" -m ,256K "${@:2}"
	expect_whole 100000
	expect_above "waits for another CPU's drain" "$(rise holds)" 0
}

# On PREEMPT_RT a thread attends, so the event of a task leaves the sink and does not wait.
preempted_programs_keep_every_call()
{
	use_shared_sink "$1"
	record_shared u "$(on_every_cpu sleep=20 wander=100000)" -m ,256K
	[ "$1" = etf ] || expect_whole 100000
	expect_whole_but_for_deferrals 100000
}

each_instruction_is_decoded_once_and_in_order()
{
	local load='meet=meeting wander=2500 meet=meeting' cpu

	use_shared_sink "$1"
	note_counters
	with_truth taskset -c "${cpus[0]}" coretap record -e "cs_etm/@$sink/u" -m ,32K \
		-C "${cpus[1]},${cpus[-1]}" -- \
		sh -c "$steps cpu=${cpus[1]} $load & $steps cpu=${cpus[-1]} $load; wait" \
		2> record.err
	for cpu in "${cpus[1]}" "${cpus[-1]}"; do
		expect_excerpts perf.data "$cpu"
	done
	expect_gaps_reported
	timers_are_punctual || return 0
	expect_equal gaps "$(decoded_gaps)" 0
	expect_above "waits for another CPU's drain" "$(rise holds)" 0
}

# CPUs come to the sink and leave it in the middle of rendezvous and of copies.
tasks_that_sleep_often_keep_every_call()
{
	local work=()

	use_shared_sink "$1"
	for _ in {1..25}; do
		work+=(wander=2000 sleep=0)
	done
	record_shared u "$(on_every_cpu "${work[@]}")"
	if is_preempt_rt; then
		expect_whole_but_for_deferrals 50000
		expect_equal "gaps in stats/" "$(rise gaps)" "$(reported gaps)"
	else
		expect_whole 50000
	fi
}

# continue_reader_after MICROSECONDS: once programs have been throttled for that long, lets
# the process in ./reader go on.
continue_reader_after()
{
	local file=$devices/$sink/stats/waited_us waited enough deadline=$((SECONDS + 60))

	chrt --fifo --pid 3 $BASHPID
	mkfifo never
	read -r waited < "$file"
	enough=$((waited + $1))
	while ((waited < enough && SECONDS < deadline)); do
		read -r -t 0.001 <> never || true
		read -r waited < "$file"
	done
	kill -CONT "$(< reader)"
}

# Together the programs make more trace than all the rings hold, while the reader is stopped.
a_slow_reader_throttles_every_cpu()
{
	local stop="echo \$PPID > reader; kill -STOP \$PPID"

	use_shared_sink etr
	tune reader_wait_ms 10000
	continue_reader_after 12000 &
	record_shared u "$stop; $(on_every_cpu wander=60000)" -m ,256K
	wait $!
	expect_whole 60000
	! timers_are_punctual || expect_above waited_us "$(rise waited_us)" 0
}

# One program makes more trace than its own ring holds, while the reader is stopped.
the_rings_of_a_recording_share_the_trace()
{
	local idler="$steps cpu=${cpus[1]} meet=m meet=m"
	local worker="$steps cpu=${cpus[2]} meet=m wander=50000 meet=m"

	use_shared_sink etr
	tune reader_wait_ms 0
	record_shared u "kill -STOP \$PPID; $idler & $worker; wait; kill -CONT \$PPID" -m ,256K
	expect_calls_or_counted_gaps 50000
	expect_above "bytes of trace" "$(rise bytes)" $((256 * 1024))
}

kernel_trace_has_no_gap_for_a_drain()
{
	use_shared_sink etr
	record_shared uk "$(on_every_cpu wander=100000)" -a
	timers_are_punctual || return 0
	expect_above "waits for another CPU's drain" "$(rise holds)" 0
	expect_equal gaps_shared "$(rise gaps_shared)" 0
}

# With "threadirqs", a tasklet runs in ksoftirqd, which a real-time program keeps from running.
# So it does the thread that PREEMPT_RT uses.
a_cpu_that_does_not_answer_costs_a_counted_gap()
{
	local bursts='wander=150000 sleep=1 wander=150000 sleep=1 wander=150000 sleep=1'

	[[ $(< /proc/cmdline) = *threadirqs* ]] || is_preempt_rt ||
		skip "needs the kernel argument threadirqs"
	use_shared_sink "$1"
	record_shared u "chrt --fifo 1 $steps cpu=${cpus[1]} meet=m quiet=250000 &
			 $steps cpu=${cpus[2]} meet=m $bursts
			 wait; exec $steps cpu=${cpus[1]} sleep=20 tock=5" -a
	coretap report --json > report.json
	expect_above gaps_shared "$(rise gaps_shared)" 0
	expect_equal "gaps in stats/" "$(rise gaps)" "$(reported gaps)"
	expect_equal "calls of tock(), after the last gap" "$(reported_calls tock)" 5
}

# Prints a command that keeps three CPUs busy, with naps for deep idle, until ./enough exists.
until_enough()
{
	local cpu work=()

	for _ in {1..10}; do
		work+=(wander=2000 sleep=2)
	done
	for cpu in "${cpus[@]:0:3}"; do
		echo -n "(until [ -e enough ]; do $steps cpu=$cpu ${work[*]}; echo; done > $cpu.runs) & "
	done
	echo wait
}

# Returns once the sink has been drained at that many more rendezvous.
await_rendezvous()
{
	local file=$devices/$sink/stats/stops stops enough deadline=$((SECONDS + 60))

	read -r stops < "$file"
	enough=$((stops + $1))
	while ((stops < enough)); do
		expect_below "seconds without a rendezvous" $SECONDS $deadline
		sleep 0.01
		read -r stops < "$file"
	done
}

disturb_by_hotplug()
{
	write_file "$(online_file "${cpus[-1]}")" 0
	write_file "$(online_file "${cpus[-1]}")" 1
}

disturb_by_a_second_recording()
{
	coretap record -o second.data -e "cs_etm/@$sink/u" -- "$steps" tock=300 sleep=1 tock=300 \
		2> second.err || expect_match 'the driver reported all of it as lost' second.err
	# The first recording may have kept the sink throughout.
	coretap report -i second.data --json > report.json || expect_match gaps_busy second.err
	expect_equal "calls of the first recording in the second" "$(reported_calls tick)" 0
}

# a_disturbed_recording_is_whole_or_flagged KIND DISTURBANCE
a_disturbed_recording_is_whole_or_flagged()
{
	local recorder calls

	need_hotplug
	use_shared_sink "$1"
	at_exit touch enough
	record_shared u "$(until_enough)" -m ,128K &
	recorder=$!
	for _ in 1 2 3; do
		await_rendezvous 3
		"disturb_by_$2"
	done
	touch enough
	wait $recorder

	calls=$(($(cat ./*.runs | wc -l) * 20000))
	coretap report --json > report.json
	echo "# $1, $2: $(reported_calls tick) of $calls calls, $(reported gaps) gaps," \
	     "$(rise stops) rendezvous" >&3
	expect_equal "calls of the second recording in the first" "$(reported_calls tock)" 0
	expect_below "calls of tick()" "$(reported_calls tick)" $((calls + 1))
	(($(reported gaps))) || expect_equal "calls of tick()" "$(reported_calls tick)" "$calls"
}

# The recorder's events are closed while CPUs wait, and the programs run on.
a_killed_recorder_leaves_the_sink_usable()
{
	use_shared_sink "$1"
	at_exit touch enough
	for _ in 1 2 3; do
		rm -f enough
		coretap record -e "cs_etm/@$sink/u" -m ,128K "${@:2}" -- \
			sh -c "$(until_enough); echo > ended" &
		mkfifo ended
		await_rendezvous 3
		kill -KILL $!
		touch enough
		: < ended
		rm ended
	done
	expect_whole_tour per-cpu "cs_etm/@$sink/u"
}

exec 3>&1
if [ -n "${races:-}" ]; then
	run_cases \
		"a_disturbed_recording_is_whole_or_flagged etr "{hotplug,a_second_recording} \
		"a_disturbed_recording_is_whole_or_flagged etf "{hotplug,a_second_recording} \
		"a_killed_recorder_leaves_the_sink_usable "{"etr -a",etf}
elif [[ $(< /proc/cmdline) = *threadirqs* ]]; then
	run_cases "a_cpu_that_does_not_answer_costs_a_counted_gap "{etr,etf}
elif is_preempt_rt; then
	run_cases "busy_cpus_keep_every_call "{etr,etf}" -a" \
		"preempted_programs_keep_every_call "{etr,etf} \
		'a_cpu_that_does_not_answer_costs_a_counted_gap etr' \
		'tasks_that_sleep_often_keep_every_call etr' \
		'each_instruction_is_decoded_once_and_in_order etr'
elif [ -z "${full:-}" ]; then
	run_cases "busy_cpus_keep_every_call "{"etr -a",etf} \
		'tasks_that_sleep_often_keep_every_call etf' \
		'each_instruction_is_decoded_once_and_in_order etr' \
		a_slow_reader_throttles_every_cpu
else
	run_cases "busy_cpus_keep_every_call "{etr,"etf -a"} \
		'tasks_that_sleep_often_keep_every_call etr' \
		'each_instruction_is_decoded_once_and_in_order etf' \
		the_rings_of_a_recording_share_the_trace kernel_trace_has_no_gap_for_a_drain
fi
