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

int input_next_option(int argc, char **argv, const struct option *own, const char *help,
		      struct recording_options *options)
{
	static const struct option common[] = {
		{ "input", required_argument, NULL, 'i' },
		{ "symfs", required_argument, NULL, OPTION_SYMFS },
		{ "buildid-dir", required_argument, NULL, OPTION_BUILDID_DIR },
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
		else
			break;
	}
	free(all);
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
	die("%s: no instructions in %llu bytes of trace; see 'coretap script --show packets'",
	    recording->file.path, recording->trace_bytes);
}
