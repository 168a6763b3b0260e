// SPDX-License-Identifier: GPL-2.0
/* Snapshots: the rings overwrite themselves, and are saved only on request. */
#include "record/session.h"

/* A record of less than this fraction of a ring is not worth trimming. */
#define TRIM_SHARE	256

void snapshot_note(struct ring *ring, const struct landmark *landmark)
{
	u64 ring_size = ring->page->aux_size;
	size_t old = 0;

	if (!landmark->opens_gap && landmark->aux.size < ring_size / TRIM_SHARE)
		return;
	*APPEND(ring->landmarks, ring->nr_landmarks) = *landmark;
	while (landmark->aux.offset - ring->landmarks[old].aux.offset >= ring_size)
		old++;
	ring->nr_landmarks -= old;
	memmove(ring->landmarks, ring->landmarks + old, ring->nr_landmarks * sizeof(*landmark));
}

/* What precedes @start is meant to be lost. perf drops a record that reaches back there. */
static void settle(struct session *session, struct landmark *landmark, u64 start)
{
	struct aux_body *aux = &landmark->aux;

	if (aux->offset <= start)
		return;
	if (aux->size < aux->offset - start) {
		session->gaps += landmark->opens_gap;
		return;
	}
	aux->size = aux->offset - start;
	writer_patch(&session->writer, &(struct buffer){ (u8 *)aux, sizeof(*aux) },
		     landmark->position);
}

static void save_ring(struct session *session, struct ring *ring)
{
	u64 head = __atomic_load_n(&ring->page->aux_head, __ATOMIC_ACQUIRE);
	u64 size = min_u64(head - ring->saved_head, ring->page->aux_size);

	for (size_t i = 0; i < ring->nr_landmarks; i++) {
		if (size)
			settle(session, &ring->landmarks[i], head - size);
		else
			session->gaps += ring->landmarks[i].opens_gap;
	}
	ring->nr_landmarks = 0;
	ring->saved_head = head;
	if (size)
		ring_write_trace(session, ring, head - size, size);
	session->trace_bytes += size;
}

void snapshot_save(struct session *session)
{
	for (size_t i = 0; i < session->nr_rings; i++)
		if (session->rings[i].aux)
			save_ring(session, &session->rings[i]);
}

void snapshot_take(struct session *session)
{
	u64 before = session->trace_bytes;

	/* Trace reaches the ring when it stops, and must not overwrite it during the copy. */
	session_trace(session, false);
	session_drain(session);
	snapshot_save(session);
	session_trace(session, true);
	tell("took a snapshot of %llu bytes", session->trace_bytes - before);
}
