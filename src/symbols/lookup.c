#include "symbols/lookup.h"

#include "base/memory.h"
#include "symbols/function_bounds.h"
#include "symbols/jit/generated_code.h"
#include "symbols/symbol_sources.h"

/* A binary's serial is never 0, so the identities below this one are free for other uses. */
#define IDENTITIES_PER_BINARY BIT(32)
/* Where those of a kernel's second table begin. */
#define RUNNING_IDENTITIES BIT(30)

static bool describe(const struct binary *binary, struct symbols *symbols,
                     const struct symbol *symbol, uint64_t address, struct function *function)
{
	if (!symbol)
		return false;
	*function = (struct function){
		.name = symbols_name(symbols, symbol),
		.identity = binary->serial * IDENTITIES_PER_BINARY +
		            (symbols == &binary->symbols ? 0 : RUNNING_IDENTITIES) +
		            (uint64_t)(symbol - symbols->all),
		.into = address - symbol->start,
	};
	return true;
}

static bool look_up_in_kallsyms(struct binaries *binaries, struct mapped_file *module,
                                uint64_t address, struct function *function)
{
	struct binary *kernel = binaries_find(binaries, module->owner->kernel);
	struct symbols *list = NULL;
	const struct symbol *symbol;

	binary_load_module_list(kernel, true, &list);
	symbol = list ? symbols_find(list, address) : NULL;
	return symbol && symbol->module &&
	       !strcmp(list->modules[symbol->module - 1], module->short_name) &&
	       describe(kernel, list, symbol, address, function);
}

static bool look_up_generated(struct binaries *binaries, struct mapped_file *owner,
                              uint64_t address, struct function *function)
{
	struct binary *binary = binaries_find(binaries, owner);
	struct generated_function found;

	if (!binary->generated)
		binary->generated = generated_code_new();
	found = generated_code_find(binary->generated, &binaries->search, owner, address);
	*function = (struct function){
		.name = found.name,
		.identity = binary->serial * IDENTITIES_PER_BINARY + found.number,
		.into = address - found.start,
	};
	return found.name;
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
	const struct symbol *symbol;
	struct binary *binary;

	if (mapped->kind == MAPPED_KERNEL_SYMBOL) {
		*function = (struct function){ mapped->path, mapped->serial, offset };
		return true;
	}
	if (mapped->kind == MAPPED_GENERATED)
		return look_up_generated(binaries, mapped_file_with_lists(mapped), address,
		                         function);
	if (mapped->kind == MAPPED_MODULE &&
	    look_up_in_kallsyms(binaries, mapped, address, function))
		return true;
	binary = binaries_find(binaries, mapped);
	if (!binary)
		return false;
	binary_load_symbols(binary, true);
	if (mapped->kind == MAPPED_MODULE)
		address = offset;
	else if (mapped->kind == MAPPED_KERNEL)
		address += binary->shift;
	else if (!elf_file_address(&binary->file, offset, &address))
		return false;
	symbol = symbols_find(&binary->symbols, address);
	/* In a stripped file, nameless functions may follow a symbol that has no size. */
	if (symbol && symbol->is_unsized && !mapped_in_kernel(mapped->kind) &&
	    !may_be_one_function(&binary->file, symbol->start, address))
		return false;
	return describe(binary, &binary->symbols, symbol, address, function);
}
