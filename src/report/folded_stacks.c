#include "report/folded_stacks.h"

#include "base/memory.h"
#include "query/sole_event.h"
#include "report/folded_lines.h"

/* What tells one line from another. */
struct line_key {
	uint32_t stack;
	uint32_t comm;
	uint32_t pid;
	uint32_t tid;
};

struct line {
	struct line_key key;
	uint64_t weight;
};

struct folded_stacks {
	struct profile profile;
	struct fold_options options;
	struct output *output;
	struct table lines;
	struct line *
		*latest; /* by stack: most have only one line, which is then not searched for */
	size_t latest_count;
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
	struct line **line;

	while (folded->latest_count <= key.stack)
		(void)APPEND(folded->latest, folded->latest_count);
	line = &folded->latest[key.stack];
	if (!*line || memcmp(&(*line)->key, &key, sizeof(key)) != 0) {
		*line = table_obtain(&folded->lines, BYTES_OF(key), sizeof(**line));
		(*line)->key = key;
	}
	(*line)->weight += options->count ? 1 : sample->weight;
	return 0;
}

static const struct name *head_of(struct folded_stacks *folded, const struct line_key *key)
{
	struct stacks *stacks = &folded->profile.stacks;
	const struct name *head = stacks->names[key->comm];
	char *text;

	if (!folded->options.pids && !folded->options.tids)
		return head;
	text = folded->options.tids
	               ? format_string("%s-%d/%d", head->text, (int)key->pid, (int)key->tid)
	               : format_string("%s-%d", head->text, (int)key->pid);
	head = stacks_intern_name(stacks, text);
	free(text);
	return head;
}

static int finish(struct profile *profile)
{
	struct folded_stacks *folded = (struct folded_stacks *)profile;
	struct folded_line *lines = NULL;
	size_t count = 0;
	int status;

	if (sole_event_check(profile, folded->options.event))
		return -1;
	TABLE_FOR_EACH(struct line, line, &folded->lines)
		*APPEND(lines, count) =
			(struct folded_line){ head_of(folded, &line->key),
			                      profile->stacks.all[line->key.stack], line->weight };
	status = print_folded_lines(&profile->stacks, lines, count, folded->output);
	free(lines);
	return status;
}

static void release(struct profile *profile)
{
	struct folded_stacks *folded = (struct folded_stacks *)profile;

	table_clear(&folded->lines, NULL);
	free(folded->latest);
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
