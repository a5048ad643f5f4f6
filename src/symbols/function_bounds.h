/*
 * Where functions begin and end, by their unwind information, which survives stripping.
 * It reads the sorted table in .eh_frame_hdr itself, since libdw tells the range of a rule but not
 * that of its function.
 */
#pragma once

#include "symbols/elf_file.h"

/* False if the code at `address` is evidently not of the function that `start` is in. */
bool may_be_one_function(const struct elf_file *file, uint64_t start, uint64_t address);
