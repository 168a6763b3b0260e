/* SPDX-License-Identifier: GPL-2.0 */
/* Interleaves the bytes of many trace sources in 16-byte CoreSight frames. */
#ifndef BOARD_FORMATTER_H
#define BOARD_FORMATTER_H

#include <stdbool.h>
#include <stdint.h>

#define FRAME_SIZE	16

/* All zeroes is the state at the start of a capture. */
struct formatter {
	uint8_t frame[FRAME_SIZE];
	unsigned int used;
	unsigned int frames;
	uint8_t id;

	void (*emit)(void *sink, const uint8_t *frame);
	void *sink;
};

void formatter_put(struct formatter *fmt, uint8_t id, uint8_t byte);
/* Completes a frame that has begun, with bytes of the null ID. */
void formatter_pad(struct formatter *fmt);

#endif
