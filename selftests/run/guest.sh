#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: load the module, then run kselftests as a board's owner would.
#
# usage: guest.sh [VARIABLE=VALUE...] all | TEST...

set -e

while [[ $1 = *=* ]]; do
	export "${1?}"
	shift
done

options=()
if [ "$1" != all ]; then
	for test; do
		options+=(--test "coretap:$test")
	done
fi

# Without CORETAP_KO, the driver is one of the kernel's own.
[[ -d /sys/module/coretap || -z $CORETAP_KO ]] || insmod "$CORETAP_KO"
exec "${0%/*}/../../build/kselftest/run_kselftest.sh" "${options[@]}"
