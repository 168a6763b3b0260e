#!/bin/sh
# SPDX-License-Identifier: GPL-2.0

[ ! -d /var/lib/dkms/coretap/@VERSION@ ] || exec dkms remove -m coretap -v @VERSION@ --all
