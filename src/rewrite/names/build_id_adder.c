#include "rewrite/names/build_id_adder.h"

#include "base/memory.h"
#include "machine/live_clock.h"
#include "symbols/search.h"

struct build_id_adder {
	struct stage stage;
	struct mapped_files files;
	struct search search;
	struct table paths; /* that have been mapped */
};

static int describe(struct stage *stage, const struct preamble *before)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	adder->files.preamble = stage->in;
	if (!before)
		FOR_EACH_RECORD(record, stage->in->facts.build_ids)
			mapped_files_take_build_id(&adder->files, record);
	return stage_describe(stage->next, stage->in);
}

static struct build_id find_build_id(struct search *search, const struct mapped_file *mapped)
{
	struct build_id id = mapped->build_id;
	struct elf_file file = { 0 };

	if (id.size)
		return id;
	if (mapped->kind == MAPPED_FILE) {
		if (search_file(search, mapped, &file))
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
	struct bytes key = bytes_of_string(path);

	if (table_find(&adder->files.build_ids, key) || table_find(&adder->paths, key))
		return false;
	table_obtain(&adder->paths, key, 0);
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

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	if (record_type(record) == RECORD_BUILD_ID)
		mapped_files_take_build_id(&adder->files, record);
	if (is_mapping(record) && add_for(adder, record))
		return -1;
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	mapped_files_free(&adder->files);
	table_clear(&adder->paths, NULL);
}

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .release = release };
	struct build_id_adder *adder = stage_new(&ops, sizeof(*adder), next);

	mapped_files_init(&adder->files);
	adder->search = (struct search){ .options = options, .recorded = &adder->files };
	return &adder->stage;
}
