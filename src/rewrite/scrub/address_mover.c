#include "rewrite/scrub/address_mover.h"

#include "base/memory.h"

#define REGION_SIZE BIT(36)
#define PAGE BIT(12)

/* The regions, in the order of their addresses. Strays lie below them all. */
#define GENERATED_START REGION_SIZE
#define VDSO_START (2 * REGION_SIZE)
#define BINARIES_START (2 * REGION_SIZE)
#define MODULES_START (BIT(63) + BIT(62))
#define KERNEL_SYMBOLS_START (MODULES_START + BIT(61))

/* The kernel's image comes first in its region, and then the pages whose offsets are not known. */
#define KERNEL_START UINT64_C(0xffffffff80000000)
#define KERNEL_IMAGE_MAX BIT(28)
#define KERNEL_SIZE (BIT(31) - PAGE)

/* Past this many, the rest share one number. */
enum { NUMBERED_MAX = 1 << 18 };

static uint64_t number_of(struct table *table, uint64_t value)
{
	uint64_t *number = table_find(table, BYTES_OF(value));

	if (number || table_count(table) >= NUMBERED_MAX)
		return number ? *number : NUMBERED_MAX + 1;
	number = table_obtain(table, BYTES_OF(value), sizeof(*number));
	return *number = table_count(table);
}

static uint64_t by_page(struct address_mover *mover, uint64_t address)
{
	return number_of(&mover->pages, address / PAGE) * PAGE + address % PAGE;
}

static struct moved_map region_of(struct address_mover *mover, enum stand_in_kind kind,
                                  uint64_t first, const char *path)
{
	const struct stand_in *stand_in = stand_in_for(mover->stand_ins, kind, path);

	return (struct moved_map){ .start = first + stand_in->number * REGION_SIZE,
		                   .path = stand_in->name,
		                   .kept = stand_in->kept };
}

static struct moved_map fixed_region(const struct address_mover *mover, uint64_t start,
                                     const char *name)
{
	return (struct moved_map){ .start = start,
		                   .path = name,
		                   .kept = stand_ins_keep(mover->stand_ins, name) };
}

struct moved_map move_map(struct address_mover *mover, const struct map *map)
{
	const struct mapped_file *file = map->file;
	struct moved_map moved;

	switch (file->kind) {
	case MAPPED_KERNEL:
		moved = fixed_region(mover, KERNEL_START, KERNEL_NAME);
		moved.length = KERNEL_SIZE;
		moved.offset = KERNEL_START;
		return moved;
	case MAPPED_FILE:
		moved = region_of(mover, STAND_IN_BINARY, BINARIES_START, file->path);
		break;
	case MAPPED_VDSO:
		moved = fixed_region(mover, VDSO_START, "[vdso]");
		break;
	case MAPPED_MODULE:
		moved = region_of(mover, STAND_IN_MODULE, MODULES_START, file->path);
		break;
	case MAPPED_KERNEL_SYMBOL:
		moved = region_of(mover, STAND_IN_KERNEL_SYMBOL, KERNEL_SYMBOLS_START, file->path);
		break;
	default:
		return (struct moved_map){ .start = GENERATED_START,
			                   .length = REGION_SIZE,
			                   .path = "//anon" };
	}
	/* A map that starts at 0 was hidden from perf, and its offsets would be addresses. */
	if (map->start && map->offset < REGION_SIZE) {
		moved.offset = map->offset;
		moved.start += map->offset;
		moved.length = MIN(map->end - map->start, REGION_SIZE - map->offset);
	}
	return moved;
}

static uint64_t move_kernel_address(struct address_mover *mover, const struct map *map,
                                    uint64_t address)
{
	uint64_t reference = map->file->owner->reference_address;

	if (reference && address - reference < KERNEL_IMAGE_MAX)
		return KERNEL_START + (address - reference);
	return KERNEL_START + KERNEL_IMAGE_MAX + by_page(mover, address);
}

uint64_t move_uncached_address(struct address_mover *mover, const struct maps *maps,
                               uint64_t address)
{
	const struct map *map = maps_find(maps, address);

	if (map && map->file->kind == MAPPED_KERNEL)
		return move_kernel_address(mover, map, address);
	if (map && map->file->kind == MAPPED_GENERATED)
		return GENERATED_START + by_page(mover, address);
	if (map && map->file->kind != MAPPED_DATA) {
		struct moved_map moved = move_map(mover, map);

		if (address - map->start < moved.length)
			return moved.start + (address - map->start);
	}
	return address ? number_of(&mover->strays, address) : 0;
}

void address_mover_free(struct address_mover *mover)
{
	table_clear(&mover->pages, NULL);
	table_clear(&mover->strays, NULL);
}
