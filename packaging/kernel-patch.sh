#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Print a patch that adds the driver to a kernel's source, which is only read.
#
# usage: kernel-patch.sh KDIR

set -euo pipefail

top=$(cd "$(dirname "$0")/.." && pwd)
place=drivers/hwtracing/coretap

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

[ $# = 1 ] || die "usage: kernel-patch.sh KDIR"
source=$1
[ ! -d "$source/source/drivers" ] || source+=/source
[[ -f $source/drivers/Makefile && -f $source/drivers/hwtracing/Kconfig ]] ||
	die "$1 is not the source of Linux 4.19 or later; name one with KDIR="
[ ! -e "$source/$place" ] || die "$1 has $place already; revert the older patch first"

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p "$work"/{a,b}/drivers/hwtracing "$work/b/$place"
for file in drivers/Makefile drivers/hwtracing/Kconfig; do
	cp "$source/$file" "$work/a/$file"
	cp "$source/$file" "$work/b/$file"
done

cd "$work"
cp -r "$top"/{Kbuild,driver,uapi} "b/$place"
# shellcheck disable=SC2016 # make expands it
echo 'obj-$(CONFIG_CORETAP)		+= hwtracing/coretap/' >> b/drivers/Makefile
sed -i "0,/^source /s||source \"$place/driver/Kconfig\"\n\n&|" b/drivers/hwtracing/Kconfig
grep -q "$place" b/drivers/hwtracing/Kconfig ||
	die "$source/drivers/hwtracing/Kconfig has no source line to put another beside"

cat << END
Subject: [PATCH] hwtracing: Add coretap

It provides the cs_etm PMU in place of the CoreSight drivers, with a route
for each core. Set CONFIG_CORETAP to y or m.
---
END
diff -urN a b | sed -E '/^diff /d; s/^((---|\+\+\+) [ab]\/[^\t]*)\t.*/\1/' || [ $? = 1 ]
