// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>

#include "output/input.h"

static const char *directory(const char *option, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		die("%s %s: %s", option, path, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		die("%s %s: %s", option, path, strerror(ENOTDIR));
	return path;
}

static void check_options(const struct recording_options *options)
{
	if (!options->raw && (options->binaries.count || options->sysfs || options->cpu_list))
		die_usage("--binary, --sysfs and --cpu describe a sink's dump, so they need --raw");
	if (options->raw && (options->symfs || options->buildid_dir))
		die_usage("a dump names no binaries to look for; give each with --binary");
	if (options->raw && !options->path)
		die_usage("--raw needs the dump to be named with -i");
}

int input_next_option(int argc, char **argv, const struct option *own, const char *help,
		      struct recording_options *options)
{
	static const struct option common[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "symfs", required_argument, NULL, OPTION_SYMFS },
		{ "buildid-dir", required_argument, NULL, OPTION_BUILDID_DIR },
		{ "raw", no_argument, NULL, OPTION_RAW },
		{ "binary", required_argument, NULL, OPTION_BINARY },
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "cpu", required_argument, NULL, OPTION_CPU },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct option *all = NULL;
	size_t count = 0;
	int option;

	while (own->name)
		*APPEND(all, count) = *own++;
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		*APPEND(all, count) = common[i];

	for (;;) {
		option = next_option(argc, argv, ":hi:", all, help);
		if (option == 'i')
			options->path = optarg;
		else if (option == OPTION_SYMFS)
			options->symfs = directory("--symfs", optarg);
		else if (option == OPTION_BUILDID_DIR)
			options->buildid_dir = directory("--buildid-dir", optarg);
		else if (option == OPTION_RAW)
			options->raw = true;
		else if (option == OPTION_BINARY)
			*APPEND(options->binaries.all, options->binaries.count) = optarg;
		else if (option == OPTION_SYSFS)
			options->sysfs = directory("--sysfs", optarg);
		else if (option == OPTION_CPU)
			options->cpu_list = optarg;
		else
			break;
	}
	free(all);
	if (option == -1)
		check_options(options);
	return option;
}

u64 input_decode(struct recording *recording, const struct consumer *consumer)
{
	u64 instructions = decode_flow(recording, consumer);

	recording_tell_losses(recording);
	if (instructions)
		return instructions;

	for (size_t i = 0; i < recording->images.count; i++)
		if (recording->images.all[i]->misses)
			die("%s: no instructions decoded, for want of the binaries that ran",
			    recording->file.path);
	die("%s: no instructions in %llu bytes of trace; %s", recording->file.path,
	    recording->trace_bytes, "check any --filter, and see 'coretap script --show packets'");
}
