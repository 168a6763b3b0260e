#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From a recording in the guest to an optimised program: gcc and BOLT each take
# the export, see how often a branch went each way, and act on it.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

optimisers=$CORETAP_CACHE/optimisers/usr
PATH=$PATH:$optimisers/bin:$optimisers/lib/llvm-19/bin
LD_LIBRARY_PATH=$optimisers/lib/$(gcc -print-multiarch)
export LD_LIBRARY_PATH

program=$here/../workloads/skew.c
# In "far", the code's addresses are not its offsets in the file.
declare -A compile=([pie]=-fPIE [fixed]=-fno-PIE [far]=-fPIE)
declare -A link=([pie]=-pie [fixed]=-no-pie [far]='-Wl,--section-start=.text=0x30700')

# build KIND [OPTION...]: ./KIND and its assembly. Of gcc 11 there is only the compiler.
build()
{
	needs "$optimisers" "needs the optimisers: selftests/vm/fetch.sh optimisers"
	aarch64-linux-gnu-gcc-11 -O2 -gdwarf-4 "${compile[$1]}" "${@:2}" -S -o "$1.s" "$program"
	aarch64-linux-gnu-gcc -gdwarf-4 "${link[$1]}" -Wl,--emit-relocs -o "$1" "$1.s"
}

# in_guest SCRIPT: run it in this directory.
in_guest()
{
	"$here/../vm/boot.sh" --share "$PWD" -- bash -ec "cd '$PWD'; $1"
}

# The first case leaves its directory to the others.
record()
{
	build pie
	build fixed
	build far
	# shellcheck disable=SC2016 # the guest expands them
	in_guest 'insmod "$CORETAP_KO"
		  for kind in pie fixed far; do coretap record -o $kind.data -- ./$kind; done'
	same "$(call_order < pie.s), $(call_order < fixed.s)" "rare common, rare common"
}

# export_profile FORMAT KIND
export_profile()
{
	needs "../record/$2.data" "needs the recording"
	mkdir -p "root${PWD%/*}"
	ln -s "$CORETAP_CACHE/guest/usr" root/usr
	ln -s "${PWD%/*}/record" "root${PWD%/*}/record"
	run 0 export --to "$1" -i "../record/$2.data" --symfs root --dso "$2" -o profile
}

# Of the calls on the two sides of the branch, in assembly.
call_order()
{
	sed -n -E 's/.*\<bl\s.*\<(rare|common)\>.*/\1/p' | xargs
}

autofdo()
{
	export_profile autofdo "$1"
	create_gcov --profiler=text --profile=profile --binary="../record/$1" --gcov=afdo \
		--gcov_version=1
	dump_gcov --gcov_version=1 afdo > counts
	says counts ' rare:100$'
	says counts ' common:9900$'

	build "$1" -g0 -fauto-profile=afdo -fdump-tree-optimized=tree
	grep -B 1 -E '^  (rare|common) ' tree | xargs > blocks
	says blocks '\[count: 100\]: rare '
	says blocks '\[count: 9900\]: common '
	same "$(call_order < "$1.s")" "common rare"
}

bolt()
{
	export_profile bolt "$1"
	perf2bolt -pa -p profile -o fdata "../record/$1"
	same "$(awk '$2 == "choose" && $5 == "choose" { print $8 }' fdata | sort -n | xargs)" \
	     "100 9900"

	llvm-bolt "../record/$1" -o "$1" -data fdata -reorder-blocks=ext-tsp
	same "$(aarch64-linux-gnu-objdump -j .text --disassemble=choose "$1" | call_order)" \
	     "common rare"
}

autofdo_pie()
{
	autofdo pie
}

autofdo_fixed()
{
	autofdo fixed
}

autofdo_far()
{
	autofdo far
}

bolt_pie()
{
	bolt pie
}

bolt_fixed()
{
	bolt fixed
}

results_run()
{
	local name

	needs ../bolt_fixed/fixed "needs the optimised programs"
	for name in {autofdo,bolt}_{pie,fixed}; do
		cp "../$name/${name#*_}" "$name"
	done
	# shellcheck disable=SC2016 # the guest expands it
	same "$(in_guest 'for program in ./*; do $program && echo ran; done' | grep -c ran)" 4
}

run_cases record autofdo_pie autofdo_fixed autofdo_far bolt_pie bolt_fixed results_run
