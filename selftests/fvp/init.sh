#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The FVP's init: run the kselftests, report on the console, and power off.

export PATH=/usr/bin:/usr/sbin HOME=/run TERM=dumb PAGER=cat CORETAP_KO=/coretap/coretap.ko

busybox mount -t devtmpfs dev /dev
busybox mount -t proc none /proc
busybox mount -t sysfs sys /sys
busybox mount -t tmpfs tmp /tmp
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
exec < /dev/null &> /dev/ttyAMA0
echo > /proc/sys/kernel/modprobe
cd /tmp || exit

read -r -a tests < /coretap/tests
echo "coretap-fvp: begin"
/coretap/selftests/run/guest.sh "${tests[@]}"
echo "coretap-fvp: status $?"
dmesg
echo "coretap-fvp: end"

# This waits for the output to drain.
busybox stty opost <&1
busybox poweroff -f
