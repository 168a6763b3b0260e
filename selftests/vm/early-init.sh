#!/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The initramfs's /init: mount the guest's file systems and hand over to
# init.sh. Any failure ends init, which panics the kernel and fails the run.

set -e

# mount_host TAG DIRECTORY OPTIONS
mount_host()
{
	/busybox mkdir -p "/root$2"
	/busybox mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "/root$2"
}

for module in /modules/*; do
	[ ! -e "$module" ] || /busybox insmod "$module"
done

# Without a cache, 9p files cannot be mapped.
mount_host root / ro,cache=loose
/busybox mount -t devtmpfs dev /root/dev
/busybox mount -t proc none /root/proc
/busybox mount -t sysfs sys /root/sys
/busybox mount -t tmpfs run /root/run
/busybox mount -t tmpfs -o size=75% tmp /root/tmp
mount_host modules /usr/lib/modules ro,cache=loose
mount_host run /run/board cache=mmap

{ read -r top; read -r share; } < /root/run/board/mounts
mount_host top "$top" ro,cache=loose
[ -z "$share" ] || mount_host share "$share" cache=mmap

exec /busybox switch_root /root "$top/selftests/vm/init.sh"
