// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a recording with coretap's packet reader and with OpenCSD's, and compares each
 * unit's packets one for one. Prints their number, or the first that differs and exits 1.
 *
 * usage: compare-packets OPTION..., with the options by which a verb names its input
 */
#include "cli/input.h"
#include "decode/opencsd.h"
#include "decode/reader.h"

struct list {
	struct names lines[TRACE_IDS];
};

static char *describe_context(const struct packet_context *context)
{
	if (!context->updated)
		return xstrdup("unchanged");
	return xasprintf("EL%u a64 %d secure %d id %#llx vmid %#llx", context->level, context->a64,
			 context->secure, context->has_context_id ? context->context_id : ~0ULL,
			 context->has_vmid ? context->vmid : ~0ULL);
}

static char *describe(const struct packet *packet)
{
	char *context, *text;

	switch (packet->kind) {
	case PACKET_ATOMS:
	case PACKET_RESERVED:
	case PACKET_DISABLED:
		return xasprintf("header %#x", packet->header);
	case PACKET_ADDRESS:
	case PACKET_SOURCE_ADDRESS:
	case PACKET_Q:
		return xasprintf("%#llx thumb %d", packet->address, packet->thumb);
	case PACKET_CONTEXT:
		return describe_context(&packet->context);
	case PACKET_ADDRESS_CONTEXT:
		context = describe_context(&packet->context);
		text = xasprintf("%#llx thumb %d %s", packet->address, packet->thumb, context);
		free(context);
		return text;
	case PACKET_EXCEPTION:
		return xasprintf("type %u at target %d", packet->exception, packet->at_target);
	case PACKET_TIMESTAMP:
		return xasprintf("%llu", packet->timestamp);
	case PACKET_CYCLE_COUNT:
		return xasprintf("%u", packet->cycles);
	case PACKET_TRACE_INFO:
		return xasprintf("%d%d%d", packet->enabled.cycle_counts,
				 packet->enabled.conditionals, packet->enabled.loads_or_stores);
	default:
		return xstrdup("");
	}
}

static bool note(void *context, const struct unit *unit, const struct packet *packet)
{
	struct names *lines = &((struct list *)context)->lines[unit->values[UNIT_TRACE_ID]];
	char *fields;

	/* The readers divide bytes that are no packet differently. */
	if (packet->kind == PACKET_UNSYNCED ||
	    (packet->kind == PACKET_INCOMPLETE && !lines->count))
		return false;
	fields = describe(packet);
	*APPEND(lines->all, lines->count) = xasprintf("kind %d: %s", packet->kind, fields);
	free(fields);
	return false;
}

static const char *line_at(const struct names *lines, size_t index)
{
	return index < lines->count ? lines->all[index] : "none";
}

/* Empties both lists. Returns how many packets each had. */
static u64 compare(struct list *ours, struct list *theirs, size_t chunk)
{
	u64 count = 0;

	for (unsigned int id = 0; id < TRACE_IDS; id++) {
		struct names *a = &ours->lines[id], *b = &theirs->lines[id];

		for (size_t i = 0; i < max_u64(a->count, b->count); i++)
			if (strcmp(line_at(a, i), line_at(b, i)) != 0)
				die("chunk %zu, ID %#x, packet %zu: coretap has '%s', and OpenCSD '%s'",
				    chunk, id, i, line_at(a, i), line_at(b, i));
		count += a->count;
		names_free(a);
		names_free(b);
	}
	*ours = (struct list){};
	*theirs = *ours;
	return count;
}

int main(int argc, char **argv)
{
	static const struct option none[] = { {} };
	struct recording_options options = {};
	struct list ours = {}, theirs = {};
	struct opencsd_reader *reference;
	struct packet_reader *reader;
	struct recording recording;
	struct error error = {};
	u64 count = 0;

	input_next_option(argc, argv, none, "usage: compare-packets OPTION...\n", &options);
	input_open(&recording, &options);
	reader = packet_reader_new(&recording.units,
				   (struct packet_client){ .context = &ours, .packet = note });
	reference = opencsd_reader_new(&recording.units,
				       (struct packet_client){ .context = &theirs, .packet = note },
				       OPENCSD_TEXT, &error);
	for (size_t i = 0; i < recording.nr_chunks; i++) {
		packet_reader_read(reader, whole_chunk(&recording.chunks[i]));
		opencsd_reader_read(reference, whole_chunk(&recording.chunks[i]));
		if (error_is_set(&error))
			die("%s", error.message);
		count += compare(&ours, &theirs, i);
	}
	printf("%llu\n", count);
	return 0;
}
