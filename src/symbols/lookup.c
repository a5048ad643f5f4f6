#include "symbols/lookup.h"

#include "base/memory.h"
#include "symbols/function_bounds.h"
#include "symbols/jit/generated_code.h"
#include "symbols/symbol_sources.h"

/* A binary's serial is never 0, so the identities below this one are free for other uses. */
#define IDENTITIES_PER_BINARY BIT(32)
/* Where those of a kernel's second table begin. */
#define RUNNING_IDENTITIES BIT(30)

struct match {
	struct symbols *table;
	const struct symbol *symbol; /* NULL if there is none */
	uint64_t address;            /* as the table counts */
	uint64_t first_identity;     /* of the table */
};

static struct match match_in(struct symbols *table, uint64_t address, uint64_t serial)
{
	return (struct match){ table, symbols_find(table, address), address,
		               serial * IDENTITIES_PER_BINARY };
}

static struct match in_device_list(struct binaries *binaries, const char *path,
                                   const struct mapped_file *mapped, uint64_t offset,
                                   uint64_t address)
{
	struct device_file *file = device_symbols_file(&binaries->device, path);

	if (!file)
		return (struct match){ 0 };
	return match_in(&file->symbols, device_file_address(file, mapped, offset, address),
	                binaries->serials_before_device + file->number);
}

static struct match in_recording(struct binaries *binaries, struct mapped_file *mapped,
                                 uint64_t offset, uint64_t address)
{
	struct match match;

	if (!binaries->device_loaded) {
		device_symbols_load(&binaries->device, mapped->owner->preamble);
		binaries->device_loaded = true;
		binaries->serials_before_device = binaries->serials;
		binaries->serials += table_count(&binaries->device.files);
	}
	match = in_device_list(binaries, mapped->path, mapped, offset, address);
	if (!match.symbol && (mapped->kind == MAPPED_KERNEL || mapped->kind == MAPPED_MODULE))
		match = in_device_list(binaries, KERNEL_NAME, mapped, offset, address);
	return match;
}

static struct match in_module_list(struct binaries *binaries, struct mapped_file *module,
                                   uint64_t address)
{
	struct binary *kernel = binaries_find(binaries, module->owner->kernel);
	struct symbols *list = NULL;
	struct match match;

	binary_load_module_list(kernel, true, &list);
	if (!list)
		return (struct match){ 0 };
	match = match_in(list, address, kernel->serial);
	match.first_identity += list == &kernel->symbols ? 0 : RUNNING_IDENTITIES;
	if (match.symbol &&
	    (!match.symbol->module ||
	     strcmp(list->modules[match.symbol->module - 1], module->short_name) != 0))
		match.symbol = NULL;
	return match;
}

static struct match in_binary(struct binaries *binaries, struct mapped_file *mapped,
                              uint64_t offset, uint64_t address)
{
	struct binary *binary = binaries_find(binaries, mapped);
	struct match match;

	if (!binary)
		return (struct match){ 0 };
	binary_load_symbols(binary, true);
	if (mapped->kind == MAPPED_MODULE)
		return match_in(&binary->symbols, offset, binary->serial);
	if (mapped->kind == MAPPED_KERNEL)
		return match_in(&binary->symbols, address + binary->shift, binary->serial);
	if (!elf_file_address(&binary->file, offset, &address))
		return (struct match){ 0 };
	match = match_in(&binary->symbols, address, binary->serial);
	/* In a stripped file, nameless functions may follow a symbol that has no size. */
	if (match.symbol && match.symbol->is_unsized &&
	    !may_be_one_function(&binary->file, match.symbol->start, address))
		match.symbol = NULL;
	return match;
}

static struct match find_symbol(struct binaries *binaries, struct mapped_file *mapped,
                                uint64_t offset, uint64_t address)
{
	struct match match = in_recording(binaries, mapped, offset, address);

	if (!match.symbol && mapped->kind == MAPPED_MODULE)
		match = in_module_list(binaries, mapped, address);
	if (!match.symbol && mapped->kind != MAPPED_GENERATED)
		match = in_binary(binaries, mapped, offset, address);
	return match;
}

static bool in_lists(struct binaries *binaries, struct mapped_file *owner, uint64_t address,
                     struct validity *holds, struct function *function)
{
	struct binary *binary = binaries_find(binaries, owner);
	struct generated_function found;

	if (!binary->generated)
		binary->generated = generated_code_new();
	found = generated_code_find(binary->generated, &binaries->search, owner, address, holds);
	*function = (struct function){
		.name = found.name,
		.identity = binary->serial * IDENTITIES_PER_BINARY + found.number,
		.into = address - found.start,
	};
	return found.name;
}

/* In memory that was inherited, what the process has listed itself comes before its parent's. */
static bool look_up_generated(struct binaries *binaries, struct mapped_file *mapper,
                              uint64_t address, struct function *function)
{
	struct mapped_file *own = mapper->owner->sample_code ? mapper->owner->sample_code : mapper;
	struct validity *holds = &own->lists->names_hold;

	return in_lists(binaries, own, address, holds, function) ||
	       (own != mapper && in_lists(binaries, mapper, address, holds, function));
}

bool look_up_would_wait(struct binaries *binaries, struct mapped_file *mapped)
{
	struct symbols *list;

	if (mapped->kind == MAPPED_KERNEL)
		return !binary_load_symbols(binaries_find(binaries, mapped), false);
	return mapped->kind == MAPPED_MODULE &&
	       !binary_load_module_list(binaries_find(binaries, mapped->owner->kernel), false,
	                                &list);
}

bool look_up_function(struct binaries *binaries, struct mapped_file *mapped, uint64_t offset,
                      uint64_t address, struct function *function)
{
	struct match match;

	if (mapped->kind == MAPPED_KERNEL_SYMBOL) {
		*function = (struct function){ .name = mapped->path,
			                       .identity = mapped->serial,
			                       .into = offset };
		return true;
	}
	match = find_symbol(binaries, mapped, offset, address);
	if (!match.symbol)
		return mapped->kind == MAPPED_GENERATED &&
		       look_up_generated(binaries, mapped_file_with_lists(mapped), address,
		                         function);
	*function = (struct function){
		.name = symbols_name(match.table, match.symbol),
		.identity = match.first_identity + (uint64_t)(match.symbol - match.table->all),
		.into = match.address - match.symbol->start,
	};
	return true;
}

const char *look_up_signature(struct binaries *binaries, struct mapped_file *mapped,
                              uint64_t offset, uint64_t address)
{
	struct match match = find_symbol(binaries, mapped, offset, address);

	return match.symbol ? symbols_signature(match.table, match.symbol) : NULL;
}
