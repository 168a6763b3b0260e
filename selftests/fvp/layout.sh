# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Where the FVP's images are loaded. The firmware is in trusted SRAM, the rest in DRAM.

images=(bl31.bin fvp.dtb Image initramfs)
declare -A address=(
	[bl31.bin]=0x04001000
	[fvp.dtb]=0x82000000
	[Image]=0x84000000
	[initramfs]=0x90000000
)
