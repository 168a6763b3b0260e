#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Run the kernel's make for arm64, with the cache's compilers.
#
# usage: kbuild.sh [LLVM=1] MAKE-ARGUMENT...

set -euo pipefail

# shellcheck source=selftests/vm/lib.sh
. "$(dirname "$0")/lib.sh"
[ "${CORETAP_ENTERED:-}" = yes ] || exec "$top/selftests/vm/enter.sh" "$0" "$@"
# shellcheck source=selftests/vm/packages.sh
. "$top/selftests/vm/packages.sh"

extra=$cache/kbuild/usr
export PATH=$PATH:/usr/lib/llvm-$llvm/bin:$extra/lib/llvm-$llvm/bin:$extra/bin
export BISON_PKGDATADIR=$extra/share/bison M4=$extra/bin/m4

# Debian's build trees name a compiler of their own, and are configured for gcc.
# LLVM's objdump would need libcurl, and all of its libraries.
tools=(CC=aarch64-linux-gnu-gcc)
[[ " $* " != *" LLVM=1 "* ]] ||
	tools=(CC=clang OBJDUMP=aarch64-linux-gnu-objdump LLVM_IAS=1 CONFIG_CC_IS_CLANG=y
	       CONFIG_CC_{IS_GCC,HAS_MIN_FUNCTION_ALIGNMENT,IMPLICIT_FALLTHROUGH}'='
	       CONFIG_{CC_NO_STRINGOP_OVERFLOW,UBSAN_BOUNDS_STRICT}'=' CONFIG_GCC_VERSION=0)
exec make ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- "${tools[@]}" "$@"
