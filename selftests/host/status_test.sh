#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What status and record make of a board, given as a tree of plain files.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

export SYSFS_PATH=sys
devices=sys/bus/coresight/devices
pmu=sys/bus/event_source/devices/cs_etm

# put FILE TEXT
put()
{
	mkdir -p "${1%/*}"
	echo "$2" > "$1"
}

# connect FROM TO
connect()
{
	mkdir -p "$devices/$1/connections" "$devices/$2"
	ln -s "../../$2" "$devices/$1/connections/out:${3:-0}"
}

# CPUs 0 and 1 share an ETR, and CPU 2 has its own.
board()
{
	local cpu routes=('etm0 funnel0 tmc_etr0' 'etm1 funnel0 tmc_etr0' 'etm2 tmc_etr1')

	put sys/devices/system/cpu/present 0-2
	put sys/devices/system/cpu/online 0-2
	put sys/module/coretap/parameters/strict_sink N
	put sys/bus/amba/devices/22040000.etm/of_node/compatible arm,coresight-etm4x
	put $pmu/type 10
	for cpu in 0 1 2; do
		put $devices/etm$cpu/route "${routes[cpu]}"
		put $devices/etm$cpu/status ready
		put $devices/etm$cpu/enable_source 0
		put $devices/etm$cpu/trcidr/trcidr0 0x28000ea1
		ln -s "$PWD/$devices/etm$cpu" $pmu/cpu$cpu
	done
	put $devices/tmc_etr0/enable_sink 0
	put $devices/tmc_etr1/enable_sink 0
	connect etm0 funnel0
	connect etm1 funnel0
	connect funnel0 tmc_etr0
	connect etm2 tmc_etr1
}

routes()
{
	board
	run 0 status
	says out '^Driver: coretap$'
	says out '^CPU1 +ready +etm1 -> funnel0 -> tmc_etr0$'
	says out '^CPU2 +ready +etm2 -> tmc_etr1$'
}

each_obstacle_has_its_remedy()
{
	local word
	local -A remedies=(
		[offline]='offline.*chcpu' [no-route]='no route.*device tree or ACPI'
		[forbidden]='TRCAUTHSTATUS.*firmware' [claimed]='debugger.*detach'
		[stuck]='stuck.*clocks' [unsupported]='not support.*in-tree' [new]='kernel log'
	)

	board
	for word in "${!remedies[@]}"; do
		put $devices/etm1/status "$word"
		run 0 status
		says out "^CPU1 +cannot trace: .*${remedies[$word]}"
		same "$(grep -c ' ready  ' out)" 2
	done
	rm $pmu/cpu1
	run 0 status
	says out '^CPU1 +cannot trace: no trace unit.*device tree or ACPI'
}

a_refused_sink_has_its_reason()
{
	board
	put $devices/tmc_etr0/refusal ''
	put $devices/trbe2/refusal 'is owned by a higher exception level'
	run 0 status
	says out '^Unused: trbe2 is owned by a higher exception level$'
	same "$(grep -c ^Unused out)" 1
	run 0 status --dot
	says out 'trbe2 \(refused\).*red'
}

none_can_trace()
{
	board
	echo forbidden | tee $devices/etm?/status
	run 1 status
	says err 'no CPU can trace'
	run 1 record --per-thread -- touch ran
	says err 'CPU0 to CPU2 will not be traced: .*TRCAUTHSTATUS'
	says err 'none of the CPUs can trace'
	same "$(echo *)" "err out sys"
}

capture_without_perf_holds_its_sink()
{
	board
	put $devices/tmc_etr0/enable_sink 1
	run 0 status
	same "$(grep -c ' ready  ' out)" 3
	put $devices/etm1/enable_source 1
	run 0 status
	says out '^CPU0 +cannot trace: a capture without perf.*echo 0 > .*/etm1/enable_source'
	says out '^CPU1 +cannot trace: a capture without perf'
	says out '^CPU2 +ready'
}

in_tree_modules()
{
	board
	rm -r sys/module/coretap $devices/etm?/{route,status}
	run 0 status
	says out 'in-tree, built in.*CONFIG_CORESIGHT'
	put sys/module/coresight/initstate live
	mkdir -p sys/module/coresight/holders/coresight_{tmc,etm4x}
	run 0 status
	says out "'rmmod coresight_etm4x coresight_tmc coresight', then 'modprobe coretap'"
}

no_module_and_no_description()
{
	put sys/firmware/acpi/pm_profile 4
	run 1 status
	says out "not loaded.*'modprobe coretap'"
	says out 'ACPI tables describe no trace unit'
	put sys/firmware/devicetree/base/compatible board
	run 1 status
	says out 'device tree describes no trace unit'

	for device in acpi/devices/ARMHC500:00 amba/devices/22040000.etm; do
		rm -rf sys/bus
		put "sys/bus/$device/of_node/compatible" other
		[[ $device == acpi* ]] ||
			put "sys/bus/$device/of_node/compatible" arm,coresight-etm4x
		run 1 status
		same "$(grep -c Firmware out)" 0
	done
	run 1 status --dot
	says err 'nothing to draw'
}

graph()
{
	needs "$(command -v dot)" "needs Graphviz"
	board
	connect etm2 $'a"b\\N&lt;\e' 1
	put $devices/etm0/status claimed
	run 0 status --dot
	same "$(grep -c 'style=bold' out) $(grep -c 'style=dashed' out)" "4 1"
	says out '"funnel0" -> "tmc_etr0" \[style=bold'
	# Graphviz has no list of its plugins where it was unpacked and not installed.
	cp -r /usr/lib/*/graphviz plugins
	export GVBINDIR=$PWD/plugins
	dot -c
	dot -Tsvg out > graph.svg
	says graph.svg '>etm0 \(claimed\)</text>'
	says graph.svg '>a&quot;b\\N&amp;lt;\\x1b</text>'
	same "$(grep -c 'class="node"' graph.svg)" 7
}

run_cases \
	routes \
	each_obstacle_has_its_remedy \
	a_refused_sink_has_its_reason \
	none_can_trace \
	capture_without_perf_holds_its_sink \
	in_tree_modules \
	no_module_and_no_description \
	graph
