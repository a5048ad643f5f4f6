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

static struct map_origin *origin_of(struct machine *machine, const uint8_t *record)
{
	return machine->keeps_origins ? map_origin_new(record, ++machine->map_changes) : NULL;
}

/* Takes over the map's references. */
static void insert(struct machine *machine, struct maps *maps, struct map map)
{
	maps_insert(maps, map, ++machine->map_changes);
	mapped_file_drop(map.file);
	map_origin_drop(map.origin);
}

static uint64_t end_of(uint64_t start, uint64_t length)
{
	return start + MIN(length, UINT64_MAX - start);
}

static struct map part_of(struct map map, uint64_t start, uint64_t end)
{
	start = MAX(start, map.start);
	return (struct map){ start, MIN(end, map.end), map.offset + (start - map.start), map.file,
		             NULL };
}

/*
 * A program may move its code to huge pages, which are anonymous memory at the same addresses.
 * Where a library was, anonymous code is rather new code in the place of an unloaded library,
 * but a program cannot be unloaded. Gives the part of it that `map` stands for.
 */
static struct map moved_text(const struct process *process, struct map map)
{
	struct map moved = part_of(process->program, map.start, map.end);
	const struct map *there =
		moved.start < moved.end ? maps_find(&process->maps, moved.start) : NULL;

	if (!there || there->file != moved.file)
		return (struct map){ 0 };
	moved.origin = map_origin_hold(there->origin);
	return moved;
}

/* If it moved before the recording began, anonymous code lies between two maps of one segment. */
static uint64_t start_with_moved_text(const struct maps *maps, struct map map)
{
	const struct map *middle = maps_find(maps, map.start - 1);
	const struct map *first = middle && middle->file->kind == MAPPED_GENERATED
	                                  ? maps_find(maps, middle->start - 1)
	                                  : NULL;

	return first && first->file == map.file &&
	                       first->start - first->offset == map.start - map.offset
	               ? first->start
	               : map.start;
}

/* The first file with code is the program. Of its segments, only the largest is worth moving. */
static void learn_program(struct map *program, struct map map)
{
	if (!program->file)
		program->file = mapped_file_hold(map.file);
	if (program->file == map.file && map.end - map.start > program->end - program->start)
		*program = map;
}

static void add_to_process(struct machine *machine, struct process *process, struct map map,
                           bool executable)
{
	struct mapped_file *anonymous_code = mapped_file_with_lists(map.file);
	struct map moved =
		map.file->kind == MAPPED_GENERATED ? moved_text(process, map) : (struct map){ 0 };

	if (map.file->kind == MAPPED_FILE && executable) {
		uint64_t start = start_with_moved_text(&process->maps, map);

		map.offset -= map.start - start;
		map.start = start;
		learn_program(&process->program, map);
	}
	if (anonymous_code) {
		mapped_file_hold(anonymous_code);
		mapped_file_drop(process->anonymous_code);
		process->anonymous_code = anonymous_code;
	}
	insert(machine, &process->maps, map);
	if (moved.file)
		maps_insert(&process->maps, moved, ++machine->map_changes);
	map_origin_drop(moved.origin);
}

void machine_set_time(struct machine *machine, struct process *process, uint64_t time)
{
	struct code_lists *lists = process->anonymous_code->lists;

	machine->files.sample_time = time;
	machine->files.sample_code = process->anonymous_code;
	if (time < lists->names_hold.from || time >= lists->names_hold.until) {
		lists->names_hold = (struct validity){ 0, UINT64_MAX };
		lists->era++;
	}
	if (process->era != lists->era) {
		process->era = lists->era;
		process->maps.version = ++machine->map_changes;
	}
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
		.origin = origin_of(machine, record),
	};

	if (map.file->kind == MAPPED_VDSO || map.file->kind == MAPPED_MODULE)
		map.offset = 0;
	/* Where the kernel's addresses were hidden from perf, its map is empty and covers all. */
	if (map.file->kind == MAPPED_KERNEL && !map.end)
		map.end = UINT64_MAX;
	if (mapping.in_kernel)
		insert(machine, &machine->kernel_maps, map);
	else
		add_to_process(machine,
		               threads_get(&machine->threads, mapping.pid, mapping.tid)->process,
		               map, mapping.executable);
}

static void change_kernel_symbol(struct machine *machine, const uint8_t *record)
{
	struct kernel_symbol symbol = kernel_symbol_parse(record);
	const struct map *old = maps_find(&machine->kernel_maps, symbol.start);
	struct map map = { symbol.start, end_of(symbol.start, symbol.length), 0, NULL, NULL };

	if (old && old->file->kind != MAPPED_KERNEL_SYMBOL)
		return;
	if (!symbol.removed)
		map.file = mapped_files_obtain_kernel_symbol(&machine->files, symbol.name);
	map.origin = origin_of(machine, record);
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
		change_kernel_symbol(machine, record);
	else
		threads_update(&machine->threads, record);
}
