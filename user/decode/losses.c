// SPDX-License-Identifier: GPL-2.0
/* Counting what the result of a pass lacks, and reporting it to the user. */
#include "decode/frames.h"
#include "decode/pass.h"

#define MAX_LISTED	8

const char *gap_cause(enum gap_kind kind)
{
	static const char * const causes[GAP_KINDS] = {
		[GAP_FLAGGED] = "the driver lost trace, as a sink or the ring was full",
		[GAP_MISSING] = "the trace of an AUX record is not in the file",
		[GAP_UNCOVERED] = "the AUX records that are needed to decode the trace were lost",
		[GAP_OVERFLOW] = "the trace unit's FIFO overflowed",
		[GAP_DAMAGE] = "the trace is damaged",
		[GAP_FRAMING] = "the bytes between two frame syncs are not whole frames",
		[GAP_UNKNOWN_ID] = "the trace has an ID that no CPU was recorded with",
	};

	return causes[kind];
}

u64 pass_gaps(const struct pass *pass, enum gap_kind kind)
{
	u64 count = 0;

	for (size_t i = 0; i <= pass->recording->units.count; i++)
		count += pass->gaps[i][kind];
	return count;
}

u64 pass_all_gaps(const struct pass *pass)
{
	u64 count = 0;

	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		count += pass_gaps(pass, kind);
	return count;
}

u64 pass_undecoded(const struct pass *pass, const struct image *image)
{
	return pass->undecoded[image->index].missing + pass->undecoded[image->index].doubtful;
}

bool pass_is_sound(const struct pass *pass)
{
	const struct recording *recording = pass->recording;
	const struct images *images = &recording->images;

	for (enum caveat caveat = 0; caveat < CAVEATS; caveat++)
		if (recording->losses.caveats[caveat] && caveat != CAVEAT_PAUSES)
			return false;
	for (size_t i = 0; i < images->count; i++)
		if (pass_undecoded(pass, images->all[i]) || images->all[i]->caveat)
			return false;
	return !recording_is_uncertain(recording) && !pass_all_gaps(pass) &&
	       !pass->inferred_mappings && !pass->misread_returns;
}

bool pass_is_complete(const struct pass *pass)
{
	return pass_is_sound(pass) && !pass->recording->losses.pauses;
}

void pass_add_gap(struct pass *pass, const struct consumer *consumer, u32 cpu, enum gap_kind kind)
{
	const struct units *units = &pass->recording->units;
	const struct unit *unit = units_find(units, cpu);

	add_shared(&pass->gaps[unit ? (size_t)(unit - units->all) : units->count][kind], 1);
	if (consumer && consumer->gap)
		consumer->gap(consumer->context, cpu, kind);
}

/* The gap that opens at the start of @chunk, or GAP_KINDS if none does. */
static enum gap_kind opening_gap(const struct chunk *chunk)
{
	if (chunk->trace.left != chunk->aux.size)
		return GAP_MISSING;
	if (chunk->follows_slip)
		return GAP_FRAMING;
	if (chunk->opens_gap || (!(chunk->aux.flags & AUX_FLAGS_LOSS) && is_barrier(chunk->trace)))
		return GAP_FLAGGED;
	return GAP_KINDS;
}

bool chunk_follows_gap(const struct chunk *chunk)
{
	return chunk->uncovered || chunk->opens_snapshot || (chunk->aux.flags & AUX_FLAGS_LOSS) ||
	       opening_gap(chunk) != GAP_KINDS;
}

void pass_add_chunk_gaps(struct pass *pass, const struct consumer *consumer,
			 const struct chunk *chunk)
{
	enum gap_kind kind = opening_gap(chunk);

	if (chunk->uncovered)
		pass_add_gap(pass, consumer, chunk->cpu, GAP_UNCOVERED);
	if (chunk->opens_snapshot) {
		if (consumer && consumer->snapshot)
			consumer->snapshot(consumer->context, chunk->cpu);
	} else if (kind != GAP_KINDS) {
		pass_add_gap(pass, consumer, chunk->cpu, kind);
	}
}

/* Takes over @item. */
static void list_item(char **list, unsigned int *count, char *item)
{
	if ((*count)++ <= MAX_LISTED)
		join(list, ", ", *count > MAX_LISTED ? "..." : item);
	free(item);
}

char *describe_trace_ids(const struct units *units)
{
	unsigned int count = 0;
	char *list = NULL;

	for (size_t i = 0; i < units->count; i++) {
		const struct unit *unit = &units->all[i];

		list_item(&list, &count,
			  xasprintf("%#llx for CPU%u", unit->values[UNIT_TRACE_ID], unit->cpu));
	}
	return list;
}

static void report_gaps(const struct pass *pass, enum gap_kind kind)
{
	const struct recording *recording = pass->recording;
	u64 total = pass_gaps(pass, kind);
	unsigned int count = 0;
	const char *cause = gap_cause(kind);
	char *list = NULL;

	if (kind == GAP_FLAGGED && recording->options->dump)
		cause = "the sink wrapped, or the dump starts in mid-trace";
	for (size_t i = 0; i < recording->units.count; i++)
		if (pass->gaps[i][kind])
			list_item(&list, &count,
				  xasprintf("%llu on CPU%u", pass->gaps[i][kind],
					    recording->units.all[i].cpu));
	if (total)
		tell("%llu gap%s: %s%s%s%s%s", total, plural(total), cause,
		     list ? " (" : "", list ?: "", list ? ")" : "",
		     kind >= GAP_DAMAGE ? "; see 'coretap check'" : "");
	free(list);
}

static void report_unknown_ids(const struct pass *pass)
{
	char *expected = describe_trace_ids(&pass->recording->units), *list = NULL;
	unsigned int count = 0;

	for (unsigned int id = 0; id < TRACE_IDS; id++)
		if (pass->unknown_id_bytes[id])
			list_item(&list, &count, xasprintf("%#x", id));
	if (list)
		tell("there is trace with ID %s, but the recording says %s", list, expected);
	free(expected);
	free(list);
}

char *pass_describe_missing(const struct pass *pass, const struct image *image)
{
	const struct undecoded *undecoded = &pass->undecoded[image->index];

	return xasprintf("%s: not decoded at %llu place%s, such as %#llx: %s", image->path,
			 undecoded->missing, plural(undecoded->missing), undecoded->lowest_missing,
			 image_lack(image));
}

static void report_image(const struct pass *pass, const struct image *image)
{
	const struct undecoded *undecoded = &pass->undecoded[image->index];

	if (undecoded->missing) {
		char *text = pass_describe_missing(pass, image);

		tell("%s", text);
		free(text);
	}
	if (undecoded->doubtful)
		tell("%s: not decoded at %llu place%s: the trace contradicts this code, or fits other code as well; see 'coretap check'",
		     image->path, undecoded->doubtful, plural(undecoded->doubtful));
	if (image->caveat)
		tell("%s", image->caveat);
}

void pass_report_losses(const struct pass *pass)
{
	const struct images *images = &pass->recording->images;
	const struct losses *losses = &pass->recording->losses;

	progress_hide();
	for (size_t i = 0; i < images->count; i++)
		report_image(pass, images->all[i]);
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		report_gaps(pass, kind);
	report_unknown_ids(pass);
	if (losses->lost_records)
		tell("%llu side-band record%s lost, so the result is uncertain: trace may be missing or misattributed",
		     losses->lost_records, plural(losses->lost_records));
	caveats_report(losses);
	if (pass->inferred_mappings)
		tell("in %llu part%s of the trace, several binaries fit at one address, and the one that ran could not be inferred",
		     pass->inferred_mappings, plural(pass->inferred_mappings));
	if (pass->doubts_order && pass->needs_order)
		tell("the trace has no timestamps, or they stand still, so a thread that moved between CPUs may be out of order");
	if (pass->misread_returns)
		tell("the result is uncertain: OpenCSD's decoder can misread the return stack in this trace; record without retstack, or leave out --full-decoder");
}
