// SPDX-License-Identifier: GPL-2.0
/* One thread's share of a pass, with a decoder for each CPU whose trace it meets. */
#include "decode/cpu_decoder.h"

void worker_init(struct worker *worker, struct pass *pass, const struct engine *engine,
		 const struct consumer *consumer)
{
	*worker = (struct worker){ .pass = pass, .engine = engine, .consumer = *consumer };
	if (consumer->fork)
		worker->consumer.context = consumer->fork(consumer->context);
	steps_init(&worker->steps, &worker->consumer);
}

struct cpu_decoder *worker_decoder(struct worker *worker, u32 cpu)
{
	struct cpu_decoder *decoder;

	if (!units_find(&worker->pass->recording->units, cpu))
		cpu = NO_CPU;
	for (size_t i = 0; i < worker->nr_decoders; i++)
		if (worker->decoders[i]->cpu == cpu)
			return worker->decoders[i];

	decoder = xcalloc(1, sizeof(*decoder));
	cpu_decoder_init(decoder, worker, cpu);
	*APPEND(worker->decoders, worker->nr_decoders) = decoder;
	return decoder;
}

void worker_decode_part(struct worker *worker, const struct part *part)
{
	struct cpu_decoder *decoder;

	if (error_is_set(&worker->error))
		return;
	decoder = worker_decoder(worker, part->chunk->cpu);
	cpu_decoder_start(decoder, part);
	cpu_decoder_run(decoder);
}

void worker_finish(struct worker *worker)
{
	for (size_t i = 0; i < worker->nr_decoders; i++) {
		cpu_decoder_free(worker->decoders[i]);
		free(worker->decoders[i]);
	}
	free((void *)worker->decoders);
	steps_finish(&worker->steps);
	hold_free(&worker->hold);
	worker->pass->has_instructions |= worker->hold.has_ranges;
}
