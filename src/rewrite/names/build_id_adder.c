#include "rewrite/names/build_id_adder.h"

#include "base/memory.h"
#include "base/stopwatch.h"
#include "machine/live_clock.h"
#include "rewrite/names/seen_paths.h"
#include "symbols/search.h"

/* A file may be overwritten in place, so what was found of it is soon forgotten. */
enum { FOUND_LIFE_MS = 100 };

struct build_id_adder {
	struct stage stage;
	struct mapped_files files;
	struct search search;
	struct seen_paths paths; /* that have been mapped, or have a build id */

	bool stamps_maps;
	struct table found; /* build ids, by a map's inode and path */
	uint64_t found_since_ms;
};

static void take_build_id(struct build_id_adder *adder, const uint8_t *record)
{
	mapped_files_take_build_id(&adder->files, record);
	seen_paths_add(&adder->paths, build_id_path(record));
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	adder->files.preamble = stage->in;
	if (!before)
		FOR_EACH_RECORD(record, stage->in->facts.build_ids)
			take_build_id(adder, record);
	return stage_describe(stage->next, stage->in);
}

static struct build_id find_build_id(struct search *search, const struct mapped_file *mapped)
{
	struct build_id id = mapped->build_id;
	struct elf_file file = { 0 };

	if (id.size)
		return id;
	if (mapped->kind == MAPPED_FILE) {
		if (search_file(search, mapped, elf_file_open, &file))
			id = file.build_id;
		elf_file_close(&file);
		return id;
	}
	if (kernel_is_running(search->recorded) &&
	    recorded_on_this_host(search->recorded->preamble))
		return running_build_id(mapped);
	if (mapped->kind == MAPPED_KERNEL)
		note("no build id for the kernel: the recording is not evidently of the running "
		     "one");
	return id;
}

/* A build id goes by path, so it would also claim an earlier file that had the same. */
static bool claim_path(struct build_id_adder *adder, const char *path)
{
	if (!seen_paths_add(&adder->paths, path))
		return false;
	if (adder->paths.count == SEEN_PATHS_RELIABLE)
		note("more than %d different binaries were mapped; a few of the rest may get no "
		     "build id",
		     SEEN_PATHS_RELIABLE);
	return true;
}

static int add_for(struct build_id_adder *adder, const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);
	struct mapped_file *mapped;

	if (!mapping.executable || mapping.anonymous || record_cpumode(record) > CPUMODE_USER)
		return 0;
	mapped = mapped_files_obtain(&adder->files, &mapping, record_time(adder->stage.in, record));
	if ((mapped->kind == MAPPED_FILE || mapping.in_kernel) && claim_path(adder, mapped->path)) {
		struct build_id id = find_build_id(&adder->search, mapped);

		if (id.size)
			build_id_build(&adder->stage.made,
			               mapping.in_kernel ? CPUMODE_KERNEL : CPUMODE_USER, &id,
			               mapped->path);
	}
	mapped_file_drop(mapped);
	return stage_send_made(&adder->stage);
}

static struct build_id id_of_map(struct build_id_adder *adder, const uint8_t *record,
                                 const struct mapping *mapping)
{
	struct buffer *key = &adder->stage.made;
	uint64_t now = monotonic_ms();
	struct mapped_file *mapped;
	struct build_id *id;

	if (now - adder->found_since_ms > FOUND_LIFE_MS) {
		table_clear(&adder->found, NULL);
		adder->found_since_ms = now;
	}
	buffer_set(key, bytes_at(record + MMAP2_IDENTITY_AT, MMAP2_IDENTITY_SIZE));
	buffer_add_string(key, mapping->path);
	id = table_find(&adder->found, buffer_bytes(key));
	if (id)
		return *id;
	id = table_obtain(&adder->found, buffer_bytes(key), sizeof(*id));
	mapped = mapped_files_obtain(&adder->files, mapping, record_time(adder->stage.in, record));
	if (mapped->kind == MAPPED_FILE)
		*id = find_build_id(&adder->search, mapped);
	mapped_file_drop(mapped);
	return *id;
}

static int stamp(struct build_id_adder *adder, const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);
	struct buffer *made = &adder->stage.made;
	struct build_id id = { 0 };

	if (mapping.executable && !mapping.anonymous && !mapping.build_id.size)
		id = id_of_map(adder, record, &mapping);
	buffer_set(made, record_bytes(record));
	if (id.size) {
		store(made->data + 4, 2, record_misc(record) | MISC_MMAP_BUILD_ID);
		store(made->data + MMAP2_IDENTITY_AT, 4, id.size);
		memcpy(made->data + MMAP2_IDENTITY_AT + 4, id.bytes, sizeof(id.bytes));
	}
	return stage_send_made(&adder->stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	if (record_type(record) == RECORD_BUILD_ID)
		take_build_id(adder, record);
	if (adder->stamps_maps && record_type(record) == RECORD_MMAP2 &&
	    record_cpumode(record) == CPUMODE_USER)
		return stamp(adder, record);
	if (is_mapping(record) && add_for(adder, record))
		return -1;
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	mapped_files_free(&adder->files);
	seen_paths_free(&adder->paths);
	table_clear(&adder->found, NULL);
}

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .release = release };
	struct build_id_adder *adder = stage_new(&ops, sizeof(*adder), next);

	mapped_files_init(&adder->files);
	adder->search = search_new(options, &adder->files);
	return &adder->stage;
}

struct stage *build_id_stamper_new(struct stage *next)
{
	struct stage *stage = build_id_adder_new((struct symbol_options){ 0 }, next);

	((struct build_id_adder *)stage)->stamps_maps = true;
	return stage;
}
