// SPDX-License-Identifier: GPL-2.0
/* The state of one pass over a recording, and of the threads that it follows. */
#include "decode/clock.h"
#include "decode/pass.h"

#define PROGRESS_BYTES	BIT_ULL(16)

struct thread_entry {
	struct key key;
	struct thread thread;
};

void pass_init(struct pass *pass, const struct recording *recording)
{
	*pass = (struct pass){
		.recording = recording,
		.independent = xcalloc(recording->nr_chunks, sizeof(*pass->independent)),
		.gaps = xcalloc(recording->units.count + 1, sizeof(*pass->gaps)),
		.undecoded = xcalloc(recording->images.count, sizeof(*pass->undecoded)),
	};
	for (size_t i = 0; i < recording->images.count; i++)
		pass->undecoded[i].lowest_missing = ~0ULL;
}

void pass_free(struct pass *pass)
{
	if (pass->clock)
		clock_free(pass->clock);
	free(pass->clock);
	table_free(&pass->threads);
	free(pass->independent);
	free(pass->gaps);
	free(pass->undecoded);
}

u64 pass_count_read(const struct pass *pass, u64 *total, u64 size)
{
	u64 after = add_shared(total, size);

	if ((after - size) / RELEASE_BYTES != after / RELEASE_BYTES)
		perf_file_release(&pass->recording->file);
	return after;
}

void pass_turn_to(struct pass *pass, u64 size)
{
	const struct recording *recording = pass->recording;
	u64 after = pass_count_read(pass, &pass->read_bytes, size);
	u64 before = after - size;

	if ((!before || before / PROGRESS_BYTES != after / PROGRESS_BYTES) &&
	    !recording->options->quiet)
		progress_show(before, recording->trace_bytes);
}

void thread_begin(struct thread *thread, const struct lifetime *life, u64 time)
{
	*thread = (struct thread){
		.tid = thread->tid,
		.life = life,
		.space = lifetime_space(life, time),
		.seen = thread->seen,
		.cpu = thread->cpu,
		.in_kernel = true,
	};
}

struct thread thread_at(const struct tasks *tasks, u32 tid, u64 time)
{
	const struct lifetime *life = tasks_lifetime(tasks, tid, time);

	return (struct thread){
		.tid = tid,
		.life = life,
		.space = life ? lifetime_space(life, time) : tasks->only_space ?: tasks->nothing,
	};
}

struct thread *pass_thread(struct pass *pass, u32 tid, u64 time)
{
	struct thread_entry *entry = table_get(&pass->threads, (struct key){ tid, 0 },
					       sizeof(*entry));

	if (!entry->thread.space)
		entry->thread = thread_at(&pass->recording->tasks, tid, time);
	return &entry->thread;
}
