#include "stream/in/reader.h"

#include "base/memory.h"
#include "base/text.h"
#include "stream/in/header.h"
#include "stream/in/salvage.h"

struct reader {
	struct damage damage;
	struct collector collector;
	struct intake intake;
	bool has_header;
	bool ended;
};

/* Gives 1, or 0 at the end of the input. */
static int plain_step(struct intake *intake)
{
	uint64_t start = intake->source->offset;

	if (intake_take_window(intake))
		return -1;
	/* Having passed something on, it returns rather than waits: other inputs may be next. */
	return intake->source->offset > start ? 1 : source_fill(intake->source);
}

/* Fails through fail() unless the input has ended where a whole recording can. */
static int validate_ending(const struct reader *reader)
{
	const struct source *source = reader->intake.source;
	struct bytes rest = source->window;

	if (source->regular && source->offset + rest.size < MIN(source->limit, source->file_size))
		return fail("truncated: the file shrank while it was read");
	if (is_unfinished_mark(rest))
		return fail(UNFINISHED_MESSAGE);
	if (reader->damage.after_records)
		return fail("%s", reader->damage.after_records);
	if (rest.size > 1 && text_prefix_length(rest) == rest.size)
		return fail_for_garbage(rest);
	if (rest.size)
		return fail("truncated inside a record (was the writer killed, or the disk full?)");
	if (reader->intake.decompressor.output.size)
		return fail(
			"truncated: the compressed data ends inside a record; perf record -z can "
			"lose the end of a large last write");
	return 0;
}

static void count_cut_record(struct intake *intake, struct bytes rest)
{
	intake->damage->skipped_bytes += rest.size;
	if (rest.size >= RECORD_HEADER_SIZE)
		intake->damage->skipped_samples +=
			head_of(rest.data, intake->big_endian).type == RECORD_SAMPLE;
}

static int check_ending(struct reader *reader)
{
	const struct source *source = reader->intake.source;

	if (!is_unfinished_mark(source->window))
		count_cut_record(&reader->intake, source->window);
	count_cut_record(&reader->intake, buffer_bytes(&reader->intake.decompressor.output));
	return validate_ending(reader)
	               ? damage_salvageable(&reader->damage, source->offset, error_message())
	               : 0;
}

/* Gives 1, or 0 at the end of the input. */
static int read_more(struct reader *reader)
{
	struct intake *intake = &reader->intake;
	uint64_t start = intake->source->offset;
	int status;

	if (!reader->has_header && header_read(intake))
		return -1;
	reader->has_header = true;
	status = reader->damage.salvage ? salvage_step(intake) : plain_step(intake);
	if ((!status || (status > 0 && intake->ended)) && intake->next_section.offset)
		return intake_enter_next_section(intake) ? -1 : 1;
	if (status < 0 || intake->ended)
		return MIN(status, 0);
	if (!status)
		return check_ending(reader);
	/* One ring buffer is so nearly in order that each block of it can make a sweep. */
	if (intake->bare && intake->source->offset > start &&
	    stage_record(reader->collector.to, finished_round_record))
		return -1;
	return 1;
}

/* Sends on what the collector still holds. Gives -1 only for a failure that is not damage. */
static int finish(struct reader *reader)
{
	struct damage *damage = &reader->damage;
	char *earlier = damage->message;
	bool refused;

	if (!collector_current(&reader->collector)->event_count) {
		damage_fatal(damage, damage->source->offset,
		             "truncated: it ends before any event is described");
		return 0;
	}
	if (earlier)
		damage_defer(damage, earlier);
	damage->message = NULL;
	refused = collector_publish(&reader->collector) && !damage->message;
	/* What a stage refuses after damage is likely the damage's doing, so that is what is told.
	 */
	if (earlier && refused)
		error_set("%s", earlier);
	if (earlier && !refused)
		replace_string(&damage->message, earlier);
	else
		free(earlier);
	if (!refused && !damage->message)
		damage_report(damage);
	return refused ? -1 : 0;
}

int reader_step(struct reader *reader)
{
	int status;

	if (reader->ended)
		return 0;
	status = read_more(reader);
	if (status > 0 || (status < 0 && !reader->damage.message))
		return status;
	reader->ended = true;
	dialect_report(&reader->intake.dialect, reader->damage.source->name);
	return finish(reader);
}

struct reader *reader_new(struct source *source, struct reader_options options, struct stage *to)
{
	struct reader *reader = alloc_zeroed(1, sizeof(*reader));

	reader->damage = (struct damage){ .source = source,
		                          .salvage = options.salvage,
		                          .strict = options.strict };
	reader->collector = (struct collector){ .damage = &reader->damage, .to = to };
	reader->intake = (struct intake){ .source = source,
		                          .damage = &reader->damage,
		                          .collector = &reader->collector };
	return reader;
}

struct reader *reader_new_bare(struct source *source, struct reader_options options,
                               const struct preamble *preamble, struct stage *to)
{
	struct reader *reader = reader_new(source, options, to);

	reader->has_header = true;
	reader->collector.published = preamble;
	reader->intake.bare = true;
	reader->intake.big_endian = preamble->origin.big_endian;
	return reader;
}

void reader_free(struct reader *reader)
{
	if (!reader)
		return;
	intake_free(&reader->intake);
	collector_free(&reader->collector);
	damage_free(&reader->damage);
	free(reader);
}

bool reader_lacks_records(const struct reader *reader)
{
	return reader->damage.places > reader->damage.text_places;
}

const char *reader_damage(const struct reader *reader)
{
	return reader->damage.message;
}
