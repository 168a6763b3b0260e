# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths and messages shared by the scripts that run on the build host.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
cache=$(realpath -m "${CORETAP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/coretap}")
export top cache

say()
{
	printf '  %-7s %s\n' "$1" "$2" >&2
}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# Only QEMU 11 lets the model emulate system registers and firmware calls.
needs_new_qemu()
{
	[[ $1 =~ ^(ete|trbe|sysreg|octeontx2) ]]
}
