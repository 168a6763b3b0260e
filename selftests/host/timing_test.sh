#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Instructions get their times from each kind of clock, and the readers say how exact those are.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# time_of PHASE NAME: the time of that event of the timeline in ./out, in microseconds.
time_of()
{
	json "round(*(e['ts'] for e in r['traceEvents'] if (e['ph'], e['name']) == ('$1', '$2')))"
}

# a_sleep_has_its_length CLOCK MESSAGE
a_sleep_has_its_length()
{
	local length

	generate timing_scenarios.py sleeper "$1"
	run 0 export --to perfetto --axis time
	expect_match "${*:2}" err
	expect_match "${*:2}" out
	length=$(($(time_of E nap) - $(time_of B nap)))
	expect_above "microseconds in nap()" $length 2999
	expect_below "microseconds in nap()" $length 3011
	expect_below "microseconds before nap()" $(($(time_of B nap) - 5000000)) 7
	expect_above "microseconds before nap()" $(($(time_of B nap) - 5000000)) 2
	expect_json "*(round(e['dur'] / 10) for e in r['traceEvents'] if e['name'] == 'off CPU')" \
		300
	expect_json "sorted(t := [e['ts'] for e in r['traceEvents']]) == t" True

	mv out native
	run 0 export --to perfetto --axis time --full-decoder
	diff native out
}

# Six instructions run between the timestamps at 2,000 and 2,992 ns.
script_interpolates_between_timestamps()
{
	generate timing_scenarios.py sleeper kernel
	run 0 script -F +time --show instructions
	expect_equal times "$(cut -d ' ' -f 3 out | head -n 7 | sed 's/^5\.0*//' | xargs)" \
		'2000 2165 2330 2495 2660 2826 2992'
	run 0 script -F +time
	expect_match '^7 0 5.000002992 call [0-9a-f]+ main\+0x4 ' out
	mv out timed
	run 0 script
	cut -d ' ' -f 1,2,4- timed | diff - out
}

time_needs_a_source()
{
	generate timing_scenarios.py sleeper none
	run 2 export --to folded --axis time
	expect_match 'axis is for perfetto' err
	run 2 script -F ip
	expect_match 'takes only \+time' err
	python3 -c "import sys; sys.path.insert(0, '$here'); from forge import *
write_dump(frames(SYNC + enter(0x400000, 7) + TAKEN, 0x10))"
	run 1 script -F +time --raw -i dump --sysfs units --binary program
	expect_match 'dump has no times' err
}

run_cases \
	"a_sleep_has_its_length kernel are the kernel's clock" \
	'a_sleep_has_its_length steady calibrated against the AUX records' \
	'a_sleep_has_its_length stopping do not keep step' \
	'a_sleep_has_its_length stopped or they stand still' \
	'a_sleep_has_its_length none has no timestamps' \
	script_interpolates_between_timestamps \
	time_needs_a_source
