#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print QEMU's arguments for a board, one a line, and leave its device tree
# (board.dtb) and the kernel arguments that it needs (cmdline) in RUNDIR.
#
# usage: machine.sh BOARD RUNDIR

set -euo pipefail

here=$(dirname "$0")
# shellcheck source=selftests/vm/lib.sh
. "$here/../vm/lib.sh"

# In MiB. RAM starts at 0x40000000, which puts the registers at 0x80000000.
memory=1024
registers=16

[ $# = 2 ] || die "usage: machine.sh BOARD RUNDIR"
source=$top/dts/$1.dts
dtb=$2/board.dtb
plugin=$top/build/board/board.so
[ -f "$source" ] || die "there is no board named $1 in dts/"

"$here/dtb.sh" "$source" "$dtb"
echo "mem=${memory}M" >"$2/cmdline"

# A Cortex-A35 needs no KPTI and has no pointer authentication to emulate.
printf '%s\n' \
	-M virt,gic-version=3,its=off \
	-cpu cortex-a35 \
	-smp "$(fdtget -l "$dtb" /cpus | grep -c '^cpu@')" \
	-m "$((memory + registers))M" \
	-dtb "$dtb" \
	-plugin "${plugin//,/,,},dtb=${dtb//,/,,},memory=$memory,registers=$registers"
