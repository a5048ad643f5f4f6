#include "report/dump/sample_lines.h"

#include "base/memory.h"
#include "base/text.h"

enum {
	REMEMBERED_BITS = 10,
	REMEMBERED_MAX = 111,
	SHORT_COPY = 32, /* texts are copied at a fixed size, which needs no call */
	STEP_ROOM = 128,
};

enum step_kind {
	STEP_REPEATING, /* columns whose text follows from one word of the sample */
	STEP_DECIMAL,
	STEP_HEX,
	STEP_SECONDS,
	STEP_TIME_TWICE, /* as a number and as a string */
	STEP_GENERAL,
};

struct step {
	enum step_kind kind;
	const struct column *columns;
	size_t column_count;
	struct sample_word word;
	uint64_t (*identify)(struct query_state *state); /* gives the word, if it is not NULL */

	/* What stands around a number. */
	uint8_t label[SHORT_COPY];
	uint8_t label_size;
	uint8_t closer; /* or 0 */
};

struct line_plan {
	struct step *steps; /* NULL until the event's first sample */
	size_t count;
};

struct remembered_text {
	const struct step *step;
	uint64_t word;
	uint8_t text[REMEMBERED_MAX];
	uint8_t size;
};

void sample_lines_free(struct sample_lines *lines)
{
	for (size_t i = 0; i < lines->event_count; i++)
		free(lines->by_event[i].steps);
	free(lines->by_event);
	free(lines->remembered);
}

void sample_lines_reset(struct sample_lines *lines, size_t event_count)
{
	sample_lines_free(lines);
	lines->by_event = alloc_zeroed(event_count, sizeof(*lines->by_event));
	lines->event_count = event_count;
	lines->remembered = alloc_zeroed(1 << REMEMBERED_BITS, sizeof(*lines->remembered));
}

static void plan_number(const struct printer *printer, struct step *step)
{
	const struct column *column = step->columns;
	bool is_time = column->field->part == PART_TIME;
	bool quoted = printer->notation == NOTATION_JSON &&
	              (column->type == VALUE_ADDRESS || column->field->traits & FIELD_QUOTED);
	struct buffer label = { 0 };
	struct printer scratch = { .out = &label,
		                   .notation = printer->notation,
		                   .needs_separator = true };

	step->kind = column->type == VALUE_ADDRESS                   ? STEP_HEX
	             : is_time && printer->notation == NOTATION_TEXT ? STEP_SECONDS
	             : is_time && printer->times_twice               ? STEP_TIME_TWICE
	                                                             : STEP_DECIMAL;
	step->closer = quoted ? '"' : (uint8_t)cell_separator(printer->notation);
	if (!cell_separator(printer->notation))
		print_name(&scratch, column->name);
	buffer_add_string(&label, quoted ? "\"" : "");
	step->label_size = (uint8_t)label.size;
	memcpy(step->label, buffer_string(&label), label.size);
	buffer_free(&label);
}

/* Makes one step of two that repeat, unless they follow from different words. */
static bool absorb(struct step *last, const struct step *next)
{
	if (last->kind != STEP_REPEATING || next->kind != STEP_REPEATING || last->identify ||
	    next->identify ||
	    (last->word.mask && next->word.mask && last->word.offset != next->word.offset))
		return false;
	last->word.offset = last->word.mask ? last->word.offset : next->word.offset;
	last->word.mask |= next->word.mask;
	last->column_count++;
	return true;
}

static void plan_line(const struct sample_lines *lines, const struct event *event,
                      struct line_plan *plan)
{
	plan->steps = alloc_zeroed(lines->columns->count + 1, sizeof(*plan->steps));
	for (size_t i = 0; i < lines->columns->count; i++) {
		const struct column *column = &lines->columns->all[i];
		struct step step = { .kind = STEP_REPEATING, .columns = column, .column_count = 1 };

		if (column->field->identify)
			step.identify = column->field->identify;
		else if (!column_word(column, event, &step.word))
			step.kind = STEP_GENERAL;
		else if (column->field->size == 8 && step.word.mask)
			plan_number(lines->printer, &step);
		if (!plan->count || !absorb(&plan->steps[plan->count - 1], &step))
			plan->steps[plan->count++] = step;
	}
}

static struct remembered_text *memory_of(const struct sample_lines *lines, const struct step *step,
                                         uint64_t word)
{
	uint64_t mixed = (word + (word >> 29) + ((uintptr_t)step << 20)) * 0x9e3779b97f4a7c15u;

	return &lines->remembered[mixed >> (64 - REMEMBERED_BITS)];
}

static void print_and_remember(struct sample_lines *lines, const struct step *step, uint64_t word,
                               struct query_state *state)
{
	struct remembered_text *memory = memory_of(lines, step, word);
	const struct buffer *out = lines->printer->out;
	size_t start = out->size;

	for (size_t i = 0; i < step->column_count; i++)
		print_field(lines->printer, &step->columns[i], state);
	if (out->size - start > REMEMBERED_MAX)
		return;
	memory->step = step;
	memory->word = word;
	memory->size = (uint8_t)(out->size - start);
	memcpy(memory->text, out->data + start, memory->size);
}

static inline uint8_t *put_remembered(uint8_t *at, const struct remembered_text *memory)
{
	memcpy(at, memory->text, SHORT_COPY);
	if (memory->size > SHORT_COPY)
		memcpy(at + SHORT_COPY, memory->text + SHORT_COPY, REMEMBERED_MAX - SHORT_COPY);
	return at + memory->size;
}

static inline uint8_t *put_time_twice(uint8_t *at, uint64_t time)
{
	static const char label[] = ",\"" EXACT_TIME_NAME "\":\"";

	at = mempcpy(put_decimal(at, time), label, sizeof(label) - 1);
	at = put_decimal(at, time);
	*at = '"';
	return at + 1;
}

/* Needs STEP_ROOM bytes. Gives the end of the text, or NULL if it cannot be had quickly. */
static inline uint8_t *put_step(const struct sample_lines *lines, const struct step *step,
                                uint64_t word, uint8_t *at)
{
	if (step->kind == STEP_REPEATING) {
		const struct remembered_text *memory = memory_of(lines, step, word);

		return memory->step == step && memory->word == word ? put_remembered(at, memory)
		                                                    : NULL;
	}
	if (step->kind != STEP_HEX && is_off_cpu_total(word))
		return NULL;
	memcpy(at, step->label, SHORT_COPY);
	at += step->label_size;
	if (step->kind == STEP_HEX)
		at = put_hex(at, word);
	else if (step->kind == STEP_DECIMAL)
		at = put_decimal(at, word);
	else
		at = step->kind == STEP_SECONDS ? put_seconds(at, word) : put_time_twice(at, word);
	*at = step->closer;
	return at + (step->closer != 0);
}

void sample_lines_print(struct sample_lines *lines, struct query_state *state)
{
	struct line_plan *plan = &lines->by_event[state->event->index];
	struct buffer *out = lines->printer->out;
	const uint8_t *sample = state->record;
	const struct step *end;
	uint8_t *at;

	if (!plan->steps)
		plan_line(lines, state->event, plan);
	end = plan->steps + plan->count;
	at = buffer_room(out, plan->count * STEP_ROOM);
	for (const struct step *step = plan->steps; step < end; step++) {
		uint64_t word = step->identify
		                        ? step->identify(state)
		                        : load64(sample + step->word.offset) & step->word.mask;
		uint8_t *after =
			step->kind == STEP_GENERAL ? NULL : put_step(lines, step, word, at);

		if (!after) {
			out->size = (size_t)(at - out->data);
			if (step->kind == STEP_REPEATING)
				print_and_remember(lines, step, word, state);
			else
				print_field(lines->printer, step->columns, state);
			after = buffer_room(out, plan->count * STEP_ROOM);
		}
		at = after;
	}
	out->size = (size_t)(at - out->data);
}
