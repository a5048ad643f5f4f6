/* What is at an address: a cache in front of the maps, the symbols and the unwind rules. */
#pragma once

#include "machine/machine.h"
#include "symbols/inlined_functions.h"
#include "symbols/unwind/rules.h"

/* It stays valid until the next look-up. */
struct place {
	uint64_t address;
	uint64_t version; /* of the maps in which it was last found */

	/* All but the file and offset are filled in when they are first asked for. */
	uint32_t nest; /* its id plus one, by profile/ */
	struct plain_rule plain_rule;
	struct mapped_file *file; /* NULL if nothing is mapped there */
	uint64_t file_serial;
	uint64_t offset;
	const struct unwind_rule *rule;
	struct function function;
	struct sources *sources;
	bool sources_known;
};

enum { PLACES_MAX = 1 << 15, PLACE_SLOT_BITS = 17 };

struct places {
	struct binaries binaries;
	struct rules rules;
	bool with_lines;    /* set it before the first look-up, if sources need their lines */
	struct place *held; /* see places_hold() */
	size_t held_count;

	/* In the order of first use, so that the busiest lie together. When full, it starts anew.
	 */
	size_t count;
	uint16_t slots[1 << PLACE_SLOT_BITS]; /* a hash table of indexes into `all`; 0 is free */
	struct place all[1 + PLACES_MAX];
};

/* The name of a function or file that is not known, and its identity as either. */
extern const char unknown_name[];
enum { UNKNOWN_IDENTITY = INT32_MAX };

/* The first call makes them, and the machine frees them. */
struct places *places_of(struct machine *machine, struct symbol_options options)
	__attribute__((returns_nonnull));

/* Adds a copy of the place to `held`, where it stays valid even if its file is unmapped. */
void places_hold(struct places *places, const struct place *place);
void places_let_go(struct places *places);

/* The slot that has the address, or else the free one for it. */
static inline uint16_t *places_slot(struct places *places, uint64_t address)
{
	size_t at = address * 0x9e3779b97f4a7c15u >> (64 - PLACE_SLOT_BITS);

	while (places->slots[at] && places->all[places->slots[at]].address != address)
		at = (at + 1) % (1 << PLACE_SLOT_BITS);
	return &places->slots[at];
}

struct place *places_update(struct places *places, const struct maps *maps, uint64_t address,
                            uint16_t *slot) __attribute__((returns_nonnull));

static inline struct place *places_find(struct places *places, const struct maps *maps,
                                        uint64_t address)
{
	uint16_t *slot = places_slot(places, address);

	return *slot && places->all[*slot].version == maps->version
	               ? &places->all[*slot]
	               : places_update(places, maps, address, slot);
}

void place_fill_function(struct places *places, struct place *place);

/* Its name is `unknown_name` itself if there is none. */
static inline const struct function *place_function(struct places *places, struct place *place)
{
	if (!place->function.name)
		place_fill_function(places, place);
	return &place->function;
}

/* NULL if it has no debug information. */
static inline struct sources *place_sources(struct places *places, struct place *place)
{
	if (!place->sources_known)
		place->sources = look_up_sources(&places->binaries, place->file, place->offset,
		                                 place->address, places->with_lines);
	place->sources_known = true;
	return place->sources;
}

/* As place_sources(), for a call stack: NULL also if the user wants no inlined functions. */
static inline struct sources *place_frames(struct places *places, struct place *place)
{
	return places->binaries.search.options.no_inline ? NULL : place_sources(places, place);
}

void place_fill_rule(struct places *places, struct place *place);

/* `places->rules` must have its architecture. */
static inline const struct unwind_rule *place_rule(struct places *places, struct place *place)
{
	if (!place->rule)
		place_fill_rule(places, place);
	return place->rule;
}
