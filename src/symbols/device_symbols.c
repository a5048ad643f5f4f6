#include "symbols/device_symbols.h"

enum simpleperf_file_type { TYPE_KERNEL, TYPE_MODULE, TYPE_ELF, TYPE_DEX, TYPE_SYMBOL_MAP };

/* The fields of simpleperf's protocol buffer for a file, and of the messages in it. */
enum { FILE_PATH = 1, FILE_TYPE, FILE_FIRST_ADDRESS, FILE_SYMBOL, FILE_DEX, FILE_ELF, FILE_MODULE };
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE, SYMBOL_NAME };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, MESSAGE_FIELDS = 8 };

#define NO_OFFSET UINT64_MAX

static struct device_file *obtain_file(struct device_symbols *device, struct bytes path)
{
	struct device_file *file =
		table_obtain(&device->files, bytes_before_nul(path), sizeof(*file));

	if (!file->number)
		file->number = (uint32_t)table_count(&device->files);
	return file;
}

static void add_symbol(struct device_symbols *device, struct device_file *file, uint64_t start,
                       uint64_t size, struct bytes name)
{
	/* Those from kallsyms may have no size. Each sampled one is listed, so it reaches the next.
	 */
	if (size || start > INT64_MAX)
		symbols_add(&file->symbols, start, size ? size : UINT32_MAX,
		            table_intern(&device->names, name), BINDING_GLOBAL)
			->is_unsized = !size;
}

/* `first_offset` is where the code at `first_address` lies. Older recordings do not say. */
static void set_addressing(struct device_file *file, uint64_t type, uint64_t first_address,
                           uint64_t first_offset)
{
	bool has_code_segment = type == TYPE_ELF || type == TYPE_MODULE;

	file->addressing = type == TYPE_KERNEL || type == TYPE_SYMBOL_MAP  ? BY_ADDRESS
	                   : type == TYPE_ELF && first_offset == NO_OFFSET ? BY_DISTANCE_INTO_MAP
	                                                                   : BY_FILE_OFFSET;
	file->bias = has_code_segment
	                     ? first_address - (first_offset == NO_OFFSET ? 0 : first_offset)
	                     : 0;
}

static void read_plain_entry(struct device_symbols *device, struct bytes entry)
{
	struct cursor cursor = { .rest = entry };
	struct device_file *file = obtain_file(device, bytes_of_string(cursor_c_string(&cursor)));
	uint32_t type = cursor_u32(&cursor);
	uint64_t first_address = cursor_u64(&cursor);

	for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--) {
		uint64_t start = cursor_u64(&cursor);
		uint32_t size = cursor_u32(&cursor);

		add_symbol(device, file, start, size, bytes_of_string(cursor_c_string(&cursor)));
	}
	set_addressing(file, type, first_address,
	               cursor.rest.size >= 8 ? cursor_u64(&cursor) : NO_OFFSET);
}

static uint64_t take_varint(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = cursor_number(cursor, 1);

		value |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			break;
	}
	return value;
}

/* Of one that holds bytes, `number` is their length. */
struct field {
	uint64_t tag;
	uint64_t number;
	struct bytes bytes;
};

static bool take_field(struct cursor *cursor, struct field *field)
{
	uint64_t key = take_varint(cursor);

	*field = (struct field){ .tag = key >> 3, .number = take_varint(cursor) };
	if ((key & 7) == WIRE_BYTES)
		field->bytes = cursor_take(cursor, field->number);
	return !cursor->overrun && ((key & 7) == WIRE_NUMBER || (key & 7) == WIRE_BYTES);
}

/* The last field with each tag. */
struct message {
	struct field fields[MESSAGE_FIELDS];
};

static struct message read_message(struct bytes bytes)
{
	struct cursor cursor = { .rest = bytes };
	struct message message = { 0 };

	for (struct field field; take_field(&cursor, &field);)
		if (field.tag < MESSAGE_FIELDS)
			message.fields[field.tag] = field;
	return message;
}

static void read_protobuf_entry(struct device_symbols *device, struct bytes entry)
{
	struct message message = read_message(entry);
	struct device_file *file = obtain_file(device, message.fields[FILE_PATH].bytes);
	uint64_t type = message.fields[FILE_TYPE].number;
	const struct field *details = &message.fields[type == TYPE_MODULE ? FILE_MODULE : FILE_ELF];
	struct cursor cursor = { .rest = entry };

	set_addressing(file, type, message.fields[FILE_FIRST_ADDRESS].number,
	               details->tag ? read_message(details->bytes).fields[1].number : NO_OFFSET);
	for (struct field field; take_field(&cursor, &field);) {
		struct message symbol;

		if (field.tag != FILE_SYMBOL)
			continue;
		symbol = read_message(field.bytes);
		add_symbol(device, file, symbol.fields[SYMBOL_ADDRESS].number,
		           symbol.fields[SYMBOL_SIZE].number, symbol.fields[SYMBOL_NAME].bytes);
	}
}

static struct bytes take_counted(struct cursor *cursor)
{
	return cursor_take(cursor, cursor_u32(cursor));
}

static void read_simpleperf(struct device_symbols *device, struct bytes feature,
                            void (*read_entry)(struct device_symbols *device, struct bytes entry))
{
	for (struct cursor cursor = { .rest = feature }; cursor.rest.size;)
		read_entry(device, take_counted(&cursor));
}

static void read_hiperf_entry(struct device_symbols *device, struct cursor *cursor)
{
	struct device_file *file = obtain_file(device, take_counted(cursor));
	uint32_t type = cursor_u32(cursor);
	uint64_t first_address = cursor_u64(cursor);
	uint64_t first_offset = cursor_u64(cursor);

	/* Only the first two types have simpleperf's numbers in every version. */
	set_addressing(file, type > TYPE_MODULE ? TYPE_ELF : type,
	               type == TYPE_MODULE ? 0 : first_address,
	               type == TYPE_MODULE ? 0 : first_offset);
	take_counted(cursor); /* the build id */
	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		/* Its devices are ARM ones, where the lowest bit only marks Thumb code. */
		uint64_t start = cursor_u64(cursor) & ~(uint64_t)1;
		uint32_t size = cursor_u32(cursor);

		add_symbol(device, file, start, size, bytes_before_nul(take_counted(cursor)));
	}
}

void device_symbols_load(struct device_symbols *device, const struct preamble *preamble)
{
	struct cursor hiperf = { .rest = preamble_feature(preamble, FEATURE_HIPERF_SYMBOLS) };

	read_simpleperf(device, preamble_feature(preamble, FEATURE_SIMPLEPERF_FILE),
	                read_plain_entry);
	read_simpleperf(device, preamble_feature(preamble, FEATURE_SIMPLEPERF_FILE2),
	                read_protobuf_entry);
	for (uint32_t left = cursor_u32(&hiperf); left && !hiperf.overrun; left--)
		read_hiperf_entry(device, &hiperf);
	TABLE_FOR_EACH(struct device_file, file, &device->files)
		symbols_settle(&file->symbols);
}

/* Each of these takes one entry of its feature, and gives the type of its file. */
static uint64_t skip_plain_entry(struct cursor *cursor)
{
	struct cursor entry = { .rest = take_counted(cursor) };

	cursor_c_string(&entry);
	return cursor_u32(&entry);
}

static uint64_t skip_protobuf_entry(struct cursor *cursor)
{
	return read_message(take_counted(cursor)).fields[FILE_TYPE].number;
}

static uint64_t skip_hiperf_entry(struct cursor *cursor)
{
	uint32_t type;

	take_counted(cursor);
	type = cursor_u32(cursor);
	cursor_take(cursor, 16);
	take_counted(cursor);
	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		cursor_take(cursor, 12);
		take_counted(cursor);
	}
	return type;
}

/* `count_size` is that of the number of entries before them, or 0 if the feature has none. */
static void remove_kernel(struct preamble *preamble, enum feature_id id, size_t count_size,
                          uint64_t (*skip_entry)(struct cursor *cursor))
{
	struct cursor cursor = { .rest = bytes_from(preamble_feature(preamble, id), count_size) };
	struct buffer kept = { 0 };
	uint64_t count = 0;

	if (!cursor.rest.size)
		return;
	buffer_add_zeros(&kept, count_size);
	while (cursor.rest.size && !cursor.overrun) {
		struct bytes from = cursor.rest;

		if (skip_entry(&cursor) > TYPE_MODULE && !cursor.overrun) {
			buffer_add(&kept, bytes_at(from.data, from.size - cursor.rest.size));
			count++;
		}
	}
	if (count) {
		store(kept.data, count_size, count);
		preamble_set_feature(preamble, id, buffer_bytes(&kept));
	} else {
		preamble_drop_feature(preamble, id);
	}
	buffer_free(&kept);
}

void device_symbols_remove_kernel(struct preamble *preamble)
{
	remove_kernel(preamble, FEATURE_SIMPLEPERF_FILE, 0, skip_plain_entry);
	remove_kernel(preamble, FEATURE_SIMPLEPERF_FILE2, 0, skip_protobuf_entry);
	remove_kernel(preamble, FEATURE_HIPERF_SYMBOLS, 4, skip_hiperf_entry);
}

static void free_file(void *value)
{
	symbols_free(&((struct device_file *)value)->symbols);
}

void device_symbols_free(struct device_symbols *device)
{
	table_clear(&device->files, free_file);
	table_clear(&device->names, NULL);
}

struct device_file *device_symbols_file(const struct device_symbols *device, const char *path)
{
	return device->files.entries ? table_find(&device->files, bytes_of_string(path)) : NULL;
}

uint64_t device_file_address(const struct device_file *file, const struct mapped_file *mapped,
                             uint64_t offset, uint64_t address)
{
	if (file->addressing == BY_ADDRESS || mapped->is_jit_symbol_file)
		return address;
	return offset + file->bias -
	       (file->addressing == BY_DISTANCE_INTO_MAP ? mapped->code_offset : 0);
}
