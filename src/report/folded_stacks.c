/* Adds up weights by stack. A stack is keyed by pointers to its names until it is printed. */
#include "report/folded_stacks.h"

#include "base/memory.h"
#include "base/text.h"
#include "query/event_pattern.h"

#include <ctype.h>

/* Marks the name of a binary, which stands for a frame without a symbol. */
#define NAMES_BINARY BIT(63)

enum { KEY_COMM, KEY_IDS, KEY_FRAMES, RECENT_COMMS = 256 };

struct folded_event {
	bool chosen;
	bool has_samples;
	uint32_t kind; /* the first event that counts the same on another kind of core */
};

struct folder {
	struct report report;
	struct fold_options options;
	struct folded_event *events;
	size_t event_count;
	struct table stacks; /* weights */
	struct table comms;
	struct {
		uint64_t serial;
		const char *name;
	} recent_comms[RECENT_COMMS];
};

static bool are_core_variants(const struct event *a, const struct event *b)
{
	const char *rest_a = strchr(a->name, '/');
	const char *rest_b = strchr(b->name, '/');

	if (a->attr.type == b->attr.type &&
	    (a->attr.type == PMU_HARDWARE || a->attr.type == PMU_CACHE))
		return a->attr.config != b->attr.config &&
		       (uint32_t)a->attr.config == (uint32_t)b->attr.config &&
		       !((a->attr.flags ^ b->attr.flags) &
		         (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL));
	return rest_a && rest_b && a->attr.type != b->attr.type && names_core_pmu(a->name) &&
	       names_core_pmu(b->name) && !strcmp(rest_a, rest_b);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct folder *folder = (struct folder *)stage;
	const struct preamble *in = stage->in;
	bool *chosen = alloc_zeroed(in->event_count, sizeof(*chosen));
	size_t matches =
		events_match(in, folder->options.event ? folder->options.event : "*", chosen);

	(void)before;
	while (folder->event_count < in->event_count) {
		const struct event *event = &in->events[folder->event_count];
		struct folded_event *added = APPEND(folder->events, folder->event_count);

		added->chosen = chosen[event->index];
		while (added->kind < event->index &&
		       !are_core_variants(&in->events[added->kind], event))
			added->kind++;
	}
	free(chosen);
	if (!matches)
		return fail_for_event(in, folder->options.event);
	if (!preamble_samples(in, SAMPLE_IP) && !preamble_samples(in, SAMPLE_CALLCHAIN))
		return fail("this recording has no samples with addresses, so there are no stacks "
		            "to fold");
	return query_describe(&folder->report.state, in);
}

/* A thread's own copy goes when it exits. */
static const char *lasting_comm(struct folder *folder, const struct thread *thread)
{
	size_t slot = thread->comm_serial % RECENT_COMMS;

	if (folder->recent_comms[slot].serial != thread->comm_serial) {
		folder->recent_comms[slot].serial = thread->comm_serial;
		folder->recent_comms[slot].name =
			table_intern(&folder->comms, bytes_of_string(thread->comm));
	}
	return folder->recent_comms[slot].name;
}

static void add_stack(struct folder *folder, uint64_t weight)
{
	struct query_state *state = &folder->report.state;
	struct machine *machine = state->machine;
	const struct frames *frames = query_frames(state);
	size_t size = 8 * (KEY_FRAMES + frames->count);
	uint64_t *key = (uint64_t *)buffer_room(&folder->report.stage.made, size);
	uint64_t ids = sample_word(&state->event->plan, state->record, PART_TID, UINT64_MAX);

	key[KEY_COMM] = (uintptr_t)lasting_comm(folder, query_thread(state));
	key[KEY_IDS] = folder->options.tids ? ids : folder->options.pids ? (uint32_t)ids : 0;
	for (size_t i = 0; i < frames->count; i++) {
		struct place *place =
			machine_place(machine, frames->all[i].maps, frames->all[i].address);
		const char *symbol = place_symbol(machine, place);

		key[KEY_FRAMES + i] = symbol == unknown_name && place->binary
		                              ? (uintptr_t)place->binary->short_name | NAMES_BINARY
		                              : (uintptr_t)symbol;
	}
	*(uint64_t *)table_obtain(&folder->stacks, bytes_at(key, size), sizeof(uint64_t)) +=
		folder->options.count ? 1 : weight;
}

static inline void take_weight(struct folder *folder, const struct event *event, uint64_t weight)
{
	folder->events[event->index].has_samples = true;
	if (folder->events[event->index].chosen)
		add_stack(folder, weight);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct folder *folder = (struct folder *)stage;
	struct query_state *state = &folder->report.state;

	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(state, sample);
		if (!state->reading)
			take_weight(folder, state->event, event_period(state->event, sample));
		for (size_t i = 0; i < state->counters.count; i++)
			if (state->counters.increases[i].event &&
			    state->counters.increases[i].delta.value)
				take_weight(folder, state->counters.increases[i].event,
				            state->counters.increases[i].delta.value);
	}
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	query_take_record(&((struct report *)stage)->state, record);
	return 0;
}

static int check_one_event(const struct folder *folder)
{
	struct buffer names = { 0 };
	bool several = false;
	uint32_t kind = 0;

	FOR_EACH_EVENT(event, folder->report.stage.in) {
		const struct folded_event *folded = &folder->events[event->index];

		if (!folded->chosen || !folded->has_samples)
			continue;
		several |= names.size && folded->kind != kind;
		kind = folded->kind;
		buffer_printf(&names, "%s%s (#%u)", names.size ? ", " : "", event->name,
		              event->index);
	}
	if (several)
		error_set("several events have samples, and are never added together; choose one "
		          "with -e: %s",
		          buffer_string(&names));
	else if (!names.size)
		note("there are no samples%s", folder->options.event ? " of that event" : "");
	buffer_free(&names);
	return several ? -1 : 0;
}

static void add_name(struct buffer *line, uint64_t word)
{
	const char *name = (const char *)(uintptr_t)(word & ~NAMES_BINARY);
	bool bracketed = word & NAMES_BINARY && *name != '[';
	size_t start = line->size;

	buffer_add_string(line, bracketed ? "[" : "");
	text_add_escaped(line, bytes_of_string(name), "");
	buffer_add_string(line, bracketed ? "]" : "");
	for (size_t at = start; at < line->size; at++)
		if (line->data[at] == ';')
			line->data[at] = ':';
}

static void add_stack_text(const struct folder *folder, struct bytes key, struct buffer *text)
{
	const uint8_t *ids = key.data + sizeof(uint64_t) * KEY_IDS;
	size_t end;

	add_name(text, load64(key.data));
	if (folder->options.pids || folder->options.tids)
		buffer_printf(text, "-%d", (int)load32(ids));
	if (folder->options.tids)
		buffer_printf(text, "/%d", (int)load32(ids + 4));
	for (size_t at = key.size; at > sizeof(uint64_t) * KEY_FRAMES; at -= 8) {
		buffer_add_char(text, ';');
		add_name(text, load64(key.data + at - 8));
	}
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

/* Different pointers may spell the same stack, so equal lines are joined. */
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

static int finish(struct stage *stage)
{
	struct folder *folder = (struct folder *)stage;
	struct line *lines = NULL;
	size_t count = 0;
	int status;

	if (check_one_event(folder))
		return -1;
	TABLE_FOR_EACH(uint64_t, weight, &folder->stacks) {
		*APPEND(lines, count) = (struct line){ stage->made.size, *weight };
		add_stack_text(folder, table_key(weight), &stage->made);
	}
	status = count ? print_lines(folder->report.output, lines, count,
	                             buffer_string(&stage->made))
	               : 0;
	free(lines);
	return status;
}

static void release(struct stage *stage)
{
	struct folder *folder = (struct folder *)stage;

	query_state_free(&folder->report.state);
	table_clear(&folder->stacks, NULL);
	table_clear(&folder->comms, NULL);
	free(folder->events);
}

struct stage *folder_new(struct fold_options options, struct output *output)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct folder *folder = report_new(&ops, sizeof(*folder), output);

	folder->options = options;
	folder->report.state.needs = FOLD_NEEDS;
	folder->report.state.symbol_options = options.symbols;
	return &folder->report.stage;
}
