#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compile a board's device tree.
#
# usage: dtb.sh SOURCE OUTPUT

set -euo pipefail

cpp -nostdinc -undef -x assembler-with-cpp "$1" | dtc -I dts -O dtb -o "$2"
