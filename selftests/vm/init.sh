#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest's init: run the job that boot.sh wrote, and record how it ended.

set -eu

declare -a command
# shellcheck source=/dev/null
. /run/board/job

run_shell()
{
	setsid --wait --ctty bash --norc -i <> /dev/hvc0 >&0 2>&0
}

# The port can be opened only once, so a pipe stands in for it, which also
# keeps /dev/stdout working. A process left behind must not hold it open.
run_command()
{
	local ports=(/dev/vport*p1) output relay pid status=0

	exec {output}> >(exec busybox cat > "${ports[0]}")
	relay=$!
	env "${command[@]}" < /dev/null >&"$output" 2>&1 {output}>&- || status=$?
	exec {output}>&-
	for pid in /proc/[0-9]*; do
		pid=${pid#/proc/}
		((pid == 1 || pid == relay)) || kill -KILL "$pid" 2> /dev/null || true
	done
	wait "$relay"
	return "$status"
}

# Modules load only when a test asks for them.
echo > /proc/sys/kernel/modprobe
echo 7 > /proc/sys/kernel/printk
busybox ln -s /proc/self/fd /dev/fd
busybox ln -s fd/0 /dev/stdin
busybox ln -s fd/1 /dev/stdout
busybox ln -s fd/2 /dev/stderr
busybox mkdir "$HOME"
cd /tmp

run=run_shell
((${#command[@]} == 0)) || run=run_command
if $run; then
	echo success
else
	echo "failure $?"
fi > /run/board/result
busybox poweroff -f
