#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Copy a kernel's image, with ftrace_init() made to return at once.
#
# usage: no-ftrace.sh KERNEL OUTPUT
#
# ftrace_init() patches every function, with a broadcast TLB flush for each, and
# QEMU's cost for one grows with the square of the number of CPUs. No kernel
# argument turns it off, and no test uses ftrace.

set -euo pipefail

# shellcheck source=selftests/vm/lib.sh
. "$(dirname "$0")/lib.sh"

# The image's header fills the 64 KiB before _stext.
stext_offset=0x10000
ret='\xc0\x03\x5f\xd6'

[ $# = 2 ] || die "usage: no-ftrace.sh KERNEL OUTPUT"

# Debian ships no System.map, so ask the kernel itself.
symbols=$("$top/selftests/vm/boot.sh" --kernel "$1" -- \
	  grep -m 2 -E ' (_stext|ftrace_init)$' /proc/kallsyms < /dev/null)
stext=$(awk '$3 == "_stext" { print $1 }' <<< "$symbols")
function=$(awk '$3 == "ftrace_init" { print $1 }' <<< "$symbols")
[[ $stext && $function ]] || die "kernel $1 does not say where ftrace_init() is"

cp "$cache/kernel-$1/Image" "$2"
printf %b "$ret" |
	dd of="$2" bs=1 seek=$((0x$function - 0x$stext + stext_offset)) conv=notrunc status=none
