// SPDX-License-Identifier: GPL-2.0
#include "decode/recording.h"

/* What the recorder copied from a ring at once: any number of chunks, and padding. */
struct block {
	u32 ring;
	u64 offset;
	struct cursor trace;
};

struct blocks {
	struct block *all;
	size_t count;
	bool per_thread;
	u64 announced_bytes;	/* by all AUX records */
	size_t unsaved;		/* AUX records that no snapshot holds */
};

static void add_block(struct blocks *blocks, struct record *record)
{
	struct auxtrace_body body;

	take(&record->body, &body, sizeof(body));
	blocks->per_thread = body.cpu == NO_CPU;
	*APPEND(blocks->all, blocks->count) = (struct block){
		.ring = blocks->per_thread ? body.tid : body.cpu,
		.offset = body.offset,
		.trace = record->trace,
	};
}

static void add_chunk(struct recording *recording, struct record *record)
{
	struct chunk chunk = {
		.position = record->position,
		.end = record->time,
		.pid = record->pid,
		.tid = record->tid,
		.cpu = record->cpu,
	};

	take(&record->body, &chunk.aux, sizeof(chunk.aux));
	if (chunk.aux.size || (chunk.aux.flags & AUX_FLAGS_LOSS))
		*APPEND(recording->chunks, recording->nr_chunks) = chunk;
}

static void scan(struct recording *recording, struct blocks *blocks)
{
	const struct perf_file *file = &recording->file;
	struct cursor data = file->data;
	struct lost_body lost;
	struct record record;

	while (perf_file_next(file, &data, &record)) {
		switch (record.header.type) {
		case RECORD_AUXTRACE_INFO:
			if (!recording->units.count)
				units_parse(&recording->units, file, &record);
			break;
		case RECORD_HW_ID:
			units_announce(&recording->units, record.cpu, take_u64(&record.body));
			break;
		case RECORD_AUXTRACE:
			add_block(blocks, &record);
			break;
		case PERF_RECORD_AUX:
			add_chunk(recording, &record);
			break;
		case PERF_RECORD_SWITCH_CPU_WIDE:
			recording->cpu_wide = true;
			break;
		case PERF_RECORD_LOST:
			take(&record.body, &lost, sizeof(lost));
			recording->losses.lost_records += lost.count;
			break;
		default:
			continue;
		}
		perf_file_check(file, &record);
	}
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return compare_u64(a->ring, b->ring) ?: compare_u64(a->offset, b->offset);
}

/* The last block of @ring that starts at or before @offset, or NULL. */
static const struct block *find_block(const struct blocks *blocks, u32 ring, u64 offset)
{
	const struct block key = { .ring = ring, .offset = offset };
	size_t low = 0, high = blocks->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_blocks(&blocks->all[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && blocks->all[low - 1].ring == ring ? &blocks->all[low - 1] : NULL;
}

static struct cursor cut_trace(const struct block *block, const struct aux_body *aux)
{
	struct cursor trace;

	if (!block)
		return (struct cursor){};
	trace = block->trace;
	take_bytes(&trace, aux->offset - block->offset);
	return take_bytes(&trace, aux->size);
}

/*
 * In snapshot mode a record gives the offset of its end, and the file holds only
 * the newest trace. Make it describe what was saved, and return whether any was.
 */
static bool fit_to_snapshot(const struct blocks *blocks, struct chunk *chunk)
{
	struct aux_body *aux = &chunk->aux;
	u64 end = aux->offset, start = end - min_u64(aux->size, end);
	const struct block *block = end ? find_block(blocks, chunk->ring, end - 1) : NULL;

	if (!block)
		return false;
	chunk->opens_snapshot = start <= block->offset;
	if (start < block->offset)
		start = block->offset +
			(aux->flags & AUX_FLAG_RAW ? 0 : (end - block->offset) % FRAME_SIZE);
	end = min_u64(end, block->offset + block->trace.left);
	if (start > end || (start == end && aux->size))
		return false;

	aux->offset = start;
	aux->size = end - start;
	chunk->trace = cut_trace(block, aux);
	return true;
}

static int compare_ends(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return compare_u64(a->end, b->end) ?: compare_u64(a->position, b->position);
}

static int compare_rings(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return compare_u64(a->ring, b->ring) ?: compare_ends(a, b);
}

static void cut_blocks(struct recording *recording, struct blocks *blocks)
{
	struct chunk *chunks = recording->chunks;
	size_t count = recording->nr_chunks;
	bool in_gap = false;

	sort(blocks->all, blocks->count, sizeof(*blocks->all), compare_blocks);
	for (size_t i = 0; i < count; i++) {
		chunks[i].ring = blocks->per_thread ? chunks[i].tid : chunks[i].cpu;
		blocks->announced_bytes += chunks[i].aux.size;
	}

	sort(chunks, count, sizeof(*chunks), compare_rings);
	for (size_t i = 0; i < count; i++) {
		if (i && chunks[i].ring == chunks[i - 1].ring)
			chunks[i].begin = chunks[i - 1].end;
		else
			in_gap = false;
		chunks[i].opens_gap = aux_opens_gap(&chunks[i].aux, &in_gap);
	}

	recording->nr_chunks = 0;
	for (size_t i = 0; i < count; i++) {
		struct chunk chunk = chunks[i];

		if (!(chunk.aux.flags & PERF_AUX_FLAG_OVERWRITE))
			chunk.trace = cut_trace(find_block(blocks, chunk.ring, chunk.aux.offset),
						&chunk.aux);
		else if (!fit_to_snapshot(blocks, &chunk))
			continue;
		recording->trace_bytes += chunk.trace.left;
		chunks[recording->nr_chunks++] = chunk;
	}
	blocks->unsaved = count - recording->nr_chunks;
	sort(chunks, recording->nr_chunks, sizeof(*chunks), compare_ends);
}

static void require_trace(const struct recording *recording, const struct blocks *blocks)
{
	const char *path = recording->file.path;
	u64 announced = blocks->announced_bytes;

	if (!recording->units.count)
		die("%s holds no CoreSight trace: it was recorded without a cs_etm event", path);
	if (recording->trace_bytes)
		return;

	if (announced && blocks->unsaved)
		die("%s holds no snapshot; perf takes one on SIGUSR2, or with -Se at exit", path);
	if (announced)
		die("%s: the trace is missing: AUX records announce %llu bytes that are not there",
		    path, announced);
	if (recording->nr_chunks || blocks->unsaved)
		die("%s holds no trace: the driver reported all of it as lost", path);
	if (blocks->count)
		die("%s holds trace, but none of the AUX records that are needed to cut it", path);
	die("%s holds no trace: nothing ran on a CPU that can trace; see 'coretap status'", path);
}

static void perf_data_open(struct recording *recording, const char *path)
{
	struct blocks blocks = {};

	perf_file_open(&recording->file, path);
	scan(recording, &blocks);
	cut_blocks(recording, &blocks);
	require_trace(recording, &blocks);
	free(blocks.all);
	tasks_load(&recording->tasks, &recording->images);
}

void recording_open(struct recording *recording, const struct recording_options *options)
{
	struct images *images = &recording->images;

	*recording = (struct recording){ .default_buildid_dir = build_id_default_dir() };
	images->file = &recording->file;
	images->symfs = options->symfs ?: "";
	images->buildid_dir = options->buildid_dir ?: recording->default_buildid_dir;
	recording->kernel = images_placeholder(images, "[kernel]",
					       "there is no image of the kernel's code");
	recording->unmapped = images_placeholder(images, "[unmapped]", options->raw ?
						 "no --binary has code there" :
						 "the recording shows nothing mapped there");
	if (options->raw)
		dump_open(recording, options);
	else
		perf_data_open(recording, options->path ?: "perf.data");
}

void recording_close(struct recording *recording)
{
	tasks_free(&recording->tasks);
	images_free(&recording->images);
	perf_file_close(&recording->file);
	names_free(&recording->dump_paths);
	free(recording->dump);
	free(recording->default_buildid_dir);
	free(recording->units.all);
	free(recording->chunks);
}

void recording_turn_to(struct recording *recording, const struct chunk *chunk)
{
	if (recording->resident_bytes >= RELEASE_BYTES) {
		perf_file_release(&recording->file);
		recording->resident_bytes = 0;
	}
	recording->resident_bytes += chunk->trace.left;
}

const char *gap_cause(enum gap_kind kind)
{
	static const char * const causes[GAP_KINDS] = {
		[GAP_FLAGGED] = "the driver lost trace, as a sink or the ring was full",
		[GAP_MISSING] = "the trace of an AUX record is not in the file",
		[GAP_OVERFLOW] = "the trace unit's FIFO overflowed",
		[GAP_DAMAGE] = "the trace is damaged",
	};

	return causes[kind];
}

u64 recording_gaps(const struct recording *recording)
{
	u64 count = 0;

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		count += recording->losses.gaps[kind];
	return count;
}

void recording_tell_losses(const struct recording *recording)
{
	const struct losses *losses = &recording->losses;

	for (size_t i = 0; i < recording->images.count; i++) {
		const struct image *image = recording->images.all[i];

		if (image->misses)
			tell("%s: not decoded at %llu place%s: %s", image->path, image->misses,
			     plural(image->misses),
			     image->problem ?: "the address is beyond the end of the binary");
	}
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (losses->gaps[kind])
			tell("%llu gap%s: %s", losses->gaps[kind], plural(losses->gaps[kind]),
			     gap_cause(kind));
	if (losses->lost_records)
		tell("%llu side-band record%s lost: trace may be missing or misattributed",
		     losses->lost_records, plural(losses->lost_records));
	if (losses->inferred_mappings)
		tell("%llu mapping%s replaced other code at a moment that had to be inferred",
		     losses->inferred_mappings, plural(losses->inferred_mappings));
}
