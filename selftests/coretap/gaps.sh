# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The part of lib.sh for tests that fill rings and sinks.

# use_sink in-place|copied|memory|etf [INDEX]: sets cpu and sink to the first CPU,
# or the first from INDEX on, that has such a sink to itself. "memory" is either of
# the first two, whichever the sink prefers.
use_sink()
{
	local pattern='tmc_etr*|trbe*' kind='an ETR or a TRBE'

	need_private_sinks
	[ "$1" != etf ] || pattern='tmc_etf*' kind='an ETF'
	for cpu in "${cpus[@]:${2:-0}}" ''; do
		[ -n "$cpu" ] || skip "needs a CPU with $kind of its own"
		sink=${sinks[cpu]}
		[[ $sink != @($pattern) ]] || break
	done
	if [ "$1" = in-place ] && kernel_before 5.2; then
		skip "this kernel's rings are too scattered to write in place"
	elif [ -e "$devices/$sink/in_place" ]; then
		[ "$1" != copied ] || tune in_place 0
	elif [ "$1" = in-place ]; then
		skip "$sink cannot write into a ring"
	fi
}

# tune FILE VALUE: a setting of $sink, until the case ends.
tune()
{
	set_knob "$devices/$sink/$1" "$2"
}

# inject DEVICE FAULT, until the case ends
inject()
{
	need_model
	boardctl fault "$devices/$1" "$2"
	at_exit boardctl fault "$devices/$1" "$2" off
}

# Where timers are late, trace is lost at random. Call this after the recording.
need_punctual_timers()
{
	[ -z "${CORETAP_TEST_LATE_TIMERS:-}" ] ||
		skip "it ran, but it can be judged only with punctual timers"
}

declare -A noted

note_counters()
{
	local file

	for file in "$devices/$sink/stats"/*; do
		read -r "noted[${file##*/}]" < "$file"
	done
}

# rise NAME: by how much a counter of $sink has risen since note_counters.
rise()
{
	echo $(($(< "$devices/$sink/stats/$1") - noted[$1]))
}

# record_on_cpu RING OPTION... -- STEP...: runs the steps on $cpu, into perf.data.
# What the recorder says goes to told. It runs on another CPU; or, if $prompt is
# set, on the same and ahead of the program, so that even a small ring suffices.
record_on_cpu()
{
	local options=(-m ",$1") place=(taskset -c "$((cpu == cpus[0] ? cpus[1] : cpus[0]))")

	[ -z "${prompt:-}" ] || place=(taskset -c "$cpu" chrt --reset-on-fork --fifo 1)
	while shift && [ "$1" != -- ]; do
		options+=("$1")
	done
	note_counters
	"${place[@]}" coretap record --per-thread "${options[@]}" -- \
		"$steps" "cpu=$cpu" "${@:2}" 2> told || fail "$(< told)"
}

# with_truth COMMAND...: keeps what the model traced meanwhile in truth.out.
with_truth()
{
	need_model
	boardctl truth start
	"$@"
	boardctl truth stop > truth.out
}

# expect_excerpts FILE CPU: what it holds for that CPU is truth.out, less the gaps
# that it marks. Sets gaps, pieces, and the instructions that were decoded and ran.
expect_excerpts()
{
	coretap script -i "$1" --show instructions > decoded.out 2> decoder.told
	"$here/excerpts" truth.out "$2" < decoded.out > excerpts.out
	read -r pieces decoded ran < excerpts.out
	gaps=$(grep -c '^# gap' decoded.out || true)
	! grep -m 1 '^# gap.*damage' decoded.out || fail "the decoder met an error"
}

# expect_end FUNCTION CALLS: all of them follow the last gap in decoded.out.
expect_end()
{
	expect_equal "calls of $1() after the last gap" \
		"$(grep -E "^# gap| $1\\+0x0 " decoded.out |
		   awk '/^#/ { calls = 0; next } { calls++ } END { print calls + 0 }')" "$2"
}
