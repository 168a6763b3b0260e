// SPDX-License-Identifier: GPL-2.0
/*
 * A call timeline in Chrome's trace event format. Trace does not time each
 * call, so a thread's clock is its count of instructions, one to a nanosecond.
 */
#include <errno.h>

#include "export/export.h"
#include "export/stack.h"

#define CLOCK_NOTE	"one instruction is shown as one nanosecond"

struct track {
	struct key key;
	u32 id;
	const char *program;	/* as last written */
	size_t open;		/* calls that were written and have not ended */
	u64 end;		/* of its last instruction before the limit */
};

struct timeline {
	struct export *export;
	struct table tracks;
	u64 calls;		/* so far, written or not */
	bool started;
};

static bool is_full(const struct timeline *timeline)
{
	return timeline->calls > timeline->export->limit;
}

/* Writes all but the closing brace. */
static void begin_event(struct timeline *timeline, const struct track *track, char phase)
{
	FILE *out = timeline->export->out;

	if (ferror(out))
		die("cannot write the timeline: %s", strerror(errno));
	if (!timeline->started)
		fprintf(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"clock\":\"%s\"},%s",
			CLOCK_NOTE, "\"traceEvents\":[");
	fprintf(out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%llu.%03llu",
		timeline->started ? "," : "", phase, track->id, track->id,
		track->end / 1000, track->end % 1000);
	timeline->started = true;
}

static void write_name(struct timeline *timeline, struct track *track, const char *kind)
{
	FILE *out = timeline->export->out;

	begin_event(timeline, track, 'M');
	fprintf(out, ",\"name\":\"%s_name\",\"args\":{\"name\":", kind);
	print_json_string(out, track->program);
	fputs("}}", out);
}

static struct track *get_track(struct timeline *timeline, struct stack *stack)
{
	/* Above any TID, for the tracks that are a CPU's and not a thread's. */
	const u32 first_cpu_id = 10000000;
	struct track *track = stack->client;

	if (!track) {
		track = table_get(&timeline->tracks, stack->key, sizeof(*track));
		track->id = stack->tid && stack->tid != NO_TID ? stack->tid :
			    first_cpu_id + stack->cpu;
		stack->client = track;
	}
	if (track->program != stack->program) {
		track->program = stack->program;
		write_name(timeline, track, "process");
		write_name(timeline, track, "thread");
	}
	return track;
}

static void write_call(struct timeline *timeline, const struct track *track, char phase,
		       struct label label)
{
	char *bracketed = label.bracketed ? xasprintf("[%s]", label.name) : NULL;
	FILE *out = timeline->export->out;

	begin_event(timeline, track, phase);
	fputs(",\"name\":", out);
	print_json_string(out, bracketed ?: label.name);
	if (label.image) {
		fputs(",\"cat\":", out);
		print_json_string(out, label.image->name);
	}
	putc('}', out);
	free(bracketed);
}

static void enter(void *context, struct stack *stack, struct label label)
{
	struct timeline *timeline = context;
	struct track *track;

	timeline->calls++;
	if (is_full(timeline))
		return;
	track = get_track(timeline, stack);
	track->open++;
	write_call(timeline, track, 'B', label);
}

static void leave(void *context, struct stack *stack, struct label label)
{
	struct track *track = stack->client;

	if (track && track->open > stack->shown) {
		track->open--;
		write_call(context, track, 'E', label);
	}
}

static void run(void *context, struct stack *stack, u64 instructions)
{
	struct track *track = stack->client;

	if (!is_full(context))
		track->end += instructions;
}

static void mark_gap(void *context, struct stack *stack)
{
	struct timeline *timeline = context;

	if (is_full(timeline))
		return;
	begin_event(timeline, get_track(timeline, stack), 'i');
	fputs(",\"name\":\"gap\",\"s\":\"t\"}", timeline->export->out);
}

void export_perfetto(struct export *export)
{
	struct timeline timeline = { .export = export };

	stacks_follow(&export->recording, &(struct stack_client){
		.context = &timeline,
		.enter = enter,
		.leave = leave,
		.run = run,
		.gap = mark_gap,
	});
	fputs("\n]}\n", export->out);
	table_free(&timeline.tracks);

	tell("%s; each thread starts at 0", CLOCK_NOTE);
	if (is_full(&timeline))
		tell("the timeline stops after %llu of %llu calls; raise --limit for more",
		     export->limit, timeline.calls);
}
