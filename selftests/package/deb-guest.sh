#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs in the guest, for deb.sh. DIRECTORY has the packages and the kselftests.
#
# usage: deb-guest.sh install|use DIRECTORY

share=$2
kselftest=$share/libexec/coretap/kselftest
# shellcheck source=selftests/coretap/lib.sh
. "$kselftest/coretap/lib.sh"

# Load modules for the trace hardware, as udev does at boot.
coldplug()
{
	sort -u /sys/bus/amba/devices/*/uevent | sed -n 's/^MODALIAS=//p' |
		xargs modprobe --use-blacklist --quiet --all || true
}

dpkg_installs_both()
{
	# Debug information would add to the time, and changes no code.
	KCFLAGS=-g0 dpkg --install "$share"/*.deb ||
		fail "$(tail -n 20 /var/lib/dkms/coretap/*/build/make.log)"
	expect_equal "changed files" "$(dpkg --verify coretap coretap-dkms)" ""
	zcat /usr/share/man/man1/coretap.1.gz > page
	expect_match '^\.TH CORETAP 1' page
}

dkms_has_built_the_module()
{
	dkms status > state
	expect_match "^coretap/.* $(uname -r), aarch64: installed" state
	modinfo -n coretap > path
	expect_match /updates/dkms/coretap.ko path
}

the_rule_keeps_the_intree_modules_out()
{
	coldplug
	[ ! -d /sys/module/coresight ] || fail "the in-tree core is loaded"
}

the_installed_module_and_tool_keep_every_call()
{
	expect_equal "the tool" "$(command -v coretap)" /usr/bin/coretap
	modprobe coretap
	coretap record -o hop.data -- "${hop[@]}"
	expect_calls coretap hop.data 2000
}

# The runner's status says nothing in older kernels, nor does it tell a skip.
an_installed_kselftest_passes()
{
	"$kselftest/run_kselftest.sh" --test "coretap:$1" | tee log
	expect_match '^# # Totals: pass:[1-9][0-9]* fail:0 xfail:0 xpass:0 skip:0 error:0' log
	expect_match "^ok 1 selftests: coretap: $1\$" log
}

removal_leaves_nothing()
{
	modprobe -r coretap
	dpkg --remove coretap coretap-dkms
	# dpkg takes it away too, if ours was the only page.
	mkdir -p /usr/share/man
	find /etc /usr/{bin,share/{doc,man},lib/mod*} /var/lib/{dkms,dpkg} -name '*coretap*' > left
	find /usr/src -maxdepth 1 -name 'coretap*' >> left
	expect_file left ""
	expect_refusal 'not found' modprobe coretap
}

without_the_rule_the_intree_modules_load()
{
	coldplug
	[ -d /sys/module/coresight_etm4x ] || fail "the in-tree driver is not loaded"
}

if [ "$1" = install ]; then
	run_cases dpkg_installs_both dkms_has_built_the_module
else
	run_cases the_rule_keeps_the_intree_modules_out \
		the_installed_module_and_tool_keep_every_call \
		'an_installed_kselftest_passes '{module.sh,conflict.sh,open} \
		removal_leaves_nothing without_the_rule_the_intree_modules_load
fi
