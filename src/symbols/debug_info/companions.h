/*
 * The other files that a binary's debug information is spread over: the one that dwz shares
 * among binaries, and the .dwo files of -gsplit-dwarf or their package, the .dwp file.
 */
#pragma once

#include "symbols/debug_info/units.h"

struct companions {
	char *root; /* --symfs, or "" */
	char *binary_path;
	char *debug_path;
	bool package_searched;
	struct units *package;
	struct companion **all;
	size_t count;
};

/* These give NULL and complain if a file is missing, or is from another build. */
struct units *companions_shared_file(struct companions *companions, struct units *file);
struct unit *companions_split_unit(struct companions *companions, struct unit *skeleton);

void companions_free(struct companions *companions);
