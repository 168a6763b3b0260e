// SPDX-License-Identifier: GPL-2.0
/* Moving records and trace from the rings to the file. */
#include "record/session.h"

/* How every record of ours ends, but for samples. */
struct sample_id_end {
	u32 cpu, reserved;
	u64 id;
};

static void split(struct iovec *pieces, u8 *ring, u64 ring_size, u64 tail, u64 size)
{
	u64 start = tail % ring_size, first = min_u64(size, ring_size - start);

	pieces[0] = (struct iovec){ ring + start, first };
	pieces[1] = (struct iovec){ ring, size - first };
}

/* Returns whether the kernel has disabled the event. */
static bool inspect_aux(struct session *session, struct ring *ring, struct cursor body)
{
	u8 *end = (u8 *)body.at + body.left - sizeof(struct sample_id_end);
	u8 *start = (u8 *)body.at;
	const u32 no_cpu = NO_CPU;
	struct aux_body aux;
	bool opens_gap;

	take(&body, &aux, sizeof(aux));
	if (ring->interrupted && !body.overrun) {
		aux.flags |= PERF_AUX_FLAG_COLLISION;
		memcpy(start, &aux, sizeof(aux));
		ring->interrupted = false;
	}
	opens_gap = aux_opens_gap(&aux, &ring->in_gap);
	if (session->target.snapshot) {
		snapshot_note(ring, &(struct landmark){
			aux, session->writer.end + (start - session->records), opens_gap
		});
	} else {
		session->trace_bytes += aux.size;
		session->gaps += opens_gap;
	}

	/*
	 * perf 6.12 needs the CPU in HW_ID records, but perf 6.1 finds a thread's
	 * trace only if its AUX records have none. Frames tell the CPU anyway.
	 */
	if (ring->cpu == NO_CPU && !(aux.flags & AUX_FLAG_RAW) && !body.overrun)
		memcpy(end, &no_cpu, sizeof(no_cpu));
	return aux.flags & PERF_AUX_FLAG_TRUNCATED;
}

static void apply_alias(const struct session *session, u32 type, struct cursor body)
{
	u8 *id = (u8 *)body.at + (type == PERF_RECORD_SAMPLE ? 0 : body.left - sizeof(u64));

	for (size_t i = 0; i < session->nr_aliases && body.left >= sizeof(u64); i++)
		if (!memcmp(id, &session->aliases[i].id, sizeof(u64)))
			memcpy(id, &session->aliases[i].listed_id, sizeof(u64));
}

static bool inspect(struct session *session, struct ring *ring, struct cursor records)
{
	bool disabled = false;

	while (records.left) {
		struct perf_event_header header;
		struct cursor body = take_record(&records, &header);
		struct lost_body lost;

		apply_alias(session, header.type, body);
		if (header.type == PERF_RECORD_AUX) {
			disabled |= inspect_aux(session, ring, body);
		} else if (header.type == PERF_RECORD_MMAP2) {
			take_bytes(&body, sizeof(struct mmap_body) + sizeof(struct mmap2_extra));
			binaries_note(session, take_string(&body));
		} else if (header.type == PERF_RECORD_LOST) {
			take(&body, &lost, sizeof(lost));
			session->lost_records += lost.count;
		}
	}
	return disabled;
}

static bool drain_records(struct session *session, struct ring *ring, u64 head)
{
	struct perf_event_mmap_page *page = ring->page;
	u64 size = head - page->data_tail;
	u8 *copy = session->records;
	struct iovec pieces[2];
	bool disabled;

	if (!size)
		return false;
	split(pieces, (u8 *)page + page->data_offset, page->data_size, page->data_tail, size);
	memcpy(copy, pieces[0].iov_base, pieces[0].iov_len);
	memcpy(copy + pieces[0].iov_len, pieces[1].iov_base, pieces[1].iov_len);
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);

	disabled = inspect(session, ring, (struct cursor){ .at = copy, .left = size });
	writer_append(&session->writer, &(struct iovec){ copy, size }, 1);
	return disabled;
}

/* The kernel copies straight from the ring to the file. */
void ring_write_trace(struct session *session, const struct ring *ring, u64 offset, u64 size)
{
	const struct auxtrace_body body = {
		.offset = offset,
		.index = ring->cpu == NO_CPU ? ring - session->rings : ring->cpu,
		.tid = ring->tid,
		.cpu = ring->cpu,
	};
	struct iovec pieces[2];

	split(pieces, ring->aux, ring->page->aux_size, offset, size);
	writer_auxtrace(&session->writer, body, pieces);
}

static void drain_trace(struct session *session, const struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	u64 head = __atomic_load_n(&page->aux_head, __ATOMIC_ACQUIRE), tail = page->aux_tail;

	if (head == tail)
		return;
	ring_write_trace(session, ring, tail, min_u64(head - tail, page->aux_size));
	__atomic_store_n(&page->aux_tail, head, __ATOMIC_RELEASE);
}

void session_drain(struct session *session)
{
	u64 before = session->writer.end;

	for (size_t i = 0; i < session->nr_rings; i++) {
		struct ring *ring = &session->rings[i];
		u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		bool disabled = drain_records(session, ring, head);

		if (ring->aux && !session->target.snapshot)
			drain_trace(session, ring);
		if (disabled && !session->stopped)
			ring_trace(ring, true);
	}
	if (session->writer.end != before)
		writer_record(&session->writer, RECORD_FINISHED_ROUND, 0, NULL, 0);
}

/* A CPU that shares its sink may never get an AUX record of its own to flag. */
void session_flag_interrupted(struct session *session)
{
	const struct file_event *event = &session->events[EVENT_TRACE];

	for (size_t i = 0; i < session->nr_rings; i++) {
		struct ring *ring = &session->rings[i];
		struct aux_body aux = { .flags = PERF_AUX_FLAG_COLLISION };
		struct buffer body = {};

		if (!ring->interrupted || !ring->aux)
			continue;

		aux.offset = ring->page->aux_head;
		put(&body, &aux, sizeof(aux));
		put_u64(&body, ~0ULL);	/* no task */
		if (event->attr.sample_type & PERF_SAMPLE_TIME)
			put_u64(&body, ~0ULL);	/* after all else */
		put(&body, &(struct sample_id_end){ .cpu = ring->cpu, .id = event->ids[0] },
		    sizeof(struct sample_id_end));
		writer_record(&session->writer, PERF_RECORD_AUX, 0, body.bytes, body.size);
		free(body.bytes);
		session->gaps += aux_opens_gap(&aux, &ring->in_gap);
	}
}
