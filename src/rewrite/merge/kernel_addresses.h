/*
 * Each boot has its kernel, modules and BPF programs at other addresses, and perf keeps one
 * address space for them. So a kernel or module moves to where the first boot has it, and other
 * code moves if its place is taken.
 */
#pragma once

#include "rewrite/merge/captures.h"

struct kernel_addresses;

struct kernel_addresses *kernel_addresses_new(const struct merge_inputs *inputs,
                                              const struct captures *captures);
void kernel_addresses_free(struct kernel_addresses *kernel);

/* False if every address stays as it is. */
bool kernel_addresses_change(const struct kernel_addresses *kernel);

/* Finds a place for the code of a map or KSYMBOL record. False if the output has that map. */
bool kernel_addresses_place(struct kernel_addresses *kernel, size_t input, const uint8_t *record);

uint64_t kernel_addresses_translate(const struct kernel_addresses *kernel, size_t input,
                                    uint64_t address);
