/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the chunks of one CPU, one at a time, with either engine. */
#ifndef CORETAP_CPU_DECODER_H
#define CORETAP_CPU_DECODER_H

#include "decode/stretch.h"
#include "decode/worker.h"

struct cpu_decoder {
	struct worker *worker;
	u32 cpu;				/* or NO_CPU, for chunks of no known unit */
	void *engine_state;
	const struct chunk *chunk;		/* the chunk that is being decoded */
	struct stretch *stretches[TRACE_IDS];	/* indexed by trace ID */
	struct stretch *active[TRACE_IDS];	/* the stretches that have trace in @chunk */
	size_t nr_active;
	bool is_first_part;	/* of @chunk, whose gaps are counted with that */
	bool has_all_units;	/* of @chunk, and not just one */
	bool counts_damage;	/* no decoder of another unit in @chunk meets the same damage */
	bool after_gap;		/* trace was lost before @chunk */

	bool pausing;		/* pause wherever a thread may have come from another CPU */
	u64 paused_at;		/* the offset in @chunk of the last context */
};

void cpu_decoder_init(struct cpu_decoder *decoder, struct worker *worker, u32 cpu);
void cpu_decoder_free(struct cpu_decoder *decoder);
void cpu_decoder_start(struct cpu_decoder *decoder, const struct part *part);
/* Returns true after a pause, and false at the end of the chunk. */
bool cpu_decoder_run(struct cpu_decoder *decoder);

/* The rest is for the engines. */

struct stretch *cpu_decoder_add_stretch(struct cpu_decoder *decoder, const struct unit *unit);

/* The stretch to which the elements of @unit are added. */
static inline struct stretch *cpu_decoder_stretch(struct cpu_decoder *decoder,
						  const struct unit *unit)
{
	struct stretch *stretch = decoder->stretches[unit->values[UNIT_TRACE_ID]];

	return stretch && stretch->stream.chunk ? stretch : cpu_decoder_add_stretch(decoder, unit);
}

/* @stretch has had a context, at @offset in the chunk. Returns whether the engine is to pause. */
bool cpu_decoder_context(struct cpu_decoder *decoder, const struct stretch *stretch,
			 enum stretch_event event, u64 offset);

#endif /* CORETAP_CPU_DECODER_H */
