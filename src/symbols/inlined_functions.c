#include "symbols/inlined_functions.h"

#include "base/memory.h"
#include "base/thread.h"
#include "symbols/debug_info/debug_info.h"
#include "symbols/demangle.h"

/* Symbols have the identities below this, among those of their binary. */
#define FIRST_IDENTITY BIT(31)

/* About a millisecond's work. */
enum { WORTH_A_THREAD = 512 * KIB };

struct source_cache {
	struct debug_info *info; /* NULL if the binary has none */
	uint64_t kernel_shift;   /* from the recording's addresses to those of vmlinux */
	bool trouble_told;
	bool started;
	bool is_loading;
	bool loads_lines;
	pthread_t loader;
	struct table by_place;
	struct table by_name_address; /* saves hashing a long name for each call of the function */
	struct table names;
};

struct known_name {
	char *demangled;
	uint64_t identity;
};

static struct debug_info *open_debug_info(const struct binary *binary, const struct elf_file *file)
{
	struct debug_paths paths = { .root = binary->search->options.symfs,
		                     .binary = binary->file.path };

	if (!file || !file->path || !paths.binary)
		return NULL;
	paths.debug = file->path;
	return debug_info_open(file, paths);
}

/* The recording says where _text or _stext was. They differ only where there is a .head.text. */
static uint64_t kernel_shift(const struct binary *kernel)
{
	const struct mapped_files *recorded = kernel->search->recorded;
	GElf_Shdr text;

	if (!recorded->reference_address)
		return 0;
	if ((!strcmp(recorded->reference_name, "_text") &&
	     elf_file_section(&kernel->file, ".head.text", &text)) ||
	    elf_file_section(&kernel->file, ".text", &text))
		return text.sh_addr - recorded->reference_address;
	return 0;
}

static void free_cache(struct source_cache *cache);

/* NULL if there is no debug information. */
static struct source_cache *cache_of(struct binaries *binaries, struct mapped_file *mapped)
{
	struct binary *binary = mapped ? binaries_find(binaries, mapped) : NULL;
	struct source_cache *cache;

	if (!binary || !binary->file.elf)
		return NULL;
	if (!binary->source_cache) {
		cache = binary->source_cache = alloc_zeroed(1, sizeof(*cache));
		binary->free_source_cache = free_cache;
		cache->info = open_debug_info(binary, &binary->file);
		if (!cache->info)
			cache->info = open_debug_info(binary, binary_debug_file(binary));
		if (mapped->kind == MAPPED_KERNEL)
			cache->kernel_shift = kernel_shift(binary);
	}
	return binary->source_cache->info ? binary->source_cache : NULL;
}

static void *decompress(void *context)
{
	struct source_cache *cache = context;

	debug_info_decompress(cache->info, cache->loads_lines);
	return NULL;
}

bool sources_start_loading(struct binaries *binaries, struct mapped_file *mapped, bool with_lines)
{
	struct source_cache *cache = cache_of(binaries, mapped);

	if (cache && !cache->started) {
		cache->started = true;
		cache->loads_lines = with_lines;
		cache->is_loading = debug_info_compressed_size(cache->info) >= WORTH_A_THREAD &&
		                    !thread_start(&cache->loader, decompress, cache);
	}
	return cache && cache->is_loading;
}

static void wait_for_loader(struct source_cache *cache)
{
	if (cache->is_loading)
		pthread_join(cache->loader, NULL);
	cache->is_loading = false;
	cache->started = true;
}

static struct function intern(const struct binary *binary, const char *text, bool is_function)
{
	struct table *names = &binary->source_cache->names;
	struct known_name *name = table_obtain(names, bytes_of_string(text), sizeof(*name));

	if (!name->identity) {
		name->identity = binary->serial * BIT(32) + FIRST_IDENTITY + table_count(names);
		name->demangled = is_function ? demangle(text) : NULL;
	}
	text = name->demangled ? name->demangled : (const char *)table_key(name).data;
	return (struct function){ .name = text,
		                  .identity = name->identity,
		                  .length = strlen(text) };
}

static struct function function_named(const struct binary *binary, const char *name)
{
	struct function *function = table_obtain(&binary->source_cache->by_name_address,
	                                         BYTES_OF(name), sizeof(*function));

	if (!function->name)
		*function = intern(binary, name, true);
	return *function;
}

static struct source_function source_of(const struct source_frame *frame)
{
	return (struct source_function){ .linkage_name = frame->function,
		                         .file = frame->file,
		                         .line = frame->line,
		                         .first_line = frame->first_line };
}

static void fill(struct sources *sources, const struct binary *binary,
                 const struct source_frames *frames)
{
	sources->all = alloc_zeroed(frames->count, sizeof(*sources->all));
	for (size_t i = frames->count; i-- > 1;) {
		struct source_function *source = &sources->all[sources->inlined_count];

		if (!frames->all[i].function || !*frames->all[i].function)
			continue;
		*source = source_of(&frames->all[i]);
		source->function = function_named(binary, source->linkage_name);
		sources->inlined_count++;
	}
	sources->all[sources->inlined_count] = source_of(frames->all);
}

/* Many addresses lie on the same line of the same call, and share their sources. */
static struct sources *sources_at(const struct binary *binary, uint64_t address, bool with_lines)
{
	struct source_cache *cache = binary->source_cache;
	struct source_frames frames;
	struct sources *sources;

	wait_for_loader(cache);
	debug_info_find(cache->info, address, with_lines, &frames);
	if (!cache->trouble_told && debug_info_trouble(cache->info)) {
		note("%s: some inlined functions or lines are missing from its debug information: "
		     "%s",
		     binary->path, debug_info_trouble(cache->info));
		cache->trouble_told = true;
	}
	if (!frames.count)
		return NULL;
	const struct source_frame *innermost = &frames.all[frames.count - 1];
	const uint64_t key[] = { (uintptr_t)frames.call, (uintptr_t)innermost->file,
		                 innermost->line };

	sources = table_obtain(&cache->by_place, BYTES_OF(key), sizeof(*sources));
	if (!sources->all)
		fill(sources, binary, &frames);
	return sources;
}

struct sources *look_up_sources(struct binaries *binaries, struct mapped_file *mapped,
                                uint64_t offset, uint64_t address, bool with_lines)
{
	struct source_cache *cache = cache_of(binaries, mapped);

	if (!cache)
		return NULL;
	if (mapped->kind == MAPPED_KERNEL)
		address += cache->kernel_shift;
	else if (!elf_file_address(&mapped->binary->file, offset, &address))
		return NULL;
	return sources_at(mapped->binary, address, with_lines);
}

const struct source_line *sources_line(struct sources *sources, const struct mapped_file *mapped)
{
	if (!sources || !sources->all->file || !sources->all->line)
		return NULL;
	if (!sources->line.text) {
		char *text = format_string("%s:%u", sources->all->file, sources->all->line);
		struct function kept = intern(mapped->binary, text, false);

		sources->line =
			(struct source_line){ kept.name, base_name(kept.name), kept.identity };
		free(text);
	}
	return &sources->line;
}

static void release_sources(void *value)
{
	free(((struct sources *)value)->all);
}

static void release_name(void *value)
{
	free(((struct known_name *)value)->demangled);
}

static void free_cache(struct source_cache *cache)
{
	wait_for_loader(cache);
	table_clear(&cache->by_place, release_sources);
	table_clear(&cache->by_name_address, NULL);
	table_clear(&cache->names, release_name);
	debug_info_close(cache->info);
	free(cache);
}
