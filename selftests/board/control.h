/* SPDX-License-Identifier: GPL-2.0 */
/* Answers boardctl's commands. */
#ifndef BOARD_CONTROL_H
#define BOARD_CONTROL_H

#include "mailbox.h"

void control_doorbell(struct mailbox *mailbox);

#endif
