#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# boot.sh fails a run that went wrong, even when the command reports success.

set -u

# shellcheck source=selftests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=/dev/null
. "$cache/source/tools/testing/selftests/kselftest/ktap_helpers.sh"

kernel=${KERNEL:-6.12}
fault=$top/build/$kernel-fault/fault.ko

# expect NAME STATUS REGEX TIMEOUT SCRIPT
expect()
{
	local output status

	output=$("$top/selftests/vm/boot.sh" --kernel "$kernel" --timeout "$4" -- \
		 sh -c "$5" "$fault" 2>&1)
	status=$?
	if [[ $status == "$2" && $output =~ $3 ]]; then
		ktap_test_pass "$1"
	else
		echo "# ${output//$'\n'/$'\n# '}"
		ktap_test_fail "$1: status $status"
	fi
}

ktap_print_header
ktap_set_plan 5
# shellcheck disable=SC2016 # the guest expands $0
{
	start=$SECONDS
	expect "the command's status is passed on" 3 '^said' 120 'echo said; exit 3'
	# Long enough to reach the command on this host, however slow it is.
	patience=$((2 * (SECONDS - start) + 3))
	expect "a warning fails" 125 'deliberate warning.*kernel complained' 120 \
		'insmod "$0" kind=warning; true'
	expect "an oops fails" 125 'Internal error.*kernel complained' 120 \
		'insmod "$0" kind=oops; true'
	expect "a hang fails" 125 '^asleep.*guest hung' "$patience" 'echo asleep; sleep 1d'
	expect "an early power-off fails" 125 'without a result' 120 'busybox poweroff -f'
}
ktap_finished
