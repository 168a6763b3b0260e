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

# Debian's build trees name a compiler of their own, unless it is overridden.
compiler=aarch64-linux-gnu-gcc
[[ " $* " != *" LLVM=1 "* ]] || compiler=clang
exec make ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- CC=$compiler "$@"
