#include "stream/in/simpleperf_scan.h"

#include "base/memory.h"

struct scan {
	struct intake *intake;
	struct simpleperf_symbols symbols;
	struct decompressor decompressor;
	struct buffer joined; /* the pieces of a split record so far */
	uint64_t pieces;
};

/* The functions here give 1 to go on, 0 to stop, or -1. */

static int add_ids(struct collector *collector, struct bytes record)
{
	struct cursor cursor = { .rest = bytes_from(record, RECORD_HEADER_SIZE) };

	for (uint64_t left = cursor_u64(&cursor); left; left--) {
		uint64_t event_index = cursor_u64(&cursor);
		uint64_t id = cursor_u64(&cursor);

		if (cursor.overrun || event_index >= collector_draft(collector)->event_count)
			return 0;
		if (collector_add_id(collector, event_index, id))
			return -1;
	}
	return 1;
}

static int gather(struct scan *scan, struct bytes record)
{
	struct intake *intake = scan->intake;
	uint32_t type = record_type(record.data);
	int used = 0;

	if (type == SIMPLEPERF_EVENT_ID)
		used = add_ids(intake->collector, record);
	else if (type == SIMPLEPERF_TRACING_DATA)
		used = !collector_add_tracing(intake->collector, simpleperf_wrapped(record));
	else if (type <= SIMPLEPERF_SYMBOL && scan->symbols.size < FEATURE_SIZE_MAX)
		used = simpleperf_symbols_add(&scan->symbols, record);
	if (!used)
		dialect_count(&intake->dialect, type);
	intake->dialect.gathered += 1 + scan->pieces;
	scan->pieces = scan->joined.size = 0;
	return used < 0 ? -1 : 1;
}

static int see_record(struct scan *scan, struct bytes record)
{
	uint32_t type = record_type(record.data);
	struct bytes joined = buffer_bytes(&scan->joined);

	if (!is_simpleperf_type(type))
		return 1;
	if (type == SIMPLEPERF_SPLIT) {
		buffer_add(&scan->joined, bytes_from(record, RECORD_HEADER_SIZE));
		scan->pieces++;
		return scan->joined.size <= FEATURE_SIZE_MAX;
	}
	if (type != SIMPLEPERF_SPLIT_END)
		return scan->pieces ? 0 : gather(scan, record);
	if (joined.size < RECORD_HEADER_SIZE || !is_simpleperf_type(record_type(joined.data)) ||
	    simpleperf_record_size(joined.data) != joined.size)
		return 0;
	return gather(scan, joined);
}

static int see_decompressed(struct scan *scan)
{
	struct buffer *output = &scan->decompressor.output;
	struct bytes rest = buffer_bytes(output);
	struct record_head head;
	int status = 1;

	while (status > 0 && rest.size >= RECORD_HEADER_SIZE) {
		if (!intake_head(scan->intake, rest.data, &head) ||
		    intake_has_payload(scan->intake, rest.data))
			return 0;
		if (head.size > rest.size)
			break;
		status = see_record(scan, record_bytes(rest.data));
		rest = bytes_from(rest, head.size);
	}
	buffer_drop_front(output, output->size - rest.size);
	return status;
}

static int see_compressed(struct scan *scan, struct bytes record)
{
	int status = 1;
	int more;

	decompressor_feed(&scan->decompressor, record);
	while (status > 0 && (more = decompressor_step(&scan->decompressor)))
		status = more < 0 ? 0 : see_decompressed(scan);
	return status;
}

/* A hardware trace block, or a long record from before simpleperf split those. */
static int see_with_payload(struct scan *scan, struct record_head head)
{
	struct source *source = scan->intake->source;
	const uint8_t *record = source->window.data;
	bool is_own = is_simpleperf_type(head.type);
	struct buffer whole = { 0 };
	uint64_t size;
	int status = 1;

	if (!is_own && head.size < RECORD_HEADER_SIZE + 8)
		return 0;
	size = is_own ? simpleperf_record_size(record)
	              : head.size + MIN(record_payload_size(record), INT64_MAX);
	if (size > source->limit - source->offset || (is_own && size > FEATURE_SIZE_MAX))
		return 0;
	if (is_own)
		status = source_read_at(source, source->offset, size, &whole)
		                 ? -1
		                 : see_record(scan, buffer_bytes(&whole));
	buffer_free(&whole);
	if (size <= source->window.size)
		source_consume(source, size);
	else
		source_seek(source, source->offset + size, source->limit);
	return status;
}

static int see_next(struct scan *scan)
{
	struct source *source = scan->intake->source;
	struct record_head head;
	struct bytes record;

	if (source_need(source, RECORD_SIZE_MAX))
		return -1;
	if (source->window.size < RECORD_HEADER_SIZE ||
	    !intake_head(scan->intake, source->window.data, &head) ||
	    head.size > source->window.size)
		return 0;
	if (intake_has_payload(scan->intake, source->window.data))
		return see_with_payload(scan, head);
	record = bytes_at(source->window.data, head.size);
	source_consume(source, head.size);
	return is_compressed(head.type) ? see_compressed(scan, record) : see_record(scan, record);
}

/* simpleperf reads only one of its two features for symbols, so ours join the one that is there. */
static void add_symbols(const struct simpleperf_symbols *symbols, struct preamble *draft)
{
	enum feature_id id = preamble_feature(draft, FEATURE_SIMPLEPERF_FILE2).data
	                             ? FEATURE_SIMPLEPERF_FILE2
	                             : FEATURE_SIMPLEPERF_FILE;
	struct buffer body = { 0 };

	buffer_add(&body, preamble_feature(draft, id));
	simpleperf_symbols_write(symbols, id, &body);
	preamble_set_feature(draft, id, buffer_bytes(&body));
	buffer_free(&body);
}

int simpleperf_scan(struct intake *intake)
{
	struct scan scan = { .intake = intake };
	uint64_t start = intake->source->offset;
	int status = 1;

	while (status > 0)
		status = see_next(&scan);
	source_seek(intake->source, start, intake->source->limit);
	if (scan.symbols.size)
		add_symbols(&scan.symbols, collector_draft(intake->collector));
	/* simpleperf has no feature to announce its compression. */
	collector_draft(intake->collector)->origin.compressed |= scan.decompressor.stream != NULL;
	simpleperf_symbols_free(&scan.symbols);
	decompressor_free(&scan.decompressor);
	buffer_free(&scan.joined);
	return status;
}
