#include "format/bodies.h"

#include "base/memory.h"

#include <sys/mman.h>

const uint8_t finished_round_record[RECORD_HEADER_SIZE] = {
	RECORD_FINISHED_ROUND, 0, 0, 0, 0, 0, RECORD_HEADER_SIZE, 0,
};

uint64_t lost_count(const uint8_t *record)
{
	if (record_type(record) == RECORD_LOST)
		return load64(record + 16);
	return record_misc(record) & MISC_LOST_ON_PURPOSE ? 0 : load64(record + 8);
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
	return build_id_from(
		bytes_at(record + 12, record_misc(record) & MISC_BUILD_ID_SIZE ? record[32] : 20));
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

		mapping.executable = load32(record + 64) & PROT_EXEC;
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

char *generated_code_path(uint32_t pid)
{
	return format_string(GENERATED_CODE_PREFIX "%d.map", (int)pid);
}

struct kernel_symbol kernel_symbol_parse(const uint8_t *record)
{
	return (struct kernel_symbol){
		.start = load64(record + 8),
		.length = load32(record + 16),
		.removed = load16(record + 22) & 1,
		.name = (const char *)record + 24,
	};
}

size_t exact_body_end(const uint8_t *record)
{
	size_t size = record_size(record);

	switch (record_type(record)) {
	case RECORD_KSYMBOL:
		return align_up(
			24 + bytes_before_nul(bytes_from(record_bytes(record), 24)).size + 1, 8);
	case RECORD_BPF_EVENT:
		return 24;
	case RECORD_TEXT_POKE:
		return size < 20 ? 0 : align_up(20u + load16(record + 16) + load16(record + 18), 8);
	default:
		return 0;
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
	uint64_t shift = load64(record + 8);
	uint64_t multiplier = load64(record + 16);
	bool extended = record_size(record) >= 56;

	if (!multiplier || shift > 63 || (extended && !record[48]))
		return false;
	if (extended && record[49]) {
		uint64_t base = load64(record + 32);

		cycles = base + ((cycles - base) & load64(record + 40));
	}
	*time = load64(record + 24) + (uint64_t)((unsigned __int128)cycles * multiplier >> shift);
	return true;
}
