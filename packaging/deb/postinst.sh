#!/bin/sh
# SPDX-License-Identifier: GPL-2.0

[ "$1" != configure ] || exec /usr/lib/dkms/common.postinst coretap @VERSION@
