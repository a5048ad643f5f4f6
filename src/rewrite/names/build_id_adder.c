#include "rewrite/names/build_id_adder.h"

#include "base/memory.h"
#include "machine/live_clock.h"

struct build_id_adder {
	struct stage stage;
	struct binaries binaries;
	struct table paths; /* the binary that each was first mapped as */
};

static int describe(struct stage *stage, const struct preamble *before)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	adder->binaries.preamble = stage->in;
	if (!before)
		FOR_EACH_RECORD(record, stage->in->facts.build_ids)
			binaries_note_build_id(&adder->binaries, record);
	return stage_describe(stage->next, stage->in);
}

static struct build_id find_build_id(struct binaries *binaries, struct binary *binary)
{
	const struct elf_file *file;

	if (binary->build_id.size)
		return binary->build_id;
	if (binary->kind == BINARY_FILE) {
		file = binary_file(binaries, binary);
		return file ? file->build_id : binary->build_id;
	}
	if (kernel_is_running(binaries) && recorded_on_this_host(binaries->preamble))
		return running_build_id(binary);
	if (binary->kind == BINARY_KERNEL)
		note("no build id for the kernel: the recording is not evidently of the running "
		     "one");
	return binary->build_id;
}

static int add_for(struct build_id_adder *adder, const uint8_t *record)
{
	struct binaries *binaries = &adder->binaries;
	struct mapping mapping = mapping_parse(record);
	struct binary *binary;
	struct binary **first;
	struct build_id id;

	if (!mapping.executable || mapping.anonymous || record_cpumode(record) > CPUMODE_USER)
		return 0;
	binary = binaries_for_mapping(binaries, &mapping, record_time(adder->stage.in, record));
	if ((binary->kind != BINARY_FILE && !mapping.in_kernel) ||
	    table_find(&binaries->build_ids, bytes_of_string(binary->path)))
		return 0;
	/* A build id goes by path, so it would also claim an earlier file that had the same. */
	first = table_obtain(&adder->paths, bytes_of_string(binary->path), sizeof(void *));
	if (*first)
		return 0;
	*first = binary;
	id = find_build_id(binaries, binary);
	elf_file_close(&binary->file);
	if (id.size)
		build_id_build(&adder->stage.made,
		               mapping.in_kernel ? CPUMODE_KERNEL : CPUMODE_USER, &id,
		               binary->path);
	return stage_send_made(&adder->stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	if (record_type(record) == RECORD_BUILD_ID)
		binaries_note_build_id(&adder->binaries, record);
	if (is_mapping(record) && add_for(adder, record))
		return -1;
	return stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	struct build_id_adder *adder = (struct build_id_adder *)stage;

	binaries_free(&adder->binaries);
	table_clear(&adder->paths, NULL);
}

struct stage *build_id_adder_new(struct symbol_options options, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .release = release };
	struct build_id_adder *adder = stage_new(&ops, sizeof(*adder), next);

	binaries_init(&adder->binaries, options);
	return &adder->stage;
}
