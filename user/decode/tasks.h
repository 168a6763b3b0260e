/* SPDX-License-Identifier: GPL-2.0 */
/* The threads and address spaces of a recording, over its whole length. */
#ifndef CORETAP_TASKS_H
#define CORETAP_TASKS_H

#include "image/image.h"

struct mapping {
	u64 start, end;
	u64 bias;		/* an address, less its offset in the image */
	u64 time;
	u32 tid;		/* who made it */
	bool entered;		/* the trace decoded so far has run in it */
	struct image *image;
};

/* What a process mapped from one fork or exec to the next exec, oldest first. */
struct space {
	u64 time;
	const char *name;	/* of the program, or NULL */
	struct mapping *mappings;
	size_t nr_mappings;
	struct space *next;	/* after that exec */
};

/* An address with its meaning. */
struct place {
	u64 address;
	u64 offset;
	struct image *image;
};

enum branch_kind {
	BRANCH_NONE,
	BRANCH_JUMP,
	BRANCH_CALL,
	BRANCH_RETURN,
	BRANCH_SYSCALL,
	BRANCH_EXCEPTION,
};

struct thread {
	u32 tid;
	u64 time;		/* of its creation */
	struct thread *older;	/* that had the same TID */
	struct space *first, *newest;

	/* How far the decoder has followed it. */
	struct space *space;
	const struct space *ran_in;
	u64 seen;		/* the end of the last AUX record that it ran in */
	bool in_kernel;
	u64 resume_address;
	bool mapped;		/* it made a call that can map code, as yet unseen... */
	bool loader_mapped;	/* ...and from the dynamic loader */
	enum branch_kind leaving;
	struct place last;	/* instruction */
};

struct tasks {
	struct images *images;
	void *threads;		/* a search tree, by TID; fixed once decoding starts */
	void *strangers;	/* another, of those that only the trace mentions */
	u64 *changes;		/* the times at which any space changed, ascending */
	size_t nr_changes;
	struct space kernel;	/* as the records give it */
	const char *kernel_symbol;	/* one of the kernel's, or NULL... */
	u64 kernel_address;		/* ...and where it was */
	struct space nothing;
	struct space **spaces;
	size_t nr_spaces;
	size_t nr_inherited;	/* mappings, by all forks */
	struct space *only_space;	/* of every thread, where no records tell more */
};

/* Replay the file's FORK, COMM and MMAP records. */
void tasks_load(struct tasks *tasks, struct images *images);
/* In place of that, give all threads one empty space. */
void tasks_share_space(struct tasks *tasks, struct images *images);
void tasks_free(struct tasks *tasks);

/* Make a thread known, as one of process @pid, before decoding starts. */
struct thread *tasks_add_thread(struct tasks *tasks, u32 pid, u32 tid, u64 time);
/* Who had @tid at @time. One that is not known has nothing mapped. */
struct thread *tasks_thread(struct tasks *tasks, u32 tid, u64 time);
/* The same as a copy that nothing has decoded yet. Any number of threads may call this. */
struct thread tasks_fresh_thread(const struct tasks *tasks, u32 tid, u64 time);

#endif /* CORETAP_TASKS_H */
