#include "report/folded_stacks.h"

#include "base/memory.h"
#include "base/text.h"
#include "query/sole_event.h"

#include <ctype.h>

/* What tells one line from another. */
struct line_key {
	uint32_t stack;
	uint32_t comm;
	uint32_t pid;
	uint32_t tid;
};

struct folded_stacks {
	struct profile profile;
	struct fold_options options;
	struct output *output;
	struct table weights; /* by line_key */
};

static int describe(struct profile *profile)
{
	return sole_event_describe(profile, ((struct folded_stacks *)profile)->options.event);
}

static int take_sample(struct profile *profile, const struct sample *sample)
{
	struct folded_stacks *folded = (struct folded_stacks *)profile;
	const struct fold_options *options = &folded->options;
	const struct line_key key = {
		.stack = sample->stack->id,
		.comm = sample->comm->id,
		.pid = options->pids || options->tids ? sample->pid : 0,
		.tid = options->tids ? sample->tid : 0,
	};

	*(uint64_t *)table_obtain(&folded->weights, BYTES_OF(key), sizeof(uint64_t)) +=
		options->count ? 1 : sample->weight;
	return 0;
}

/* Each frame's text, by id, so that none is escaped twice. */
static struct buffer *spell_frames(const struct stacks *stacks)
{
	struct buffer *spellings = alloc_zeroed(stacks->frame_count, sizeof(*spellings));
	struct buffer label = { 0 };

	for (size_t id = 0; id < stacks->frame_count; id++) {
		label.size = 0;
		frame_add_label(stacks->frames[id], &label);
		buffer_add_char(&spellings[id], ';');
		add_folded_name(&spellings[id], buffer_bytes(&label));
	}
	buffer_free(&label);
	return spellings;
}

static void add_line(const struct folded_stacks *folded, const struct buffer *spellings,
                     const struct line_key *key, struct buffer *text)
{
	const struct stacks *stacks = &folded->profile.stacks;
	const struct stack *stack = stacks->all[key->stack];
	size_t end;

	add_folded_name(text, bytes_of_string(stacks->names[key->comm]->text));
	if (folded->options.pids || folded->options.tids)
		buffer_printf(text, "-%d", (int)key->pid);
	if (folded->options.tids)
		buffer_printf(text, "/%d", (int)key->tid);
	for (size_t i = stack->depth; i--;)
		buffer_add(text, buffer_bytes(&spellings[stack->frames[i]]));
	/* A number at the end would be read as a second weight. */
	for (end = text->size - 1; isdigit(text->data[end]) || text->data[end] == '.';)
		end--;
	if (text->data[end] == ' ')
		text->data[end] = '_';
	buffer_add_char(text, '\0');
}

struct line {
	size_t offset;
	uint64_t weight;
};

static int compare_lines(const void *a, const void *b, void *text)
{
	return strcmp((char *)text + ((const struct line *)a)->offset,
	              (char *)text + ((const struct line *)b)->offset);
}

/* Different stacks may be spelled the same, so equal lines are joined. */
static int print_lines(struct output *output, struct line *lines, size_t count, char *text)
{
	qsort_r(lines, count, sizeof(*lines), compare_lines, text);
	for (size_t i = 0; i < count; i++) {
		if (i + 1 < count && !compare_lines(&lines[i], &lines[i + 1], text)) {
			lines[i + 1].weight += lines[i].weight;
			continue;
		}
		buffer_add_string(&output->pending, text + lines[i].offset);
		buffer_add_char(&output->pending, ' ');
		text_add_decimal(&output->pending, lines[i].weight);
		buffer_add_char(&output->pending, '\n');
		if (output_spill(output))
			return -1;
	}
	return 0;
}

static int finish(struct profile *profile)
{
	struct folded_stacks *folded = (struct folded_stacks *)profile;
	struct buffer text = { 0 };
	struct buffer *spellings;
	struct line *lines = NULL;
	size_t count = 0;
	int status;

	if (sole_event_check(profile, folded->options.event))
		return -1;
	spellings = spell_frames(&profile->stacks);
	TABLE_FOR_EACH(uint64_t, weight, &folded->weights) {
		*APPEND(lines, count) = (struct line){ text.size, *weight };
		add_line(folded, spellings, (const struct line_key *)table_key(weight).data, &text);
	}
	status = count ? print_lines(folded->output, lines, count, buffer_string(&text)) : 0;
	for (size_t id = 0; id < profile->stacks.frame_count; id++)
		buffer_free(&spellings[id]);
	free(spellings);
	buffer_free(&text);
	free(lines);
	return status;
}

static void release(struct profile *profile)
{
	table_clear(&((struct folded_stacks *)profile)->weights, NULL);
}

struct stage *folded_stacks_new(struct fold_options options, struct output *output)
{
	static const struct profile_ops ops = {
		.describe = describe,
		.sample = take_sample,
		.finish = finish,
		.release = release,
	};
	struct folded_stacks *folded = profile_new(
		&ops, sizeof(*folded),
		(struct profile_options){ .symbols = options.symbols, .stacks = options.stacks });

	folded->options = options;
	folded->output = output;
	return &folded->profile.stage;
}
