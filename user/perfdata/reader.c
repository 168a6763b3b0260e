// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/reader.h"

#define MAX_EVENTS	4096

struct event_id {
	u64 id;
	const struct perf_event_attr *attr;
};

static void map_file(struct perf_file *file)
{
	int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	void *bytes;

	if (fd < 0 && errno == ENOENT)
		die("%s does not exist; make one with 'coretap record', or name one with -i",
		    file->path);
	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %s", file->path, strerror(errno));
	if (!S_ISREG(status.st_mode))
		die("%s is %s, not a perf.data file", file->path,
		    S_ISDIR(status.st_mode) ? "a directory" : "a pipe or device");
	if (!status.st_size)
		die("%s is empty", file->path);

	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		die("cannot map %s: %s; try a copy on a local file system", file->path,
		    strerror(errno));
	close(fd);
	file->whole = (struct cursor){ .at = bytes, .left = status.st_size };
}

static struct cursor section(const struct perf_file *file, struct file_section where,
			     const char *what)
{
	struct cursor rest = file->whole, part;

	take_bytes(&rest, where.offset);
	part = take_bytes(&rest, where.size);
	if (rest.overrun)
		die("%s is cut short: it ends at byte %zu, before the end of its %s",
		    file->path, file->whole.left, what);
	return part;
}

static void read_header(const struct perf_file *file, struct file_header *header)
{
	size_t magic_size = min_u64(file->whole.left, sizeof(header->magic));
	struct cursor start = file->whole;

	if (memcmp(start.at, PERF_MAGIC, magic_size) != 0)
		die(memcmp(start.at, PERF_MAGIC_SWAPPED, magic_size) ?
		    "%s is not a perf.data file: it does not start with " PERF_MAGIC
		    "; a sink's dump needs --raw" :
		    "%s was recorded with the other byte order, which is not supported",
		    file->path);
	take_u64(&start);
	if (take_u64(&start) == PERF_PIPE_HEADER_SIZE)
		die("%s was recorded to a pipe, which is not supported; record with -o FILE",
		    file->path);

	start = section(file, (struct file_section){ 0, sizeof(*header) }, "header");
	take(&start, header, sizeof(*header));
	if (header->size < sizeof(*header))
		die("%s is damaged: its header claims to be %llu bytes", file->path, header->size);
	if (!header->data.size)
		die("%s is unfinished: its recorder is still running, or was killed", file->path);
}

static int compare_ids(const void *a, const void *b)
{
	return compare_u64(((const struct event_id *)a)->id, ((const struct event_id *)b)->id);
}

static u64 sample_id_fields(const struct perf_event_attr *attr)
{
	return attr->sample_id_all ? attr->sample_type & SAMPLE_ID_FIELDS : 0;
}

static void read_attrs(struct perf_file *file, const struct file_header *header)
{
	struct cursor attrs = section(file, header->attrs, "list of events");
	u64 size = header->attr_size;

	if (size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) || !attrs.left ||
	    attrs.left % size || attrs.left / size > MAX_EVENTS)
		die("%s is damaged: its list of events has an impossible size", file->path);

	file->nr_attrs = attrs.left / size;
	file->attrs = xcalloc(file->nr_attrs, sizeof(*file->attrs));
	file->timed = true;
	for (size_t i = 0; i < file->nr_attrs; i++) {
		struct cursor part = take_bytes(&attrs, size - sizeof(struct file_section));
		struct perf_event_attr *attr = &file->attrs[i];
		struct file_section where;

		take(&part, attr, min_u64(part.left, sizeof(*attr)));
		file->timed &= !!(sample_id_fields(attr) & PERF_SAMPLE_TIME);

		take(&attrs, &where, sizeof(where));
		part = section(file, where, "event IDs");
		if (file->nr_ids + part.left / sizeof(u64) > file->whole.left / sizeof(u64))
			die("%s is damaged: it lists more event IDs than it can hold", file->path);
		while (part.left >= sizeof(u64))
			*APPEND(file->ids, file->nr_ids) =
				(struct event_id){ take_u64(&part), attr };
	}
	sort(file->ids, file->nr_ids, sizeof(*file->ids), compare_ids);
}

static void read_features(struct perf_file *file, const struct file_header *header)
{
	struct file_section entry = {
		.offset = header->data.offset + header->data.size,
		.size = sizeof(entry),
	};

	for (unsigned int i = 0; i < FEATURE_LIMIT; i++) {
		struct file_section where;
		struct cursor table;

		file->features[i].at = file->whole.at;
		if (!(header->features[i / 64] & BIT_ULL(i % 64)))
			continue;
		table = section(file, entry, "trailer");
		take(&table, &where, sizeof(where));
		file->features[i] = section(file, where, "trailer");
		entry.offset += entry.size;
	}
}

void perf_file_open(struct perf_file *file, const char *path)
{
	struct file_header header;

	*file = (struct perf_file){ .path = path };
	map_file(file);
	read_header(file, &header);
	read_attrs(file, &header);
	file->data = section(file, header.data, "records");
	read_features(file, &header);
}

void perf_file_close(struct perf_file *file)
{
	munmap((void *)file->whole.at, file->whole.left);
	free(file->attrs);
	free(file->ids);
}

void perf_file_release(const struct perf_file *file)
{
	if (file->whole.left)
		madvise((void *)file->whole.at, file->whole.left, MADV_DONTNEED);
}

/* Events that differ in their fields end each record with their ID. */
static const struct perf_event_attr *record_attr(const struct perf_file *file, struct cursor body)
{
	const struct event_id *found;
	struct event_id key;

	if (!file->nr_ids || !(sample_id_fields(file->attrs) & PERF_SAMPLE_IDENTIFIER))
		return file->attrs;
	take_bytes(&body, body.left - sizeof(u64));
	key.id = take_u64(&body);
	found = bsearch(&key, file->ids, file->nr_ids, sizeof(key), compare_ids);
	return found ? found->attr : file->attrs;
}

static void take_sample_id(const struct perf_file *file, struct record *record)
{
	u64 fields = sample_id_fields(record_attr(file, record->body));
	struct cursor id = record->body;

	record->body = take_bytes(&id, id.left - sizeof(u64) * __builtin_popcountll(fields));
	if (fields & PERF_SAMPLE_TID) {
		record->pid = take_u32(&id);
		record->tid = take_u32(&id);
	}
	if (fields & PERF_SAMPLE_TIME) {
		u64 time = take_u64(&id);

		if (file->timed)
			record->time = time;
	}
	if (fields & PERF_SAMPLE_ID)
		take_u64(&id);
	if (fields & PERF_SAMPLE_STREAM_ID)
		take_u64(&id);
	if (fields & PERF_SAMPLE_CPU)
		record->cpu = take_u32(&id);
}

bool perf_file_next(const struct perf_file *file, struct cursor *data, struct record *record)
{
	u32 type;

	if (!data->left)
		return false;

	*record = (struct record){ .pid = NO_TID, .tid = NO_TID, .cpu = NO_CPU };
	record->position = data->at - file->whole.at;
	record->time = record->position;
	record->body = take_record(data, &record->header);
	type = record->header.type;

	if (type == RECORD_AUXTRACE) {
		struct cursor body = record->body;

		record->trace = take_bytes(data, take_u64(&body));
	}
	if (data->overrun)
		die("%s is damaged: the record at byte %llu has an impossible size", file->path,
		    record->position);
	if (record->position / RELEASE_BYTES != (data->at - file->whole.at) / RELEASE_BYTES)
		perf_file_release(file);
	if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
		die("%s is compressed, which is not supported; record without -z", file->path);
	if (type < RECORD_FIRST_USER && type != PERF_RECORD_SAMPLE)
		take_sample_id(file, record);
	return true;
}

void perf_file_check(const struct perf_file *file, const struct record *record)
{
	if (record->body.overrun)
		die("%s is damaged: the record of type %u at byte %llu is too short", file->path,
		    record->header.type, record->position);
}

struct build_id perf_file_build_id(const struct perf_file *file, const char *path)
{
	struct cursor list = file->features[FEATURE_BUILD_ID];
	struct build_id id = {};

	while (list.left && !id.size) {
		struct perf_event_header header;
		struct cursor body = take_record(&list, &header);
		struct build_id_body entry;
		const char *name;

		take(&body, &entry, sizeof(entry));
		name = take_string(&body);
		if (!(header.misc & MISC_BUILD_ID_SIZE))
			entry.size = BUILD_ID_MAX;
		if (body.overrun || entry.size > BUILD_ID_MAX)
			die("%s is damaged: its list of build IDs is malformed", file->path);
		if (!strcmp(name, path)) {
			id.size = entry.size;
			memcpy(id.bytes, entry.bytes, id.size);
		}
	}
	return id;
}

const char *perf_file_string(const struct perf_file *file, enum feature feature)
{
	struct cursor text = file->features[feature];

	take_u32(&text);
	return take_string(&text);
}
