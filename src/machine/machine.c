#include "machine/machine.h"

#include "base/memory.h"

const char unknown_name[] = "[unknown]";

struct machine *machine_new(struct symbol_options options)
{
	struct machine *machine = alloc_zeroed(1, sizeof(*machine));

	binaries_init(&machine->binaries, options);
	machine->places = alloc_zeroed(1 << PLACE_CACHE_BITS, sizeof(*machine->places));
	return machine;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	threads_free(&machine->threads);
	maps_free(&machine->kernel_maps);
	binaries_free(&machine->binaries);
	free(machine->places);
	free(machine);
}

static uint64_t end_of(uint64_t start, uint64_t length)
{
	return start + MIN(length, UINT64_MAX - start);
}

static void add_mapping(struct machine *machine, const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);
	struct map map = {
		.start = mapping.start,
		.end = end_of(mapping.start, mapping.length),
		.offset = mapping.offset,
		.binary = binaries_for_mapping(&machine->binaries, &mapping,
		                               record_time(machine->binaries.preamble, record)),
	};

	if (map.binary->kind == BINARY_VDSO || map.binary->kind == BINARY_MODULE)
		map.offset = 0;
	/* Where the kernel's addresses were hidden from perf, its map is empty and covers all. */
	if (map.binary->kind == BINARY_KERNEL && !map.end)
		map.end = UINT64_MAX;
	maps_insert(
		mapping.in_kernel
			? &machine->kernel_maps
			: &threads_get(&machine->threads, mapping.pid, mapping.tid)->process->maps,
		map);
}

static void change_kernel_symbol(struct machine *machine, struct kernel_symbol symbol)
{
	const struct map *old = maps_find(&machine->kernel_maps, symbol.start);
	struct map map = { symbol.start, end_of(symbol.start, symbol.length), 0, NULL };

	if (old && old->binary->kind != BINARY_KERNEL_SYMBOL)
		return;
	if (!symbol.removed)
		map.binary = binaries_for_kernel_symbol(&machine->binaries, symbol.name);
	maps_insert(&machine->kernel_maps, map);
}

void machine_update(struct machine *machine, const uint8_t *record)
{
	if (record_type(record) == RECORD_BUILD_ID)
		binaries_note_build_id(&machine->binaries, record);
	else if (record_cpumode(record) >= CPUMODE_GUEST_KERNEL)
		return;
	else if (is_mapping(record))
		add_mapping(machine, record);
	else if (record_type(record) == RECORD_KSYMBOL)
		change_kernel_symbol(machine, kernel_symbol_parse(record));
	else
		threads_update(&machine->threads, record);
}

void machine_fill_place(const struct maps *maps, uint64_t address, struct place *place)
{
	const struct map *map = maps_find(maps, address);

	*place = (struct place){
		.address = address,
		.version = maps->version + 1,
		.binary = map ? map->binary : NULL,
		.offset = map ? address - map->start + map->offset : 0,
	};
}

void machine_fill_symbol(struct machine *machine, struct place *place)
{
	if (place->binary)
		place->symbol = binary_symbol(&machine->binaries, place->binary, place->offset,
		                              place->address, &place->into_symbol);
	if (!place->symbol)
		place->symbol = unknown_name;
}
