#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Trace from real silicon gives the results that other decoders agree on.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

capture()
{
	data=$captures/$1
	needs "$data" "needs the capture $1 in CORETAP_TEST_CAPTURES"
}

sort_with_binaries()
{
	capture n1sdp-sort/perf.data
	needs "${images:+$images/n1sdp-sort}" "needs n1sdp-sort's binaries in CORETAP_TEST_IMAGES"
	run 0 "$@" -i "$data" --buildid-dir "$images/n1sdp-sort"
	same "$(< err)" ""
}

sort_packets_and_bytes()
{
	capture n1sdp-sort/perf.data
	run 0 script -i "$data" --show packets
	same "$(grep -c '^1 ' out) $(grep -vc '^#' out)" "18358 18358"
	says out '^# AUX record: 37392 bytes'
}

sort_without_binaries()
{
	capture n1sdp-sort/perf.data
	refuses '/sort: .*not found \(build ID ea6ce2d9' "$data"
}

sort_profile()
{
	sort_with_binaries report --json
	same "$(json 'r["instructions"], r["gaps"], r["trace_bytes"]')" "61432 0 37392"
	json '*("%(instructions)d %(name)s" % f for f in r["functions"]), sep="\n"' | sort > got
	awk '{ print $1, $4 }' "${data%/*}/reference-instructions-by-function.txt" |
		sort | diff - got
}

sort_instructions()
{
	sort_with_binaries script --show instructions
	same "$(cut -d ' ' -f 1,2 out | uniq)" "265475 1"
	same "$(cut -d ' ' -f 3 out | sha256sum)" \
		"b30fd1051d3de2fc4fc1c268782654bf77157f8b84ee3c233b424a98aad4e832  -"
}

sort_branches()
{
	sort_with_binaries script
	same "$(awk '$3 == "jump" && $5 ~ /^bubble_sort/ { print $5 $9 }' out |
		sed 's/bubble_sort//g' | sort | uniq -c | xargs)" \
		"1 +0x14+0xe0 27 +0x24+0xd0 512 +0x58+0xc4 783 +0xdc+0x28 27 +0xe8+0x18"
}

kernel_packets_and_loss()
{
	capture simpleperf/perf_kernel.data
	run 0 script -i "$data" --show packets
	same "$(grep -c '^0 ' out) $(grep -c '^6 ' out)" "11195 12414"
	says err 'gaps: the driver lost trace'
	refuses 'no image of the kernel' "$data"
}

simpleperf_with_binaries()
{
	capture "simpleperf/$1"
	needs "${images:+$images/simpleperf}" "needs simpleperf's binaries in CORETAP_TEST_IMAGES"
	run 0 "${@:2}" -i "$data" --symfs "$images/simpleperf"
}

simpleperf_framed_and_raw()
{
	local file

	for file in perf_etm.data perf_with_unformatted_trace.data; do
		simpleperf_with_binaries $file report --json
		same "$(json 'r["instructions"], r["gaps"]')" "944 0"
		run 0 script -i "$data" --show packets
		says out I_ATOM
	done
}

kernel_module_from_its_file()
{
	simpleperf_with_binaries perf_kernel.data script --show calls
	says out ' __cfi_check \(rq_stats.ko\)'
	says out ' wakeup_user \(rq_stats.ko\)'
}

both_decoders_agree()
{
	local file

	sort_with_binaries report --json
	mv out fast
	sort_with_binaries report --json --full-decoder
	diff fast out
	for file in perf_etm.data perf_with_unformatted_trace.data perf_kernel.data; do
		simpleperf_with_binaries $file report --json
		mv out fast
		simpleperf_with_binaries $file report --json --full-decoder
		diff fast out
	done
}

missing_trace()
{
	capture simpleperf/perf_with_missing_aux_data.data
	refuses 'the trace is missing' "$data"
}

run_cases \
	sort_packets_and_bytes \
	sort_without_binaries \
	sort_profile \
	sort_instructions \
	sort_branches \
	kernel_packets_and_loss \
	simpleperf_framed_and_raw \
	kernel_module_from_its_file \
	both_decoders_agree \
	missing_trace
