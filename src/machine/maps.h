/*
 * An address space, as a tree whose nodes never change once made. A fork shares all of it,
 * and a new map costs a logarithm, however many there are.
 */
#pragma once

#include "machine/map_origin.h"
#include "machine/mapped_files.h"

struct map {
	uint64_t start;
	uint64_t end;
	uint64_t offset;           /* in the file, of `start` */
	struct mapped_file *file;  /* NULL to unmap */
	struct map_origin *origin; /* NULL unless the machine keeps them */
};

/* Zeroed, it is empty. */
struct maps {
	struct map_node *root;
	uint64_t version; /* equal versions mean equal maps */
};

/* What it overlaps gives way. It takes references of its own. No maps have had `version` yet. */
void maps_insert(struct maps *maps, struct map map, uint64_t version);
const struct map *maps_find(const struct maps *maps, uint64_t address);
/* The lowest map that ends after the address, or NULL. */
const struct map *maps_next(const struct maps *maps, uint64_t address);
struct maps maps_share(const struct maps *maps);
void maps_free(struct maps *maps);
