#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Forged dumps of a sink.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

raw=(-i dump --raw --sysfs units)

calls()
{
	run 0 script "${raw[@]}" --show calls "$@"
	got=$(awk '$4 == "work" { print $1, $2, $3 }' out | paste -s -d ,)
}

each_unit_of_a_shared_sink()
{
	forge dump
	calls --binary one --binary moved@7f0000000000
	says out '^7 0 [0-9a-f]{6} work \(one\)'
	says out '^8 1 7f0000000[0-9a-f]{3} work \(moved\)'
	same "$(< err)" ""
	calls --binary one --binary moved@0x7f0000000000 --cpu 1
	same "${got% *}" "8 1"

	run 0 report "${raw[@]}" --binary one --json
	same "$(json 'r["instructions"], r["gaps"], r["undecoded"][0]["image"]')" "4 0 [unmapped]"
	says err 'no --binary has code there'
}

read_from_a_pipe()
{
	forge dump
	run 0 report --raw --sysfs units --binary one -i <(cat dump)
	says out ' work \(one\)'
}

wrap_is_a_gap()
{
	forge wrapped_dump
	run 0 report "${raw[@]}" --binary one --json
	same "$(json 'r["instructions"], r["gaps"]')" "4 1"
}

shared_trace_id_is_told()
{
	forge dump
	echo 0x10 > units/etm1/mgmt/trctraceid
	calls --binary one
	says err 'CPU1 has the trace ID of CPU0.*--cpu'
	calls --binary one --cpu 1
	same "${got% *}" "7 1"
}

# refused STATUS REGEX ARGUMENT...
refused()
{
	run "$1" report "${@:3}"
	says err "$2"
}

mistakes_are_named()
{
	forge dump
	echo 'int f(void) { return 0; }' | aarch64-linux-gnu-gcc -shared -nostdlib -xc - -o lib.so
	refused 1 'needs --raw' -i dump
	refused 2 'need --raw' -i dump --binary one
	refused 1 'leave out --raw' -i perf.data --raw
	refused 1 'for want of the binaries' "${raw[@]}"
	refused 1 'position-independent' "${raw[@]}" --binary lib.so
	refused 1 'overlap' "${raw[@]}" --binary one --binary two
	refused 1 'not an ELF file' "${raw[@]}" --binary dump
	refused 1 'No such file' "${raw[@]}" --binary absent
	refused 2 'ADDRESS in hex' "${raw[@]}" --binary one@zz
	refused 1 'describes no trace unit' -i dump --raw --sysfs .
	rm units/etm1/mgmt/trcconfig
	refused 1 'etm1/mgmt/trcconfig is missing' "${raw[@]}"
	: > dump
	refused 1 'is empty' "${raw[@]}"
}

run_cases \
	each_unit_of_a_shared_sink \
	read_from_a_pipe \
	wrap_is_a_gap \
	shared_trace_id_is_told \
	mistakes_are_named
