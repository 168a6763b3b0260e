#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every call survives, whichever of coretap and stock perf records or decodes.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# record coretap|perf FILE OPTION...; a file is recorded once, for both decoders.
record()
{
	local recorder=(coretap record)

	[ "$1" = coretap ] || recorder=(perf_record)
	load_coretap
	hide_kernel_symbols
	[ -f "$2" ] || "${recorder[@]}" -o "$2" -e cs_etm//u "${@:3}" -- "${hop[@]}"
}

# pairing RECORDER DECODER per-thread|per-cpu
pairing()
{
	local options=()

	[ "$3" = per-cpu ] || options=(--per-thread)
	record "$1" "$1-$3.data" "${options[@]}"
	expect_calls "$2" "$1-$3.data"
}

cases=()
for rings in per-thread per-cpu; do
	for recorder in coretap perf; do
		for decoder in coretap perf; do
			cases+=("pairing $recorder $decoder $rings")
		done
	done
done
run_cases "${cases[@]}"
