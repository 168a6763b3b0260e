#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest: trace a program across every CPU, and print its profile.

set -e

show()
{
	printf '\n# %s\n' "$*"
	"$@"
}

cp "$CORETAP_KO" "${0%/*}/../../build/kselftest/coretap/hop" .

show insmod coretap.ko
show coretap status
show coretap record -- ./hop 500
show coretap report
