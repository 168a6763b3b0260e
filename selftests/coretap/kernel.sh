#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Kernel trace decodes from --kcore to what the model saw running.

# shellcheck source=selftests/coretap/lib.sh
. "$(dirname "$0")/lib.sh"

# The guest's /tmp is in RAM, and has room for only a few copies of a debug kernel's code.
prepare()
{
	load_coretap
	at_exit find "$PWD" -xdev -type f -size +1M -delete
}

# kcore_gives_the_truth coretap|perf per-thread|per-cpu
kcore_gives_the_truth()
{
	local command=(coretap record) cpu=${cpus[-1]} pieces decoded ran

	prepare
	make_kernel_trace_independent_of_timers
	[ "$1" != perf ] || command=(perf record --no-bpf-event --no-buildid-cache)
	[ "$2" != per-thread ] || command+=(--per-thread)
	# Reading the program from the host would be most of the trace.
	"$steps" tick=1
	with_truth taskset -c "$cpu" "${command[@]}" --kcore -o "$1-$2" -e cs_etm// -m ,16M -- \
		"$steps" tick=50 sleep=1 tock=70

	# On a debug kernel the listing is too large to keep.
	coretap script -i "$1-$2" --show instructions |
		"$here/excerpts" truth.out "$cpu" > excerpts.out
	read -r pieces decoded ran < excerpts.out
	expect_equal "pieces and instructions decoded" "$pieces $decoded" "1 $ran"
	coretap script -i "$1-$2" --show calls > calls.out
	expect_match ' __arm64_sys_clock_nanosleep ' calls.out
	# The driver itself runs between starting the trace unit and returning.
	expect_match '\[coretap\]' calls.out
}

stock_perf_reads_our_kcore()
{
	prepare
	coretap record --kcore -o ours -e cs_etm//k -- "$steps" sleep=1
	perf script -i ours --itrace=b -F ip,sym,dso > branches
	expect_match ' __arm64_sys_clock_nanosleep ' branches
}

kernel_and_modules_are_described()
{
	local text

	prepare
	coretap record -o plain.data -e cs_etm//k --per-thread -- "$steps"
	text=$(awk '$3 ~ /^_s?text$/ { print $1; exit }' /proc/kallsyms)
	perf script -i plain.data --no-itrace --show-mmap-events > mappings
	expect_match "\\[0x$text\\(.* @ 0x$text\\]: x \\[kernel.kallsyms\\]_s?text" mappings
	expect_match "\\[$(awk '$1 == "coretap" { print $6 }' /proc/modules)\\(.*\\[coretap\\]" \
		mappings
	perf buildid-list -i plain.data > ids
	expect_match "^$(perf buildid-list -k) \\[kernel.kallsyms\\]" ids
	expect_match '^[0-9a-f]{40} \[coretap\]' ids
}

hidden_addresses_are_explained()
{
	prepare
	hide_kernel_symbols
	expect_refusal 'kcore: .*kptr_restrict' coretap record --kcore -e cs_etm//k -- touch ran
	[ ! -e ran ] || fail "the command ran"
}

directories_and_files_replace_each_other()
{
	local kind

	prepare
	for kind in --kcore --per-thread --kcore --per-thread; do
		coretap record -o turn "$kind" -e cs_etm//k -- "$steps" 2> record.err
		! grep cannot record.err || fail "the old recording was in the way"
	done
	[[ -f turn && -s turn.old/kcore_dir/kcore ]] || fail "$(ls -lR turn*)"

	mkdir notes
	echo precious > notes/data
	expect_refusal 'not a recording' coretap record --kcore -o notes -e cs_etm//k -- true
	expect_file notes/data precious
}

full_disk_keeps_the_trace()
{
	prepare
	small_disk 2M
	expect_refusal "cannot copy the kernel's code.*No space" \
		coretap record --kcore -o small/k -e cs_etm// -- "$steps" tick=50
	expect_equal "what is left" "$(ls small/k)" data
	coretap report -i small/k --json > report.json
	expect_equal "calls of tick()" "$(reported_calls tick)" 50
}

run_cases 'kcore_gives_the_truth '{coretap,perf}' per-'{thread,cpu} stock_perf_reads_our_kcore \
	kernel_and_modules_are_described hidden_addresses_are_explained \
	directories_and_files_replace_each_other full_disk_keeps_the_trace
