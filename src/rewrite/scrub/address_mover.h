/*
 * Moves code addresses, so that they tell nothing of where anything was loaded.
 *
 * Each binary gets a region of its own, the same in every process, and an address becomes its
 * offset in the file from there. Where there is no such offset, as in generated code, the pages
 * are numbered as they turn up. So are whole addresses that lie in no map: those may be any data.
 */
#pragma once

#include "machine/machine.h"
#include "rewrite/scrub/stand_ins.h"

enum { MOVED_CACHE_BITS = 14 };

/* Zeroed but for `stand_ins`, it is ready. */
struct address_mover {
	struct stand_ins *stand_ins;
	struct table pages;
	struct table strays;
	struct moved_address {
		uint64_t address;
		uint64_t version; /* of the maps, plus one */
		uint64_t moved;
	} cache[1 << MOVED_CACHE_BITS];
};

/* A map as the output has it. */
struct moved_map {
	uint64_t start;
	uint64_t length; /* 0 if the output needs none */
	uint64_t offset;
	const char *path;
	bool kept; /* the path is the real one */
};

struct moved_map move_map(struct address_mover *mover, const struct map *map);

uint64_t move_uncached_address(struct address_mover *mover, const struct maps *maps,
                               uint64_t address);

static inline uint64_t move_address(struct address_mover *mover, const struct maps *maps,
                                    uint64_t address)
{
	struct moved_address *cached = &mover->cache[hash_word(address + (maps->version << 20)) >>
	                                             (64 - MOVED_CACHE_BITS)];

	if (cached->address != address || cached->version != maps->version + 1)
		*cached = (struct moved_address){ address, maps->version + 1,
			                          move_uncached_address(mover, maps, address) };
	return cached->moved;
}

void address_mover_free(struct address_mover *mover);
