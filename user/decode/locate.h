/* SPDX-License-Identifier: GPL-2.0 */
/* Which code a thread had at an address, at the point that its trace has reached. */
#ifndef CORETAP_LOCATE_H
#define CORETAP_LOCATE_H

#include "decode/pass.h"
#include "perfdata/sample.h"

/* Addresses that all lie in one mapping, or all in none. */
struct region {
	u64 start, end;
	u64 bias;		/* an address, less its offset in the image */
	struct image *image;
	bool has_code;		/* the addresses are mapped, and the image was loaded */
	bool unsure;		/* the thread may have had other code here by now */
};

#define MAX_GUESSES	8

/* For each image that ran in a region that is unsure, the first such place. */
struct guesses {
	struct place all[MAX_GUESSES];
	size_t count;
};

struct locator {
	const struct recording *recording;
	struct pass *pass;	/* NULL for a sample, which counts as independent */
	bool independent;	/* the chunk's time alone says what was mapped */
	struct thread *thread;
	u64 begin, end;		/* the times between which the thread ran */
	u32 cpu;		/* on which it ran */
	bool has_arrived;	/* locator_arrive() has been called since locator_start() */
	struct region recent[4];	/* a cache of the last answers */
	const struct space *space;	/* the address space that @recent is valid for */
	unsigned int nr_found;	/* regions found so far; picks the slot in @recent */
	struct guesses guesses;	/* of the stretch so far */
};

#define MAX_CHOICES	16

/* The different code that a thread may have had at one address, each at its own time. */
struct choices {
	struct choice {
		const struct lifetime *life;
		const struct space *space;
		const struct mapping *mapping;
	} all[MAX_CHOICES];
	size_t count;
	bool overflows;		/* there are more choices than fit in @all */
};

/* Follow @thread, which is in the kernel now, through its turn on @cpu in @chunk. */
void locator_start(struct locator *locator, struct thread *thread, const struct chunk *chunk,
		   u32 cpu);
/*
 * Call this once the trace before the thread's turn is decoded; locate() does so too.
 * If the order is known, the thread's earlier chunks bound when the turn began.
 * If not, the thread goes back to the start of the chunk after a change of CPU.
 */
void locator_arrive(struct locator *locator);
/* The thread enters the kernel, and is due back at @address. */
void locator_exception(struct locator *locator, u64 address, bool syscall);
/* Addresses must come in the order of execution. Valid until the next call. */
const struct region *locate(struct locator *locator, u64 address);
/* Where an exception went, which leaves the thread as it is. */
struct place locate_handler(struct locator *locator, u64 address);
/* Some of what ran in @chunk is not in its trace, so any exec or mapping may have been missed. */
void locator_lose_track(struct locator *locator, const struct chunk *chunk);

/*
 * The other code that the thread may have had at @place, since it was in the state @from.
 * If the trace has @contradicted the code, or its order is unknown, that state is in doubt too.
 */
void locator_alternatives(const struct locator *locator, const struct thread *from,
			  const struct place *place, bool contradicted, struct choices *choices);
/* Move the thread to the time of @choice. */
void locator_choose(struct locator *locator, const struct choice *choice);
/* The trace leaves the thread's mappings open for the rest of the chunk, or its @space too. */
void locator_stay_unsure(struct locator *locator, bool space);
/* Returns false if @guesses is full, or has a place in that image already. */
bool guesses_add(struct guesses *guesses, struct place place);

/* Where a sample fell. This is no part of decoding, and may precede it or follow it. */
struct place locate_sample(const struct recording *recording, const struct sample *sample);

static inline bool region_has(const struct region *region, u64 address)
{
	return address >= region->start && address < region->end;
}

static inline struct place place_in(const struct region *region, u64 address)
{
	return (struct place){ address, address - region->bias, region->image };
}

#endif /* CORETAP_LOCATE_H */
