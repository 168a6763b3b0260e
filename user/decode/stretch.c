// SPDX-License-Identifier: GPL-2.0
/*
 * Collects an engine's elements into stretches, and decides what ran in each.
 *
 * The elements of a stretch are kept until it ends, and then walked. If the trace
 * contradicts the code, or the side-band records leave open which code it was,
 * they are walked again through each other binary that the thread may have had
 * at that address. What ran there counts only if exactly one of them fits.
 */
#include "decode/lifetime.h"
#include "decode/stretch.h"

/* All that a walk changes. */
struct checkpoint {
	struct stream stream;
	struct walker walker;
	struct thread thread;
};

void stretch_start(struct stretch *stretch, struct steps *steps, bool pausing)
{
	if (!stretch->elements)
		stretch->elements = xcalloc(MAX_ELEMENTS, sizeof(*stretch->elements));
	stretch->reading = (struct reading){};
	stretch->pausing = pausing;
	walk_reset(&stretch->walker, &stretch->stream, steps);
}

void stretch_free(struct stretch *stretch)
{
	free(stretch->elements);
}

static void walk(struct stretch *stretch)
{
	walk_elements(&stretch->walker, stretch->elements, stretch->count);
	walk_settle(&stretch->walker);
}

/* @choice is NULL for the code that the locator picks by itself. */
static void walk_again(struct stretch *stretch, const struct checkpoint *start,
		       const struct choice *choice)
{
	hold_retract(stretch->stream.hold, (struct hold_mark){});
	stretch->stream = start->stream;
	stretch->walker = start->walker;
	*stretch->stream.locator.thread = start->thread;
	if (choice)
		locator_choose(&stretch->stream.locator, choice);
	walk(stretch);
}

/* What the engine has made of the wrong code is lost, but the next stretch may fit other code. */
static void move_on(struct stretch *stretch, const struct choice *choice)
{
	if (!stretch->reading.moved)
		locator_choose(&stretch->stream.locator, choice);
	stretch->reading.moved = true;
}

/* What the alternatives at the places of one stretch have shown so far. */
struct findings {
	struct guesses tried;
	struct guesses open;	/* the places at which more than one binary fits */
	bool opens_space;	/* some of those are of another address space */
	struct choice best;	/* the last walk's; its mapping is NULL for the locator's own */
};

/* The stretch has been walked with findings->best, through the code at @place. */
static void try_alternatives(struct stretch *stretch, const struct checkpoint *start,
			     struct place place, struct findings *findings)
{
	struct stream *stream = &stretch->stream;
	struct locator *locator = &stream->locator;
	size_t misses = hold_misses(stream->hold), fits = !stream->contradiction.image;
	struct choices choices;

	locator_alternatives(locator, &start->thread, &place, !fits, &choices);
	for (size_t i = 0; i < choices.count && fits < 2; i++) {
		const struct choice *choice = &choices.all[i];

		/* Nothing can rule out a binary that is missing. */
		if (!choice->mapping->image->problem) {
			walk_again(stretch, start, choice);
			if (stream->contradiction.image || hold_misses(stream->hold) > misses)
				continue;
		}
		if (!fits++) {
			findings->best = *choice;
			place.image = choice->mapping->image;
			guesses_add(&findings->tried, place);
		}
	}
	if (choices.count)
		walk_again(stretch, start, findings->best.mapping ? &findings->best : NULL);

	if (!fits && choices.count && stretch->decoded)
		move_on(stretch, choices.all);
	if (!fits || fits + choices.overflows < 2)
		return;
	guesses_add(&findings->open, place);
	for (size_t i = 0; i < choices.count; i++)
		findings->opens_space |= choices.all[i].space != locator->thread->space;
}

/* The program and each of its libraries may be in doubt, each for a reason of its own. */
static void choose(struct stretch *stretch, const struct checkpoint *start)
{
	struct stream *stream = &stretch->stream;
	struct locator *locator = &stream->locator;
	struct findings findings = {};

	if (stream->contradiction.image) {
		guesses_add(&findings.tried, stream->contradiction);
		try_alternatives(stretch, start, stream->contradiction, &findings);
	}
	for (size_t i = 0; i < locator->guesses.count;) {
		struct place place = locator->guesses.all[i++];

		if (!guesses_add(&findings.tried, place))
			continue;
		/* A contradiction that stays would rule out every alternative. */
		if (stream->contradiction.image)
			guesses_add(&findings.open, place);
		else
			try_alternatives(stretch, start, place, &findings);
		/* Another choice may have led through other code. */
		i = 0;
	}
	if (!findings.open.count)
		return;

	for (size_t i = 0; i < findings.open.count; i++)
		suspects_add(&stream->suspects, findings.open.all[i].image, 0);
	locator->pass->inferred_mappings++;
	if (!findings.best.mapping)
		locator->thread->reached = start->thread.reached;
	locator_stay_unsure(locator, findings.opens_space);
}

static void walk_and_choose(struct stretch *stretch)
{
	struct stream *stream = &stretch->stream;
	struct checkpoint start;

	/* Only the first element can change the thread, and it does so once. */
	if (stretch->elements->kind == ELEMENT_CONTEXT) {
		walk_elements(&stretch->walker, stretch->elements, 1);
		stream_thread(stream);
	}
	if (!stream->locator.thread || stream->locator.independent) {
		walk(stretch);
		return;
	}

	/* OpenCSD's engine ends a stretch at each context, before it pauses. */
	if (stretch->elements[stretch->count - 1].kind != ELEMENT_CONTEXT)
		locator_arrive(&stream->locator);
	stream->locator.guesses.count = 0;
	start = (struct checkpoint){ *stream, stretch->walker, *stream->locator.thread };
	walk(stretch);
	if (stream->contradiction.image || stream->locator.guesses.count)
		choose(stretch, &start);
	lifetime_take_over_leader(&stream->locator);
}

void stretch_end(struct stretch *stretch)
{
	if (!stretch->count)
		return;
	walk_and_choose(stretch);
	stretch->count = 0;
	stream_release(&stretch->stream);
	steps_trim(stretch->walker.steps);
}

void stretch_lose_sync(struct stretch *stretch)
{
	stretch_end(stretch);
	stretch_start(stretch, stretch->walker.steps, stretch->pausing);
	stream_break(&stretch->stream);
}

void stretch_damage(struct stretch *stretch)
{
	stretch_lose_sync(stretch);
	/* Damaged trace contradicts the right code too. */
	stretch->stream.suspects.count = 0;
}

void stretch_gap(struct stretch *stretch, enum gap_kind kind)
{
	struct stream *stream = &stretch->stream;

	if (kind == GAP_DAMAGE)
		stretch_damage(stretch);
	else
		stretch_lose_sync(stretch);
	if (!stretch->hides_gaps)
		pass_add_gap(stream->locator.pass, stream->consumer, stream->unit->cpu, kind);
}

enum stretch_event stretch_add_context(struct stretch *stretch, bool a64, const u32 *context_id,
				       const u32 *vmid)
{
	u32 tid = stream_tid(&stretch->stream, context_id, vmid);
	struct reading *reading = &stretch->reading;
	bool turns = !reading->has_context || (tid != NO_TID && tid != reading->tid) ||
		     (stretch->pausing && reading->came_on);

	if (turns)
		stretch_end(stretch);
	if (tid != NO_TID || !reading->has_context)
		reading->tid = tid;
	reading->has_context = true;
	reading->came_on = false;
	reading->moved = false;
	stretch_add(stretch, (struct element){ .kind = ELEMENT_CONTEXT, .a64 = a64, .value = tid });
	return turns ? STRETCH_TURN : STRETCH_CONTEXT;
}

void stretch_add_trace_on(struct stretch *stretch)
{
	/* Trace Info followed by Trace On means that the unit has started afresh. */
	if (stretch->count && stretch->elements[stretch->count - 1].kind == ELEMENT_TRACE_INFO)
		stretch_end(stretch);
	stretch->reading.came_on = true;
	stretch_add(stretch, (struct element){ .kind = ELEMENT_TRACE_ON });
}

/* Both passes that time the trace take these, so that their stretches are the same. */
void stretch_add_timestamp(struct stretch *stretch, u64 value)
{
	if (stretch->stream.locator.pass->wants_timestamps)
		stretch_add(stretch,
			    (struct element){ .kind = ELEMENT_TIMESTAMP, .address = value });
}
