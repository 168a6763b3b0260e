#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On any topology, every call is recorded. calls-perf.sh is the same with stock
# perf throughout, which is many times slower.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

run_cases "every_call coretap:coretap "{per-thread,per-cpu}" "{unnamed,named} \
	"every_call coretap:perf per-cpu unnamed"
