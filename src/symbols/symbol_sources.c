#include "symbols/symbol_sources.h"

#include "base/file.h"
#include "base/memory.h"
#include "symbols/device_symbols.h"
#include "symbols/elf_stubs.h"
#include "symbols/elf_symbols.h"
#include "symbols/kallsyms.h"
#include "symbols/opening.h"
#include "symbols/packed_elf.h"
#include "symbols/search_paths.h"

/* Takes the first of these files that lists any addresses. It frees `paths`. */
static void add_kallsyms(struct symbols *symbols, struct paths *paths)
{
	for (size_t i = 0; i < paths->count && !symbols->count; i++) {
		symbols_free(symbols);
		if (read_if_present(paths->all[i], &symbols->text))
			kallsyms_parse(symbols);
	}
	paths_free(paths);
}

static void from_named_kallsyms(struct binary *kernel)
{
	struct paths paths = { 0 };

	if (kernel->search->options.kallsyms)
		paths_add(&paths, "%s", kernel->search->options.kallsyms);
	add_kallsyms(&kernel->symbols, &paths);
}

/* perf record --kcore makes the recording a directory, and saves a copy there. */
static void from_recording_directory(struct binary *kernel)
{
	const char *data = kernel->search->recorded->preamble->origin.name;
	struct paths paths = { 0 };

	if (data && !strcmp(base_name(data), "data") && !kernel->search->options.kallsyms)
		paths_add(&paths, "%.*skcore_dir/kallsyms", directory_length(data), data);
	add_kallsyms(&kernel->symbols, &paths);
}

/* It is read ten times as fast as /proc/kallsyms, but its modules may be those of another boot. */
static void from_cached_kallsyms(struct binary *kernel)
{
	const struct search *search = kernel->search;
	const struct mapped_files *recorded = search->recorded;
	/* Only with the reference address can a list from another boot be moved into place. */
	struct build_id id = recorded->reference_address ? wanted_build_id(recorded->kernel)
	                                                 : recorded->kernel->build_id;
	struct paths paths = { 0 };

	if (!search->options.kallsyms)
		paths_add_perf_cache(&paths, &search->options, &id, "/kallsyms");
	add_kallsyms(&kernel->symbols, &paths);
	kernel->modules_are_elsewhere = kernel->symbols.count && kernel_is_running(recorded);
}

static void from_running_kernel(struct binary *kernel)
{
	if (!kernel->search->options.kallsyms && kernel_is_running(kernel->search->recorded))
		kernel->reader = kallsyms_reader_start();
}

static void from_own_table(struct binary *binary)
{
	if (binary->file.elf)
		elf_symbols_add(&binary->file, SHT_SYMTAB, &binary->symbols);
}

static void from_debug_file(struct binary *binary)
{
	if (binary_debug_file(binary))
		elf_symbols_add(&binary->debug, SHT_SYMTAB, &binary->symbols);
}

static void from_embedded_file(struct binary *binary)
{
	if (binary->file.elf && packed_elf_open_embedded(&binary->embedded, &binary->file))
		elf_symbols_add(&binary->embedded, SHT_SYMTAB, &binary->symbols);
}

/*
 * A full table repeats them, but one that strip has thinned out does not. In a large program the
 * two counts differ by a few markers of the linker's.
 */
static void from_exports(struct binary *binary)
{
	size_t exported = elf_symbols_count_global(&binary->file, SHT_DYNSYM);
	size_t listed = MAX(elf_symbols_count_global(&binary->file, SHT_SYMTAB),
	                    elf_symbols_count_global(&binary->debug, SHT_SYMTAB));

	if (exported - exported / 10000 > (binary->symbols.count ? listed : 0))
		elf_symbols_add(&binary->file, SHT_DYNSYM, &binary->symbols);
}

static void from_stubs(struct binary *binary)
{
	if (binary->file.elf)
		elf_stubs_add(&binary->file, &binary->symbols);
}

enum use {
	FOR_THE_KERNEL, /* these two are tried only while there are no symbols */
	FOR_ANY_BINARY,
	IN_ADDITION,
};

/* clang-format off */
static const struct symbol_source {
	enum use use;
	void (*add)(struct binary *binary);
} sources[] = {
	{ FOR_THE_KERNEL, from_named_kallsyms },
	{ FOR_THE_KERNEL, from_recording_directory },
	{ FOR_THE_KERNEL, from_cached_kallsyms },
	{ FOR_THE_KERNEL, from_running_kernel },
	{ FOR_ANY_BINARY, from_own_table },
	{ FOR_ANY_BINARY, from_debug_file },
	{ FOR_ANY_BINARY, from_embedded_file },
	{ IN_ADDITION,    from_exports },
	{ IN_ADDITION,    from_stubs },
};
/* clang-format on */

static bool collect_from_reader(struct binary *kernel, bool wait, struct symbols *symbols)
{
	if (!kernel->reader)
		return true;
	if (!wait && !kallsyms_reader_is_done(kernel->reader))
		return false;
	symbols_free(symbols);
	kallsyms_reader_end(kernel->reader, symbols);
	kernel->reader = NULL;
	return true;
}

/* The kernel is loaded at a random address, and the recording says where one symbol was. */
static uint64_t shift_of(const struct symbols *symbols, const struct mapped_files *recorded)
{
	uint64_t listed = recorded->reference_address
	                          ? symbols_address_of(symbols, recorded->reference_name)
	                          : 0;

	return listed ? listed - recorded->reference_address : 0;
}

static void finish_kernel(struct binary *kernel)
{
	const struct search *search = kernel->search;

	kernel->shift = shift_of(&kernel->symbols, search->recorded);
	if (!kernel->symbols.count && !has_device_symbols(search->recorded->preamble))
		note("no symbols for the recorded kernel: %s",
		     search->options.kallsyms ? "the --kallsyms file lists no addresses"
		     : kernel_is_running(search->recorded)
		             ? "/proc/kallsyms hides its addresses from this user"
		             : "it is not the running one; --kallsyms FILE names its symbols");
}

bool binary_load_symbols(struct binary *binary, bool wait)
{
	if (binary->symbols_loaded)
		return true;
	while (binary->sources_tried < COUNT_OF(sources)) {
		const struct symbol_source *source = &sources[binary->sources_tried];

		if (!collect_from_reader(binary, wait, &binary->symbols))
			return false;
		if ((binary->is_kernel || source->use != FOR_THE_KERNEL) &&
		    (source->use == IN_ADDITION || !binary->symbols.count))
			source->add(binary);
		binary->sources_tried++;
	}
	if (binary->is_kernel)
		finish_kernel(binary);
	symbols_settle(&binary->symbols);
	binary->symbols_loaded = true;
	return true;
}

bool binary_load_module_list(struct binary *kernel, bool wait, struct symbols **list)
{
	struct symbols *running = &kernel->running_symbols;

	if (!binary_load_symbols(kernel, wait))
		return false;
	if (kernel->modules_are_elsewhere) {
		if (!kernel->reader)
			kernel->reader = kallsyms_reader_start();
		if (!collect_from_reader(kernel, wait, running))
			return false;
		kernel->modules_are_elsewhere = false;
		if (shift_of(running, kernel->search->recorded))
			symbols_free(running);
		symbols_settle(running);
	}
	/* A list places a module rightly only for the boot that it was read in. */
	*list = running->count ? running : kernel->shift ? NULL : &kernel->symbols;
	return true;
}
