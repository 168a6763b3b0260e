/* SPDX-License-Identifier: GPL-2.0 */
/* What OpenCSD does besides being an engine. */
#ifndef CORETAP_OPENCSD_H
#define CORETAP_OPENCSD_H

#include "decode/element.h"
#include "decode/packet.h"

struct cpu_decoder;

/* OpenCSD's own packet reader. It describes packets in words, and tests compare with it. */
struct opencsd_reader;

enum opencsd_detail {
	OPENCSD_OFFSETS,	/* leave out the Atom packets */
	OPENCSD_TEXT,		/* give every packet, with its text */
};

/* If the reader cannot parse some unit's trace, it sets @error and reads nothing more. */
struct opencsd_reader *opencsd_reader_new(const struct units *units, struct packet_client client,
					  enum opencsd_detail detail, struct error *error);
void opencsd_reader_free(struct opencsd_reader *reader);
/* Read the whole chunk of @part, for a client that never pauses. Returns false on damage. */
bool opencsd_reader_read(struct opencsd_reader *reader, struct part part);

/* OpenCSD's decoder for what the native engine leaves of one unit's trace. */
struct delegate;

enum delegation {
	DELEGATE_UNIT,		/* it gets all packets, and makes all elements */
	DELEGATE_FLOW,		/* it makes only ranges and exceptions */
};

/* It adds its elements to the unit's stretch. A failure is left in the worker's error. */
struct delegate *delegate_new(struct cpu_decoder *decoder, const struct unit *unit,
			      enum delegation delegation);
void delegate_free(struct delegate *delegate);
void delegate_reset(struct delegate *delegate);
/* Returns false if the trace is damaged, and then has reset the delegate. */
bool delegate_feed(struct delegate *delegate, const u8 *bytes, size_t size);
/* The trace ends. Returns false if it was damaged. */
bool delegate_finish(struct delegate *delegate);
/* Returns, once, whether the delegate has come to a context at which the engine is to pause. */
bool delegate_wants_pause(struct delegate *delegate);

#endif /* CORETAP_OPENCSD_H */
