#include "rewrite/scrub/public_records.h"

#include "base/memory.h"
#include "format/layout.h"
#include "format/stat.h"

#include <sys/mman.h>

enum { THREAD_NAME_SIZE = 16, STAT_TERMS_KNOWN = 4, NAME_KEPT_MAX = 4096 };

/* These hold nothing but numbers and thread names, which the layout table tells apart. */
static const bool is_copied[RECORD_TYPE_LIMIT] = {
	[RECORD_LOST] = true,           [RECORD_COMM] = true,
	[RECORD_EXIT] = true,           [RECORD_THROTTLE] = true,
	[RECORD_UNTHROTTLE] = true,     [RECORD_FORK] = true,
	[RECORD_READ] = true,           [RECORD_LOST_SAMPLES] = true,
	[RECORD_SWITCH] = true,         [RECORD_SWITCH_CPU_WIDE] = true,
	[RECORD_FINISHED_ROUND] = true, [RECORD_ID_INDEX] = true,
	[RECORD_THREAD_MAP] = true,     [RECORD_CPU_MAP] = true,
	[RECORD_STAT] = true,           [RECORD_STAT_ROUND] = true,
	[RECORD_FINISHED_INIT] = true,
};

static const char usual_units[] = " msec ns Joules MiB ";

/* Android's bytecode is mapped as data, but simpleperf's call chains have frames in it. */
static const char bytecode_suffixes[] = " .apk .jar .dex .odex .vdex ";

struct copier {
	struct layout_visitor visitor;
	struct scrubbing *scrubbing;
	const uint8_t *record;
	struct buffer *out;
	size_t start;
};

static void copy_item(struct layout_visitor *visitor, const struct item *item, struct bytes bytes)
{
	struct copier *copier = (struct copier *)visitor;
	struct buffer *out = copier->out;
	size_t end = copier->start + (size_t)(bytes.data - copier->record);

	buffer_add_zeros(out, end - MIN(end, out->size));
	if (item->kind == ITEM_TIME) {
		buffer_add_u64(out, public_time(copier->scrubbing, load64(bytes.data)));
	} else if (item->kind <= ITEM_LAST_NUMBER) {
		buffer_add(out, bytes);
	} else if (item->kind == ITEM_THREAD_NAME) {
		char *name = copy_substring((const char *)bytes.data,
		                            MIN(bytes.size, THREAD_NAME_SIZE - 1));
		const char *public = *name ? stand_in_for(copier->scrubbing->mover.stand_ins,
		                                          STAND_IN_THREAD, name)
		                                     ->name
		                           : "";
		size_t length = strnlen(public, THREAD_NAME_SIZE - 1);

		buffer_add(out, bytes_at(public, length));
		buffer_add_zeros(out, THREAD_NAME_SIZE - length);
		free(name);
	}
}

static void end_with_trailer(struct scrubbing *scrubbing, const uint8_t *record, size_t start,
                             struct buffer *out)
{
	struct location location = record_locate(scrubbing->recorded, record);

	record_pad(out, start);
	if (location.trailer.size) {
		const uint8_t *from_end = location.event->plan.from_end;
		uint8_t *end = buffer_extend(out, location.trailer.size) + location.trailer.size;

		for (enum sample_part part = 0; part < PART_COUNT; part++)
			if (from_end[part])
				store(end - from_end[part], 8,
				      public_word(
					      scrubbing, part,
					      record_word(scrubbing->recorded, record, part, 0)));
	}
	record_end(out, start);
}

/* Whatever the layout does not name becomes zeros, or is cut off. */
static void add_copy(struct scrubbing *scrubbing, const uint8_t *record, struct buffer *out)
{
	struct location location = record_locate(scrubbing->recorded, record);
	struct copier copier = {
		.visitor.value = copy_item,
		.scrubbing = scrubbing,
		.record = record,
		.out = out,
		.start = record_begin(out, record_type(record), record_misc(record) & MISC_KNOWN),
	};

	record_walk(record, location.body_end,
	            location.event ? location.event->attr.read_format : 0, &copier.visitor);
	end_with_trailer(scrubbing, record, copier.start, out);
}

/* Without a build id, perf would name the code after the reader's own kernel. */
static void add_false_build_id(bool *has_id, enum cpumode mode, const char *path,
                               struct buffer *out)
{
	static const struct build_id neutral = { sizeof(neutral.bytes), { 0x5c } };

	if (!*has_id)
		build_id_build(out, mode, &neutral, path);
	*has_id = true;
}

static void add_file_identity(const struct mapping *mapping, bool has_id, struct buffer *out)
{
	struct bytes id = has_id ? build_id_bytes(&mapping->build_id) : bytes_at(NULL, 0);

	buffer_add_u32(out, id.size);
	buffer_add(out, id);
	buffer_add_zeros(out, sizeof(mapping->build_id.bytes) - id.size);
	buffer_add_u32(out, PROT_READ | PROT_EXEC);
	buffer_add_u32(out, MAP_PRIVATE);
}

static void add_mapping(struct scrubbing *scrubbing, const uint8_t *record, struct buffer *out)
{
	struct mapping mapping = mapping_parse(record);
	struct machine *machine = scrubbing->machine;
	enum cpumode mode = mapping.in_kernel ? CPUMODE_KERNEL : CPUMODE_USER;
	const struct map *map = maps_find(
		mapping.in_kernel
			? &machine->kernel_maps
			: &threads_get(&machine->threads, mapping.pid, mapping.tid)->process->maps,
		mapping.start);
	struct moved_map moved = map && map->file->kind != MAPPED_DATA
	                                 ? move_map(&scrubbing->mover, map)
	                                 : (struct moved_map){ 0 };
	bool has_id = moved.kept && mapping.build_id.size;
	size_t start;

	if (!moved.length || strlen(moved.path) > NAME_KEPT_MAX)
		return;
	if (!moved.kept && map->file->kind == MAPPED_KERNEL)
		add_false_build_id(&scrubbing->kernel_has_id, mode, moved.path, out);
	if (!moved.kept && map->file->kind == MAPPED_VDSO)
		add_false_build_id(&scrubbing->vdso_has_id, mode, moved.path, out);
	start = record_begin(out, record_type(record),
	                     (uint16_t)(mode | (has_id ? MISC_MMAP_BUILD_ID : 0)));
	buffer_add_u32(out, mapping.pid);
	buffer_add_u32(out, mapping.tid);
	buffer_add_u64(out, moved.start);
	buffer_add_u64(out, moved.length);
	buffer_add_u64(out, moved.offset);
	if (record_type(record) == RECORD_MMAP2)
		add_file_identity(&mapping, has_id, out);
	buffer_add_string(out, moved.path);
	if (map->file->kind == MAPPED_KERNEL)
		buffer_add_string(out, strcmp(machine->files.reference_name, "_stext") != 0
		                               ? "_text"
		                               : "_stext");
	buffer_add_char(out, '\0');
	end_with_trailer(scrubbing, record, start, out);
}

/* No other gets its region, so it is never removed. */
static void add_kernel_symbol(struct scrubbing *scrubbing, const uint8_t *record,
                              struct buffer *out)
{
	enum { KSYMBOL_TYPE_BPF = 1 };
	const struct map *map =
		maps_find(&scrubbing->machine->kernel_maps, kernel_symbol_parse(record).start);
	struct moved_map moved;
	size_t start;

	if (!map || map->file->kind != MAPPED_KERNEL_SYMBOL ||
	    strlen(map->file->path) > NAME_KEPT_MAX)
		return;
	moved = move_map(&scrubbing->mover, map);
	start = record_begin(out, RECORD_KSYMBOL, 0);
	buffer_add_u64(out, moved.start);
	buffer_add_u32(out, moved.length);
	buffer_add_u32(out, KSYMBOL_TYPE_BPF);
	record_add_string(out, start, moved.path);
	end_with_trailer(scrubbing, record, start, out);
}

static void add_build_id(const struct scrubbing *scrubbing, const uint8_t *record,
                         struct buffer *out)
{
	struct build_id id = build_id_parse(record);
	const char *path = build_id_path(record);

	/* Its path may be that of a vmlinux. */
	if (!strcmp(path, scrubbing->machine->files.kernel->path))
		path = KERNEL_NAME;
	if (stand_ins_keep(scrubbing->mover.stand_ins, path) && strlen(path) <= NAME_KEPT_MAX)
		build_id_build(out, record_cpumode(record), &id, path);
}

static void add_stat_config(const uint8_t *record, struct buffer *out)
{
	struct cursor terms = { .rest = bytes_from(record_bytes(record), RECORD_HEADER_SIZE) };
	size_t start = record_begin(out, RECORD_STAT_CONFIG, 0);
	uint64_t kept = 0;

	buffer_add_u64(out, 0);
	for (uint64_t left = cursor_u64(&terms); left; left--) {
		struct bytes term = cursor_take(&terms, 16);

		if (load64(term.data) < STAT_TERMS_KNOWN) {
			buffer_add(out, term);
			kept++;
		}
	}
	store(out->data + start + RECORD_HEADER_SIZE, 8, kept);
	record_end(out, start);
}

static bool is_public_update(const uint8_t *record)
{
	return is_update(record, UPDATE_SCALE) || is_update(record, UPDATE_CPUS);
}

static bool maps_code(const uint8_t *record)
{
	struct mapping mapping = mapping_parse(record);
	const char *suffix = strrchr(mapping.path, '.');

	return mapping.executable || mapping.is_jit_symbol_file ||
	       (suffix && is_listed(bytecode_suffixes, bytes_of_string(suffix)));
}

void public_record_add(struct scrubbing *scrubbing, const uint8_t *record, struct buffer *out)
{
	uint32_t type = record_type(record);
	bool is_host = record_cpumode(record) < CPUMODE_GUEST_KERNEL;

	if ((type < RECORD_TYPE_LIMIT && is_copied[type]) || is_public_update(record))
		add_copy(scrubbing, record, out);
	else if (is_mapping(record) && is_host && maps_code(record))
		add_mapping(scrubbing, record, out);
	else if (type == RECORD_KSYMBOL && is_host)
		add_kernel_symbol(scrubbing, record, out);
	else if (type == RECORD_BUILD_ID && is_host)
		add_build_id(scrubbing, record, out);
	else if (type == RECORD_STAT_CONFIG)
		add_stat_config(record, out);
	else if (is_update(record, UPDATE_UNIT) &&
	         is_listed(usual_units, bytes_of_string(update_text(record))))
		update_build(out, UPDATE_UNIT, record_id(scrubbing->recorded, record),
		             bytes_of_string(update_text(record)));
}
