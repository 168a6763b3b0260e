// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes each thread's trace in the order that it ran.
 *
 * A thread that is traced alone ends a chunk whenever it leaves a CPU, so the times
 * of the AUX records order its trace. Where chunks mix threads, one can move in
 * mid-chunk. Nor does a shared sink keep the order between trace units, since each
 * holds some trace back. So there each unit's trace is read by itself, and merged with
 * the others by its own timestamps. Those compare between CPUs even where they do not
 * convert to perf's time.
 */
#include "decode/cpu_decoder.h"
#include "decode/frames.h"
#include "decode/opencsd.h"
#include "decode/order.h"
#include "decode/reader.h"

struct stamp {
	u64 offset;		/* of the Timestamp packet in its chunk */
	u64 time;
};

/* The trace of one CPU, and how far it has come in the merge. */
struct cpu_queue {
	struct cpu_decoder *decoder;
	struct part *parts;	/* one for each chunk with trace of the CPU, oldest first */
	size_t nr_parts;
	size_t nr_taken;
	bool active;		/* there is trace left to decode */
	bool waiting;		/* the last part that was taken follows a gap, and is not started */

	/* One reads each chunk ahead of @decoder for its timestamps, with the engine's offsets. */
	struct packet_reader *scan;
	struct opencsd_reader *opencsd_scan;
	bool wants_stamp;	/* the scan has seen a context, and no timestamp since */
	struct stamp *stamps;	/* the first timestamp after each context in the chunk */
	size_t nr_stamps, next_stamp;
	u64 time;		/* the timestamp at which @decoder will resume */
};

struct merge {
	struct worker *worker;
	struct cpu_queue **queues;
	size_t nr_queues;
	bool *started;		/* for each chunk, whether some queue has started it */
};

static bool scan_for_timestamp(void *context, const struct unit *unit __unused,
			       const struct packet *packet)
{
	struct cpu_queue *queue = context;

	if (packet->kind == PACKET_TIMESTAMP && queue->wants_stamp) {
		*APPEND(queue->stamps, queue->nr_stamps) =
			(struct stamp){ packet->offset, packet->timestamp };
		queue->wants_stamp = false;
	} else if (packet->kind == PACKET_CONTEXT || packet->kind == PACKET_ADDRESS_CONTEXT) {
		queue->wants_stamp = true;
	}
	return false;
}

static size_t skip_flow(void *context __unused, struct parser *parser, struct cursor bytes)
{
	struct element elements[256];
	struct flow flow = { elements, elements + ARRAY_SIZE(elements), true };

	return parser_read_flow(parser, bytes, &flow);
}

static struct cpu_queue *get_queue(struct merge *merge, u32 cpu)
{
	struct packet_client client = { .packet = scan_for_timestamp, .flow = skip_flow };
	struct worker *worker = merge->worker;
	const struct units *units = &worker->pass->recording->units;
	struct cpu_decoder *decoder = worker_decoder(worker, cpu);
	struct cpu_queue *queue;

	for (size_t i = 0; i < merge->nr_queues; i++)
		if (merge->queues[i]->decoder == decoder)
			return merge->queues[i];

	queue = xcalloc(1, sizeof(*queue));
	queue->decoder = decoder;
	decoder->pausing = true;
	client.context = queue;
	if (worker->engine == &native_engine)
		queue->scan = packet_reader_new(units, client);
	else
		queue->opencsd_scan = opencsd_reader_new(units, client, OPENCSD_OFFSETS,
							 &worker->error);
	*APPEND(merge->queues, merge->nr_queues) = queue;
	return queue;
}

static void free_queue(struct cpu_queue *queue)
{
	queue->decoder->pausing = false;
	if (queue->scan)
		packet_reader_free(queue->scan);
	else
		opencsd_reader_free(queue->opencsd_scan);
	free(queue->stamps);
	free(queue->parts);
	free(queue);
}

static void enqueue(struct merge *merge, const struct chunk *chunk, const struct unit *only)
{
	struct cpu_queue *queue = get_queue(merge, only ? only->cpu : chunk->cpu);
	struct part part = whole_chunk(chunk);

	part.only = only;
	*APPEND(queue->parts, queue->nr_parts) = part;
}

/* Give @chunk to the queue of each unit that has trace in it, or else to that of its ring. */
static void share_out(struct merge *merge, const struct chunk *chunk)
{
	bool named[TRACE_IDS] = {}, shared = false, given = false;
	struct id_map ids;

	chunk_map_ids(&merge->worker->pass->recording->units, chunk, &ids);
	for (unsigned int id = 0; id < TRACE_IDS; id++)
		shared |= ids.units[id] && ids.units[id]->cpu != chunk->cpu;
	if (shared && !aux_is_unformatted(&chunk->aux))
		frames_find_ids(chunk->trace, named);
	for (unsigned int id = 0; id < TRACE_IDS; id++) {
		if (named[id] && ids.units[id]) {
			enqueue(merge, chunk, ids.units[id]);
			given = true;
		}
	}
	if (!given)
		enqueue(merge, chunk, NULL);
}

static void fill_queues(struct merge *merge)
{
	const struct pass *pass = merge->worker->pass;
	const struct recording *recording = pass->recording;
	u64 read_bytes = 0;

	for (size_t i = 0; i < recording->nr_chunks; i++) {
		if (pass->independent[i])
			continue;
		share_out(merge, &recording->chunks[i]);
		pass_count_read(pass, &read_bytes, recording->chunks[i].trace.left);
	}
}

static struct part *current_part(const struct cpu_queue *queue)
{
	return &queue->parts[queue->nr_taken - 1];
}

static void take_part(struct merge *merge, struct cpu_queue *queue)
{
	const struct part *part = &queue->parts[queue->nr_taken++];

	queue->nr_stamps = 0;
	queue->next_stamp = 0;
	if (queue->scan)
		packet_reader_read(queue->scan, *part);
	else
		opencsd_reader_read(queue->opencsd_scan, *part);
	/* A unit that no generator feeds gives 0, even if the others' timestamps advance. */
	if (queue->nr_stamps && !queue->stamps[queue->nr_stamps - 1].time)
		merge->worker->pass->keeps_order = false;
}

static void start_part(struct merge *merge, struct cpu_queue *queue)
{
	struct part *part = current_part(queue);
	bool *started = &merge->started[part->chunk - merge->worker->pass->recording->chunks];

	part->repeats = *started;
	*started = true;
	cpu_decoder_start(queue->decoder, part);
}

/* Run the queue's decoder up to its next context, and find out when that was. */
static void advance(struct merge *merge, struct cpu_queue *queue)
{
	if (queue->waiting)
		start_part(merge, queue);
	queue->waiting = false;

	while (!queue->active || !cpu_decoder_run(queue->decoder)) {
		queue->active = queue->nr_taken < queue->nr_parts &&
				!error_is_set(&merge->worker->error);
		if (!queue->active)
			return;
		take_part(merge, queue);

		/* A shared sink's gap affects other CPUs too, so it is reported in its turn. */
		if (chunk_follows_gap(current_part(queue)->chunk)) {
			queue->waiting = true;
			queue->decoder->paused_at = 0;
			break;
		}
		start_part(merge, queue);
	}

	while (queue->next_stamp < queue->nr_stamps &&
	       queue->stamps[queue->next_stamp].offset < queue->decoder->paused_at)
		queue->next_stamp++;
	if (queue->next_stamp < queue->nr_stamps)
		queue->time = queue->stamps[queue->next_stamp].time;
}

static bool is_earlier(const struct cpu_queue *a, const struct cpu_queue *b)
{
	if (a->nr_stamps && b->nr_stamps && a->time != b->time)
		return a->time < b->time;
	return current_part(a)->chunk < current_part(b)->chunk;
}

static void merge_by_timestamps(struct worker *worker)
{
	struct merge merge = {
		.worker = worker,
		.started = xcalloc(worker->pass->recording->nr_chunks, sizeof(*merge.started)),
	};

	fill_queues(&merge);
	for (size_t i = 0; i < merge.nr_queues; i++)
		advance(&merge, merge.queues[i]);

	for (;;) {
		struct cpu_queue *first = NULL;

		for (size_t i = 0; i < merge.nr_queues; i++)
			if (merge.queues[i]->active &&
			    (!first || is_earlier(merge.queues[i], first)))
				first = merge.queues[i];
		if (!first)
			break;
		advance(&merge, first);
	}

	for (size_t i = 0; i < merge.nr_queues; i++)
		free_queue(merge.queues[i]);
	free((void *)merge.queues);
	free(merge.started);
}

struct survey {
	u32 tid;		/* the thread that ended the chunk */
	const struct unit *unit;	/* of the last context */
	u64 time;		/* the last timestamp, or 0 */
	bool has_other_threads, has_other_units;
	bool advances;		/* the timestamps differ, so their generator runs */
};

static bool survey_packet(void *context, const struct unit *unit, const struct packet *packet)
{
	const struct packet_context *traced = &packet->context;
	struct survey *survey = context;
	const u32 *tid;

	if (packet->kind == PACKET_TIMESTAMP) {
		survey->advances |= survey->time && survey->time != packet->timestamp;
		survey->time = packet->timestamp;
	}
	if (packet->kind != PACKET_CONTEXT && packet->kind != PACKET_ADDRESS_CONTEXT)
		return false;
	tid = unit_pick_tid(unit, traced->has_context_id ? &traced->context_id : NULL,
			    traced->has_vmid ? &traced->vmid : NULL);
	survey->has_other_threads |= tid && *tid && *tid != survey->tid;
	survey->has_other_units |= survey->unit && survey->unit != unit;
	survey->unit = unit;
	return false;
}

static bool has_config(const struct recording *recording, u64 bits)
{
	return recording->units.all->values[UNIT_CONFIGR] & bits;
}

/* An inherited event can run on from one task to the next, and a shared sink serves many. */
static bool tasks_may_mix(const struct recording *recording)
{
	return recording->has_cpu_rings && recording->tasks.tids.count > 1 &&
	       has_config(recording, TRCCONFIGR_CID | TRCCONFIGR_VMID);
}

void order_survey(struct pass *pass)
{
	const struct recording *recording = pass->recording;
	bool has_timestamps = has_config(recording, TRCCONFIGR_TS);
	struct survey survey = { .has_other_threads = recording->cpu_wide };
	struct packet_client client = { &survey, survey_packet, skip_flow };
	struct packet_reader *reader = packet_reader_new(&recording->units, client);
	size_t count = recording->cpu_wide || tasks_may_mix(recording) ? recording->nr_chunks : 0;
	u64 read_bytes = 0;

	for (size_t i = 0; i < count; i++) {
		if (survey.has_other_threads &&
		    (has_timestamps ? survey.advances : survey.has_other_units))
			break;
		if (pass->independent[i])
			continue;
		survey.tid = recording->chunks[i].tid;
		packet_reader_read(reader, whole_chunk(&recording->chunks[i]));
		pass_count_read(pass, &read_bytes, recording->chunks[i].trace.left);
	}
	packet_reader_free(reader);
	pass->mixes_threads = survey.has_other_threads;
	pass->keeps_order = !pass->mixes_threads || survey.advances || !survey.has_other_units;
}

void order_decode(struct worker *worker)
{
	const struct recording *recording = worker->pass->recording;

	if (worker->pass->mixes_threads && has_config(recording, TRCCONFIGR_TS)) {
		merge_by_timestamps(worker);
		return;
	}
	for (size_t i = 0; i < recording->nr_chunks; i++) {
		const struct part part = whole_chunk(&recording->chunks[i]);

		if (!worker->pass->independent[i])
			worker_decode_part(worker, &part);
	}
}
