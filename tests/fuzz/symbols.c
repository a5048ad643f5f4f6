/* The input is read as each kind of file that lists symbols, and what it lists is looked up. */
#include "harness.h"
#include "symbols/device_symbols.h"
#include "symbols/elf_stubs.h"
#include "symbols/elf_symbols.h"
#include "symbols/function_bounds.h"
#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"
#include "symbols/kallsyms.h"

enum { LOOK_UPS_MAX = 32 };

/* The answer must be the one that going through all entries gives. */
static void check_index(struct code_index *index)
{
	for (size_t i = 0; i < MIN(index->count, LOOK_UPS_MAX); i++) {
		uint64_t address = index->entries[i].start + index->entries[i].size - i % 2;
		uint64_t time = index->entries[i].time;
		struct validity holds = { 0, UINT64_MAX };
		struct code_entry *expected = NULL;

		for (struct code_entry *entry = index->entries;
		     entry < index->entries + index->count; entry++)
			if (entry->time <= time && address - entry->start < entry->size)
				expected = entry;
		REQUIRE(code_index_find(index, address, time, &holds) == expected);
		REQUIRE(holds.from <= time && time <= holds.until);
		if (expected && *code_index_name(index, expected))
			code_index_was_reused(index, expected, address);
	}
	code_index_free(index);
}

static void check_table(struct symbols *symbols, const struct elf_file *file)
{
	symbols_settle(symbols);
	for (size_t i = 0; i < MIN(symbols->count, LOOK_UPS_MAX); i++) {
		uint64_t address = symbols->all[i].start + i % 3;
		const struct symbol *found = symbols_find(symbols, address);

		REQUIRE(!i || symbols->all[i - 1].start <= symbols->all[i].start);
		REQUIRE(!found ||
		        (address - found->start < found->size && symbols_name(symbols, found)));
		if (found && file)
			may_be_one_function(file, found->start, address);
	}
	symbols_free(symbols);
}

static void check_as_feature(struct bytes input, uint64_t feature)
{
	struct preamble *preamble = preamble_new();
	struct device_symbols device = { 0 };

	preamble_set_feature(preamble, feature, input);
	device_symbols_load(&device, preamble);
	TABLE_FOR_EACH(struct device_file, file, &device.files)
		check_table(&file->symbols, NULL);
	device_symbols_free(&device);
	preamble_free(preamble);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = bytes_at(data, size);
	struct jitdump dump = { .is_monotonic = size % 2, .announced_at = size % 3 };
	struct code_index index = { 0 };
	struct symbols symbols = { 0 };
	struct elf_file file;

	check_as_feature(input, FEATURE_SIMPLEPERF_FILE);
	check_as_feature(input, FEATURE_SIMPLEPERF_FILE2);
	check_as_feature(input, FEATURE_HIPERF_SYMBOLS);
	jitdump_parse(&dump, &index, input);
	check_index(&index);
	perf_map_parse_line(&index, bytes_from(input, perf_map_parse(&index, input)));
	check_index(&index);
	buffer_add(&symbols.text, input);
	kallsyms_parse(&symbols);
	check_table(&symbols, NULL);
	if (elf_file_open_copy(&file, input)) {
		elf_symbols_add(&file, SHT_SYMTAB, &symbols);
		elf_symbols_add(&file, SHT_DYNSYM, &symbols);
		elf_stubs_add(&file, &symbols);
		check_table(&symbols, &file);
		elf_file_close(&file);
	}
	return 0;
}
