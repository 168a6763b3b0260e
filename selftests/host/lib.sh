# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the host tests of the tool, which is $CORETAP.
#
# A test file defines a function a case and ends with "run_cases CASE...", where
# a case is a function's name and any arguments. Each runs under errexit, in an
# empty directory that is also its home.

set -u -o pipefail
export LC_ALL=C

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source=${CORETAP_CACHE:?run this through selftests/vm/enter.sh}/source
# shellcheck source=/dev/null
. "$source/tools/testing/selftests/kselftest/ktap_helpers.sh"

tool=$(realpath "${CORETAP:-$here/../../build/host/coretap}")
captures=$(realpath -m "${CORETAP_TEST_CAPTURES:-$here/../../../shared/captures}")
images=${CORETAP_TEST_IMAGES:+$(realpath -m "$CORETAP_TEST_IMAGES")}

# stop STATUS MESSAGE
stop()
{
	echo "$2" >&2
	exit "$1"
}

# needs PATH REASON
needs()
{
	[ -e "$1" ] || stop "$KSFT_SKIP" "$2"
}

# run STATUS ARGUMENT...: the tool exits so, and leaves the files out and err.
run()
{
	local status=0

	timeout 60 "$tool" "${@:2}" > out 2> err || status=$?
	((status == $1)) || stop 1 "coretap ${*:2}: exit status $status, not $1: $(< err)"
}

# says FILE REGEX
says()
{
	grep -Eq -- "$2" "$1" || stop 1 "no '$2' in $1: $(head -n 5 "$1")"
}

# same GOT WANTED
same()
{
	[ "$1" = "$2" ] || stop 1 "got '$1', wanted '$2'"
}

# refuses REGEX FILE: both readers name the cause, and give no result.
refuses()
{
	local verb

	for verb in report script; do
		run 1 "$verb" -i "$2"
		says err "$1"
		same "$(grep -v '^#' out)" ""
	done
}

# json EXPRESSION: its value in Python, where r is the output of "report --json".
json()
{
	python3 -c "import json; r = json.load(open('out', encoding='utf-8')); print($1)"
}

# generate SCRIPT [ARGUMENT...]: run one of the scripts that are built on forge.py.
generate()
{
	command -v aarch64-linux-gnu-gcc > /dev/null ||
		stop "$KSFT_SKIP" "needs aarch64-linux-gnu-gcc"
	python3 -B "$here/$1" "${@:2}"
}

# forge SCENARIO [ARGUMENT]: make perf.data and the programs that it is a trace of.
forge()
{
	generate scenarios.py "$@"
}

run_cases()
{
	local name scratch words

	scratch=$(mktemp -d) || exit
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "rm -rf '$scratch'" EXIT
	ulimit -f $((64 * 1024))
	ktap_print_header
	ktap_set_plan $#

	for name; do
		read -r -a words <<< "$name"
		mkdir "$scratch/${name// /-}"
		(set -e; cd "$scratch/${name// /-}"; HOME=$PWD; "${words[@]}") &> "$scratch/log"
		case $? in
		0)
			ktap_test_pass "$name"
			;;
		"$KSFT_SKIP")
			ktap_test_skip "$name" > "$scratch/line"
			paste -d ' ' "$scratch/line" "$scratch/log"
			;;
		*)
			sed 's/^/# /' "$scratch/log"
			ktap_test_fail "$name"
			;;
		esac
	done
	ktap_finished
}
