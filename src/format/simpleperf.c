#include "format/simpleperf.h"

#include "base/memory.h"
#include "format/bodies.h"

#include <inttypes.h>
#include <stdio.h>

enum { BINARY_TYPE_KERNEL = 0, SYMBOL_SIZE = 16 };

/* simpleperf numbers its binaries from 0 up, so this is none of theirs. */
static const uint64_t kernel_key = UINT64_MAX;

struct embedded_symbol {
	uint64_t address;
	uint32_t length;
	size_t name_at;
};

struct embedded_binary {
	size_t path_at;
	uint32_t type;
	uint64_t lowest_address;
	struct embedded_symbol *symbols;
	size_t count;
};

const char *simpleperf_type_name(uint32_t type)
{
	static const char *const names[] = {
		"KERNEL_SYMBOL", "DSO",       "SYMBOL",           "SPLIT",        "SPLIT_END",
		"EVENT_ID",      "CALLCHAIN", "UNWINDING_RESULT", "TRACING_DATA", "DEBUG",
	};
	uint32_t index = type - SIMPLEPERF_KERNEL_SYMBOL;

	return index < COUNT_OF(names) ? names[index] : NULL;
}

struct bytes simpleperf_wrapped(struct bytes record)
{
	struct cursor cursor = { .rest = bytes_from(record, RECORD_HEADER_SIZE) };

	return cursor_take(&cursor, cursor_u32(&cursor));
}

/* Takes what comes before the next `end`, and that too. */
static struct bytes take_until(struct bytes *text, char end)
{
	const uint8_t *found = text->size ? memchr(text->data, end, text->size) : NULL;
	struct bytes piece =
		bytes_at(text->data, found ? (size_t)(found - text->data) : text->size);

	*text = bytes_from(bytes_from(*text, piece.size), 1);
	return piece;
}

/* The feature is keys and values in turn. This value has a line "name,type,config" per event. */
struct bytes simpleperf_event_name(struct bytes meta_info, const struct attr *attr)
{
	struct bytes lines = { 0 };
	char numbers[48];

	while (meta_info.size) {
		struct bytes key = take_until(&meta_info, '\0');
		struct bytes value = take_until(&meta_info, '\0');

		if (bytes_equal(key, bytes_of_string("event_type_info")))
			lines = value;
	}
	snprintf(numbers, sizeof(numbers), "%" PRIu32 ",%" PRIu64, attr->type, attr->config);
	while (lines.size) {
		struct bytes line = take_until(&lines, '\n');
		struct bytes name = take_until(&line, ',');

		if (bytes_equal(line, bytes_of_string(numbers)))
			return name;
	}
	return bytes_of_string("");
}

static size_t add_name(struct simpleperf_symbols *symbols, struct bytes name)
{
	size_t at = symbols->names.size;

	buffer_add(&symbols->names, name);
	buffer_add_char(&symbols->names, '\0');
	symbols->size += SYMBOL_SIZE + name.size;
	return at;
}

static struct embedded_binary *add_binary(struct simpleperf_symbols *symbols, uint64_t key,
                                          const char *path)
{
	struct embedded_binary *binary =
		table_obtain(&symbols->binaries, BYTES_OF(key), sizeof(*binary));

	binary->path_at = add_name(symbols, bytes_of_string(path));
	return binary;
}

static void add_symbol(struct simpleperf_symbols *symbols, struct embedded_binary *binary,
                       uint64_t address, uint64_t length, struct bytes name)
{
	*APPEND(binary->symbols, binary->count) =
		(struct embedded_symbol){ address, (uint32_t)MIN(length, UINT32_MAX),
		                          add_name(symbols, name) };
}

static int compare_symbols(const void *left, const void *right)
{
	const struct embedded_symbol *a = left;
	const struct embedded_symbol *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
	                                : COMPARE(a->name_at, b->name_at);
}

/* Each line is "address type name", and then perhaps a tab and a module. */
static void add_kernel(struct simpleperf_symbols *symbols, struct bytes kallsyms)
{
	struct embedded_binary *kernel = add_binary(symbols, kernel_key, KERNEL_NAME);

	kernel->type = BINARY_TYPE_KERNEL;
	kernel->count = 0;
	for (kallsyms = bytes_before_nul(kallsyms); kallsyms.size;) {
		struct bytes line = take_until(&kallsyms, '\n');
		struct bytes digits = take_until(&line, ' ');
		struct bytes type = take_until(&line, ' ');
		char number[17] = "";
		uint64_t address;

		memcpy(number, digits.data, MIN(digits.size, sizeof(number) - 1));
		address = strtoull(number, NULL, 16);
		if (address && type.size == 1 && strchr("TtWw", type.data[0]))
			add_symbol(symbols, kernel, address, 0, take_until(&line, '\t'));
	}
	/* Each reaches to the next, and the last as far as it can. */
	sort_array(kernel->symbols, kernel->count, sizeof(*kernel->symbols), compare_symbols);
	for (size_t i = 0; i < kernel->count; i++) {
		uint64_t end = i + 1 < kernel->count ? kernel->symbols[i + 1].address : UINT64_MAX;

		kernel->symbols[i].length =
			(uint32_t)MIN(end - kernel->symbols[i].address, UINT32_MAX);
	}
}

/* A DSO is type, id, lowest address and path. A SYMBOL is address, length, DSO id and name. */
bool simpleperf_symbols_add(struct simpleperf_symbols *symbols, struct bytes record)
{
	struct cursor cursor = { .rest = bytes_from(record, RECORD_HEADER_SIZE) };
	uint64_t words[3];
	struct embedded_binary *binary;
	const char *name;

	if (record_type(record.data) == SIMPLEPERF_KERNEL_SYMBOL) {
		if (simpleperf_wrapped(record).size)
			add_kernel(symbols, simpleperf_wrapped(record));
		return simpleperf_wrapped(record).size;
	}
	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = cursor_u64(&cursor);
	name = cursor_c_string(&cursor);
	if (cursor.overrun)
		return false;
	if (record_type(record.data) == SIMPLEPERF_DSO) {
		binary = add_binary(symbols, words[1], name);
		binary->type = (uint32_t)words[0];
		binary->lowest_address = words[2];
		return true;
	}
	binary = table_find(&symbols->binaries, BYTES_OF(words[2]));
	if (binary)
		add_symbol(symbols, binary, words[0], words[1], bytes_of_string(name));
	return binary;
}

static void add_c_string(struct buffer *out, const char *text)
{
	buffer_add(out, bytes_at(text, strlen(text) + 1));
}

static void write_file(const struct embedded_binary *binary, const char *names, struct buffer *out)
{
	add_c_string(out, names + binary->path_at);
	buffer_add_u32(out, binary->type);
	buffer_add_u64(out, binary->lowest_address);
	buffer_add_u32(out, binary->count);
	for (size_t i = 0; i < binary->count; i++) {
		buffer_add_u64(out, binary->symbols[i].address);
		buffer_add_u32(out, binary->symbols[i].length);
		add_c_string(out, names + binary->symbols[i].name_at);
	}
}

static void add_varint(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_add_number(out, 1, value | 0x80);
	buffer_add_number(out, 1, value);
}

static void add_number_field(struct buffer *out, unsigned field, uint64_t value)
{
	add_varint(out, field << 3);
	add_varint(out, value);
}

static void add_bytes_field(struct buffer *out, unsigned field, struct bytes value)
{
	add_varint(out, field << 3 | 2);
	add_varint(out, value.size);
	buffer_add(out, value);
}

/* The same items as a protocol buffer, which simpleperf calls FileFeature. */
static void write_file2(const struct embedded_binary *binary, const char *names, struct buffer *out)
{
	struct buffer symbol = { 0 };

	add_bytes_field(out, 1, bytes_of_string(names + binary->path_at));
	add_number_field(out, 2, binary->type);
	add_number_field(out, 3, binary->lowest_address);
	for (size_t i = 0; i < binary->count; i++) {
		symbol.size = 0;
		add_number_field(&symbol, 1, binary->symbols[i].address);
		add_number_field(&symbol, 2, binary->symbols[i].length);
		add_bytes_field(&symbol, 3, bytes_of_string(names + binary->symbols[i].name_at));
		add_bytes_field(out, 4, buffer_bytes(&symbol));
	}
	buffer_free(&symbol);
}

void simpleperf_symbols_write(const struct simpleperf_symbols *symbols, enum feature_id feature,
                              struct buffer *body)
{
	const char *names = (const char *)symbols->names.data;

	TABLE_FOR_EACH(struct embedded_binary, binary, &symbols->binaries) {
		size_t size_at = body->size;

		buffer_add_u32(body, 0);
		if (feature == FEATURE_SIMPLEPERF_FILE)
			write_file(binary, names, body);
		else
			write_file2(binary, names, body);
		store(body->data + size_at, 4, body->size - size_at - 4);
	}
}

static void release_binary(void *binary)
{
	free(((struct embedded_binary *)binary)->symbols);
}

void simpleperf_symbols_free(struct simpleperf_symbols *symbols)
{
	table_clear(&symbols->binaries, release_binary);
	buffer_free(&symbols->names);
}
