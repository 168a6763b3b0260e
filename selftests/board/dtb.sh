#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compile a board's device tree.
#
# usage: dtb.sh SOURCE OUTPUT

set -euo pipefail

# The older CoreSight binding gives two ports the same number.
allow=()
if grep -q slave-mode "$1"; then
	allow=(-W no-graph_port -W no-graph_child_address)
fi

cpp -nostdinc -undef -x assembler-with-cpp "$1" | dtc "${allow[@]}" -I dts -O dtb -o "$2"
