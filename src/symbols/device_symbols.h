/*
 * The symbols that simpleperf and hiperf store in a recording, since the binaries stay on the
 * device. There is a list for each path, of the functions that have samples.
 */
#pragma once

#include "machine/mapped_files.h"
#include "symbols/symbol_table.h"

struct device_file {
	struct symbols symbols;
	uint32_t number; /* counted from 1 */

	enum {
		BY_ADDRESS,
		BY_FILE_OFFSET,
		BY_DISTANCE_INTO_MAP,
	} addressing;
	uint64_t bias; /* what to add to that, to get a symbol's address */
};

/* Zeroed, it is empty. */
struct device_symbols {
	struct table files; /* by path */
	struct table names;
};

static inline bool has_device_symbols(const struct preamble *preamble)
{
	return preamble_feature(preamble, FEATURE_SIMPLEPERF_FILE).size ||
	       preamble_feature(preamble, FEATURE_SIMPLEPERF_FILE2).size ||
	       preamble_feature(preamble, FEATURE_HIPERF_SYMBOLS).size;
}

/* Of a damaged feature it takes what comes before the damage. */
void device_symbols_load(struct device_symbols *device, const struct preamble *preamble);
void device_symbols_free(struct device_symbols *device);

/* Takes the lists of the kernel and its modules out of the features. */
void device_symbols_remove_kernel(struct preamble *preamble);

/* NULL if there is no list for the path. */
struct device_file *device_symbols_file(const struct device_symbols *device, const char *path);

/* The address in the list of the code at `address`, which is `offset` into the mapped file. */
uint64_t device_file_address(const struct device_file *file, const struct mapped_file *mapped,
                             uint64_t offset, uint64_t address);
