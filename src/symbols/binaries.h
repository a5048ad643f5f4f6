/*
 * How long binaries live. Equal builds are one binary, under whatever paths they were mapped.
 * It goes with its last map, but a few stay a while, since programs are often run again.
 */
#pragma once

#include "symbols/binary.h"
#include "symbols/device_symbols.h"

struct binaries {
	struct search search;
	struct table by_identity;
	struct counted_binary *unused; /* a list, in which the longest unused is first */
	size_t unused_count;
	size_t unused_symbols;
	uint64_t serials;

	bool device_loaded;
	struct device_symbols device;
	uint64_t serials_before_device; /* each of its files has one of the next */
};

void binaries_init(struct binaries *binaries, struct mapped_files *recorded,
                   struct symbol_options options);
/* After the mapped files. */
void binaries_free(struct binaries *binaries);

/* It lives as long as `mapped`. NULL if the file is missing, or is not the recorded one. */
struct binary *binaries_find(struct binaries *binaries, struct mapped_file *mapped);
