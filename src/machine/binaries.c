#include "machine/binaries.h"

#include "base/memory.h"

#include <fnmatch.h>

static const char *intern(struct binaries *binaries, const char *text)
{
	return table_intern(&binaries->names, bytes_of_string(text));
}

void binaries_init(struct binaries *binaries, struct symbol_options options)
{
	*binaries = (struct binaries){
		.options = options,
		.kernel = { .kind = BINARY_KERNEL, .path = KERNEL_NAME, .short_name = KERNEL_NAME },
	};
}

static void release_binary(void *value)
{
	struct binary *binary = value;

	symbols_free(&binary->symbols);
	elf_file_close(&binary->file);
	elf_file_close(&binary->debug);
}

void binaries_free(struct binaries *binaries)
{
	release_binary(&binaries->kernel);
	table_clear(&binaries->all, release_binary);
	table_clear(&binaries->build_ids, NULL);
	table_clear(&binaries->names, NULL);
}

/* /lib/modules/6.1/snd-pcm.ko.xz is [snd_pcm]. */
static const char *module_name(struct binaries *binaries, const char *base)
{
	const char *suffix = strstr(base, ".ko");
	const char *interned;
	char *name;

	if (!suffix)
		return base;
	name = format_string("[%.*s]", (int)(suffix - base), base);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	interned = intern(binaries, name);
	free(name);
	return interned;
}

static struct binary *obtain(struct binaries *binaries, enum binary_kind kind, const char *path,
                             const struct mapping *identity)
{
	const uint64_t key[] = {
		kind,
		(uintptr_t)intern(binaries, path),
		identity->inode,
		identity->generation,
		hash_bytes(build_id_bytes(&identity->build_id)),
	};
	struct binary *binary = table_obtain(&binaries->all, BYTES_OF(key), sizeof(*binary));

	if (binary->path)
		return binary;
	*binary = (struct binary){
		.kind = kind,
		.path = intern(binaries, path),
		.build_id = identity->build_id,
		.identified = identity->identified,
		.inode = identity->inode,
		.generation = identity->generation,
	};
	binary->short_name = basename(binary->path);
	if (kind == BINARY_MODULE)
		binary->short_name = module_name(binaries, binary->short_name);
	return binary;
}

static enum binary_kind kind_of(const struct mapping *mapping)
{
	if (mapping->in_kernel)
		return BINARY_MODULE;
	if (!fnmatch(GENERATED_CODE_PREFIX "*.map", mapping->path, FNM_PATHNAME))
		return BINARY_GENERATED;
	if (!strcmp(mapping->path, "[vdso]"))
		return BINARY_VDSO;
	return mapping->anonymous || mapping->path[0] == '[' ? BINARY_NONE : BINARY_FILE;
}

struct binary *binaries_for_mapping(struct binaries *binaries, const struct mapping *mapping,
                                    uint64_t time)
{
	struct binary *binary;

	if (mapping_is_kernel_image(mapping)) {
		binaries->reference_name = intern(binaries, mapping->path + strlen(KERNEL_NAME));
		binaries->reference_address = mapping->offset;
		if (mapping->build_id.size)
			binaries->kernel.build_id = mapping->build_id;
		return &binaries->kernel;
	}
	if (mapping->anonymous && mapping->executable) {
		char *path = generated_code_path(mapping->pid);

		binary = obtain(binaries, BINARY_GENERATED, path, &(struct mapping){ 0 });
		free(path);
		return binary;
	}
	binary = obtain(binaries, kind_of(mapping), mapping->path,
	                mapping->anonymous ? &(struct mapping){ 0 } : mapping);
	if (!binary->mapped_at && is_real_time(time))
		binary->mapped_at = time;
	return binary;
}

struct binary *binaries_for_kernel_symbol(struct binaries *binaries, const char *name)
{
	return obtain(binaries, BINARY_KERNEL_SYMBOL, name, &(struct mapping){ 0 });
}

void binaries_note_build_id(struct binaries *binaries, const uint8_t *record)
{
	const char *path = build_id_path(record);
	bool is_module = strstr(path, ".ko") || (path[0] == '[' && !starts_with(path, "[kernel."));

	if (load32(record + RECORD_HEADER_SIZE) != NO_PID &&
	    record_cpumode(record) >= CPUMODE_GUEST_KERNEL)
		return;
	if (record_cpumode(record) == CPUMODE_KERNEL && !is_module &&
	    !binaries->kernel.build_id.size) {
		binaries->kernel.build_id = build_id_parse(record);
		binaries->kernel.path = intern(binaries, path);
		if (strstr(path, "vmlinux"))
			binaries->kernel.short_name = "[kernel.vmlinux]";
	}
	*(struct build_id *)table_obtain(&binaries->build_ids, bytes_of_string(path),
	                                 sizeof(struct build_id)) = build_id_parse(record);
}

struct build_id binary_recorded_build_id(const struct binaries *binaries,
                                         const struct binary *binary)
{
	const struct build_id *listed =
		table_find(&binaries->build_ids, bytes_of_string(binary->path));

	return listed && !binary->build_id.size ? *listed : binary->build_id;
}
