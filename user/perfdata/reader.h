/* SPDX-License-Identifier: GPL-2.0 */
/* Reading perf.data. A file that is not sound ends the program with the cause. */
#ifndef CORETAP_READER_H
#define CORETAP_READER_H

#include "perfdata/bytes.h"
#include "perfdata/format.h"

struct perf_file {
	const char *path;
	struct cursor whole;
	struct cursor data;
	struct cursor features[FEATURE_LIMIT];
	struct perf_event_attr *attrs;
	size_t nr_attrs;
	struct event_id *ids;
	size_t nr_ids;
	bool timed;			/* every event's records carry a time */
};

struct record {
	struct perf_event_header header;
	u64 position;			/* in the file */
	struct cursor body;		/* without the sample ID */
	struct cursor trace;		/* what follows an AUXTRACE record */
	u32 pid, tid, cpu;
	u64 time;			/* the position, in a file without times */
};

void perf_file_open(struct perf_file *file, const char *path);
void perf_file_close(struct perf_file *file);

/* Reading this much of a file should be followed by perf_file_release(). */
#define RELEASE_BYTES	BIT_ULL(21)
/* Stop holding in memory what has been read. Pointers into the file stay valid. */
void perf_file_release(const struct perf_file *file);

/* Take the next record from @data, which starts as a copy of file->data. */
bool perf_file_next(const struct perf_file *file, struct cursor *data, struct record *record);
/* To be called after taking fields from a record's body. */
void perf_file_check(const struct perf_file *file, const struct record *record);

/* The build ID noted for @path, of size 0 if there is none. */
struct build_id perf_file_build_id(const struct perf_file *file, const char *path);
const char *perf_file_string(const struct perf_file *file, enum feature feature);

#endif /* CORETAP_READER_H */
