#include "symbols/search_paths.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void paths_add(struct paths *paths, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(APPEND(paths->all, paths->count), format, arguments) < 0)
		out_of_memory();
	va_end(arguments);
}

void paths_free(struct paths *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->all[i]);
	free(paths->all);
	*paths = (struct paths){ 0 };
}

/* ROOT DIRECTORY/.build-id/ab/cdef SUFFIX */
static void add_split(struct paths *paths, const char *root, const char *directory,
                      const struct build_id *id, const char *suffix)
{
	struct buffer hex = { 0 };

	if (!root || !id->size)
		return;
	text_add_hex_bytes(&hex, build_id_bytes(id));
	paths_add(paths, "%s%s/.build-id/%.2s/%s%s", root, directory, buffer_string(&hex),
	          buffer_string(&hex) + 2, suffix);
	buffer_free(&hex);
}

void paths_add_packaged(struct paths *paths, const char *root, const struct build_id *id)
{
	add_split(paths, root, DEBUG_ROOT, id, ".debug");
}

void paths_add_perf_cache(struct paths *paths, const struct symbol_options *options,
                          const struct build_id *id, const char *leaf)
{
	add_split(paths, options->symfs, "/.debug", id, leaf);
	add_split(paths, getenv("PERF_BUILDID_DIR"), "", id, leaf);
	add_split(paths, getenv("HOME"), "/.debug", id, leaf);
}

void paths_add_debuginfod_cache(struct paths *paths, const struct build_id *id, const char *leaf)
{
	static const struct {
		const char *variable;
		const char *directory;
	} caches[] = {
		{ "DEBUGINFOD_CACHE_PATH", "" },
		{ "XDG_CACHE_HOME", "/debuginfod_client" },
		{ "HOME", "/.cache/debuginfod_client" },
		{ "HOME", "/.debuginfod_client_cache" },
	};
	struct buffer hex = { 0 };

	text_add_hex_bytes(&hex, build_id_bytes(id));
	for (size_t i = 0; id->size && i < COUNT_OF(caches); i++) {
		const char *root = getenv(caches[i].variable);

		if (root && *root)
			paths_add(paths, "%s%s/%s/%s", root, caches[i].directory,
			          buffer_string(&hex), leaf);
	}
	buffer_free(&hex);
}
