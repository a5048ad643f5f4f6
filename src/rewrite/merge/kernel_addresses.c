#include "rewrite/merge/kernel_addresses.h"

#include "base/table.h"
#include "format/bodies.h"

/* A kernel's map may stop at its text, while perf also resolves what follows. */
enum { IMAGE_SPAN_MIN = 64 * MIB, PLACEMENT_UNIT = 4096 };

struct code {
	uint64_t start;
	uint64_t length;
	uint64_t placed_at;
	const struct module *module; /* NULL for generated code, which boots do not share */
};

/* The addresses of one boot, or of one input in which several boots were merged before. */
struct space {
	struct code image;
	struct code *others; /* by start */
	size_t count;
};

struct module {
	const struct space *placed_by;
	uint64_t placed_at;
};

/* Addresses of the output that are in use. */
struct area {
	uint64_t start;
	uint64_t end;
	const struct space *owner; /* which may use them again; NULL if code was moved here */
};

struct kernel_addresses {
	struct space *spaces;
	size_t space_count;
	struct space **by_input;
	size_t image_input; /* whose map of the kernel the output has; SIZE_MAX if none has one */
	bool change;

	struct table modules; /* by path */
	struct area *areas;   /* by start; they do not overlap */
	size_t area_count;
	uint64_t lowest_moved; /* moved code goes below the kernel, each lower than the last */
};

uint64_t kernel_addresses_translate(const struct kernel_addresses *kernel, size_t input,
                                    uint64_t address)
{
	const struct space *space = kernel->by_input[input];
	size_t below = count_up_to(space->others, space->count, sizeof(struct code), address);
	const struct code *code = below ? &space->others[below - 1] : &space->image;

	if (address - code->start >= code->length)
		code = &space->image;
	return address - code->start < code->length ? address - code->start + code->placed_at
	                                            : address;
}

/* Marks the area as used, unless part of it is someone else's. */
static bool claim(struct kernel_addresses *kernel, struct area wanted)
{
	size_t first = count_up_to(kernel->areas, kernel->area_count, sizeof(wanted), wanted.start);
	size_t end;

	first -= first && kernel->areas[first - 1].end > wanted.start;
	for (end = first; end < kernel->area_count && kernel->areas[end].start < wanted.end; end++)
		if (!wanted.owner || kernel->areas[end].owner != wanted.owner)
			return false;
	if (end > first) {
		wanted.start = MIN(wanted.start, kernel->areas[first].start);
		wanted.end = MAX(wanted.end, kernel->areas[end - 1].end);
	}
	/* It takes the place of the areas from `first` to `end`, which may be none. */
	APPEND(kernel->areas, kernel->area_count);
	memmove(&kernel->areas[first + 1], &kernel->areas[end],
	        (kernel->area_count - 1 - end) * sizeof(wanted));
	kernel->area_count -= end - first;
	kernel->areas[first] = wanted;
	return true;
}

/* Where the code is, if that is free. If there is no room below the kernel either, there too. */
static uint64_t find_room(struct kernel_addresses *kernel, const struct space *space,
                          const struct code *code)
{
	uint64_t length = MIN(code->length, UINT64_MAX - code->start);
	uint64_t step = align_up(MIN(length, UINT32_MAX), PLACEMENT_UNIT) + PLACEMENT_UNIT;

	if (claim(kernel, (struct area){ code->start, code->start + length, space }))
		return code->start;
	while (kernel->lowest_moved > step) {
		uint64_t end = kernel->lowest_moved;
		size_t below;

		kernel->lowest_moved -= step;
		if (claim(kernel, (struct area){ kernel->lowest_moved, end, NULL }))
			return kernel->lowest_moved;
		below = count_up_to(kernel->areas, kernel->area_count, sizeof(struct area),
		                    end - 1);
		kernel->lowest_moved = below ? kernel->areas[below - 1].start : 0;
	}
	return code->start;
}

static bool place(struct kernel_addresses *kernel, struct space *space, uint64_t start,
                  uint64_t length, const char *path)
{
	struct module *module =
		path ? table_obtain(&kernel->modules, bytes_of_string(path), sizeof(*module))
		     : NULL;
	struct code code = { start, length, start, module };
	size_t below = count_up_to(space->others, space->count, sizeof(code), start);
	bool has_twin = kernel->change && module && module->placed_by && module->placed_by != space;

	if (below && space->others[below - 1].start == start &&
	    space->others[below - 1].module == module)
		return !module;
	if (kernel->change)
		code.placed_at = has_twin ? module->placed_at : find_room(kernel, space, &code);
	if (module && !module->placed_by)
		*module = (struct module){ space, code.placed_at };
	APPEND(space->others, space->count);
	memmove(&space->others[below + 1], &space->others[below],
	        (space->count - 1 - below) * sizeof(code));
	space->others[below] = code;
	return !has_twin;
}

bool kernel_addresses_place(struct kernel_addresses *kernel, size_t input, const uint8_t *record)
{
	struct mapping mapping;

	if (record_type(record) == RECORD_KSYMBOL) {
		struct kernel_symbol symbol = kernel_symbol_parse(record);

		return symbol.removed || !kernel->change ||
		       place(kernel, kernel->by_input[input], symbol.start, symbol.length, NULL);
	}
	mapping = mapping_parse(record);
	if (!mapping.in_kernel)
		return true;
	if (mapping_is_kernel_image(&mapping))
		return input == kernel->image_input || kernel->image_input == SIZE_MAX;
	return place(kernel, kernel->by_input[input], mapping.start, mapping.length, mapping.path);
}

/* A kernel map's offset is the address of its reference symbol, or 0 if addresses were hidden. */
static void place_image(struct space *space, struct mapping own, struct mapping target)
{
	if (own.offset && target.offset)
		space->image = (struct code){
			.start = own.offset,
			.length = MIN(MAX(own.length, IMAGE_SPAN_MIN), -own.offset),
			.placed_at = target.offset,
		};
}

static size_t space_number(const struct captures *captures, size_t input)
{
	const struct contents *contents = &captures->by_input[input];

	return contents->several_boots ? captures->boot_count + input
	                               : captures->all[contents->pieces->capture].boot;
}

struct kernel_addresses *kernel_addresses_new(const struct merge_inputs *inputs,
                                              const struct captures *captures)
{
	struct kernel_addresses *kernel = alloc_zeroed(1, sizeof(*kernel));
	struct mapping target = { 0 };

	kernel->space_count = captures->boot_count + inputs->count;
	kernel->spaces = alloc_zeroed(kernel->space_count, sizeof(*kernel->spaces));
	kernel->by_input = alloc_zeroed(inputs->count, sizeof(struct space *));
	kernel->image_input = SIZE_MAX;
	FOR_EACH_INPUT(input, inputs) {
		const uint8_t *map = input->preamble->facts.kernel_map;
		struct space *space = &kernel->spaces[space_number(captures, input->index)];

		kernel->by_input[input->index] = space;
		if (map && kernel->image_input == SIZE_MAX) {
			kernel->image_input = input->index;
			target = mapping_parse(map);
		}
		if (map)
			place_image(space, mapping_parse(map), target);
	}
	kernel->change = captures->several_boots && kernel->image_input != SIZE_MAX;
	kernel->lowest_moved = target.offset / PLACEMENT_UNIT * PLACEMENT_UNIT - IMAGE_SPAN_MIN;
	return kernel;
}

bool kernel_addresses_change(const struct kernel_addresses *kernel)
{
	return kernel->change;
}

void kernel_addresses_free(struct kernel_addresses *kernel)
{
	if (!kernel)
		return;
	for (size_t i = 0; i < kernel->space_count; i++)
		free(kernel->spaces[i].others);
	table_clear(&kernel->modules, NULL);
	free(kernel->spaces);
	free(kernel->by_input);
	free(kernel->areas);
	free(kernel);
}
