#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where trace must be lost, the rest is correct, each gap is reported, and tracing goes on.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# Each case ends with these, once the cause of the loss has passed.
last_calls=70
ending=(sleep=20 "tock=$last_calls")

# expect_reported_loss CALLS: some of that many calls of tick() are lost. The flags,
# the counters, the recorder and the decoder agree on the gaps.
expect_reported_loss()
{
	expect_excerpts perf.data "$cpu"
	expect_gaps_reported
	if timers_are_punctual; then
		expect_below "calls of tick()" "$(decoded_calls tick)" "$1"
		expect_above gaps "$(decoded_gaps)" 0
		expect_end tock "$last_calls"
	elif (($(decoded_gaps) == 0)); then
		expect_equal "calls of tick(), with no gap" "$(decoded_calls tick)" "$1"
	fi
}

# a_stopped_reader SINK CPU-INDEX RING-KIB
a_stopped_reader()
{
	local calls=$(($(whole_pages $(($3 * 1024))) * 220 / 1024)) pieces
	local round=(parent=stop "wander=$calls" parent=go sleep=20)

	use_sink "$1" "$2"
	# An 8 KiB ring needs the drain timer's shortest period, so lift poll_limit and let the
	# driver measure what a tick costs. That recording makes little trace, because under
	# -icount a busy recorder would make the ticks late.
	tune poll_limit 100
	record_on_cpu 8K -- sleep=20 quiet=2000
	tune reader_wait_ms 1
	with_truth record_on_cpu "$3K" -- "${round[@]}" "${round[@]}" "${ending[@]}"
	expect_reported_loss $((2 * calls))
	# Each round makes more than a ring of trace, so some is lost at any timing.
	expect_above gaps "$(decoded_gaps)" 0
	timers_are_punctual || return 0
	expect_equal gaps_no_room "$(rise gaps_no_room)" 2
	read -r pieces _ < excerpts.out
	expect_equal pieces "$pieces" 3
}

a_tiny_ring()
{
	(($(whole_pages 1) == 4096)) || skip "needs 4 KiB pages, for small rings"
	use_sink "$@"
	tune reader_wait_ms 0
	coretap record --per-thread -m ,4K -- "$steps" 2> err || ! grep -q 'two pages' err ||
		skip "needs a kernel that takes a ring of one page"
	with_truth record_on_cpu 4K -- wander=4000 "${ending[@]}"
	expect_reported_loss 4000
}

# a_late_timer_keeps_the_newest_trace SINK RING CALLS
# The sink wraps, or holds more than the ring. Only the oldest trace may go.
# An ETR writes in place to a ring under 512 KiB only if its chunks happen to be adjacent.
a_late_timer_keeps_the_newest_trace()
{
	local lead_in=50

	use_sink "$1"
	! grep -qw software-sync "$pmu/cpu$cpu/quirks" ||
		skip "this unit synchronises only when it starts, so a wrap loses the whole batch"
	[ "$1" = etf ] || tune buffer_size $((1 << 20))
	tune drain_rate 1
	# After short batches the driver copies, until one is 16 KiB long.
	[ "$1" != in-place ] || lead_in=3500
	# The first steps take the page faults, each of which would end a batch.
	with_truth record_on_cpu "$2" -- tock=1 "wander=$lead_in" sleep=20 "wander=$3" \
		"tock=$last_calls"
	expect_reported_loss $(($3 + lead_in))
	# The bounce buffer is too large to wrap.
	if [ "$1" = in-place ] && timers_are_punctual; then
		expect_above "wraps of a span" "$(rise gaps_wrap)" 0
	fi
}

a_fifo_overflow()
{
	local unit overflows decoded ran

	use_sink "$@"
	inject "$(unit_of "$cpu")" overflow
	unit=$(model_name "$(unit_of "$cpu")")
	overflows=$(model_state "$unit" overflows)
	with_truth record_on_cpu 32K -- wander=2000
	overflows=$(($(model_state "$unit" overflows) - overflows))

	# Ground truth leaves out what an overflow dropped.
	expect_excerpts perf.data "$cpu"
	read -r _ decoded ran < excerpts.out
	expect_equal "instructions decoded" "$decoded" "$ran"
	expect_above overflows "$overflows" 2
	expect_equal gaps "$(decoded_gaps)" "$overflows"
	expect_match overflow script.err
}

if [ -z "${full:-}" ]; then
	run_cases "a_stopped_reader "{"memory 1 8","etf 0 8"} 'a_tiny_ring copied' \
		"a_late_timer_keeps_the_newest_trace "{"in-place 512K 24000","copied 16K 3500"} \
		'a_fifo_overflow memory'
else
	run_cases "a_stopped_reader "{"in-place 0 512","copied 0 32","copied 1 32"} \
		"a_tiny_ring "{in-place,etf} "a_fifo_overflow "{copied,etf} \
		"a_late_timer_keeps_the_newest_trace "{copied,etf}" 128K 26000"
fi
