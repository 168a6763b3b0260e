/* SPDX-License-Identifier: GPL-2.0 */
/* Interleaves the bytes of many trace sources in 16-byte CoreSight frames. */
#ifndef BOARD_FORMATTER_H
#define BOARD_FORMATTER_H

#include "types.h"

#define FRAME_SIZE	16

/* All zeroes is the state at the start of a capture. */
struct formatter {
	u8 frame[FRAME_SIZE];
	unsigned int used;
	unsigned int frames;
	u8 id;
	bool absent;	/* a frame is then just 16 bytes of the one source */

	void (*emit)(void *sink, const u8 *frame);
	void *sink;
};

void formatter_put(struct formatter *fmt, u8 id, u8 byte);
/* Completes a frame that has begun, with bytes of the null ID or else Ignore packets. */
void formatter_pad(struct formatter *fmt);

#endif
