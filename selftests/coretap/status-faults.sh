#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "coretap status --test" names the cause of each fault that the model can inject,
# and passes under those that the driver survives.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# model_part unit|sink|link|catu|firmware: prints the model's name for that component
# on the route of $cpu.
# The link is the first funnel on the route that has registers.
model_part()
{
	local name

	case $1 in
	unit)		model_name "$(unit_of "$cpu")" ;;
	sink)		model_name "$sink" ;;
	catu)		model_name catu0 ;;
	firmware)	echo firmware0 ;;
	link)
		for name in $(< "$pmu/cpu$cpu/route"); do
			[[ $name != funnel* || ! -e $devices/$name/../id ]] || break
		done
		[[ $name != funnel* ]] || model_name "$name"
		;;
	esac
}

# under load|later PART KIND passes | fails CAUSE [REGEX]
# A case: injects the fault before the module is loaded, or later, and runs the test.
under()
{
	local part

	part=$(model_part "$2")
	# An idle state could wipe what a warm boot left.
	[ "$3" != warm-boot ] || forbid_deep_idle
	at_exit reload_coretap
	[ "$1" = later ] || rmmod coretap
	boardctl fault "$part" "$3"
	at_exit boardctl fault "$part" "$3" off
	load_coretap

	if [ "$4" = passes ]; then
		coretap status --test | tee status.out
		expect_match '^[1-9][0-9]* passed, 0 failed, 0 not tried' status.out
		return
	fi
	expect_test_to_fail "$5" "${6:-}"
	# Only a CPU that has lost its one sink has a second cause.
	expect_equal "other causes" \
		"$(grep FAIL out | grep -Ev "FAIL \(($5|no-route)\)" || true)" ''
	[[ $1 != load || $2 != firmware ]] || expect_match 'FAIL \(no-route\)' out
	[[ $2 != unit ]] || expect_match "^ *${cpus[0]} .* pass$" out
}

a_late_timer_is_a_wrap()
{
	local bytes

	set_knob "$devices/$sink/drain_rate" 1
	expect_test_to_fail '(wrap|no-drain)' "$sink.*drain_rate"
	expect_match "^ *$cpu +$sink .* short .* pass$" out
	# In frames, the loop's trace is more than a span of 32 KiB holds. Unformatted, it fits
	# if the program's random address makes for short packets, unless the end of the span
	# is kept free for an erratum.
	bytes=$(awk -v sink="$sink" '$2 == sink && $3 $5 == "inlong" { print $8; exit }' out)
	if [[ $sink = trbe* ]] && ((bytes < 32768)) &&
	   ! grep -qw writes-past-limit "$devices/$sink/quirks"; then
		expect_match "$sink +in place +long +([0-9]+) +\1 .*\(no-drain\)" out
	elif grep -q 'in place' out; then
		expect_match "$sink +in place +long .*\(wrap\)" out
	fi
}

a_sink_that_got_trace_narrows_the_search()
{
	inject "$other" drop
	expect_test_to_fail no-trace "reached $other; [a-z_0-9]+ got some.*trace ID filter"
}

a_refusal_has_the_reason_of_the_driver()
{
	inject "$other" debugger
	expect_test_to_fail refused "refused; the driver says: .*$other is claimed"
}

another_recording_is_a_refusal()
{
	coretap record -o outer.data -a -- coretap status --test > out 2> err
	expect_match 'exited with status 1' err
	expect_match 'FAIL \(refused\): .*traces whole CPUs' out
}

unflagged_loss_is_a_wrong_count()
{
	MEDDLE=erase LD_PRELOAD=$here/meddle.so expect_test_to_fail wrong-count 'are sound'
	expect_equal "long tests that passed" "$(grep -c ' long .* pass$' out || true)" 0
}

trace_without_its_record_is_lost()
{
	MEDDLE=forget LD_PRELOAD=$here/meddle.so expect_test_to_fail lost 'AUX records were lost'
}

# The fault comes in the first test, and the later ones meet it at open.
a_sink_that_sticks_after_the_open_is_named()
{
	local first part

	read -r first _ < "$pmu/cpu${cpus[0]}/reachable_sinks"
	part=$(model_name "$first")
	at_exit reload_coretap
	at_exit boardctl fault "$part" stuck off
	MEDDLE="boardctl fault $part stuck" LD_PRELOAD=$here/meddle.so \
		expect_test_to_fail stuck "stopped responding.*$first is stuck"
	expect_match "^ *${cpus[0]} +$first .* long .*FAIL \((stuck|unused)\).*is stuck" out
}

# The other task runs on, and so keeps the shared sink.
a_sink_that_another_recording_has_is_busy()
{
	mkfifo ready
	coretap record -o other.data --per-thread --filter 'filter tick' -- \
		"$steps" "cpu=$cpu" tick=1 put=ready meet=meeting &
	at_exit wait $!
	at_exit "$steps" meet=meeting
	"$steps" get=ready
	expect_test_to_fail busy "another recording uses $sink"
}

# The first test is in place, so the signal comes while the setting is changed.
a_signal_waits_for_the_setting()
{
	local setting status=0

	setting=$devices/$(sink_of "${cpus[0]}")/in_place
	set_knob "$setting" 0
	MEDDLE=signal LD_PRELOAD=$here/meddle.so coretap status --test > out || status=$?
	expect_equal "exit status" $status $((128 + 15))
	expect_file "$setting" 0
}

# Its program is also one that has been removed.
a_user_learns_what_needs_root()
{
	local user=(setpriv --reuid 65534 /proc/self/fd/3 status --test)

	cp "$(command -v coretap)" coretap-copy
	exec 3< coretap-copy
	rm coretap-copy
	set_knob /proc/sys/kernel/perf_event_paranoid 2
	"${user[@]}" | tee out
	expect_match "^ *$cpu +$sink +in place +long .* pass$" out
	expect_match "^ *$cpu +$sink +copied +long .* not tried \(setting\).*needs root" out

	# Only some distributions' kernels have this level.
	write_file /proc/sys/kernel/perf_event_paranoid 3
	if "${user[@]}" > out 2> err; then
		expect_match ' pass$' out
	else
		expect_match 'no test could be tried' err
		expect_match 'not tried \(permission\).*perf_event_paranoid' out
	fi
}

an_offline_cpu_is_not_tried()
{
	set_knob "/sys/devices/system/cpu/cpu$cpu/online" 0
	coretap status --test --json > report.json
	tr -d ' \n' < report.json | sed 's/{"cpu"/\n&/g' > rows
	expect_match "\"cpu\":$cpu,\"sink\":null,.*\"not-tried\",\"cause\":\"offline\"" rows
	expect_match "\"cpu\":${cpus[0]},.*\"long\",\"result\":\"pass\".*\"drain_ns\":[1-9]" rows
	expect_equal "passes of CPU$cpu" "$(grep -c "\"cpu\":$cpu,.*\"pass\"" rows || true)" 0
	expect_match "\"midr\":\"$(midr "${cpus[0]}")\"" rows
	expect_match "\"trcidr1\":\"$(< "$pmu/cpu${cpus[0]}/trcidr/trcidr1")\"" rows
}

# Sets cases to those that suit the board. Most are about the second CPU and its sink.
choose_cases()
{
	local name

	cpu=${cpus[1]}
	sink=$(sink_of "$cpu")
	other=
	for name in $(< "$pmu/cpu$cpu/reachable_sinks"); do
		[[ $name != tmc_etr* || $name = "$sink" ]] || other=$name
	done

	cases=(a_late_timer_is_a_wrap another_recording_is_a_refusal an_offline_cpu_is_not_tried
	       unflagged_loss_is_a_wrong_count trace_without_its_record_is_lost
	       "under later unit forbidden fails forbidden TRCAUTHSTATUS"
	       "under later unit debugger fails claimed debugger"
	       "under load unit stuck fails stuck"
	       "under later unit overflow fails overflow FIFO"
	       "under later unit slow passes"
	       "under load "{unit,sink}" warm-boot passes")
	[[ $(unit_of "$cpu") != ete* ]] || cases+=("under load unit no-oe passes")
	[[ ! -e $pmu/cpu$cpu/../id || -e $pmu/cpu$cpu/../of_node/qcom,tupwr-disable ]] ||
		cases+=("under load unit own-power passes")
	[ -z "$other" ] ||
		cases+=(a_sink_that_got_trace_narrows_the_search
			a_refusal_has_the_reason_of_the_driver)
	if [ "$sink" = "$(sink_of "${cpus[0]}")" ]; then
		cases+=(a_sink_that_another_recording_has_is_busy)
	elif [ -e "$devices/$sink/in_place" ]; then
		cases+=(a_signal_waits_for_the_setting a_user_learns_what_needs_root)
	fi
	[ -z "$(model_part link)" ] ||
		cases+=("under later link debugger fails claimed"
			"under later link power-loss passes"
			"under later link drop fails no-trace unpowered.or.wrongly.described"
			"under later link corrupt fails damage")
	[ ! -e "$devices/catu0" ] ||
		cases+=("under load catu stuck fails unused needs.catu0,.which.is.stuck")
	[[ $sink = tmc_et[fb]* ]] ||
		cases+=("under later sink mem-error fails memory-error $sink.could.not.write")
	[[ $sink != trbe* ]] ||
		cases+=("under load sink owned fails unused higher.exception.level")
	[[ $sink != tmc_etr* ]] ||
		cases+=("under load sink forbidden fails unused AUTHSTATUS")
	[[ $sink = trbe* ]] ||
		cases+=("under later sink debugger fails claimed" "under later sink slow passes"
			"under later sink drop fails no-trace $sink"
			"under later sink corrupt fails damage"
			"under later sink flush-"{timeout,stuck}" fails flush-timeout $sink"
			"under load sink stuck fails unused $sink.is.stuck"
			a_sink_that_sticks_after_the_open_is_named)
	[[ $(< "$devices/$sink/quirks") != *secure-buffer* ]] ||
		cases+=("under later firmware mem-error fails fault firmware.failed.to.copy"
			"under later firmware "{forbidden,absent}" fails refused firmware"
			"under later firmware no-"{memory,mapping}" fails refused firmware"
			"under load firmware absent fails unused /etr@.*has.failed")
}

needs_the_model_and_routes()
{
	need_model
	find_sinks
}

if (needs_the_model_and_routes) 2> /dev/null; then
	choose_cases
else
	cases=(needs_the_model_and_routes)
fi
run_cases "${cases[@]}"
