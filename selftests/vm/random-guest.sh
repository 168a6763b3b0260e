#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's part of random_test.sh: record churn once for each seed.
#
# usage: random-guest.sh RECORDER DIRECTORY SEED...
#
# Each seed leaves its files in DIRECTORY/SEED, and the binaries that the
# recorder saved end up in DIRECTORY/cache.

set -eu

built=${0%/*}/../../build/kselftest/coretap
out=$2

# The seed chooses how to record (per task, with -a, or in a PID namespace), the sizes of the
# rings, whether the trace has timestamps, and whether churn may stop the recorder.
record_seed()
{
	local turn=$(($1 / 2)) command=(/tmp/stock/coretap record) words=() status=0

	case $((turn % 3)) in
	1)
		command+=(-a)
		;;
	2)
		# The first process of a namespace cannot be stopped from inside it.
		command=(unshare --pid --fork --mount-proc sh -c '"$@"; exit' sh "${command[@]}")
		words+=(nested)
		;;
	esac
	case $((turn % 4)) in
	0|2)	command+=(-m "64,1M") ;;
	1)	command+=(-m "64,1M") words+=(stop) ;;
	3)	command+=(-m "$((1 << turn % 5)),$((32 << turn % 7 % 3))K") words+=(stop) ;;
	esac
	((turn % 7 != 2)) || command+=(-e cs_etm/timestamp=0/u)
	command+=(-o "$1/perf.data" -- /tmp/stock/churn-a "$1" "${words[@]}")

	echo "${command[*]//\/tmp\/stock\/}" > "$1/command"
	boardctl truth start
	"${command[@]}" 2> "$1/record.err" 3>> "$1/calls" 4< /tmp/stock 5< /proc || status=$?
	boardctl truth stop runs > "$out/$1/truth" 2>> "$1/record.err" || status=$?
	echo $status > "$1/status"
	rm -rf /tmp/churn
}

insmod "$CORETAP_KO"
mkdir stock
cp "$built"/churn-* stock
cp "$1" stock/coretap
cp "$(type -P boardctl)" stock
PATH=/tmp/stock:$PATH
shift 2

mkdir "$@"
for seed; do
	record_seed "$seed"
done
cp -r "$@" "$out"
[ ! -d ~/.debug ] || cp -rdT ~/.debug "$out/cache"
