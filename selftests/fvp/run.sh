#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Boot the images in DIRECTORY on Arm's FVP, and add up the kselftests' results.
# Without FVP, print the command. It runs outside the tool tree, as the model must.
#
# usage: [FVP=MODEL] [FVP_PLUGIN=FILE] [FVP_TIMEOUT=SECONDS] run.sh DIRECTORY

set -euo pipefail

# shellcheck source=selftests/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"
# shellcheck source=selftests/fvp/layout.sh
. "$top/selftests/fvp/layout.sh"

[ $# = 1 ] || die "usage: run.sh DIRECTORY"
out=$(realpath -e "$1")
console=$out/console.log
model=${FVP:-FVP_Base_RevC-2xAEMvA}
timeout=${FVP_TIMEOUT:-86400}
[[ $timeout =~ ^[1-9][0-9]*$ ]] || die "FVP_TIMEOUT takes seconds, not '$timeout'"

# Documentation/fvp.rst gives the source of each.
parameters=(
	pctl.startup=0.0.0.0
	bp.secure_memory=1
	cache_state_modelled=0
	cluster0.NUM_CORES=4
	cluster1.NUM_CORES=0
	cluster0.cpu{0..3}.RVBAR="${address[bl31.bin]}"
	cluster0.has_arm_v9-0=1
	cluster0.max_32bit_el=0
	cluster0.has_ete=1
	cluster0.has_trbe=1
	cluster0.has_self_hosted_trace_extension=2
	bp.refcounter.non_arch_start_at_default=1
	bp.ve_sysregs.exit_on_shutdown=1
	bp.vis.disable_visualisation=1
	bp.terminal_{0..3}.start_telnet=0
	bp.pl011_uart0.unbuffered_output=1
	bp.pl011_uart0.out_file="$console"
)

# Sets plugin and options. Releases with an ETE plug-in keep it near the model.
build_command()
{
	local file=${FVP_PLUGIN:-} parameter image

	if [ -n "$file" ]; then
		[ -f "$file" ] || die "FVP_PLUGIN=$file is not a file"
	elif [ -n "${FVP:-}" ]; then
		file=$(compgen -G "${model%/*}/../../plugins/*/libete-plugin.so" | head -n 1) || :
	fi
	plugin=(${file:+--plugin "$file"})
	options=("${plugin[@]}")
	for parameter in "${parameters[@]}"; do
		options+=(-C "$parameter")
	done
	for image in "${images[@]}"; do
		[ -f "$out/$image" ] || die "there is no $out/$image; run: make fvp"
		options+=(--data "cluster0.cpu0=$out/$image@${address[$image]}")
	done
}

# Parameters come and go between the model's releases.
check_parameters()
{
	local name unknown=()

	"$model" "${plugin[@]}" --list-params > "$out/parameters" ||
		die "$model cannot list its parameters"
	for name in "${parameters[@]%%=*}"; do
		grep -q "^$name=" "$out/parameters" || unknown+=("$name")
	done
	((${#unknown[@]} == 0)) || die "this release of the model lacks: ${unknown[*]}"
}

# A panic leaves the model running, so the console is watched for one.
run_model()
{
	local status=0

	: > "$console"
	say BOOT "${model##*/}; the console is $console"
	timeout --kill-after=5 "$timeout" "$model" "${options[@]}" \
		< /dev/null &> "$out/model.log" &
	pid=$!
	trap 'kill "$pid" 2> /dev/null' EXIT
	while kill -0 "$pid" 2> /dev/null; do
		! grep -q 'Kernel panic' "$console" || die "the kernel panicked; see $console"
		sleep 1
	done
	trap - EXIT
	wait "$pid" || status=$?
	((status != 124)) || die "no result after $timeout seconds; see $console"
	((status == 0)) || die "the model ended with status $status; see $out/model.log"
}

tally()
{
	local status passed failed skipped

	sed -i 's/\r$//' "$console"
	grep -qx 'coretap-fvp: end' "$console" ||
		die "the guest stopped without a result; see $console"
	status=$(sed -n 's/^coretap-fvp: status //p' "$console")
	read -r passed failed skipped < <(
		sed -n '/^coretap-fvp: begin/,/^coretap-fvp: status/p' "$console" |
		awk -v job=fvp -v status="$status" -f "$top/selftests/run/tally.awk")
	echo "$passed passed, $failed failed, $skipped skipped"
	! grep -E -m 1 'WARNING:|BUG:|Call trace:|detected stall' "$console" ||
		die "the kernel complained; see $console"
	((failed == 0))
}

if [ -n "${FVP:-}" ]; then
	model=$(type -P -- "$FVP") || die "FVP=$FVP is not a program that can be run"
fi
build_command
if [ -z "${FVP:-}" ]; then
	printf %s "$model"
	printf ' \\\n\t%q %q' "${options[@]}"
	printf '\n\n%s\n%s\n' \
		"No test was run: the model is missing, and Debian does not package it." \
		"Get it from Arm, then run: make fvp FVP=/path/to/$model"
	exit
fi
check_parameters
run_model
tally
