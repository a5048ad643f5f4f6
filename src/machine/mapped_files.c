#include "machine/mapped_files.h"

#include "base/memory.h"

enum { RECENT_BUILD_IDS_MAX = 16384 };

static const struct mapping no_identity;

/* /lib/modules/6.1/snd-pcm.ko.xz is [snd_pcm]. */
static char *short_name_of(enum mapped_kind kind, const char *path)
{
	const char *base = base_name(path);
	const char *suffix = kind == MAPPED_MODULE ? strstr(base, ".ko") : NULL;
	char *name;

	if (!suffix)
		return copy_string(base);
	name = format_string("[%.*s]", (int)(suffix - base), base);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static void remember_recent(struct mapped_files *files, const char *path, struct build_id id)
{
	struct table *recent = &files->recent_build_ids;
	void *earlier = table_find(recent, bytes_of_string(path));

	if (earlier || table_count(recent) == RECENT_BUILD_IDS_MAX)
		table_remove(recent, earlier ? earlier : table_first(recent));
	*(struct build_id *)table_obtain(recent, bytes_of_string(path), sizeof(id)) = id;
}

/* The file keeps a copy, since the table may forget it. */
static void take_announced(struct mapped_file *file)
{
	const struct build_id *id =
		table_find(&file->owner->recent_build_ids, bytes_of_string(file->path));

	if (id) {
		file->announced = *id;
		remember_recent(file->owner, file->path, *id);
	}
}

/* `variant` tells apart files that are alike in all else. */
static struct mapped_file *obtain(struct mapped_files *files, enum mapped_kind kind,
                                  const char *path, const struct mapping *identity,
                                  uint64_t variant)
{
	const uint64_t numbers[] = { kind, variant, identity->inode, identity->generation,
		                     hash_bytes(build_id_bytes(&identity->build_id)) };
	struct buffer key = { 0 };
	struct mapped_file *file;

	buffer_add(&key, BYTES_OF(numbers));
	buffer_add_string(&key, path);
	file = table_obtain(&files->all, buffer_bytes(&key), sizeof(*file));
	buffer_free(&key);
	if (!file->references)
		*file = (struct mapped_file){
			.kind = kind,
			.path = copy_string(path),
			.path_length = strlen(path),
			.short_name = short_name_of(kind, path),
			.serial = ++files->serials,
			.build_id = identity->build_id,
			.identified = identity->identified,
			.is_jit_symbol_file = identity->is_jit_symbol_file,
			.inode = identity->inode,
			.generation = identity->generation,
			.owner = files,
		};
	if (!file->references)
		take_announced(file);
	return mapped_file_hold(file);
}

void mapped_file_drop(struct mapped_file *file)
{
	if (!file || --file->references)
		return;
	if (file->binary)
		file->release_binary(file->binary);
	mapped_file_drop(file->anonymous_code);
	if (file->owner->sample_code == file)
		file->owner->sample_code = NULL;
	code_lists_free(file->lists);
	free(file->path);
	free(file->short_name);
	table_remove(&file->owner->all, file);
}

void mapped_files_init(struct mapped_files *files)
{
	*files = (struct mapped_files){ 0 };
	files->kernel = obtain(files, MAPPED_KERNEL, KERNEL_NAME, &no_identity, 0);
}

void mapped_files_free(struct mapped_files *files)
{
	mapped_file_drop(files->kernel);
	table_clear(&files->build_ids, NULL);
	table_clear(&files->recent_build_ids, NULL);
	free(files->reference_name);
}

static enum mapped_kind kind_of(const struct mapping *mapping)
{
	if (mapping->in_kernel)
		return MAPPED_MODULE;
	if (!strcmp(mapping->path, "[vdso]"))
		return MAPPED_VDSO;
	return mapping->anonymous || mapping->path[0] == '[' ? MAPPED_DATA : MAPPED_FILE;
}

static bool is_superseded(struct mapped_file *file, uint64_t time)
{
	const struct mapped_files *files = file->owner;

	if (!file->superseded && file->kind == MAPPED_FILE && file->inode && time &&
	    files->was_rewritten)
		file->superseded = files->was_rewritten(files->rewrite_context, file, time);
	return file->superseded;
}

/* A file that is overwritten keeps its path and inode, but its next map is of another file. */
static struct mapped_file *obtain_current(struct mapped_files *files, const struct mapping *mapping,
                                          uint64_t time)
{
	enum mapped_kind kind = kind_of(mapping);
	/* Both have one name, but the vdso of a 64-bit process lies near the top of its memory. */
	bool is_32_bit = kind == MAPPED_VDSO && mapping->start <= UINT32_MAX;

	for (uint64_t edition = is_32_bit;; edition++) {
		struct mapped_file *file =
			obtain(files, kind, mapping->path,
		               mapping->anonymous ? &no_identity : mapping, edition);

		file->pid = mapping->pid;
		if (mapping->executable)
			file->code_offset = mapping->offset;
		file->is_32_bit = is_32_bit;
		if (file->references == 1)
			file->mapped_at = time;
		if (file->references == 1 || !is_superseded(file, time))
			return file;
		mapped_file_drop(file);
	}
}

struct mapped_file *mapped_files_obtain_anonymous_code(struct mapped_files *files, uint32_t pid,
                                                       uint64_t time)
{
	char *path = generated_code_path(pid);
	struct mapped_file *anonymous = obtain(files, MAPPED_GENERATED, path, &no_identity, pid);

	free(path);
	if (!anonymous->lists) {
		anonymous->lists = code_lists_new(pid);
		anonymous->pid = pid;
		anonymous->mapped_at = time;
	}
	return anonymous;
}

static struct mapped_file *obtain_for_jit(struct mapped_files *files, const struct mapping *mapping,
                                          uint64_t time)
{
	struct mapped_file *anonymous =
		mapped_files_obtain_anonymous_code(files, mapping->pid, time);
	struct mapped_file *file;

	code_lists_update(anonymous->lists, mapping, time);
	if (mapping->anonymous || !strcmp(mapping->path, anonymous->path))
		return anonymous;
	/* The variant keeps it apart from the anonymous code of a process that it is named after.
	 */
	file = obtain(files, mapping_is_jitdump(mapping) ? MAPPED_DATA : MAPPED_GENERATED,
	              mapping->path, &no_identity, BIT(32) + mapping->pid);
	mapped_file_drop(file->anonymous_code);
	file->anonymous_code = anonymous;
	return file;
}

struct mapped_file *mapped_files_obtain(struct mapped_files *files, const struct mapping *mapping,
                                        uint64_t time)
{
	time = is_real_time(time) ? time : 0;
	if (mapping_is_kernel_image(mapping)) {
		replace_string(&files->reference_name,
		               copy_string(mapping->path + strlen(KERNEL_NAME)));
		files->reference_address = mapping->offset;
		if (mapping->build_id.size)
			files->kernel->build_id = mapping->build_id;
		return mapped_file_hold(files->kernel);
	}
	files->in_mid_stream |= time != 0;
	if (mapping_is_generated_code(mapping) || mapping_is_jitdump(mapping))
		return obtain_for_jit(files, mapping, time);
	return obtain_current(files, mapping, time);
}

struct mapped_file *mapped_files_obtain_kernel_symbol(struct mapped_files *files, const char *name)
{
	return obtain(files, MAPPED_KERNEL_SYMBOL, name, &no_identity, 0);
}

void mapped_files_take_build_id(struct mapped_files *files, const uint8_t *record)
{
	const char *path = build_id_path(record);
	bool is_module = strstr(path, ".ko") || (path[0] == '[' && !starts_with(path, "[kernel."));
	struct mapped_file *kernel = files->kernel;

	if (load32(record + RECORD_HEADER_SIZE) != NO_PID &&
	    record_cpumode(record) >= CPUMODE_GUEST_KERNEL)
		return;
	if (record_cpumode(record) == CPUMODE_KERNEL && !is_module && !kernel->build_id.size) {
		kernel->build_id = build_id_parse(record);
		kernel->serial = ++files->serials;
		replace_string(&kernel->path, copy_string(path));
		kernel->path_length = strlen(path);
		if (strstr(path, "vmlinux"))
			replace_string(&kernel->short_name, copy_string("[kernel.vmlinux]"));
	}
	if (files->in_mid_stream && !table_find(&files->build_ids, bytes_of_string(path)))
		remember_recent(files, path, build_id_parse(record));
	else
		*(struct build_id *)table_obtain(&files->build_ids, bytes_of_string(path),
		                                 sizeof(struct build_id)) = build_id_parse(record);
}

struct build_id mapped_file_build_id(const struct mapped_file *file)
{
	struct bytes path = bytes_of_string(file->path);
	const struct build_id *listed = table_find(&file->owner->build_ids, path);

	if (file->build_id.size)
		return file->build_id;
	if (file->is_32_bit && table_find(&file->owner->build_ids, bytes_of_string("[vdso32]")))
		listed = table_find(&file->owner->build_ids, bytes_of_string("[vdso32]"));
	if (!listed)
		listed = table_find(&file->owner->recent_build_ids, path);
	return listed ? *listed : file->announced;
}
