// SPDX-License-Identifier: GPL-2.0
/*
 * Deformats a few frames at a time into a buffer for each source, and parses those.
 *
 * A part owns a source's packets from the first A-Sync that begins in it. So the reader
 * goes on past the end of a part, until its client has left each source that was
 * synchronised there.
 */
#include "decode/deformat.h"
#include "decode/reader.h"

#define NO_LIMIT	(~0ULL)

struct source {
	struct parser parser;	/* its unit is NULL if the trace ID is not in use */
	u8 *at;			/* the first byte that has not been parsed */
	u64 parsed;		/* the bytes of the part that have been */
	u64 limit;		/* the bytes that the part holds, once that is known */
	bool left;		/* the client wants no more */
	/* What the parser looks back at, an incomplete packet, and the new bytes. */
	u8 buffer[ASYNC_SIZE + MAX_PACKET_SIZE + DEFORMAT_SIZE + DEFORMAT_SLACK + FLOW_SLACK];
};

struct packet_reader {
	const struct units *units;
	struct packet_client client;
	struct source *sources[TRACE_IDS];	/* indexed by trace ID */
	u8 ids[TRACE_IDS];	/* the trace IDs that the chunk may have */
	size_t nr_ids;

	struct part part;	/* @from advances as the trace is deformatted */
	u32 cpu;		/* of the chunk, for which @ids was made */
	u64 size;		/* of the chunk, without any partial frame */
	bool ordered, unformatted;
	bool beyond;		/* all of the part has been deformatted */
	u64 offset;		/* bytes of all sources that have been parsed */
	size_t next_turn;
	struct deformatter deformatter;
};

struct packet_reader *packet_reader_new(const struct units *units, struct packet_client client)
{
	struct packet_reader *reader = xcalloc(1, sizeof(*reader));

	reader->units = units;
	reader->client = client;
	return reader;
}

void packet_reader_free(struct packet_reader *reader)
{
	for (size_t id = 0; id < TRACE_IDS; id++)
		free(reader->sources[id]);
	free(reader);
}

static void map_sources(struct packet_reader *reader, const struct part *part)
{
	struct id_map map;

	part_map_ids(reader->units, part, &map);
	reader->nr_ids = 0;
	for (unsigned int id = 0; id < TRACE_IDS; id++) {
		reader->deformatter.ends[id] = NULL;
		if (!map.units[id])
			continue;
		if (!reader->sources[id])
			reader->sources[id] = xcalloc(1, sizeof(struct source));
		reader->sources[id]->parser.unit = map.units[id];
		reader->ids[reader->nr_ids++] = id;
	}
}

static void reset_source(struct packet_reader *reader, u8 id)
{
	struct source *source = reader->sources[id];

	source->parser = (struct parser){ .unit = source->parser.unit };
	source->at = source->buffer + ASYNC_SIZE;
	source->parsed = 0;
	source->limit = NO_LIMIT;
	source->left = false;
	memset(source->buffer, 0xff, ASYNC_SIZE);
	reader->deformatter.ends[id] = source->at;
}

void packet_reader_start(struct packet_reader *reader, const struct part *part, bool ordered)
{
	const struct chunk *chunk = part->chunk;
	bool unformatted = aux_is_unformatted(&chunk->aux);

	if (!reader->nr_ids || reader->cpu != chunk->cpu || reader->unformatted != unformatted ||
	    reader->part.only != part->only)
		map_sources(reader, part);
	for (size_t i = 0; i < reader->nr_ids; i++)
		reset_source(reader, reader->ids[i]);

	reader->part = *part;
	reader->cpu = chunk->cpu;
	reader->size = chunk->trace.left - (unformatted ? 0 : chunk->trace.left % FRAME_SIZE);
	reader->part.to = min_u64(part->to, reader->size);
	reader->ordered = ordered;
	reader->unformatted = unformatted;
	reader->beyond = false;
	reader->offset = 0;
	reader->next_turn = 0;
	reader->deformatter.nr_turns = 0;
	reader->deformatter.id = unformatted ? reader->ids[0] : part->id;
}

void packet_reader_leave(struct packet_reader *reader, const struct unit *unit)
{
	reader->sources[unit->values[UNIT_TRACE_ID]]->left = true;
}

static void advance(struct packet_reader *reader, struct source *source, size_t size)
{
	source->at += size;
	source->parsed += size;
	reader->offset += size;
}

/* Returns whether the client wants a pause. */
static bool deliver(struct packet_reader *reader, struct source *source)
{
	struct packet *packet = &source->parser.packet;

	packet->offset = reader->offset;
	advance(reader, source, packet->size);
	if (packet->kind == PACKET_ASYNC && source->parsed - ASYNC_SIZE >= source->limit)
		packet->of_next_part = true;
	return reader->client.packet(reader->client.context, source->parser.unit, packet);
}

static struct cursor bytes_up_to(const struct source *source, const u8 *end)
{
	return (struct cursor){ .at = source->at, .left = end > source->at ? end - source->at : 0 };
}

/* Returns whether the client wants a pause. */
static bool parse(struct packet_reader *reader, struct source *source, const u8 *end)
{
	const struct packet_client *client = &reader->client;
	struct parser *parser = &source->parser;

	while (!source->left) {
		if (client->flow && parser->synced && !parser->packet.of_next_part)
			advance(reader, source,
				client->flow(client->context, parser, bytes_up_to(source, end)));
		if (!parser_read(parser, bytes_up_to(source, end)))
			break;
		if (deliver(reader, source))
			return true;
	}
	return false;
}

/* Move what each source has not parsed to the start of its buffer. */
static void make_room(struct packet_reader *reader)
{
	struct deformatter *deformatter = &reader->deformatter;

	for (size_t i = 0; i < reader->nr_ids; i++) {
		u8 id = reader->ids[i];
		struct source *source = reader->sources[id];
		size_t rest;

		if (source->left) {
			deformatter->ends[id] = NULL;
		} else if (source->at != source->buffer + ASYNC_SIZE) {
			rest = deformatter->ends[id] - source->at;
			memmove(source->buffer, source->at - ASYNC_SIZE, ASYNC_SIZE + rest);
			source->at = source->buffer + ASYNC_SIZE;
			deformatter->ends[id] = source->at + rest;
		}
	}
	deformatter->nr_turns = 0;
	reader->next_turn = 0;
}

/* Call at the end of the part, and after it. Returns whether any source has more to give. */
static bool goes_on_beyond(struct packet_reader *reader)
{
	bool goes_on = false;

	for (size_t i = 0; i < reader->nr_ids; i++) {
		struct source *source = reader->sources[reader->ids[i]];
		u8 **end = &reader->deformatter.ends[reader->ids[i]];

		if (!reader->beyond)
			source->limit = source->parsed + (*end - source->at);
		if (!source->parser.synced && source->parsed >= source->limit)
			source->left = true;
		if (source->left)
			*end = NULL;
		goes_on |= !source->left;
	}
	reader->beyond = true;
	return goes_on;
}

static size_t copy_unformatted(struct deformatter *deformatter, struct cursor trace)
{
	size_t size = min_u64(trace.left, DEFORMAT_SIZE);
	u8 **end = &deformatter->ends[deformatter->id];

	memcpy(*end, trace.at, size);
	*end += size;
	deformatter->turns[deformatter->nr_turns++] = (struct turn){ *end, deformatter->id };
	return size;
}

/* Nothing after a frame sync continues what came before it. */
static void break_off(struct packet_reader *reader)
{
	for (size_t i = 0; i < reader->nr_ids; i++) {
		struct source *source = reader->sources[reader->ids[i]];

		if (source->parser.synced) {
			source->parser.packet.kind = PACKET_UNSYNCED;
			source->parser.packet.size = 0;
			deliver(reader, source);
		}
		reset_source(reader, reader->ids[i]);
	}
	reader->deformatter.id = 0;
}

static void report_incomplete(struct packet_reader *reader)
{
	for (size_t i = 0; i < reader->nr_ids; i++) {
		struct source *source = reader->sources[reader->ids[i]];
		const u8 *end = reader->deformatter.ends[reader->ids[i]];

		if (source->left || source->at == end)
			continue;
		parser_read_rest(&source->parser, bytes_up_to(source, end));
		deliver(reader, source);
	}
}

/* Returns whether the client wants a pause. */
static bool parse_turns(struct packet_reader *reader)
{
	const struct deformatter *deformatter = &reader->deformatter;

	for (; reader->next_turn < deformatter->nr_turns; reader->next_turn++) {
		const struct turn *turn = &deformatter->turns[reader->next_turn];
		struct source *source = reader->sources[turn->id];

		if (source->at < turn->end || source->parser.owes_async)
			if (parse(reader, source,
				  reader->ordered ? turn->end : deformatter->ends[turn->id]))
				return true;
	}
	return false;
}

enum read_state packet_reader_run(struct packet_reader *reader)
{
	struct part *part = &reader->part;

	while (!parse_turns(reader)) {
		struct cursor trace = part->chunk->trace;
		size_t size;

		make_room(reader);
		if (part->from == reader->size) {
			report_incomplete(reader);
			return READ_DONE;
		}
		if (part->from >= part->to && !goes_on_beyond(reader))
			return READ_DONE;

		trace.left = reader->beyond ? reader->size : part->to;
		take_bytes(&trace, part->from);
		size = reader->unformatted ? copy_unformatted(&reader->deformatter, trace) :
					     deformat(&reader->deformatter, trace);
		part->from += size ?: FRAME_SIZE;
		if (size)
			continue;
		if (reader->beyond)
			return READ_DONE;
		break_off(reader);
		if (!is_barrier(trace))
			return READ_DAMAGED;
	}
	return READ_PAUSED;
}

bool packet_reader_read(struct packet_reader *reader, struct part part)
{
	bool sound = true;

	packet_reader_start(reader, &part, true);
	while (packet_reader_run(reader) != READ_DONE)
		sound = false;
	return sound;
}
