#include "symbols/places.h"

#include "base/memory.h"

const char unknown_name[] = "[unknown]";

void places_hold(struct places *places, const struct place *place)
{
	*APPEND(places->held, places->held_count) = *place;
	mapped_file_hold(place->file);
}

void places_let_go(struct places *places)
{
	while (places->held_count)
		mapped_file_drop(places->held[--places->held_count].file);
	free(places->held);
	places->held = NULL;
}

static void free_places(struct places *places)
{
	places_let_go(places);
	binaries_free(&places->binaries);
	rules_free(&places->rules);
	free(places);
}

struct places *places_of(struct machine *machine, struct symbol_options options)
{
	if (!machine->places) {
		machine->places = alloc_zeroed(1, sizeof(*machine->places));
		machine->free_places = free_places;
		binaries_init(&machine->places->binaries, &machine->files, options);
	}
	return machine->places;
}

void place_fill(const struct maps *maps, uint64_t address, struct place *place)
{
	const struct map *map = maps_find(maps, address);

	*place = (struct place){
		.address = address,
		.version = maps->version + 1,
		.file = map ? map->file : NULL,
		.offset = map ? address - map->start + map->offset : 0,
	};
}

void place_fill_function(struct places *places, struct place *place)
{
	if (!place->file || !look_up_function(&places->binaries, place->file, place->offset,
	                                      place->address, &place->function))
		place->function = (struct function){ unknown_name, UNKNOWN_IDENTITY, 0 };
}

void place_fill_rule(struct places *places, struct place *place)
{
	struct mapped_file *file = place->file;

	if (file && (file->kind == MAPPED_FILE || file->kind == MAPPED_VDSO))
		place->rule = rules_find(&places->rules, binaries_find(&places->binaries, file),
		                         place->offset);
	else
		place->rule = rules_guess(&places->rules);
}
