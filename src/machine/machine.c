#include "machine/machine.h"

#include "base/memory.h"

struct machine *machine_new(void)
{
	struct machine *machine = alloc_zeroed(1, sizeof(*machine));

	mapped_files_init(&machine->files);
	return machine;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	threads_free(&machine->threads);
	maps_free(&machine->kernel_maps);
	mapped_files_free(&machine->files);
	if (machine->places)
		machine->free_places(machine->places);
	free(machine);
}

/* Takes over the map's reference to its file. */
static void insert(struct machine *machine, struct maps *maps, struct map map)
{
	maps_insert(maps, map, ++machine->map_changes);
	mapped_file_drop(map.file);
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
		.file = mapped_files_obtain(&machine->files, &mapping,
		                            record_time(machine->files.preamble, record)),
	};

	if (map.file->kind == MAPPED_VDSO || map.file->kind == MAPPED_MODULE)
		map.offset = 0;
	/* Where the kernel's addresses were hidden from perf, its map is empty and covers all. */
	if (map.file->kind == MAPPED_KERNEL && !map.end)
		map.end = UINT64_MAX;
	insert(machine,
	       mapping.in_kernel
	               ? &machine->kernel_maps
	               : &threads_get(&machine->threads, mapping.pid, mapping.tid)->process->maps,
	       map);
}

static void change_kernel_symbol(struct machine *machine, struct kernel_symbol symbol)
{
	const struct map *old = maps_find(&machine->kernel_maps, symbol.start);
	struct map map = { symbol.start, end_of(symbol.start, symbol.length), 0, NULL };

	if (old && old->file->kind != MAPPED_KERNEL_SYMBOL)
		return;
	if (!symbol.removed)
		map.file = mapped_files_obtain_kernel_symbol(&machine->files, symbol.name);
	insert(machine, &machine->kernel_maps, map);
}

void machine_update(struct machine *machine, const uint8_t *record)
{
	if (record_type(record) == RECORD_BUILD_ID)
		mapped_files_take_build_id(&machine->files, record);
	else if (record_cpumode(record) >= CPUMODE_GUEST_KERNEL)
		return;
	else if (is_mapping(record))
		add_mapping(machine, record);
	else if (record_type(record) == RECORD_KSYMBOL)
		change_kernel_symbol(machine, kernel_symbol_parse(record));
	else
		threads_update(&machine->threads, record);
}
