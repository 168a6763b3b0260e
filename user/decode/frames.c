// SPDX-License-Identifier: GPL-2.0
#include "decode/frames.h"

#define FLAGS_BYTE	(FRAME_SIZE - 1)
#define ID_FLUSH	0x7b
#define ID_TRIGGER	0x7d
#define NO_ID		TRACE_IDS

static const u8 sync_packet[12] = { [11] = 0x80 };

struct survey {
	struct census *census;
	unsigned int id;
	size_t zeroes[TRACE_IDS];	/* that each source's bytes end with */
};

static void note_byte(struct survey *survey, u8 byte)
{
	struct census *census = survey->census;
	unsigned int id = survey->id;

	if (id == NO_ID) {
		census->leading++;
		return;
	}
	census->bytes[id]++;
	census->synced[id] |= byte == 0x80 && survey->zeroes[id] >= sizeof(sync_packet) - 1;
	survey->zeroes[id] = byte ? 0 : survey->zeroes[id] + 1;
}

/*
 * An even byte is an ID if it is odd. Its flag then says that the byte after it
 * is still the old source's, and is otherwise the byte's lowest bit.
 */
static void survey_frame(struct survey *survey, const u8 *frame)
{
	for (unsigned int at = 0; at < FLAGS_BYTE; at += 2) {
		bool flag = frame[FLAGS_BYTE] >> at / 2 & 1, has_next = at + 1 < FLAGS_BYTE;
		unsigned int id = frame[at] >> 1;

		if (frame[at] & 1) {
			if (flag && has_next)
				note_byte(survey, frame[at + 1]);
			has_next &= !flag;
			survey->id = id;
			survey->census->impossible += id >= FIRST_RESERVED_ID && id != ID_FLUSH &&
						      id != ID_TRIGGER;
		} else {
			note_byte(survey, frame[at] | flag);
		}
		if (has_next)
			note_byte(survey, frame[at + 1]);
	}
}

void frames_survey(struct cursor trace, struct census *census)
{
	struct survey survey = { .census = census, .id = NO_ID };

	*census = (struct census){};
	while (trace.left >= FRAME_SIZE) {
		struct cursor frame = take_bytes(&trace, FRAME_SIZE);

		if (is_barrier(frame))
			survey.id = NO_ID;
		else
			survey_frame(&survey, frame.at);
	}
}

bool census_has_unit(const struct census *census, const struct units *units)
{
	for (size_t i = 0; i < units->count; i++)
		if (census->synced[units->all[i].values[UNIT_TRACE_ID] & TRACE_ID_MASK])
			return true;
	return false;
}

bool holds_bare_sync(struct cursor trace)
{
	return trace.left && memmem(trace.at, trace.left, sync_packet, sizeof(sync_packet));
}
