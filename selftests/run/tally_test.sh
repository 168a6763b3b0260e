#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A test that dies, stops early or says nothing is never counted as a pass.

set -u

# shellcheck source=/dev/null
. "$CORETAP_CACHE/source/tools/testing/selftests/kselftest/ktap_helpers.sh"

# expect NAME "PASSED FAILED SKIPPED" STATUS LINE...
expect()
{
	local got

	got=$(printf '%s\n' "${@:4}" |
	      awk -v job=test -v status="$3" -f "${0%/*}/tally.awk" 2> /dev/null)
	if [ "$got" = "$2" ]; then
		ktap_test_pass "$1"
	else
		ktap_test_fail "$1: got $got"
	fi
}

ktap_print_header
ktap_set_plan 7
expect "each kind is counted" "1 1 1" 0 \
	1..1 '# 1..3' '# ok 1 a' '# not ok 2 b' '# ok 3 c # SKIP why' 'not ok 1 p'
expect "a short plan fails" "1 1 0" 0 1..1 '# 1..2' '# ok 1 a' 'ok 1 p'
expect "a program that dies fails" "1 1 0" 0 1..1 '# 1..1' '# ok 1 a' 'not ok 1 p'
expect "a silent program fails" "0 1 0" 0 1..1 'ok 1 p'
expect "a missing program fails" "1 1 0" 0 1..2 '# 1..1' '# ok 1 a' 'ok 1 p'
expect "a guest that crashes later fails" "1 1 0" 125 1..1 '# 1..1' '# ok 1 a' 'ok 1 p'
expect "an empty log fails" "0 1 0" 0
ktap_finished
