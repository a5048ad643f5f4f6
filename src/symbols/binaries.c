#include "symbols/binaries.h"

#include "base/memory.h"
#include "symbols/debug_search.h"
#include "symbols/jit/generated_code.h"
#include "symbols/kallsyms.h"
#include "symbols/packed_elf.h"
#include "symbols/unwind/rules.h"

#include <utlist.h>

enum { UNUSED_MAX = 64, UNUSED_SYMBOLS_MAX = 1 << 20 };

struct counted_binary {
	struct binary binary;
	struct binaries *owner;
	size_t users;
	bool shared; /* so another map may ask for it */
	struct counted_binary *prev;
	struct counted_binary *next;
};

/* It has no padding, since it is a key. */
struct identity {
	uint64_t size; /* stripping keeps the build id */
	uint8_t build_id[24];
	uint64_t head_hash; /* a build id may have been set by hand */
	uint64_t device;
	uint64_t inode;
	struct timespec written;
	uint64_t sole_user;
	uint64_t has_debug_file; /* where the same build under another path has none */
};

static bool was_rewritten(void *context, struct mapped_file *mapped, uint64_t time)
{
	struct search *search = context;

	return !search->options.symfs && written_between_maps(&search->dating, mapped, time);
}

void binaries_init(struct binaries *binaries, struct mapped_files *recorded,
                   struct symbol_options options)
{
	*binaries = (struct binaries){ .search = search_new(options, recorded) };
	recorded->was_rewritten = was_rewritten;
	recorded->rewrite_context = &binaries->search;
}

static void unload(void *value)
{
	struct binary *binary = value;

	if (binary->source_cache)
		binary->free_source_cache(binary->source_cache);
	unwind_tables_free(binary->unwind_tables);
	generated_code_free(binary->generated);
	kallsyms_reader_end(binary->reader, NULL);
	symbols_free(&binary->running_symbols);
	symbols_free(&binary->symbols);
	elf_file_close(&binary->embedded);
	elf_file_close(&binary->debug);
	elf_file_close(&binary->file);
	free(binary->path);
}

void binaries_free(struct binaries *binaries)
{
	table_clear(&binaries->by_identity, unload);
	device_symbols_free(&binaries->device);
}

static void discard(struct counted_binary *counted)
{
	unload(counted);
	table_remove(&counted->owner->by_identity, counted);
}

static void take_from_unused(struct binaries *binaries, struct counted_binary *counted)
{
	DL_DELETE(binaries->unused, counted);
	binaries->unused_count--;
	binaries->unused_symbols -= counted->binary.symbols.count;
}

static void release(struct binary *binary)
{
	struct counted_binary *counted = (struct counted_binary *)binary;
	struct binaries *binaries = counted->owner;

	if (--counted->users)
		return;
	if (!counted->shared) {
		discard(counted);
		return;
	}
	DL_APPEND(binaries->unused, counted);
	binaries->unused_count++;
	binaries->unused_symbols += binary->symbols.count;
	while (binaries->unused_count > UNUSED_MAX ||
	       (binaries->unused_count > 1 && binaries->unused_symbols > UNUSED_SYMBOLS_MAX)) {
		counted = binaries->unused;
		take_from_unused(binaries, counted);
		discard(counted);
	}
}

static struct identity identity_of(const struct mapped_file *mapped, const struct elf_file *file)
{
	struct identity identity = { 0 };

	if (mapped->kind == MAPPED_KERNEL || !file->elf) {
		identity.sole_user = mapped->serial;
		return identity;
	}
	identity.size = file->image->size;
	/* perf gives generated functions one build id if their code is equal, whatever their names.
	 */
	if (file->build_id.size && !is_from_inject(mapped)) {
		identity.head_hash = file->image->head_hash;
		memcpy(identity.build_id, file->build_id.bytes, file->build_id.size);
	} else {
		identity.device = file->image->status.st_dev;
		identity.inode = file->image->status.st_ino;
		identity.written = file->image->status.st_mtim;
	}
	return identity;
}

/* A debug file may lie beside only one of a build's paths. */
static bool brings_debug_file(struct binaries *binaries, const struct mapped_file *mapped,
                              const struct elf_file *file, const struct identity *identity)
{
	struct binary *known = table_find(&binaries->by_identity, BYTES_OF(*identity));
	struct elf_file debug = { 0 };
	bool found = known && file->path && strcmp(known->path, mapped->path) != 0 &&
	             !binary_debug_file(known) &&
	             search_debug_file(&binaries->search, mapped->path, file, &debug);

	elf_file_close(&debug);
	return found;
}

/* Takes over `file`. */
static struct binary *obtain(struct binaries *binaries, const struct mapped_file *mapped,
                             struct elf_file file)
{
	struct identity identity = identity_of(mapped, &file);
	struct counted_binary *counted;

	identity.has_debug_file = brings_debug_file(binaries, mapped, &file, &identity);
	counted = table_obtain(&binaries->by_identity, BYTES_OF(identity), sizeof(*counted));
	if (counted->owner) {
		file_image_renew(counted->binary.file.image, file.image);
		elf_file_close(&file);
		if (!counted->users)
			take_from_unused(binaries, counted);
	} else {
		counted->owner = binaries;
		counted->shared = !identity.sole_user;
		counted->binary = (struct binary){ .search = &binaries->search,
			                           .path = copy_string(mapped->path),
			                           .serial = ++binaries->serials,
			                           .is_kernel = mapped->kind == MAPPED_KERNEL,
			                           .file = file };
	}
	counted->users++;
	return &counted->binary;
}

struct binary *binaries_find(struct binaries *binaries, struct mapped_file *mapped)
{
	bool needs_no_file = mapped->kind == MAPPED_KERNEL || mapped->kind == MAPPED_GENERATED;
	struct elf_file file = { 0 };

	if (mapped->searched || mapped->kind >= MAPPED_KERNEL_SYMBOL)
		return mapped->binary;
	mapped->searched = true;
	if (mapped->kind != MAPPED_GENERATED)
		search_file(&binaries->search, mapped,
		            mapped_in_kernel(mapped->kind) ? packed_elf_open : elf_file_open,
		            &file);
	if (file.elf || needs_no_file) {
		mapped->binary = obtain(binaries, mapped, file);
		mapped->release_binary = release;
	}
	return mapped->binary;
}
