#include "symbols/lookup.h"

#include "base/file.h"
#include "base/memory.h"

/* A binary's serial is never 0, so the identities below this one are free for other uses. */
#define IDENTITIES_PER_BINARY BIT(32)

static void add_elf_symbols(struct binary *binary)
{
	const struct elf_file *file = &binary->file;

	if (!file->elf)
		return;
	if (!elf_file_add_symbols(file, SHT_SYMTAB, &binary->symbols) && binary_debug_file(binary))
		elf_file_add_symbols(&binary->debug, SHT_SYMTAB, &binary->symbols);
	elf_file_add_symbols(file, SHT_DYNSYM, &binary->symbols);
	elf_file_add_stubs(file, &binary->symbols);
}

static void add_kernel_symbols(struct binary *kernel)
{
	const struct search *search = kernel->search;
	const struct mapped_files *recorded = search->recorded;
	struct symbols *symbols = &kernel->symbols;
	const char *why = "it is not the running one; --kallsyms FILE names its symbols";
	uint64_t reference;

	if (search->options.kallsyms) {
		read_regular_file(search->options.kallsyms, &symbols->text);
		why = "the --kallsyms file lists no addresses";
	} else if (kernel_is_running(recorded)) {
		read_regular_file("/proc/kallsyms", &symbols->text);
		why = "/proc/kallsyms hides its addresses from this user";
	}
	symbols_parse_kallsyms(symbols);
	if (!symbols->count && !search->options.kallsyms) {
		symbols->text.size = 0;
		if (read_from_cache(search, &recorded->kernel->build_id, "/kallsyms",
		                    &symbols->text))
			symbols_parse_kallsyms(symbols);
	}
	if (!symbols->count)
		add_elf_symbols(kernel);
	if (!symbols->count)
		note("no symbols for the recorded kernel: %s", why);
	reference = recorded->reference_address
	                    ? symbols_address_of(symbols, recorded->reference_name)
	                    : 0;
	kernel->shift = reference ? reference - recorded->reference_address : 0;
}

static struct binary *with_symbols(struct binaries *binaries, struct mapped_file *mapped)
{
	struct binary *binary = binaries_find(binaries, mapped);

	if (!binary || binary->symbols_loaded)
		return binary;
	binary->symbols_loaded = true;
	if (mapped->kind == MAPPED_KERNEL) {
		add_kernel_symbols(binary);
	} else if (mapped->kind == MAPPED_GENERATED) {
		read_regular_file(mapped->path, &binary->symbols.text);
		symbols_parse_generated_code(&binary->symbols);
	} else {
		add_elf_symbols(binary);
	}
	symbols_settle(&binary->symbols);
	return binary;
}

static bool describe(const struct binary *binary, struct symbol *symbol, uint64_t address,
                     struct function *function)
{
	if (!symbol || !*symbol->name)
		return false;
	*function = (struct function){
		.name = symbol_name(symbol),
		.identity = binary->serial * IDENTITIES_PER_BINARY +
		            (uint64_t)(symbol - binary->symbols.all),
		.into = address - symbol->start,
	};
	return true;
}

/* kallsyms places a module rightly only for the boot that it was read in. */
static bool look_up_in_kallsyms(struct binaries *binaries, struct mapped_file *module,
                                uint64_t address, struct function *function)
{
	const struct binary *kernel = with_symbols(binaries, module->owner->kernel);
	struct symbol *symbol = symbols_find(&kernel->symbols, address);

	return symbol && symbol->module && !kernel->shift &&
	       !strcmp(symbol->module, module->short_name) &&
	       describe(kernel, symbol, address, function);
}

bool look_up_function(struct binaries *binaries, struct mapped_file *mapped, uint64_t offset,
                      uint64_t address, struct function *function)
{
	const struct binary *binary;

	if (mapped->kind == MAPPED_KERNEL_SYMBOL) {
		*function = (struct function){ mapped->path, mapped->serial, offset };
		return true;
	}
	if (mapped->kind == MAPPED_MODULE &&
	    look_up_in_kallsyms(binaries, mapped, address, function))
		return true;
	binary = with_symbols(binaries, mapped);
	if (!binary)
		return false;
	if (mapped->kind == MAPPED_MODULE)
		address = offset;
	else if (mapped->kind == MAPPED_KERNEL)
		address += binary->shift;
	else if (mapped->kind != MAPPED_GENERATED &&
	         !elf_file_address(&binary->file, offset, &address))
		return false;
	return describe(binary, symbols_find(&binary->symbols, address), address, function);
}
