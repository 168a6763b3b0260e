/* SPDX-License-Identifier: GPL-2.0 */
/* Encodes ETMv4 instruction trace packets, each as short as the protocol allows. */
#ifndef BOARD_PACKET_H
#define BOARD_PACKET_H

#include <stdbool.h>
#include <stdint.h>

#define ADDRESS_HISTORY	3

struct context {
	unsigned int level;
	bool has_id;
	uint32_t id;
};

struct encoder {
	/* Finished packets. The owner takes them before 128 bytes gather. */
	uint8_t bytes[256];
	unsigned int size;

	uint32_t atoms;		/* not yet in a packet, oldest in bit 0 */
	unsigned int atom_count;
	uint64_t addresses[ADDRESS_HISTORY];
	unsigned int address_count;
	uint64_t timestamp;
	bool has_timestamp;
};

/* A-Sync and Trace Info; nothing that follows refers to what came before. */
void packet_sync(struct encoder *enc);
void packet_trace_on(struct encoder *enc);
void packet_atom(struct encoder *enc, bool taken);
void packet_flush_atoms(struct encoder *enc);
void packet_address(struct encoder *enc, uint64_t address);
void packet_address_context(struct encoder *enc, uint64_t address, const struct context *context);
void packet_context(struct encoder *enc, const struct context *context);
void packet_exception(struct encoder *enc, unsigned int type, uint64_t return_address);
void packet_exception_return(struct encoder *enc);
void packet_timestamp(struct encoder *enc, uint64_t timestamp);

#endif
