// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <sys/mman.h>

#include "decode/tasks.h"
#include "util/kallsyms.h"

#define MAX_INHERITED	50000000

static int compare_tids(const void *a, const void *b)
{
	return compare_u64(((const struct thread *)a)->tid, ((const struct thread *)b)->tid);
}

static struct space *new_space(struct tasks *tasks, u64 time)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space->time = time;
	*APPEND(tasks->spaces, tasks->nr_spaces) = space;
	return space;
}

static struct thread make_thread(u32 tid, u64 time, struct space *space)
{
	return (struct thread){
		.tid = tid, .time = time, .first = space, .newest = space, .space = space,
	};
}

static struct thread *new_thread(void **tree, u32 tid, u64 time, struct space *space)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));
	struct thread **slot;

	*thread = make_thread(tid, time, space);
	slot = (struct thread **)tsearch(thread, tree, compare_tids);
	if (!slot)
		die_no_memory();
	if (*slot != thread) {
		thread->older = *slot;
		*slot = thread;
	}
	return thread;
}

static struct thread *find_thread(void * const *tree, u32 tid, u64 time)
{
	const struct thread key = { .tid = tid };
	struct thread **slot = (struct thread **)tfind(&key, tree, compare_tids);
	struct thread *thread = slot ? *slot : NULL;

	while (thread && thread->older && thread->time > time)
		thread = thread->older;
	return thread;
}

struct thread *tasks_add_thread(struct tasks *tasks, u32 pid, u32 tid, u64 time)
{
	struct thread *thread = find_thread(&tasks->threads, tid, time), *leader;

	if (thread)
		return thread;
	leader = find_thread(&tasks->threads, pid, time) ?:
		 new_thread(&tasks->threads, pid, 0, new_space(tasks, 0));
	return pid == tid ? leader : new_thread(&tasks->threads, tid, 0, leader->first);
}

static struct space *strangers_space(const struct tasks *tasks)
{
	return tasks->only_space ?: (struct space *)&tasks->nothing;
}

struct thread *tasks_thread(struct tasks *tasks, u32 tid, u64 time)
{
	return find_thread(&tasks->threads, tid, time) ?:
	       find_thread(&tasks->strangers, tid, time) ?:
	       new_thread(&tasks->strangers, tid, 0, strangers_space(tasks));
}

struct thread tasks_fresh_thread(const struct tasks *tasks, u32 tid, u64 time)
{
	const struct thread *known = find_thread(&tasks->threads, tid, time);

	return make_thread(tid, 0, known ? known->first : strangers_space(tasks));
}

static struct space *current_space(struct tasks *tasks, u32 pid, u32 tid)
{
	struct thread *thread = tasks_add_thread(tasks, pid, tid, ~0ULL);

	while (thread->newest->next)
		thread->newest = thread->newest->next;
	return thread->newest;
}

static void replay_fork(struct tasks *tasks, struct record *record)
{
	struct space *parent, *space;
	struct fork_body body;

	take(&record->body, &body, sizeof(body));
	/* perf makes these up for tasks that were there before it started. */
	if (record->header.misc & PERF_RECORD_MISC_FORK_EXEC) {
		current_space(tasks, body.pid, body.tid);
		return;
	}

	parent = current_space(tasks, body.parent_pid, body.parent_tid);
	space = parent;
	if (body.pid != body.parent_pid) {
		space = new_space(tasks, record->time);
		space->name = parent->name;
		tasks->nr_inherited += parent->nr_mappings;
		if (tasks->nr_inherited > MAX_INHERITED)
			die("%s: forks inherit more than %d mappings, which is the limit",
			    tasks->images->file->path, MAX_INHERITED);
		for (size_t i = 0; i < parent->nr_mappings; i++)
			*APPEND(space->mappings, space->nr_mappings) = parent->mappings[i];
	}
	new_thread(&tasks->threads, body.tid, record->time, space);
}

static void replay_comm(struct tasks *tasks, struct record *record)
{
	struct comm_body body;
	struct space *space;

	take(&record->body, &body, sizeof(body));
	space = current_space(tasks, body.pid, body.tid);
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		space->next = new_space(tasks, record->time);
		space = space->next;
		*APPEND(tasks->changes, tasks->nr_changes) = record->time;
	}
	if (!space->name)
		space->name = take_string(&record->body);
}

/* A module's mapping starts with its code, and the kernel's is placed by a symbol. */
static void map_kernel(struct tasks *tasks, const struct mmap_body *body, const char *path,
		       const struct build_id *id)
{
	bool is_main = !strncmp(path, KERNEL_MAP_NAME, strlen(KERNEL_MAP_NAME));
	struct image *image;

	if (is_main) {
		tasks->kernel_symbol = path + strlen(KERNEL_MAP_NAME);
		tasks->kernel_address = body->offset ?: body->start;
		image = images_get(tasks->images, KERNEL_NAME, NULL);
		image->id = id ? *id : perf_file_build_id(tasks->images->file, KERNEL_MAP_NAME);
		return;
	}

	image = images_get(tasks->images, path, id);
	image->kernel = true;
	*APPEND(tasks->kernel.mappings, tasks->kernel.nr_mappings) = (struct mapping){
		.start = body->start,
		.end = body->start + body->size,
		.bias = body->start,
		.image = image,
	};
}

static void replay_mmap(struct tasks *tasks, struct record *record)
{
	struct mmap2_extra extra = { .prot = PROT_EXEC };
	u16 misc = record->header.misc, mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct build_id id = {};
	struct mmap_body body;
	struct space *space;
	const char *path;

	take(&record->body, &body, sizeof(body));
	if (record->header.type == PERF_RECORD_MMAP2)
		take(&record->body, &extra, sizeof(extra));
	path = take_string(&record->body);
	if (misc & MISC_MMAP_BUILD_ID) {
		id.size = min_u64(extra.build_id_size, BUILD_ID_MAX);
		memcpy(id.bytes, extra.build_id, id.size);
	}
	if (mode == PERF_RECORD_MISC_KERNEL)
		map_kernel(tasks, &body, path, id.size ? &id : NULL);
	if (mode != PERF_RECORD_MISC_USER || (misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    body.start + body.size <= body.start)
		return;

	*APPEND(tasks->changes, tasks->nr_changes) = record->time;
	space = current_space(tasks, body.pid, body.tid);
	*APPEND(space->mappings, space->nr_mappings) = (struct mapping){
		.start = body.start,
		.end = body.start + body.size,
		.bias = body.start - body.offset,
		.time = record->time,
		.tid = body.tid,
		.image = images_get(tasks->images, path, id.size ? &id : NULL),
	};
}

static int compare_times(const void *left, const void *right)
{
	const struct record *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->position, b->position);
}

void tasks_load(struct tasks *tasks, struct images *images)
{
	static void (* const replay[])(struct tasks *, struct record *) = {
		[PERF_RECORD_FORK] = replay_fork,
		[PERF_RECORD_COMM] = replay_comm,
		[PERF_RECORD_MMAP] = replay_mmap,
		[PERF_RECORD_MMAP2] = replay_mmap,
	};
	struct cursor data = images->file->data;
	struct record *records = NULL, record;
	size_t count = 0;

	*tasks = (struct tasks){ .images = images };
	while (perf_file_next(images->file, &data, &record))
		if (record.header.type < ARRAY_SIZE(replay) && replay[record.header.type])
			*APPEND(records, count) = record;

	/* The file takes the rings in turn, so its order is not that of events. */
	sort(records, count, sizeof(*records), compare_times);
	for (size_t i = 0; i < count; i++) {
		replay[records[i].header.type](tasks, &records[i]);
		perf_file_check(images->file, &records[i]);
	}
	free(records);
}

void tasks_share_space(struct tasks *tasks, struct images *images)
{
	*tasks = (struct tasks){ .images = images };
	tasks->only_space = new_space(tasks, 0);
}

static void free_thread(void *node)
{
	for (struct thread *thread = node, *older; thread; thread = older) {
		older = thread->older;
		free(thread);
	}
}

void tasks_free(struct tasks *tasks)
{
	tdestroy(tasks->threads, free_thread);
	tdestroy(tasks->strangers, free_thread);
	free(tasks->changes);
	free(tasks->kernel.mappings);
	for (size_t i = 0; i < tasks->nr_spaces; i++) {
		free(tasks->spaces[i]->mappings);
		free(tasks->spaces[i]);
	}
	free((void *)tasks->spaces);
}
