#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On any topology, stock perf decodes every call that coretap records.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

run_cases "every_call coretap "{per-thread,per-cpu}" "{unnamed,named}
