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

static struct place *add_place(struct places *places, uint64_t address, uint16_t *slot)
{
	if (places->count == PLACES_MAX) {
		memset(places->slots, 0, sizeof(places->slots));
		places->count = 0;
		slot = places_slot(places, address);
	}
	*slot = (uint16_t)++places->count;
	return &places->all[*slot];
}

/* The maps change whenever the heap grows, and differ among forks, while the code stays. */
struct place *places_update(struct places *places, const struct maps *maps, uint64_t address,
                            uint16_t *slot)
{
	const struct map *map = maps_find(maps, address);
	uint64_t serial = map ? map->file->serial : 0;
	uint64_t offset = map ? address - map->start + map->offset : 0;
	bool is_new = !*slot;
	struct place *place = is_new ? add_place(places, address, slot) : &places->all[*slot];

	/* Generated code does not stay: its maps get a new version when its names may change. */
	if (is_new || place->file_serial != serial || place->offset != offset ||
	    (map && map->file->kind == MAPPED_GENERATED))
		*place = (struct place){ .address = address,
			                 .file = map ? map->file : NULL,
			                 .file_serial = serial,
			                 .offset = offset };
	place->version = maps->version;
	return place;
}

/*
 * A signal handler returns to the start of one of these, though none called it. So its caller's
 * address, which is one less, lies in the padding before.
 */
static bool look_up_signal_return(struct places *places, struct place *place)
{
	struct function *next = &place->function;

	return (place->file->kind == MAPPED_FILE || place->file->kind == MAPPED_VDSO) &&
	       look_up_function(&places->binaries, place->file, place->offset + 1,
	                        place->address + 1, next) &&
	       (!strcmp(next->name, "__restore_rt") ||
	        !strcmp(next->name, "__kernel_rt_sigreturn"));
}

/*
 * Likewise, an interrupt returns to where it came, which may be a function's first byte. x86
 * kernels give the padding before that a name, which this replaces.
 */
static void skip_kernel_padding(struct places *places, struct place *place)
{
	struct function next;

	if (mapped_in_kernel(place->file->kind) && starts_with(place->function.name, "__pfx_") &&
	    look_up_function(&places->binaries, place->file, place->offset + 1, place->address + 1,
	                     &next))
		place->function = next;
}

void place_fill_function(struct places *places, struct place *place)
{
	if (!place->file || (!look_up_function(&places->binaries, place->file, place->offset,
	                                       place->address, &place->function) &&
	                     !look_up_signal_return(places, place)))
		place->function =
			(struct function){ .name = unknown_name, .identity = UNKNOWN_IDENTITY };
	else
		skip_kernel_padding(places, place);
	place->function.length = strlen(place->function.name);
}

void place_fill_rule(struct places *places, struct place *place)
{
	struct mapped_file *file = place->file;

	if (file && (file->kind == MAPPED_FILE || file->kind == MAPPED_VDSO))
		place->rule = rules_find(&places->rules, binaries_find(&places->binaries, file),
		                         place->offset);
	else
		place->rule = rules_guess(&places->rules);
	place->plain_rule = rule_as_plain(place->rule, places->rules.architecture);
}
