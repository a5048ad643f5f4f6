#include "symbols/jit/jitdump.h"

#include "base/memory.h"
#include "format/bodies.h"

enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_HEADER_SIZE = 40,
	JITDUMP_IN_CYCLES = 1,
	ENTRY_HEADER_SIZE = 16,
	ENTRY_LOAD = 0,
	ENTRY_MOVE = 1,
	/* Of an entry we read no more than this, so a longer name is cut. */
	ENTRY_READ_MAX = 65536,
};

/*
 * The times are the monotonic clock's, or the CPU's cycles. For a recording on another clock, the
 * header's time is matched with the map of the file, which a runtime makes at the same moment.
 */
static void relate_clocks(struct jitdump *dump, uint64_t time, bool in_cycles)
{
	if (in_cycles)
		dump->times =
			dump->time_conv && !dump->is_monotonic ? TIMES_IN_CYCLES : TIMES_UNKNOWN;
	else
		dump->times =
			dump->is_monotonic || dump->announced_at ? TIMES_SHIFTED : TIMES_UNKNOWN;
	dump->shift = dump->is_monotonic ? 0 : dump->announced_at - time;
}

static uint64_t parse_header(struct jitdump *dump, struct bytes bytes)
{
	struct cursor cursor = { .rest = bytes };
	uint32_t size;
	uint64_t time;

	if (bytes.size < JITDUMP_HEADER_SIZE)
		return 0;
	cursor.big_endian = dump->big_endian = load32(bytes.data) != JITDUMP_MAGIC;
	dump->damaged = cursor_u32(&cursor) != JITDUMP_MAGIC;
	cursor_u32(&cursor); /* the version */
	size = cursor_u32(&cursor);
	cursor_take(&cursor, 12); /* the machine, padding and the pid */
	time = cursor_u64(&cursor);
	relate_clocks(dump, time, cursor_u64(&cursor) & JITDUMP_IN_CYCLES);
	dump->damaged |= size < JITDUMP_HEADER_SIZE;
	dump->has_header = true;
	return size;
}

static uint64_t recording_time(const struct jitdump *dump, uint64_t time)
{
	if (dump->times == TIMES_IN_CYCLES)
		return time_conv_apply(dump->time_conv, time, &time) ? time : 0;
	/* Code from before the recording's clock began has been there all along. */
	return dump->times == TIMES_SHIFTED && (int64_t)(time + dump->shift) > 0
	               ? time + dump->shift
	               : 0;
}

static void add_load(struct code_index *index, struct cursor *body, uint64_t time)
{
	uint64_t start = cursor_u64(body);
	uint64_t size = cursor_u64(body);

	cursor_u64(body); /* its number */
	code_index_add(index, start, size, time, bytes_before_nul(body->rest));
}

static void add_move(struct code_index *index, struct cursor *body, uint64_t time)
{
	uint64_t from = cursor_u64(body);
	uint64_t to = cursor_u64(body);
	uint64_t size = cursor_u64(body);
	struct validity unused = { 0 };
	struct code_entry *moved = code_index_find(index, from, UINT64_MAX, &unused);

	if (moved)
		code_index_add(index, to, size, time,
		               bytes_of_string(code_index_name(index, moved)));
}

/* Gives the entry's size, or 0 if more of it is needed. */
static uint64_t parse_entry(struct jitdump *dump, struct code_index *index, struct bytes bytes)
{
	struct cursor cursor = { .rest = bytes, .big_endian = dump->big_endian };
	uint32_t type = cursor_u32(&cursor);
	uint32_t size = cursor_u32(&cursor);
	uint64_t time = recording_time(dump, cursor_u64(&cursor));

	if (cursor.overrun || bytes.size < MIN(size, ENTRY_READ_MAX))
		return 0;
	dump->damaged = size < ENTRY_HEADER_SIZE;
	if (dump->damaged)
		return 0;
	cursor.rest.size = MIN(size, ENTRY_READ_MAX) - ENTRY_HEADER_SIZE;
	cursor_take(&cursor, 16); /* the pid, the tid, and an address that perf ignores too */
	if (type == ENTRY_LOAD)
		add_load(index, &cursor, time);
	else if (type == ENTRY_MOVE)
		add_move(index, &cursor, time);
	return size;
}

uint64_t jitdump_parse(struct jitdump *dump, struct code_index *index, struct bytes bytes)
{
	uint64_t done = dump->has_header ? 0 : parse_header(dump, bytes);
	uint64_t size;

	while (dump->has_header && !dump->damaged &&
	       (size = parse_entry(dump, index, bytes_from(bytes, done))))
		done += size;
	return done;
}
