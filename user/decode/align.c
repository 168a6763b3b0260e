// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the formatter's frames in a dump, and cuts it into chunks at its gaps.
 *
 * A TPIU, or a sink in continuous mode, puts frame syncs between frames and
 * half syncs between any two halfwords. No frame can hold either, as both use
 * the reserved ID 0x7f, so a frame sync shows where the frames are. Without
 * one, the dump is read from each offset, and the packets show which is right.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decode/align.h"
#include "decode/frames.h"
#include "decode/reader.h"

#define HALFWORD	2
#define BARRIER_SIZE	FRAME_SIZE
/* The start of the dump is the sample. It grows until it holds a synchronisation packet. */
#define MIN_SAMPLE	BIT_ULL(15)
#define MAX_SAMPLE	BIT_ULL(21)
/* In a reading's score, a broken packet cancels this many sound bytes. */
#define ERROR_WEIGHT	32
/* Trace that is read from the wrong offset does not get this far without an error. */
#define PROOF_BYTES	4096
/* A DSTREAM probe ends each block with eight bytes of its own. */
#define DSTREAM_BLOCK	512
#define DSTREAM_TRACE	504

struct dump {
	const struct units *units;
	struct cursor bytes;
	const u8 *frame_sync;	/* the first frame sync, or NULL */
	bool continuous;	/* the frame syncs are padding, and not barriers */
	bool has_syncs;		/* the bytes of a half sync are somewhere, as in a frame sync */
};

struct chunks {
	struct chunk *all;
	size_t count;
};

/* How well the packets parse if the sample is read from one offset. */
struct score {
	u64 syncs;		/* A-Sync packets */
	u64 bytes;		/* bytes in valid packets */
	u64 errors;		/* invalid packets and reserved IDs */
	bool starts_clean;	/* no bytes precede the first synchronisation packet */
};

static bool is_half_sync(const u8 *at)
{
	return at[0] == 0xff && at[1] == 0x7f;
}

static struct cursor take_until_half_sync(struct cursor *bytes)
{
	struct cursor rest = *bytes;
	const u8 *sync;

	while ((sync = find_half_sync(rest)) && (sync - bytes->at) % HALFWORD)
		take_bytes(&rest, sync - rest.at + 1);
	return take_bytes(bytes, sync ? (size_t)(sync - bytes->at) : bytes->left);
}

/* Returns the size without half syncs. @to may be NULL, or at or before @from. */
static size_t copy_halfwords(u8 *to, struct cursor from)
{
	size_t size = 0;

	while (from.left) {
		struct cursor part = take_until_half_sync(&from);

		if (to && to + size != part.at)
			memmove(to + size, part.at, part.left);
		size += part.left;
		take_bytes(&from, min_u64(HALFWORD, from.left));
	}
	return size;
}

static struct cursor take_until_frame_sync(struct cursor *bytes)
{
	const u8 *sync = find_frame_sync(*bytes);

	return take_bytes(bytes, sync ? (size_t)(sync - bytes->at) : bytes->left);
}

/* Returns how many bytes were skipped. */
static size_t skip_frame_syncs(struct cursor *bytes)
{
	size_t size = 0;

	while (is_frame_sync(*bytes))
		size += take_bytes(bytes, FRAME_SYNC_SIZE).left;
	return size;
}

static bool is_continuous(struct cursor bytes)
{
	for (take_until_frame_sync(&bytes); bytes.left; take_until_frame_sync(&bytes))
		if (skip_frame_syncs(&bytes) != BARRIER_SIZE)
			return true;
	return false;
}

static struct chunk new_chunk(void)
{
	return (struct chunk){ .ring = NO_CPU, .pid = NO_TID, .tid = NO_TID, .cpu = NO_CPU };
}

/* Returns the chunk that follows a gap. Gaps with no trace between them are one. */
static struct chunk *open_gap(struct chunks *chunks)
{
	if (chunks->all[chunks->count - 1].trace.left)
		*APPEND(chunks->all, chunks->count) = new_chunk();
	return &chunks->all[chunks->count - 1];
}

/* Skip the @size bytes of a partial frame. Returns whether they were more than padding. */
static bool skip_partial_frame(struct cursor *bytes, size_t size)
{
	static const u8 padding[] = { 0x00, 0x7f, 0xff };
	const u8 *start = bytes->at;

	take_bytes(bytes, min_u64(size % HALFWORD, bytes->left));
	for (size /= HALFWORD; size && bytes->left >= HALFWORD;)
		size -= !is_half_sync(take_bytes(bytes, HALFWORD).at);
	for (; start < bytes->at; start++)
		if (!memchr(padding, *start, sizeof(padding)))
			return true;
	return false;
}

/*
 * Copy the frames in @bytes to @to. The first starts after @offset bytes, less any half syncs.
 * If there is no padding, @to may be NULL to leave them where they are.
 */
static struct chunks read_frames(const struct dump *dump, struct cursor bytes, size_t offset,
				 u8 *to)
{
	struct chunks chunks = {};
	struct chunk *chunk = APPEND(chunks.all, chunks.count);

	*chunk = new_chunk();
	chunk->opens_gap = skip_partial_frame(&bytes, offset);
	while (bytes.left) {
		struct cursor part = dump->has_syncs ? take_until_frame_sync(&bytes) :
						       take_bytes(&bytes, bytes.left);
		size_t size = to ? copy_halfwords(to, part) : part.left;

		/* Nothing shows where bytes were lost or added, so none of these is used. */
		if (bytes.left && size % FRAME_SIZE) {
			chunk = open_gap(&chunks);
			chunk->follows_slip = true;
			size = 0;
		}
		/* A probe stops wherever its memory ends. */
		if (dump->continuous)
			size -= size % FRAME_SIZE;
		if (!chunk->trace.left)
			chunk->trace.at = to ?: part.at;
		chunk->trace.left += size;
		to = to ? to + size : NULL;
		if (skip_frame_syncs(&bytes) && !dump->continuous) {
			chunk = open_gap(&chunks);
			chunk->opens_gap = true;
		}
	}
	return chunks;
}

static struct chunks read_unformatted(const struct dump *dump, struct cursor bytes)
{
	struct chunks chunks = {};
	struct chunk *chunk = APPEND(chunks.all, chunks.count);

	*chunk = new_chunk();
	chunk->trace = bytes;
	chunk->aux.flags = CORETAP_AUX_FLAG_UNFORMATTED;
	chunk->cpu = dump->units->all->cpu;
	return chunks;
}

static bool score_packet(void *context, const struct unit *unit __unused,
			 const struct packet *packet)
{
	struct score *score = context;

	switch (packet->kind) {
	case PACKET_UNSYNCED:
	case PACKET_INCOMPLETE:
		break;
	case PACKET_RESERVED:
	case PACKET_DISABLED:
	case PACKET_MALFORMED:
		score->errors++;
		break;
	default:
		score->syncs += packet->kind == PACKET_ASYNC;
		score->bytes += packet->size;
	}
	return false;
}

/* Frees @chunks. */
static struct score score_chunks(const struct dump *dump, struct chunks chunks)
{
	struct score score = { .starts_clean = true };
	const struct packet_client client = { .context = &score, .packet = score_packet };
	struct packet_reader *reader = packet_reader_new(dump->units, client);
	struct frame_stats stats;

	for (size_t i = 0; i < chunks.count; i++) {
		score.starts_clean &= !chunk_starts_in_mid_trace(dump->units, &chunks.all[i]);
		chunk_survey(dump->units, &chunks.all[i], &stats);
		score.errors += stats.impossible;
		if (frame_stats_have_unit(&stats, dump->units))
			packet_reader_read(reader, whole_chunk(&chunks.all[i]));
	}
	packet_reader_free(reader);
	free(chunks.all);
	return score;
}

static struct score score_frames(const struct dump *dump, struct cursor sample, size_t offset)
{
	u8 *copy = xcalloc(sample.left, 1);
	struct score score = score_chunks(dump, read_frames(dump, sample, offset, copy));

	free(copy);
	return score;
}

/* Two offsets may differ by a frame's bytes at the ends of the sample, which proves nothing. */
static bool beats(const struct score *new, const struct score *old)
{
	return new->syncs && (!old->syncs || new->bytes + ERROR_WEIGHT * old->errors >
					     old->bytes + ERROR_WEIGHT * new->errors + FRAME_SIZE);
}

static bool is_proven(const struct score *score)
{
	return score->syncs && !score->errors &&
	       (score->starts_clean || score->bytes >= PROOF_BYTES);
}

/* The offset from which frames would be whole up to @end. */
static size_t offset_before(const struct dump *dump, const u8 *end)
{
	struct cursor bytes = { .at = dump->bytes.at, .left = end - dump->bytes.at };
	size_t odd = take_bytes(&bytes, bytes.left % HALFWORD).left;

	return odd + copy_halfwords(NULL, bytes) % FRAME_SIZE;
}

/* Returns the offset of the first whole frame, and in @best how well that reads. */
static size_t find_offset(const struct dump *dump, struct cursor sample, struct score *best)
{
	size_t found = dump->frame_sync ? offset_before(dump, dump->frame_sync) : 0;
	size_t likely;

	*best = score_frames(dump, sample, found);
	if (dump->frame_sync || is_proven(best))
		return found;

	/* A dump that lost its start still ends with a whole frame, so that offset wins a tie. */
	likely = offset_before(dump, dump->bytes.at + dump->bytes.left);
	for (size_t i = 0; i < FRAME_SIZE; i++) {
		size_t offset = (likely + i) % FRAME_SIZE;
		struct score score = score_frames(dump, sample, offset);

		if (i ? beats(&score, best) : score.syncs && !beats(best, &score)) {
			*best = score;
			found = offset;
		}
	}
	return found;
}

/* A synchronisation packet can be whole inside a frame too, so finding one proves nothing. */
static bool is_unformatted(const struct dump *dump, struct cursor sample,
			   const struct score *framed)
{
	struct score unformatted;
	struct frame_stats stats;

	if (is_proven(framed) || !holds_unformatted_sync(framed->syncs ? sample : dump->bytes))
		return false;
	unformatted = score_chunks(dump, read_unformatted(dump, sample));
	if (framed->syncs)
		return beats(&unformatted, framed);

	/* These may be sound frames of a source that is not described. */
	frames_survey(dump->bytes, &stats);
	return !unformatted.errors || stats.impossible ||
	       !memchr(stats.synced, true, FIRST_RESERVED_ID);
}

/* Whether anything lies between the frames, except for barriers. */
static bool has_padding(const struct dump *dump, size_t offset)
{
	struct cursor bytes = dump->bytes;

	if (!dump->has_syncs || dump->continuous)
		return dump->continuous;
	skip_partial_frame(&bytes, offset);
	while (bytes.left) {
		struct cursor part = take_until_frame_sync(&bytes);

		take_until_half_sync(&part);
		if (part.left)
			return true;
		skip_frame_syncs(&bytes);
	}
	return false;
}

/* A temporary file of @size bytes, mapped. Returns NULL on an error. */
static u8 *map_temporary(const char *path, size_t size, struct error *error)
{
	int fd = temporary_file(), cause = fd < 0 ? errno : posix_fallocate(fd, 0, size);
	u8 *bytes = cause ? MAP_FAILED :
			    mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (bytes == MAP_FAILED)
		error_set(error, "cannot keep the frames of %s in %s: %s; set TMPDIR", path,
			  temporary_directory(), strerror(cause ?: errno));
	if (fd >= 0)
		close(fd);
	return bytes == MAP_FAILED ? NULL : bytes;
}

static void replace_mapping(const struct dump_source *source, const u8 *copy)
{
	munmap((void *)source->bytes->at, source->bytes->left);
	source->bytes->at = copy;
}

/* Returns the copy that @dump now reads, or NULL on an error. */
static u8 *strip_dstream(struct dump *dump, const struct dump_source *source, struct error *error)
{
	struct cursor blocks = dump->bytes;
	u8 *copy = map_temporary(source->path, blocks.left, error), *end = copy;

	if (!copy)
		return NULL;
	while (blocks.left) {
		struct cursor block = take_bytes(&blocks, min_u64(DSTREAM_BLOCK, blocks.left));

		end = mempcpy(end, block.at, min_u64(block.left, DSTREAM_TRACE));
	}
	replace_mapping(source, copy);
	dump->bytes = (struct cursor){ .at = copy, .left = end - copy };
	return copy;
}

/* @copy is as in struct dump_source. Returns no chunks on an error. */
static struct chunks read_all_frames(const struct dump *dump, const struct dump_source *source,
				     u8 *copy, size_t offset, struct error *error)
{
	struct chunks chunks;

	if (copy || !has_padding(dump, offset))
		return read_frames(dump, dump->bytes, offset, copy);

	copy = map_temporary(source->path, dump->bytes.left, error);
	if (!copy)
		return (struct chunks){};
	chunks = read_frames(dump, dump->bytes, offset, copy);
	replace_mapping(source, copy);
	return chunks;
}

/* Returns no chunks on an error. */
static struct chunks find_chunks(const struct dump_source *source, struct error *error)
{
	struct dump dump = { .units = source->units, .bytes = *source->bytes };
	u8 *copy = source->copy;
	struct cursor sample;
	struct score score;
	size_t offset;

	if (source->format == DUMP_UNFORMATTED)
		return read_unformatted(&dump, dump.bytes);
	if (source->format == DUMP_DSTREAM) {
		copy = strip_dstream(&dump, source, error);
		if (!copy)
			return (struct chunks){};
	}

	dump.has_syncs = find_half_sync(dump.bytes);
	dump.frame_sync = dump.has_syncs ? find_frame_sync(dump.bytes) : NULL;
	dump.continuous = dump.frame_sync && is_continuous(dump.bytes);
	sample = dump.bytes;
	for (size_t limit = MIN_SAMPLE;; limit *= 8) {
		sample.left = min_u64(dump.bytes.left, limit);
		offset = find_offset(&dump, sample, &score);
		if (score.syncs || holds_unformatted_sync(sample) ||
		    limit >= min_u64(dump.bytes.left, MAX_SAMPLE))
			break;
	}
	if (source->format == DUMP_UNKNOWN && is_unformatted(&dump, sample, &score))
		return read_unformatted(&dump, dump.bytes);
	return read_all_frames(&dump, source, copy, offset, error);
}

int align_dump(struct recording *recording, const struct dump_source *source, struct error *error)
{
	struct chunks chunks = find_chunks(source, error);
	size_t size = 0;

	if (!chunks.count)
		return -1;
	chunks.all->opens_gap |= chunk_starts_in_mid_trace(source->units, chunks.all);
	for (struct chunk *chunk = chunks.all; chunk < chunks.all + chunks.count; chunk++) {
		chunk->aux.offset = size;
		size += chunk->trace.left;
		chunk->aux.size = chunk->trace.left;
		chunk->position = chunk->aux.offset;
		*APPEND(recording->chunks, recording->nr_chunks) = *chunk;
	}
	free(chunks.all);
	return 0;
}
