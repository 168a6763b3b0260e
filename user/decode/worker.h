/* SPDX-License-Identifier: GPL-2.0 */
/* The share of a pass that one of this program's threads decodes. */
#ifndef CORETAP_WORKER_H
#define CORETAP_WORKER_H

#include "decode/engine.h"
#include "decode/hold.h"
#include "decode/steps.h"

struct worker {
	struct pass *pass;
	const struct engine *engine;
	struct consumer consumer;	/* the verb's, with a context of its own if it forks */
	struct steps steps;		/* the ways through the code that it has met */
	struct hold hold;		/* the results of the stretch that is being walked */
	struct cpu_decoder **decoders;	/* one for each CPU whose trace it has seen */
	size_t nr_decoders;
	struct error error;		/* once this is set, the worker decodes nothing more */
};

void worker_init(struct worker *worker, struct pass *pass, const struct engine *engine,
		 const struct consumer *consumer);
struct cpu_decoder *worker_decoder(struct worker *worker, u32 cpu);
void worker_decode_part(struct worker *worker, const struct part *part);
/* Hand any totals to the consumer, and free the worker's memory. */
void worker_finish(struct worker *worker);

#endif /* CORETAP_WORKER_H */
