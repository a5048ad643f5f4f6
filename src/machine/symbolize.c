/* Loads a binary's symbols when the first is asked for. */
#include "base/file.h"
#include "base/memory.h"
#include "machine/binaries.h"

static void add_elf_symbols(struct binaries *binaries, struct binary *binary)
{
	const struct elf_file *file = binary_file(binaries, binary);

	if (!file)
		return;
	if (!elf_file_add_symbols(file, SHT_SYMTAB, &binary->symbols) &&
	    binary_debug_file(binaries, binary))
		elf_file_add_symbols(&binary->debug, SHT_SYMTAB, &binary->symbols);
	elf_file_add_symbols(file, SHT_DYNSYM, &binary->symbols);
	elf_file_add_stubs(file, &binary->symbols);
}

static void add_kernel_symbols(struct binaries *binaries)
{
	struct binary *kernel = &binaries->kernel;
	struct symbols *symbols = &kernel->symbols;
	const char *why = "it is not the running one; --kallsyms FILE names its symbols";
	uint64_t reference;

	if (binaries->options.kallsyms) {
		read_regular_file(binaries->options.kallsyms, &symbols->text);
		why = "the --kallsyms file lists no addresses";
	} else if (kernel_is_running(binaries)) {
		read_regular_file("/proc/kallsyms", &symbols->text);
		why = "/proc/kallsyms hides its addresses from this user";
	}
	symbols_parse_kallsyms(symbols);
	if (!symbols->count && !binaries->options.kallsyms) {
		symbols->text.size = 0;
		if (read_from_cache(binaries, &kernel->build_id, "/kallsyms", &symbols->text))
			symbols_parse_kallsyms(symbols);
	}
	if (!symbols->count)
		add_elf_symbols(binaries, kernel);
	if (!symbols->count)
		note("no symbols for the recorded kernel: %s", why);
	reference = binaries->reference_address
	                    ? symbols_address_of(symbols, binaries->reference_name)
	                    : 0;
	binaries->kernel_shift = reference ? reference - binaries->reference_address : 0;
}

static const struct symbols *symbols_of(struct binaries *binaries, struct binary *binary)
{
	if (binary->symbols_loaded)
		return &binary->symbols;
	binary->symbols_loaded = true;
	if (binary->kind == BINARY_KERNEL) {
		add_kernel_symbols(binaries);
	} else if (binary->kind == BINARY_GENERATED) {
		read_regular_file(binary->path, &binary->symbols.text);
		symbols_parse_generated_code(&binary->symbols);
	} else {
		add_elf_symbols(binaries, binary);
	}
	symbols_settle(&binary->symbols);
	return &binary->symbols;
}

/* Moves `*address` to where the table has it. */
static struct symbol *find_symbol(struct binaries *binaries, struct binary *binary, uint64_t offset,
                                  uint64_t *address)
{
	const struct symbols *symbols;

	if (binary->kind == BINARY_MODULE) {
		struct symbol *symbol =
			symbols_find(symbols_of(binaries, &binaries->kernel), *address);

		/* kallsyms places a module rightly only for the boot that it was read in. */
		if (symbol && symbol->module && !binaries->kernel_shift &&
		    !strcmp(symbol->module, binary->short_name))
			return symbol;
		*address = offset;
	}
	symbols = symbols_of(binaries, binary);
	if (binary->kind == BINARY_KERNEL)
		*address += binaries->kernel_shift;
	else if (binary->kind <= BINARY_VDSO &&
	         !(binary->file.elf && elf_file_address(&binary->file, offset, address)))
		return NULL;
	return symbols_find(symbols, *address);
}

const char *binary_symbol(struct binaries *binaries, struct binary *binary, uint64_t offset,
                          uint64_t address, uint64_t *into)
{
	struct symbol *symbol;

	*into = offset;
	if (binary->kind == BINARY_KERNEL_SYMBOL)
		return binary->path;
	symbol = find_symbol(binaries, binary, offset, &address);
	if (!symbol || !*symbol->name)
		return NULL;
	*into = address - symbol->start;
	return symbol_name(symbol);
}
