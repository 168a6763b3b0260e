/* SPDX-License-Identifier: GPL-2.0 */
/* Gets the packets of every trace unit from a chunk, through the deformatter and the parser. */
#ifndef CORETAP_PACKET_READER_H
#define CORETAP_PACKET_READER_H

#include "decode/parser.h"

struct packet_reader;

struct packet_reader *packet_reader_new(const struct units *units, struct packet_client client);
void packet_reader_free(struct packet_reader *reader);

/*
 * Forget all state, and turn to @part. Unless @ordered, the packets of different
 * units may come in any order.
 */
void packet_reader_start(struct packet_reader *reader, const struct part *part, bool ordered);
enum read_state packet_reader_run(struct packet_reader *reader);
/* The client wants no more of @unit, whose packets are now of the next part. */
void packet_reader_leave(struct packet_reader *reader, const struct unit *unit);

/* Read all of @part, for a client that never pauses. Returns false if its frames were damaged. */
bool packet_reader_read(struct packet_reader *reader, struct part part);

#endif /* CORETAP_PACKET_READER_H */
