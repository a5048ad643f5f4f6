/* Which addresses an entry's code occupies. */
#pragma once

#include "symbols/debug_info/range_map.h"
#include "symbols/debug_info/units.h"

/* Adds each of the entry's ranges to `map`, with `value`. */
void code_ranges_add(const struct unit *unit, const struct entry *entry, struct range_map *map,
                     uint64_t value);
