#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On any topology, stock perf decodes every call that it records itself.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

run_cases "every_call perf:perf "{per-thread,per-cpu}" "{unnamed,named}
