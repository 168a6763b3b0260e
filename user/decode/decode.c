// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a pass: shares the chunks among threads.
 *
 * A chunk during which nothing was mapped and nothing called exec is independent,
 * unless it leads up to such a change. Its time alone says what code it ran, so any
 * thread can take it. The others are placed by what ran before them, and the first
 * thread decodes those in order before it helps with the rest. For a consumer that
 * needs the order, there is one thread and no chunk counts as independent.
 */
#include <pthread.h>
#include <sched.h>

#include "decode/clock.h"
#include "decode/decode.h"
#include "decode/order.h"
#include "decode/parts.h"
#include "decode/selection.h"

/* A thread is worth starting for each so many bytes of trace. */
#define THREAD_BYTES	BIT_ULL(16)

struct worker_thread {
	pthread_t thread;
	struct parts *parts;	/* shared by all threads */
	struct worker worker;
} __attribute__((__aligned__(128)));	/* no two share a cache line */

/* For one traced thread, or for one ring. */
struct next_chunk {
	struct key key;
	bool has_change;	/* an address space changed during its next chunk */
};

/* Where chunks mix threads, one may come to a chunk with a change from any that overlaps it. */
static void unmark_overlaps(struct pass *pass, const bool *has_change)
{
	const struct chunk *chunks = pass->recording->chunks;
	u64 begin = ~0ULL, end = 0;

	for (size_t i = 0; i < pass->recording->nr_chunks; i++) {
		pass->independent[i] &= chunks[i].begin >= end;
		if (has_change[i])
			end = chunks[i].end;
	}
	for (size_t i = pass->recording->nr_chunks; i--;) {
		pass->independent[i] &= chunks[i].end <= begin;
		if (has_change[i])
			begin = min_u64(begin, chunks[i].begin);
	}
}

static int compare_end(const void *chunk, const void *time)
{
	return compare_u64(((const struct chunk *)chunk)->end, *(const u64 *)time);
}

static size_t chunks_ended_by(const struct recording *recording, u64 time)
{
	return count_up_to(&time, recording->chunks, recording->nr_chunks,
			   sizeof(*recording->chunks), compare_end);
}

/*
 * Where code replaces other code, all that the process ran before helps to tell them apart.
 * That may be in any chunk, since a shared sink mixes the trace of several threads.
 */
static void unmark_before_replacements(struct pass *pass)
{
	const struct recording *recording = pass->recording;
	const struct tasks *tasks = &recording->tasks;
	/* The chunks from index i up to ends[i] lead up to a replacement. */
	size_t *ends = xcalloc(recording->nr_chunks + 1, sizeof(*ends));

	for (size_t i = 0; i < tasks->nr_spaces; i++) {
		const struct space *space = tasks->spaces[i];
		size_t *end = &ends[chunks_ended_by(recording, space->time)];

		*end = max_u64(*end, chunks_ended_by(recording, space_last_replacement(space)));
	}
	for (size_t i = 0, end = 0; i < recording->nr_chunks; i++) {
		end = max_u64(end, ends[i]);
		pass->independent[i] &= i >= end;
	}
	free(ends);
}

/* What led up to a change helps to place it, so the chunk before one is not independent either. */
static void mark_independent(struct pass *pass, bool by_ring)
{
	const struct recording *recording = pass->recording;
	const struct tasks *tasks = &recording->tasks;
	bool *has_change = xcalloc(recording->nr_chunks, sizeof(*has_change));
	size_t changes = tasks->nr_changes;
	struct table next_chunks = {};

	for (size_t i = recording->nr_chunks; i--;) {
		const struct chunk *chunk = &recording->chunks[i];
		struct key key = { by_ring ? chunk->ring : chunk->tid, 0 };
		struct next_chunk *next = table_get(&next_chunks, key, sizeof(*next));

		while (changes && tasks->changes[changes - 1] > chunk->end)
			changes--;
		has_change[i] = changes && tasks->changes[changes - 1] > chunk->begin;
		pass->independent[i] = !has_change[i] && !next->has_change;
		next->has_change = has_change[i];
	}
	if (by_ring)
		unmark_overlaps(pass, has_change);
	unmark_before_replacements(pass);
	free(has_change);
	table_free(&next_chunks);
}

/*
 * In a task's trace, the chunks that lead up to a replacement are all that can tell code
 * apart. Only a TID that is reused in a chunk of several threads needs more.
 */
static void plan(struct pass *pass, bool shares_work)
{
	const struct recording *recording = pass->recording;

	if (shares_work)
		mark_independent(pass, recording->cpu_wide);
	order_survey(pass);
	if (shares_work && !recording->cpu_wide && pass->mixes_threads &&
	    recording->tasks.reuses_tids) {
		mark_independent(pass, true);
		order_survey(pass);
	}
}

static size_t count_threads(const struct recording *recording)
{
	cpu_set_t cpus;

	if (recording->options->threads)
		return recording->options->threads;
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return min_u64(min_u64(CPU_COUNT(&cpus), MAX_THREADS),
		       1 + recording->trace_bytes / THREAD_BYTES);
}

static void *decode_independent(void *context)
{
	struct worker_thread *self = context;
	struct parts *parts = self->parts;

	for (u64 i; (i = add_shared(&parts->taken, 1) - 1) < parts->count;)
		worker_decode_part(&self->worker, &parts->all[i]);
	return NULL;
}

static void finish(struct worker *worker, const struct consumer *consumer, struct error *error)
{
	worker_finish(worker);
	if (consumer->join)
		consumer->join(consumer->context, worker->consumer.context);
	if (error_is_set(&worker->error))
		error_set(error, "%s", worker->error.message);
}

static int run_pass(struct pass *pass, const struct consumer *consumer, struct error *error)
{
	const struct images *images = &pass->recording->images;
	bool full = pass->recording->options->full_decoder;
	size_t count = consumer->fork ? count_threads(pass->recording) : 1, running = 1;
	struct worker_thread threads[MAX_THREADS];
	struct parts parts;

	/* The workers must not do this in parallel. */
	for (size_t i = 0; i < images->count; i++)
		image_load(images, images->all[i]);
	/* --full-decoder keeps the order throughout, so that it checks this scheme too. */
	plan(pass, consumer->fork && !full);
	parts = parts_cut(pass, consumer, count);
	for (size_t i = 0; i < count; i++) {
		threads[i].parts = &parts;
		worker_init(&threads[i].worker, pass, full ? &opencsd_engine : &native_engine,
			    consumer);
	}
	/* If a thread cannot be started, the others only take longer. */
	while (running < count && !pthread_create(&threads[running].thread, NULL,
						  decode_independent, &threads[running]))
		running++;

	order_decode(&threads->worker);
	decode_independent(threads);
	for (size_t i = 0; i < count; i++) {
		if (i && i < running)
			pthread_join(threads[i].thread, NULL);
		finish(&threads[i].worker, consumer, error);
	}
	free(parts.all);
	return error_is_set(error) ? -1 : 0;
}

static int make_clock(struct pass *pass, struct error *error)
{
	struct consumer consumer;
	struct pass first;
	int ret;

	pass->clock = xcalloc(1, sizeof(*pass->clock));
	consumer = clock_consumer(pass->clock);
	pass_init(&first, pass->recording);
	first.wants_timestamps = true;
	ret = run_pass(&first, &consumer, error);
	pass_free(&first);
	return ret ?: clock_finish(pass->clock, pass->recording, error);
}

int decode_trace(struct pass *pass, const struct consumer *consumer, struct error *error)
{
	const struct recording_options *options = pass->recording->options;
	struct selector selector = { .pass = pass, .consumer = consumer };
	struct consumer selecting;
	int ret;

	pass->needs_order = !consumer->fork;
	pass->wants_timestamps |= options->selection.has_period;
	if (!pass->wants_timestamps && !options_select(options)) {
		pass->has_selected = true;
		return run_pass(pass, consumer, error);
	}

	if (pass->wants_timestamps && make_clock(pass, error))
		return -1;
	selecting = selector_consumer(&selector);
	ret = run_pass(pass, &selecting, error);
	selector_free(&selector);
	return ret;
}
