// SPDX-License-Identifier: GPL-2.0

#include <linux/mm.h>
#include <linux/slab.h>

#include "capture/output.h"

/* Each ETR that writes in place costs a mapping of the whole ring. */
#define MAX_IN_PLACE_SINKS	8

/* Short time slices share a pass over the cache, up to this many bytes. */
#define MAX_DIRTY		SZ_16K

static bool suits_in_place(const struct ctap_path *path)
{
	return path->route.length && ctap_route_end(&path->route)->private &&
	       ctap_writes_memory(&path->sink->comp.node) &&
	       READ_ONCE(path->sink->settings.in_place);
}

static bool has_few_mappings(const struct ctap_capture *capture)
{
	unsigned int i, nr = 0;

	for (i = 0; i < capture->nr_paths; i++)
		nr += suits_in_place(&capture->paths[i]) &&
		      !capture->paths[i].sink->ops->uses_mmu;
	return nr <= MAX_IN_PLACE_SINKS;
}

static void output_free(struct ctap_output *output, unsigned int nr_buffers)
{
	unsigned int i;

	for (i = 0; i < nr_buffers; i++) {
		const struct ctap_path *path = &output->capture->paths[i];

		if (path->route.length && path->sink->ops->free_buffer)
			path->sink->ops->free_buffer(path->sink, &output->buffers[i]);
	}
	if (output->virtual_map)
		ctap_ringmap_destroy(output->virtual_map);
	ctap_capture_put(output->capture);
	kvfree(output);
}

/* Returns NULL if memory ran out. The ring's pages must outlive the result. */
struct ctap_output *ctap_output_create(struct ctap_capture *capture,
				       const struct ctap_ring *ring)
{
	struct ctap_output *output;
	unsigned int i;
	bool few = has_few_mappings(capture);

	output = kvzalloc(struct_size(output, buffers, capture->nr_paths), GFP_KERNEL);
	if (!output)
		return NULL;

	output->capture = ctap_capture_get(capture);
	output->ring = *ring;

	for (i = 0; i < capture->nr_paths; i++) {
		const struct ctap_path *path = &capture->paths[i];
		struct ctap_buffer *buffer = &output->buffers[i];
		/* A snapshot is copied, because its reader takes the head modulo the ring. */
		bool in_place = !ring->overwrite && suits_in_place(path);

		if (!path->route.length || !path->sink->ops->alloc_buffer)
			continue;

		if (path->sink->ops->alloc_buffer(path->sink, buffer, &output->ring,
						  in_place && few)) {
			output_free(output, i);
			return NULL;
		}

		if (in_place && path->sink->ops->uses_mmu) {
			if (!output->virtual_map)
				output->virtual_map = ctap_ringmap_create_virtual(&output->ring);
			buffer->map = output->virtual_map;
		}

		/* Cleaning reaches the point of coherency, so once serves all. */
		if (buffer->map && !buffer->map->coherent)
			output->cached_map = buffer->map;
	}
	return output;
}

void ctap_output_destroy(struct ctap_output *output)
{
	output_free(output, output->capture->nr_paths);
}

/* Call before a sink is given any part of the ring. */
void ctap_output_clean(struct ctap_output *output)
{
	if (output->dirty_size)
		ctap_ringmap_cpu_wrote(output->cached_map,
				       output->dirty_end - output->dirty_size,
				       output->dirty_size);
	output->dirty_size = 0;
}

/* Call after the CPU has written to the ring. */
void ctap_output_cpu_wrote(struct ctap_output *output, u64 pos, size_t size)
{
	if (!output->cached_map)
		return;

	if (pos != output->dirty_end)
		ctap_output_clean(output);
	output->dirty_end = pos + size;
	output->dirty_size += size;
	if (output->dirty_size >= MAX_DIRTY)
		ctap_output_clean(output);
}
