// SPDX-License-Identifier: GPL-2.0
/* Opening a recording, and cutting its trace into a chunk for each AUX record. */
#include "decode/capture.h"
#include "decode/copies.h"

static void number_snapshot(struct copies *copies, struct copy *copy)
{
	for (size_t i = 1; i <= copies->run; i++)
		if ((copy - i)->ring == copy->ring)
			copies->run = 0;
	copies->nr_snapshots += !copies->run++;
	copy->snapshot = copies->nr_snapshots;
}

static void add_copy(struct copies *copies, struct record *record)
{
	struct auxtrace_body body;

	take(&record->body, &body, sizeof(body));
	copies->per_thread = body.cpu == NO_CPU;
	copies->of_no_thread |= !copies->per_thread && body.tid == NO_TID;
	*APPEND(copies->all, copies->count) = (struct copy){
		.ring = copies->per_thread ? body.tid : body.cpu,
		.offset = body.offset,
		.trace = record->trace,
	};
	number_snapshot(copies, &copies->all[copies->count - 1]);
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

static int scan(struct recording *recording, struct copies *copies, struct error *error)
{
	const struct perf_file *file = &recording->file;
	struct units *units = &recording->units;
	struct cursor data = file->data;
	struct record record;
	int ret;

	while ((ret = perf_file_next(file, &data, &record, error)) > 0) {
		switch (record.header.type) {
		case RECORD_AUXTRACE_INFO:
			if (!units->count && units_parse(units, file, &record, error))
				return -1;
			break;
		case RECORD_HW_ID:
			if (units_announce(units, record.cpu, take_u64(&record.body), error))
				return -1;
			break;
		case RECORD_AUXTRACE:
			add_copy(copies, &record);
			break;
		case PERF_RECORD_AUX:
			add_chunk(recording, &record);
			break;
		case PERF_RECORD_SAMPLE:
			recording->has_samples = true;
			break;
		case PERF_RECORD_SWITCH_CPU_WIDE:
			recording->cpu_wide = true;
			break;
		case PERF_RECORD_LOST:
			*APPEND(copies->overruns, copies->nr_overruns) =
				(struct overrun){ record.position, record.cpu, record.tid, NO_CPU };
			break;
		default:
			break;
		}
		if (record.header.type != RECORD_AUXTRACE)
			copies->run = 0;
		caveats_note(&recording->losses, &record);
		if (perf_file_check(file, &record, error))
			return -1;
	}
	return ret;
}

static int compare_copies(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	return compare_u64(a->ring, b->ring) ?: compare_u64(a->offset, b->offset);
}

/* The last copy of @ring that starts at or before @offset, or NULL. */
static const struct copy *find_copy(const struct copies *copies, u32 ring, u64 offset)
{
	const struct copy key = { .ring = ring, .offset = offset };
	size_t low;

	if (!copies->all)
		return NULL;
	low = count_up_to(&key, copies->all, copies->count, sizeof(key), compare_copies);
	return low && copies->all[low - 1].ring == ring ? &copies->all[low - 1] : NULL;
}

static struct cursor cut_trace(const struct copy *copy, const struct aux_body *aux)
{
	struct cursor trace;

	if (!copy)
		return (struct cursor){};
	trace = copy->trace;
	take_bytes(&trace, aux->offset - copy->offset);
	/* The recorder may have been stopped in the middle of it. */
	return take_bytes(&trace, aux->size <= trace.left ? aux->size :
							    trace.left - trace.left % FRAME_SIZE);
}

/*
 * In snapshot mode a record gives the offset of its end, and the file holds only
 * the newest trace. Make it describe what was saved, and return whether any was.
 */
static bool fit_to_snapshot(const struct copies *copies, struct chunk *chunk)
{
	struct aux_body *aux = &chunk->aux;
	u64 end = aux->offset, start = end - min_u64(aux->size, end);
	const struct copy *copy = end ? find_copy(copies, chunk->ring, end - 1) : NULL;

	if (!copy)
		return false;
	chunk->snapshot = copy->snapshot;
	chunk->opens_snapshot = start <= copy->offset;
	if (start < copy->offset)
		start = copy->offset +
			(aux_is_unformatted(aux) ? 0 : (end - copy->offset) % FRAME_SIZE);
	end = min_u64(end, copy->offset + copy->trace.left);
	if (start > end || (start == end && aux->size))
		return false;

	aux->offset = start;
	aux->size = end - start;
	chunk->trace = cut_trace(copy, aux);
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

static void cut_copies(struct recording *recording, struct copies *copies)
{
	struct chunk *chunks = recording->chunks;
	size_t count = recording->nr_chunks;
	bool in_gap = false;

	sort(copies->all, copies->count, sizeof(*copies->all), compare_copies);
	for (size_t i = 0; i < count; i++) {
		chunks[i].ring = copies->per_thread ? chunks[i].tid : chunks[i].cpu;
		copies->announced_bytes += chunks[i].aux.size;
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
			chunk.trace = cut_trace(find_copy(copies, chunk.ring, chunk.aux.offset),
						&chunk.aux);
		else if (!fit_to_snapshot(copies, &chunk))
			continue;
		recording->trace_bytes += chunk.trace.left;
		chunks[recording->nr_chunks++] = chunk;
	}
	copies->unsaved = count - recording->nr_chunks;
	copies_account(copies, recording);
	sort(recording->chunks, recording->nr_chunks, sizeof(*chunks), compare_ends);
}

static int require_trace(const struct recording *recording, const struct copies *copies,
			 struct error *error)
{
	const char *path = recording->file.path;
	u64 announced = copies->announced_bytes;

	if (!recording->trace_bytes && recording->file.unfinished)
		return fail(error,
			    "%s is unfinished, with no trace yet: its recorder still runs, or was killed",
			    path);
	if (!recording->units.count)
		return fail(error,
			    "%s holds no CoreSight trace: it was recorded without a cs_etm event",
			    path);
	if (recording->trace_bytes)
		return 0;

	caveats_report(&recording->losses);
	if (announced && copies->unsaved)
		return fail(error,
			    "%s holds no snapshot; perf takes one on SIGUSR2, or with -Se at exit",
			    path);
	if (announced)
		return fail(error,
			    "%s: the trace is missing: AUX records announce %llu bytes that are not there",
			    path, announced);
	if (recording->losses.uncovered_bytes || (copies->count && !recording->nr_chunks &&
						  !copies->unsaved))
		return fail(error,
			    "%s holds trace, but none of the AUX records that are needed to cut it",
			    path);
	if (recording->nr_chunks || copies->unsaved)
		return fail(error, "%s holds no trace: the driver reported all of it as lost",
			    path);
	if (recording->losses.execs.count)
		return fail(error, "%s holds no trace: tracing ended before anything ran", path);
	return fail(error,
		    "%s holds no trace: nothing ran on a CPU that can trace; see 'coretap status'",
		    path);
}

static bool simpleperf_is_system_wide(const struct perf_file *file)
{
	struct cursor info = file->features[FEATURE_META_INFO];

	while (info.left && !info.overrun) {
		const char *key = take_string(&info), *value = take_string(&info);

		if (!strcmp(key, "system_wide_collection"))
			return !strcmp(value, "true");
	}
	return false;
}

static int keep_one_snapshot(struct recording *recording, u64 wanted, struct error *error)
{
	size_t count = recording->nr_chunks;
	u64 last = 0;

	recording->nr_chunks = 0;
	recording->trace_bytes = 0;
	for (size_t i = 0; i < count; i++) {
		const struct chunk chunk = recording->chunks[i];

		last = max_u64(last, chunk.snapshot);
		if (chunk.snapshot != wanted)
			continue;
		recording->chunks[recording->nr_chunks++] = chunk;
		recording->trace_bytes += chunk.trace.left;
	}
	if (!last)
		return fail(error, "--snapshot: %s was not recorded with -S", recording->file.path);
	if (!recording->trace_bytes)
		return fail(error, "--snapshot: %s has no trace in snapshot %llu; its last is %llu",
			    recording->file.path, wanted, last);
	return 0;
}

static int find_chunks(struct recording *recording, struct copies *copies, struct error *error)
{
	if (scan(recording, copies, error))
		return -1;
	/* Switch records show this too, but may have been turned off. */
	recording->cpu_wide |= copies->of_no_thread || simpleperf_is_system_wide(&recording->file);
	recording->has_cpu_rings = !copies->per_thread;
	cut_copies(recording, copies);
	caveats_conclude(recording);
	return require_trace(recording, copies, error);
}

static int perf_data_open(struct recording *recording, struct error *error)
{
	struct copies copies = {};
	int ret;

	if (perf_file_open(&recording->file, recording->options->path ?: "perf.data", error))
		return -1;
	ret = find_chunks(recording, &copies, error);
	free(copies.all);
	free(copies.overruns);
	if (ret || tasks_load(&recording->tasks, &recording->images, error))
		return -1;
	for (size_t i = 0; i < recording->nr_chunks; i++) {
		const struct chunk *chunk = &recording->chunks[i];

		tasks_add_thread(&recording->tasks, chunk->pid, chunk->tid, chunk->end);
	}
	return 0;
}

static const char *unmapped_reason(const struct recording_options *options)
{
	if (options->is_capture)
		return "no memory dump and no --binary has code there";
	return options->dump ? "no --binary has code there" :
			       "the recording shows nothing mapped there";
}

static int open_input(struct recording *recording, struct error *error)
{
	if (recording->options->is_capture)
		return capture_open(&recording->capture, recording, error);
	return recording->options->dump ? dump_open(recording, error) :
					  perf_data_open(recording, error);
}

int recording_open(struct recording *recording, const struct recording_options *options,
		   struct error *error)
{
	struct images *images = &recording->images;

	*recording = (struct recording){
		.options = options,
		.default_buildid_dir = build_id_default_dir(),
	};
	images->file = &recording->file;
	images->symfs = options->symfs ?: "";
	images->buildid_dir = options->buildid_dir ?: recording->default_buildid_dir;
	images->demangles = !options->no_demangle;
	images->has_named_cache = options->buildid_dir;
	kernel_init(&recording->kernel, images, options->vmlinux);
	recording->unmapped = images_placeholder(images, "[unmapped]", unmapped_reason(options));
	if (open_input(recording, error) ||
	    kernel_load(&recording->kernel, &recording->tasks, options->vmlinux_address, error) ||
	    (recording->capture && capture_map_memory(recording->capture, recording, error)))
		return -1;
	if (options->selection.snapshot &&
	    keep_one_snapshot(recording, options->selection.snapshot, error))
		return -1;
	tasks_index(&recording->tasks);
	return 0;
}

void recording_close(struct recording *recording)
{
	tasks_free(&recording->tasks);
	images_free(&recording->images);
	kernel_free(&recording->kernel);
	capture_close(recording->capture);
	caveats_free(&recording->losses);
	perf_file_close(&recording->file);
	names_free(&recording->dump_paths);
	free(recording->options->binaries);
	free(recording->dump_copy);
	free(recording->default_buildid_dir);
	free(recording->units.all);
	free(recording->chunks);
}

bool recording_is_uncertain(const struct recording *recording)
{
	const struct losses *losses = &recording->losses;

	return losses->lost_records || losses->full_rings || losses->uncovered_bytes ||
	       recording->file.unfinished;
}

const struct perf_event_attr *recording_attr(const struct recording *recording)
{
	for (size_t i = 0; i < recording->file.nr_events; i++)
		if (recording->file.events[i].attr.type == recording->units.pmu_type)
			return &recording->file.events[i].attr;
	return NULL;
}
