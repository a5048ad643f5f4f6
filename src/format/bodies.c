#include "format/bodies.h"

#include "base/memory.h"
#include "format/layout.h"

#include <sys/mman.h>

const uint8_t finished_round_record[RECORD_HEADER_SIZE] = {
	RECORD_FINISHED_ROUND, 0, 0, 0, 0, 0, RECORD_HEADER_SIZE, 0,
};

uint64_t lost_count(const uint8_t *record)
{
	if (record_type(record) != RECORD_LOST && record_misc(record) & MISC_LOST_ON_PURPOSE)
		return 0;
	return record_number(record, "lost");
}

void losses_add(struct losses *losses, const uint8_t *record)
{
	if (record_type(record) == RECORD_LOST)
		losses->records += lost_count(record);
	else if (record_type(record) == RECORD_LOST_SAMPLES)
		losses->samples += lost_count(record);
}

struct build_id build_id_from(struct bytes bytes)
{
	struct build_id id = { .size = (uint8_t)MIN(bytes.size, sizeof(id.bytes)) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id build_id_parse(const uint8_t *record)
{
	struct bytes id = record_item(record, "build_id");

	/* The byte after it may say how much of it counts. */
	if (record_misc(record) & MISC_BUILD_ID_SIZE)
		id.size = id.data[id.size];
	return build_id_from(id);
}

/*
 * The path starts in mid-word. perf needs only its NUL, but quipper, the reader inside
 * perf_to_profile and AutoFDO, refuses the record unless the path alone fills whole words.
 */
const uint8_t *build_id_end(struct buffer *out, size_t start, struct bytes path)
{
	buffer_add(out, path);
	buffer_add_zeros(out, align_up(path.size + 1, 8) - path.size);
	return record_end(out, start);
}

const uint8_t *build_id_build(struct buffer *out, enum cpumode mode, const struct build_id *id,
                              const char *path)
{
	size_t start = record_begin(out, RECORD_BUILD_ID, (uint16_t)(mode | MISC_BUILD_ID_SIZE));

	buffer_add_u32(out, NO_PID);
	buffer_add(out, BYTES_OF(id->bytes));
	buffer_add_u32(out, id->size);
	return build_id_end(out, start, bytes_of_string(path));
}

enum { PROT_SIMPLEPERF_JIT = 0x4000 };

static bool names_anonymous_memory(const char *path)
{
	static const char *const prefixes[] = {
		"//anon", "/dev/zero", "/anon_hugepage", "[stack", "/SYSV", "[heap]",
	};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return false;
}

/* By offsets and not by the table: a system-wide recording has millions of these. */
struct mapping mapping_parse(const uint8_t *record)
{
	const uint8_t *identity = record + MMAP2_IDENTITY_AT;
	struct mapping mapping = {
		.pid = body_pid(record),
		.tid = body_tid(record),
		.start = load64(record + MMAP_START_AT),
		.length = load64(record + 24),
		.offset = load64(record + MMAP_OFFSET_AT),
		.path = (const char *)identity,
		.path_at = record_type(record) == RECORD_MMAP2 ? MMAP2_PATH_AT : MMAP2_IDENTITY_AT,
		.in_kernel = record_cpumode(record) == CPUMODE_KERNEL,
		.executable = !(record_misc(record) & MISC_MMAP_DATA),
		.identified = record_type(record) == RECORD_MMAP2,
	};

	if (mapping.identified) {
		struct cursor path = { .rest = bytes_from(record_bytes(record), MMAP2_PATH_AT) };

		/* perf leaves the protection of the kernel's maps at 0. */
		mapping.executable = mapping.in_kernel || load32(record + 64) & PROT_EXEC;
		mapping.is_jit_symbol_file = load32(record + 64) & PROT_SIMPLEPERF_JIT;
		mapping.anonymous = load32(record + 68) & MAP_HUGETLB;
		mapping.path = cursor_c_string(&path);
		if (record_misc(record) & MISC_MMAP_BUILD_ID) {
			mapping.build_id = build_id_from(bytes_at(identity + 4, identity[0]));
		} else {
			mapping.inode = load64(identity + 8);
			mapping.generation = load64(identity + 16);
		}
	}
	mapping.anonymous |= names_anonymous_memory(mapping.path);
	return mapping;
}

bool mapping_is_kernel_image(const struct mapping *mapping)
{
	return mapping->in_kernel && starts_with(mapping->path, KERNEL_NAME);
}

bool maps_kernel_image(const uint8_t *record)
{
	struct mapping mapping;

	if (!is_mapping(record))
		return false;
	mapping = mapping_parse(record);
	return mapping_is_kernel_image(&mapping);
}

char *generated_code_path(uint32_t pid)
{
	return format_string(GENERATED_CODE_PREFIX "%d.map", (int)pid);
}

struct kernel_symbol kernel_symbol_parse(const uint8_t *record)
{
	return (struct kernel_symbol){
		.start = record_number(record, "addr"),
		.length = (uint32_t)record_number(record, "len"),
		.removed = record_number(record, "flags") & 1,
		.name = (const char *)record_item(record, "name").data,
	};
}

/* By offsets: the table can only be walked once this is known. */
size_t exact_body_end(const uint8_t *record)
{
	size_t size = record_size(record);

	switch (record_type(record)) {
	case RECORD_KSYMBOL:
		return align_up(
			24 + bytes_before_nul(bytes_from(record_bytes(record), 24)).size + 1, 8);
	case RECORD_BPF_EVENT:
		return 24;
	default:
		return size < 20 ? 0 : align_up(20u + load16(record + 16) + load16(record + 18), 8);
	}
}

const uint8_t *update_build(struct buffer *out, enum update_kind kind, uint64_t id,
                            struct bytes value)
{
	size_t start = record_begin(out, RECORD_EVENT_UPDATE, 0);

	buffer_add_u64(out, kind);
	buffer_add_u64(out, id);
	buffer_add(out, bytes_at(value.data, MIN(value.size, EVENT_NAME_MAX)));
	buffer_add_zeros(out, kind != UPDATE_SCALE);
	return record_end(out, start);
}

struct id_index_entry id_index_entry(const uint8_t *record, size_t index)
{
	struct id_index_entry entry;

	memcpy(&entry, record + 16 + index * sizeof(entry), sizeof(entry));
	return entry;
}

bool time_conv_apply(const uint8_t *record, uint64_t cycles, uint64_t *time)
{
	uint64_t shift = record_number(record, "time_shift");
	uint64_t multiplier = record_number(record, "time_mult");
	struct bytes is_usable = record_item(record, "cap_user_time_zero");

	/* An old perf has no such flag, and writes the record only if it is usable. */
	if (!multiplier || shift > 63 || (is_usable.size && !is_usable.data[0]))
		return false;
	if (record_number(record, "cap_user_time_short")) {
		uint64_t base = record_number(record, "time_cycles");

		cycles = base + ((cycles - base) & record_number(record, "time_mask"));
	}
	*time = record_number(record, "time_zero") +
	        (uint64_t)((unsigned __int128)cycles * multiplier >> shift);
	return true;
}
