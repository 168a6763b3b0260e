#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The cases of whole.sh on the other sinks, and at greater length.

full=yes exec "$(dirname "$0")/whole.sh"
