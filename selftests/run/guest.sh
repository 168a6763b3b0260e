#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: load the module, then run kselftests as a board's owner would.
#
# usage: guest.sh all | TEST...

set -e

options=()
if [ "$1" != all ]; then
	for test; do
		options+=(--test "coretap:$test")
	done
fi

insmod "$CORETAP_KO"
exec "${0%/*}/../../build/kselftest/run_kselftest.sh" "${options[@]}"
