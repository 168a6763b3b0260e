#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The trace of a random workload decodes to the instructions that the model saw run, or else the
# loss is reported. Guests record it. The host decodes it, as emulation would be far slower.
#
# A seed chooses the workload's steps; per-CPU sinks or a shared one; recording per task, with -a
# or from inside a PID namespace; the sizes of the rings; and whether there are timestamps. It does
# not fix how tasks interleave.
#
# A seed passes if each thread's decoded instructions are in its ground truth, on the same CPUs and
# in order, and no function has more calls than the workload made. If "report --strict" succeeds,
# nothing may be missing either. One seed in a hundred may break those rules if the tool says
# that records were lost, and so that the result is uncertain. The test also fails if too few seeds
# are exact, or too few instructions are decoded.
#
# CORETAP_RANDOM_SEED is the first seed, and CORETAP_RANDOM_COUNT their number.
# CORETAP and CORETAP_RECORDER name the tool for the host and for the guest.
# The files of a seed that fails are kept in build/random/SEED.

set -euo pipefail

# shellcheck source=selftests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
[ "${CORETAP_ENTERED:-}" = yes ] || exec "$top/selftests/vm/enter.sh" "$0" "$@"

first=${CORETAP_RANDOM_SEED:-0}
count=${CORETAP_RANDOM_COUNT:-6}
[[ $first =~ ^(0|[1-9][0-9]{0,8})$ ]] || die "CORETAP_RANDOM_SEED takes a number, not '$first'"
[[ $count =~ ^[1-9][0-9]{0,3}$ ]] || die "CORETAP_RANDOM_COUNT takes 1 to 9999, not '$count'"

out=$top/build/random
# Even seeds run on a board with per-CPU sinks, and odd seeds on one with a shared sink.
boards=(etr-per-core clusters)

rm -rf "$out"
mkdir -p "$out"
cp "${CORETAP_RECORDER:-$top/build/guest/coretap}" "$out/recorder"
for ((start = first; start < first + 2 && start < first + count; start++)); do
	mapfile -t seeds < <(seq "$start" 2 $((first + count - 1)))
	mkdir "${seeds[@]/#/$out/}"
	"$top/selftests/vm/boot.sh" --board "${boards[start % 2]}" --share "$out" \
		--timeout $((300 + 10 * count)) -- \
		"$top/selftests/vm/random-guest.sh" "$out/recorder" "$out" "${seeds[@]}"
done
exec python3 "$top/selftests/vm/random_compare.py" "${CORETAP:-$top/build/host/coretap}" \
	"$out" "$first" "$count"
