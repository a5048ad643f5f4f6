/* A unit's line table: its source files, and the file and line of each address. */
#pragma once

#include "symbols/debug_info/range_map.h"
#include "symbols/debug_info/units.h"

/* Zeroed, it has none. */
struct lines {
	const struct unit *unit;
	struct source_path *directories;
	size_t directory_count;
	struct source_path *files;
	size_t file_count;
	struct range_map by_address;
};

void lines_read(struct lines *lines, const struct unit *unit);
void lines_free(struct lines *lines);

/* The full path of the file with this number, or NULL. */
const char *lines_file(struct lines *lines, uint64_t number);
bool lines_find(struct lines *lines, uint64_t address, const char **file, uint32_t *line);
