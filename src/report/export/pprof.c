#include "report/export/pprof.h"

#include "base/id_table.h"
#include "base/memory.h"
#include "base/text.h"
#include "query/event_kind.h"
#include "report/export/labels.h"
#include "report/export/protobuf.h"

/* Field numbers, from proto/profile.proto in github.com/google/pprof. */
/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
       PROFILE_DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { ENTRY_LOCATIONS = 1, ENTRY_VALUES, ENTRY_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_PATH, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINED };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_FIRST_LINE };
/* clang-format on */

enum { PAGE_MASK = 4095, MAPPING_SPACING_BITS = 40 };

/* What tells one of pprof's samples from another. */
struct entry_key {
	uint32_t stack;
	uint32_t series;
	uint32_t comm;
	uint32_t pid;
	uint32_t tid;
};

struct entry {
	uint64_t records;
	uint64_t weight;
};

struct pprof {
	struct exporter exporter;
	struct id_table keys;
	struct entry *entries; /* by the id of their key */
	size_t entry_count;
	uint64_t last_record;
};

/* The part of a module that frames lie in. */
struct extent {
	uint64_t first;
	uint64_t last;
	uint64_t records;
	bool used;
	bool has_lines;
};

/* A location: a frame, and those that are inlined into it. */
struct numbered_location {
	uint64_t id;
	size_t depth;
};

struct writer {
	struct exporter *exporter;
	struct stacks *stacks;
	struct packer *packer;
	struct buffer message; /* a field of the profile, while it is built */
	struct buffer inner;   /* a field of that */
	struct table functions;
	struct table locations;
	struct numbered_location **latest; /* a cache, by the id of the innermost frame */
	struct extent *extents;            /* by module id */
	size_t *columns;                   /* the series, in the order of their events */
};

static int take_sample(struct exporter *exporter, const struct sample *sample, uint32_t series)
{
	struct pprof *pprof = (struct pprof *)exporter;
	const struct entry_key key = { sample->stack->id, series, sample->comm->id, sample->pid,
		                       sample->tid };
	uint32_t id = id_table_obtain(&pprof->keys, BYTES_OF(key));
	struct entry *entry = id < pprof->entry_count ? &pprof->entries[id]
	                                              : APPEND(pprof->entries, pprof->entry_count);

	/* A sample that reads a group of counters comes once for each, and is counted once. */
	entry->records += pprof->last_record != exporter->profile.sample_records;
	pprof->last_record = exporter->profile.sample_records;
	entry->weight += sample->weight;
	return 0;
}

/* The string table is "", and then the interned names. */
static uint64_t name_index(const struct name *name)
{
	return name ? name->id + 1 : 0;
}

static uint64_t text_index(struct writer *writer, const char *text)
{
	return name_index(stacks_intern_name(writer->stacks, text));
}

static void send_message(struct writer *writer, unsigned field, struct buffer *message)
{
	proto_move(&writer->packer->pending, field, message);
	packer_spill(writer->packer);
}

static uint64_t function_id(struct writer *writer, const struct frame *frame)
{
	const struct name *name = intern_label(writer->stacks, frame);
	/* pprof shortens a C++ name if the system's name is the same. */
	const uint64_t key[] = { name_index(name),
		                 frame->linkage_name == name ? 0 : name_index(frame->linkage_name),
		                 name_index(frame->file), frame->first_line };
	uint64_t *id = table_obtain(&writer->functions, BYTES_OF(key), sizeof(*id));

	if (!*id)
		*id = table_count(&writer->functions);
	return *id;
}

static void write_functions(struct writer *writer)
{
	TABLE_FOR_EACH(uint64_t, id, &writer->functions) {
		const uint64_t *key = (const uint64_t *)table_key(id).data;

		proto_add_number(&writer->message, FUNCTION_ID, *id);
		for (unsigned field = FUNCTION_NAME; field <= FUNCTION_FIRST_LINE; field++)
			proto_add_number(&writer->message, field, key[field - FUNCTION_NAME]);
		send_message(writer, PROFILE_FUNCTION, &writer->message);
	}
}

/* Each process loads a file elsewhere, so that its samples add up only at a made-up address. */
static uint64_t load_address(const struct module *module)
{
	return module && module->kind == MAPPED_FILE
	               ? (uint64_t)(module->id + 1) << MAPPING_SPACING_BITS
	               : 0;
}

static void write_locations(struct writer *writer)
{
	TABLE_FOR_EACH(struct numbered_location, location, &writer->locations) {
		const uint32_t *ids = (const uint32_t *)table_key(location).data;
		const struct frame *innermost = writer->stacks->frames[ids[0]];

		proto_add_number(&writer->message, LOCATION_ID, location->id);
		if (innermost->module)
			proto_add_number(&writer->message, LOCATION_MAPPING,
			                 innermost->module->id + 1);
		proto_add_number(&writer->message, LOCATION_ADDRESS,
		                 load_address(innermost->module) + innermost->offset);
		for (size_t i = 0; i < location->depth; i++) {
			const struct frame *frame = writer->stacks->frames[ids[i]];

			proto_add_number(&writer->inner, LINE_FUNCTION, function_id(writer, frame));
			proto_add_number(&writer->inner, LINE_NUMBER, frame->line);
			proto_move(&writer->message, LOCATION_LINE, &writer->inner);
		}
		send_message(writer, PROFILE_LOCATION, &writer->message);
	}
}

static uint64_t location_id(struct writer *writer, const uint32_t *ids, size_t depth)
{
	const struct bytes key = bytes_at(ids, depth * sizeof(*ids));
	struct numbered_location **latest = &writer->latest[ids[0]];

	if (!*latest || (*latest)->depth != depth ||
	    (depth > 1 && !bytes_equal(table_key(*latest), key))) {
		*latest = table_obtain(&writer->locations, key, sizeof(**latest));
		if (!(*latest)->id)
			**latest = (struct numbered_location){ table_count(&writer->locations),
				                               depth };
	}
	return (*latest)->id;
}

static void add_locations(struct writer *writer, const struct stack *stack, uint64_t records)
{
	for (size_t start = 0, end; start < stack->depth; start = end) {
		const struct module *module = stack_frame(writer->stacks, stack, start)->module;

		for (end = start + 1;
		     end < stack->depth && stack_frame(writer->stacks, stack, end - 1)->inlined;)
			end++;
		proto_add_varint(&writer->inner,
		                 location_id(writer, stack->frames + start, end - start));
		if (module)
			writer->extents[module->id].records += records;
	}
	proto_move(&writer->message, ENTRY_LOCATIONS, &writer->inner);
}

static void add_label(struct writer *writer, uint64_t key, unsigned field, uint64_t value)
{
	proto_add_number(&writer->inner, LABEL_KEY, key);
	proto_add_number(&writer->inner, field, value);
	proto_move(&writer->message, ENTRY_LABEL, &writer->inner);
}

static void write_entries(struct writer *writer, const struct pprof *pprof)
{
	const uint64_t thread = text_index(writer, "thread");
	const uint64_t pid = text_index(writer, "pid");
	const uint64_t tid = text_index(writer, "tid");

	for (uint32_t id = 0; id < pprof->entry_count; id++) {
		const struct entry_key *key =
			(const struct entry_key *)id_table_key(&pprof->keys, id).data;
		const struct entry *entry = &pprof->entries[id];

		add_locations(writer, writer->stacks->all[key->stack], entry->records);
		proto_add_varint(&writer->inner, entry->records);
		for (size_t i = 0; i < writer->exporter->series_count; i++)
			proto_add_varint(&writer->inner,
			                 writer->columns[i] == key->series ? entry->weight : 0);
		proto_move(&writer->message, ENTRY_VALUES, &writer->inner);
		add_label(writer, thread, LABEL_TEXT, name_index(writer->stacks->names[key->comm]));
		add_label(writer, pid, LABEL_NUMBER, (uint64_t)(int32_t)key->pid);
		add_label(writer, tid, LABEL_NUMBER, (uint64_t)(int32_t)key->tid);
		send_message(writer, PROFILE_SAMPLE, &writer->message);
	}
}

static void measure_extents(struct writer *writer)
{
	for (size_t id = 0; id < writer->stacks->frame_count; id++) {
		const struct frame *frame = writer->stacks->frames[id];
		struct extent *extent;

		if (!frame->module)
			continue;
		extent = &writer->extents[frame->module->id];
		extent->first = extent->used ? MIN(extent->first, frame->offset) : frame->offset;
		extent->last = MAX(extent->last, frame->offset);
		extent->has_lines |= frame->line != 0;
		extent->used = true;
	}
}

static void write_mapping(struct writer *writer, const struct module *module)
{
	const struct extent *extent = &writer->extents[module->id];
	uint64_t first = extent->first & ~(uint64_t)PAGE_MASK;
	struct buffer *message = &writer->message;

	proto_add_number(message, MAPPING_ID, module->id + 1);
	proto_add_number(message, MAPPING_START, load_address(module) + first);
	proto_add_number(message, MAPPING_LIMIT,
	                 load_address(module) + (extent->last | PAGE_MASK) + 1);
	proto_add_number(message, MAPPING_OFFSET, first);
	proto_add_number(message, MAPPING_PATH, name_index(module->path));
	if (module->build_id.size) {
		text_add_hex_bytes(&writer->inner, build_id_bytes(&module->build_id));
		proto_add_number(message, MAPPING_BUILD_ID,
		                 text_index(writer, buffer_string(&writer->inner)));
		writer->inner.size = 0;
	}
	/* This keeps pprof from looking for the binary. */
	proto_add_number(message, MAPPING_HAS_FUNCTIONS, true);
	proto_add_number(message, MAPPING_HAS_FILES, extent->has_lines);
	proto_add_number(message, MAPPING_HAS_LINES, extent->has_lines);
	proto_add_number(message, MAPPING_HAS_INLINED,
	                 extent->has_lines && !writer->exporter->options.symbols.no_inline);
	send_message(writer, PROFILE_MAPPING, message);
}

static bool is_likelier_program(const struct writer *writer, const struct module *a,
                                const struct module *b)
{
	bool a_is_library = strstr(a->short_name->text, ".so");
	bool b_is_library = strstr(b->short_name->text, ".so");

	return a_is_library == b_is_library
	               ? writer->extents[a->id].records > writer->extents[b->id].records
	               : b_is_library;
}

/* Readers take the first mapping for the program. */
static void write_mappings(struct writer *writer)
{
	const struct stacks *stacks = writer->stacks;
	const struct module *program = NULL;

	measure_extents(writer);
	for (size_t id = 0; id < stacks->module_count; id++) {
		const struct module *module = stacks->modules[id];

		if (module->kind == MAPPED_FILE &&
		    (!program || is_likelier_program(writer, module, program)))
			program = module;
	}
	if (program)
		write_mapping(writer, program);
	for (size_t id = 0; id < stacks->module_count; id++)
		if (stacks->modules[id] != program)
			write_mapping(writer, stacks->modules[id]);
}

static void write_type(struct writer *writer, unsigned field, const char *name, bool is_time)
{
	proto_add_number(&writer->message, TYPE_NAME, text_index(writer, name));
	proto_add_number(&writer->message, TYPE_UNIT,
	                 text_index(writer, is_time ? "nanoseconds" : "count"));
	send_message(writer, field, &writer->message);
}

static int compare_columns(const void *a, const void *b, void *series)
{
	return COMPARE(((struct series *)series)[*(const size_t *)a].event,
	               ((struct series *)series)[*(const size_t *)b].event);
}

static void write_types(struct writer *writer)
{
	const struct exporter *exporter = writer->exporter;

	for (size_t i = 0; i < exporter->series_count; i++)
		writer->columns[i] = i;
	qsort_r(writer->columns, exporter->series_count, sizeof(size_t), compare_columns,
	        exporter->series);
	write_type(writer, PROFILE_SAMPLE_TYPE, "samples", false);
	for (size_t i = 0; i < exporter->series_count; i++)
		write_type(writer, PROFILE_SAMPLE_TYPE,
		           series_event(exporter, writer->columns[i])->name,
		           series_counts_time(exporter, writer->columns[i]));
}

/* The period is the first event's mean. Services know a CPU profile by the period type "cpu". */
static void write_facts(struct writer *writer)
{
	const struct exporter *exporter = writer->exporter;
	const struct series *series = &exporter->series[writer->columns[0]];
	const struct event *event = series_event(exporter, writer->columns[0]);
	bool is_time = series_counts_time(exporter, writer->columns[0]);
	struct buffer *profile = &writer->packer->pending;

	write_type(writer, PROFILE_PERIOD_TYPE,
	           is_time && event_counts_cpu_time(event) ? "cpu" : event->name, is_time);
	proto_add_number(profile, PROFILE_PERIOD, series->weight / series->samples);
	proto_add_number(profile, PROFILE_DEFAULT_TYPE, text_index(writer, event->name));
	proto_add_number(profile, PROFILE_TIME, exporter_start_date(exporter));
	proto_add_number(profile, PROFILE_DURATION, exporter->last_time - exporter->first_time);
}

static void write_strings(struct writer *writer)
{
	send_message(writer, PROFILE_STRING, &writer->message);
	for (size_t id = 0; id < writer->stacks->name_count; id++) {
		text_add_escaped(&writer->message, bytes_of_string(writer->stacks->names[id]->text),
		                 "");
		send_message(writer, PROFILE_STRING, &writer->message);
	}
}

static int write_profile(struct exporter *exporter, struct packer *packer)
{
	struct stacks *stacks = &exporter->profile.stacks;
	struct writer writer = {
		.exporter = exporter,
		.stacks = stacks,
		.packer = packer,
		.latest = alloc_zeroed(stacks->frame_count, sizeof(struct numbered_location *)),
		.extents = alloc_zeroed(stacks->module_count, sizeof(*writer.extents)),
		.columns = alloc_zeroed(exporter->series_count, sizeof(*writer.columns)),
	};

	write_types(&writer);
	write_entries(&writer, (struct pprof *)exporter);
	write_mappings(&writer);
	write_locations(&writer);
	write_functions(&writer);
	write_facts(&writer);
	write_strings(&writer);

	buffer_free(&writer.message);
	buffer_free(&writer.inner);
	table_clear(&writer.functions, NULL);
	table_clear(&writer.locations, NULL);
	free(writer.latest);
	free(writer.extents);
	free(writer.columns);
	return 0;
}

static void release(struct exporter *exporter)
{
	id_table_free(&((struct pprof *)exporter)->keys);
	free(((struct pprof *)exporter)->entries);
}

const struct export_format pprof_format = {
	.size = sizeof(struct pprof),
	.detail = FRAMES_BY_ADDRESS,
	.sample = take_sample,
	.write = write_profile,
	.release = release,
};
