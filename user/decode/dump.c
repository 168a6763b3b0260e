// SPDX-License-Identifier: GPL-2.0
/* A sink's dump as a recording: one chunk, with units from sysfs and mappings from the user. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/frames.h"
#include "decode/tree.h"

/* The largest buffer_size, which bounds what a device can rightly give. */
#define DEVICE_MAX	BIT_ULL(30)
#define READ_STEP	BIT_ULL(22)
/* How much of its start shows whether a dump begins in mid-trace. */
#define START_SIZE	4096

static struct cursor read_dump(struct recording *recording, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t size = 0, room = 0;
	struct stat status;

	if (!file || fstat(fileno(file), &status))
		die("cannot open %s: %s", path, strerror(errno));
	while (!feof(file)) {
		u8 *bytes;

		if (size > DEVICE_MAX && !S_ISREG(status.st_mode))
			die("%s gives more than any sink holds", path);
		room = max_u64(status.st_size, size) + READ_STEP;
		bytes = realloc(recording->dump, room);
		if (!bytes)
			die_no_memory();
		recording->dump = bytes;
		size += fread(bytes + size, 1, room - size, file);
		if (ferror(file))
			die("cannot read %s: %s", path, strerror(errno));
	}
	fclose(file);

	if (!size)
		die("%s is empty: no source sent trace to this sink since it was enabled", path);
	if (size >= strlen(PERF_MAGIC) && !memcmp(recording->dump, PERF_MAGIC, strlen(PERF_MAGIC)))
		die("%s is a perf.data file, not a sink's dump; leave out --raw", path);
	return (struct cursor){ .at = recording->dump, .left = size };
}

static u64 read_setting(const char *directory, const char *name)
{
	u64 value;

	if (!parse_u64(read_line("%s/%s", directory, name).text, &value))
		die("%s/%s is missing, or is not a number", directory, name);
	return value;
}

static void add_unit(struct units *units, const char *directory, const struct cpus *wanted)
{
	u64 cpu = read_setting(directory, "cpu");
	struct unit unit;

	/* The registers read as zero until the CPU is first online. */
	if (cpu >= MAX_CPUS || !wanted->has[cpu] || !read_setting(directory, "trcidr/trcidr0"))
		return;
	if (!unit_read(&unit, cpu, directory))
		die("%s/trcidr lacks one of trcidr1, trcidr2 and trcidr8", directory);
	unit.values[UNIT_CONFIGR] = read_setting(directory, "mgmt/trcconfig");
	unit.values[UNIT_TRACE_ID] = read_setting(directory, "mgmt/trctraceid") & TRACE_ID_MASK;
	*APPEND(units->all, units->count) = unit;
}

static void tell_shared_id(const struct units *units)
{
	const struct unit *owners[TRACE_IDS] = {};

	for (size_t i = 0; i < units->count; i++) {
		const struct unit *unit = &units->all[i];
		const struct unit **owner = &owners[unit->values[UNIT_TRACE_ID]];

		if (*owner) {
			tell("CPU%u has the trace ID of CPU%u, which is assumed; choose with --cpu",
			     unit->cpu, (*owner)->cpu);
			return;
		}
		*owner = unit;
	}
}

static void read_units(struct units *units, const struct recording_options *options)
{
	const char *devices = options->sysfs ?: DEVICES_DIR;
	struct names names = read_directory("%s", devices);
	struct cpus wanted;

	memset(&wanted, true, sizeof(wanted));
	if (options->cpu_list && !cpus_parse(&wanted, options->cpu_list))
		die_usage("--cpu takes a list such as 0,2-3, not '%s'", options->cpu_list);
	for (size_t i = 0; i < names.count; i++) {
		char *directory = xasprintf("%s/%s", devices, names.all[i]);

		if (!strncmp(names.all[i], "etm", 3) || !strncmp(names.all[i], "ete", 3))
			add_unit(units, directory, &wanted);
		free(directory);
	}
	names_free(&names);
	if (!units->count)
		die("%s describes no trace unit%s; give a copy of the board's with --sysfs",
		    devices, options->cpu_list ? " of those CPUs" : "");
	tell_shared_id(units);
}

/* Cuts the address off @argument, unless the whole is a file's name. */
static bool split_address(char *argument, u64 *address)
{
	char *at = strrchr(argument, '@'), *end;

	if (!at || !access(argument, F_OK))
		return false;
	errno = 0;
	*address = strtoull(at + 1, &end, 16);
	if (errno || *end || end == at + 1 || at[1] == '-')
		die_usage("--binary takes a file, or FILE@ADDRESS in hex, not '%s'", argument);
	*at = '\0';
	return true;
}

static struct image *load_binary(struct recording *recording, const char *name)
{
	char *path = realpath(name, NULL);
	struct image *image;

	if (!path)
		die("--binary %s: %s", name, strerror(errno));
	*APPEND(recording->dump_paths.all, recording->dump_paths.count) = path;
	image = images_get(&recording->images, path, NULL);
	if (!image_load(&recording->images, image))
		die("--binary %s: %s", name, image->problem);
	return image;
}

/* Where the file would start if it were loaded as it was linked. */
static u64 linked_address(Elf *elf)
{
	GElf_Phdr segment = elf_first_segment(elf);

	return segment.p_vaddr - segment.p_offset;
}

static void add_mapping(struct space *space, struct mapping new)
{
	for (size_t i = 0; i < space->nr_mappings; i++)
		if (new.start < space->mappings[i].end && space->mappings[i].start < new.end)
			die("%s and %s overlap; a dump cannot tell which of them ran",
			    space->mappings[i].image->path, new.image->path);
	*APPEND(space->mappings, space->nr_mappings) = new;
}

static void map_binary(struct recording *recording, char *argument)
{
	u64 address, shift = 0;
	bool placed = split_address(argument, &address);
	struct image *image = load_binary(recording, argument);
	GElf_Ehdr header;

	if (placed)
		shift = address - linked_address(image->elf);
	else if (gelf_getehdr(image->elf, &header) && header.e_type != ET_EXEC)
		die("%s is position-independent; say where it was loaded, as FILE@ADDRESS",
		    argument);

	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];
		u64 start = segment->p_vaddr + shift;

		add_mapping(recording->tasks.only_space, (struct mapping){
			.start = start,
			.end = start + segment->p_filesz,
			.bias = start - segment->p_offset,
			.image = image,
		});
	}
}

static bool note_unsynced(void *context, const struct unit *unit __unused, u64 offset __unused,
			  const ocsd_etmv4_i_pkt *packet)
{
	*(bool *)context |= packet->type == ETM4_PKT_I_NOTSYNC;
	return false;
}

/* A unit starts with a synchronisation packet, so anything before one means a wrap. */
static bool has_wrapped(const struct units *units, struct chunk start)
{
	bool unsynced = false;
	struct tree tree;

	start.trace.left = min_u64(start.trace.left, START_SIZE);
	tree_init(&tree, units, (struct tree_client){
		.context = &unsynced,
		.packet = note_unsynced,
	});
	tree_run_chunk(&tree, &start);
	tree_free(&tree);
	return unsynced;
}

/* A synchronisation packet can be whole inside a frame too, but then under a known ID. */
static bool is_unframed(const struct units *units, struct cursor trace)
{
	struct census census;

	if (!holds_bare_sync(trace))
		return false;
	frames_survey(trace, &census);
	return census.impossible || !census_has_unit(&census, units);
}

void dump_open(struct recording *recording, const struct recording_options *options)
{
	struct chunk chunk = { .ring = NO_CPU, .pid = NO_TID, .tid = NO_TID, .cpu = NO_CPU };

	recording->file.path = options->path;
	recording->cpu_wide = true;
	chunk.trace = read_dump(recording, options->path);
	chunk.aux.size = chunk.trace.left;
	read_units(&recording->units, options);
	if (is_unframed(&recording->units, chunk.trace)) {
		chunk.aux.flags = AUX_FLAG_RAW;
		chunk.cpu = recording->units.all->cpu;
		if (recording->units.count > 1)
			tell("a dump without frames does not name its CPU, so CPU%u is assumed; %s",
			     chunk.cpu, "choose with --cpu");
	}
	chunk.opens_gap = has_wrapped(&recording->units, chunk);
	*APPEND(recording->chunks, recording->nr_chunks) = chunk;
	recording->trace_bytes = chunk.aux.size;

	tasks_share_space(&recording->tasks, &recording->images);
	for (size_t i = 0; i < options->binaries.count; i++)
		map_binary(recording, options->binaries.all[i]);
}
