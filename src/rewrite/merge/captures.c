#include "rewrite/merge/captures.h"

/* The kernel counts ids up from 1. Below this, the ranges of all captures fit in 64 bits. */
#define ID_LIMIT BIT(48)

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(((const struct capture_id *)a)->id, ((const struct capture_id *)b)->id);
}

/* Gives the input's ids in order, with one made up for each event that has none. */
static struct capture_id *list_ids(const struct merge_input *input, uint64_t *first_ids,
                                   size_t *count)
{
	struct capture_id *ids = NULL;
	uint64_t highest = 0;

	FOR_EACH_EVENT(event, input->preamble) {
		for (size_t at = 0; at < event->ids.size; at += 8) {
			uint64_t id = load64(event->ids.data + at);

			if (!id || id_owner(input->preamble, id) != event)
				continue;
			*APPEND(ids, *count) =
				(struct capture_id){ id, input->events[event->index] };
			highest = MAX(highest, id);
			if (!first_ids[event->index])
				first_ids[event->index] = id;
		}
	}
	for (size_t i = 0; i < input->preamble->event_count; i++) {
		if (!first_ids[i]) {
			first_ids[i] = highest + 1 + i;
			*APPEND(ids, *count) =
				(struct capture_id){ first_ids[i], input->events[i] };
		}
	}
	sort_array(ids, *count, sizeof(*ids), compare_ids);
	return ids;
}

enum common_ids { NO_COMMON_IDS, COMMON_IDS, COMMON_IDS_OF_OTHER_EVENTS };

static enum common_ids find_common_ids(const struct capture *a, const struct capture *b)
{
	enum common_ids found = NO_COMMON_IDS;

	if (a->ids[a->id_count - 1].id < b->ids->id || b->ids[b->id_count - 1].id < a->ids->id)
		return NO_COMMON_IDS;
	for (size_t i = 0, j = 0; i < a->id_count && j < b->id_count;) {
		int order = compare_ids(&a->ids[i], &b->ids[j]);

		if (!order && a->ids[i].event != b->ids[j].event)
			return COMMON_IDS_OF_OTHER_EVENTS;
		found = order ? found : COMMON_IDS;
		i += order <= 0;
		j += order >= 0;
	}
	return found;
}

/* Leaves the capture with one of each id. */
static void add_ids(struct capture *capture, const struct capture_id *ids, size_t count)
{
	struct capture_id *all = alloc_zeroed(capture->id_count + count, sizeof(*all));
	size_t kept = 0;

	for (size_t i = 0, j = 0; i < capture->id_count || j < count;) {
		bool old = j == count || (i < capture->id_count && capture->ids[i].id <= ids[j].id);
		struct capture_id next = old ? capture->ids[i++] : ids[j++];

		if (!kept || all[kept - 1].id != next.id)
			all[kept++] = next;
	}
	free(capture->ids);
	capture->ids = all;
	capture->id_count = kept;
}

/* The first boot whose captures all fit with this one. One boot never gives an id out twice. */
static size_t choose_boot(const struct captures *captures, const struct capture *new)
{
	bool *excluded = alloc_zeroed(captures->boot_count + 1, sizeof(*excluded));
	size_t boot = 0;

	for (size_t i = 0; i < captures->count; i++) {
		const struct capture *other = &captures->all[i];

		if (!excluded[other->boot])
			excluded[other->boot] = !may_share_boot(&other->identity, &new->identity) ||
			                        find_common_ids(other, new) != NO_COMMON_IDS;
	}
	while (excluded[boot])
		boot++;
	free(excluded);
	return boot;
}

/*
 * Gives the capture that `found` is a piece of, which may be a new one. A piece whose events were
 * renamed, or whose samples cannot be matched by time, is a capture of its own in the same boot.
 */
static size_t find_capture(struct captures *captures, const struct capture *found)
{
	size_t boot = SIZE_MAX;
	struct capture *capture;

	for (size_t i = 0; i < captures->count; i++) {
		enum common_ids common = NO_COMMON_IDS;

		capture = &captures->all[i];
		if (may_be_one_capture(&capture->identity, &found->identity))
			common = find_common_ids(capture, found);
		if (common == COMMON_IDS && capture->identity.timed != TIMED_NONE &&
		    found->identity.timed != TIMED_NONE) {
			identity_complete(&capture->identity, &found->identity);
			add_ids(capture, found->ids, found->id_count);
			captures->overlap = true;
			return i;
		}
		boot = common == NO_COMMON_IDS ? boot : capture->boot;
	}
	captures->unmatched |= boot != SIZE_MAX;
	boot = boot == SIZE_MAX ? choose_boot(captures, found) : boot;
	capture = APPEND(captures->all, captures->count);
	*capture = (struct capture){ .identity = found->identity, .boot = boot };
	add_ids(capture, found->ids, found->id_count);
	captures->boot_count = MAX(captures->boot_count, boot + 1);
	return captures->count - 1;
}

/* `ids` are the piece's, which it turns back into those that perf record wrote. */
static int add_piece(struct captures *captures, struct contents *contents,
                     const struct manifest_entry *entry, struct capture_id *ids, size_t count)
{
	struct capture found = { .identity = entry->identity, .ids = ids, .id_count = count };
	size_t capture;

	if (!count)
		return 0;
	for (size_t i = 0; i < count; i++) {
		ids[i].id -= entry->id_shift;
		if (!ids[i].id || ids[i].id >= ID_LIMIT || ids[i].id < ids->id)
			return fail("it has an event id of more than 48 bits, which is the limit");
	}
	capture = find_capture(captures, &found);
	*APPEND(contents->pieces, contents->count) =
		(struct piece){ .in_input = *entry, .capture = capture };
	if (captures->count > CAPTURE_COUNT_MAX)
		return fail("more than %d recordings would be in one, which is the limit",
		            CAPTURE_COUNT_MAX);
	return 0;
}

static int add_input(struct captures *captures, const struct merge_input *input)
{
	struct contents *contents = &captures->by_input[input->index];
	struct manifest manifest = { 0 };
	struct capture_id *ids;
	size_t count = 0;
	int status = 0;

	if (manifest_read(input->preamble, &manifest)) {
		captures->only_rejoined = false;
	} else {
		manifest =
			(struct manifest){ alloc_zeroed(1, sizeof(*manifest.entries)), 1, false };
		manifest.entries->identity = identity_of(&input->survey);
	}
	contents->several_boots = manifest.several_boots;
	contents->opening = opening_hash(&input->survey);
	contents->first_ids = alloc_zeroed(input->preamble->event_count, sizeof(uint64_t));
	ids = list_ids(input, contents->first_ids, &count);
	for (size_t i = 0, start = 0, end = 0; i < manifest.count && !status; i++, start = end) {
		while (end < count &&
		       (i + 1 == manifest.count || ids[end].id < manifest.entries[i + 1].first_id))
			end++;
		status = add_piece(captures, contents, &manifest.entries[i], ids + start,
		                   end - start);
	}
	free(manifest.entries);
	free(ids);
	return status ? fail("cannot merge %s: %s", input->name, error_message()) : 0;
}

/* A sole capture keeps its ids. Several follow each other from 1, which keeps the ids dense. */
static int number_ids(struct captures *captures, struct preamble *out)
{
	uint64_t next = 1;
	size_t total = 0;

	FOR_EACH_CAPTURE(capture, captures) {
		capture->first_id = captures->count > 1 ? next : capture->ids->id;
		capture->id_shift = capture->first_id - capture->ids->id;
		next = capture->ids[capture->id_count - 1].id + capture->id_shift + 1;
		total += capture->id_count;
		if (total > ID_COUNT_MAX)
			return fail("cannot merge more than %d ids, which is the limit",
			            ID_COUNT_MAX);
		for (size_t i = 0; i < capture->id_count; i++)
			buffer_add_u64(&out->events[capture->ids[i].event].ids,
			               capture->ids[i].id + capture->id_shift);
	}
	return 0;
}

int captures_find(struct captures *captures, const struct merge_inputs *inputs,
                  struct preamble *out)
{
	captures->by_input = alloc_zeroed(inputs->count, sizeof(*captures->by_input));
	captures->input_count = inputs->count;
	captures->only_rejoined = true;
	FOR_EACH_INPUT(input, inputs) {
		const struct contents *contents = &captures->by_input[input->index];

		if (add_input(captures, input))
			return -1;
		captures->several_boots |= contents->several_boots || captures->boot_count > 1;
		captures->only_rejoined &=
			captures->count == 1 && contents->opening == captures->by_input->opening;
	}
	if (captures->unmatched && !preamble_only_counts(inputs->all->preamble))
		note("some inputs are from one recording, but their samples have no times or their "
		     "events differ; a sample that is in two of them is kept twice");
	return number_ids(captures, out);
}

void captures_describe(const struct captures *captures, struct preamble *out)
{
	struct manifest manifest = { .several_boots = captures->several_boots };

	if (captures->only_rejoined) {
		manifest_remove(out);
		return;
	}
	FOR_EACH_CAPTURE(capture, captures)
		*APPEND(manifest.entries, manifest.count) =
			(struct manifest_entry){ capture->first_id, capture->id_shift,
			                         capture->time_shift, capture->identity };
	manifest_write(out, &manifest);
	free(manifest.entries);
}

void captures_free(struct captures *captures)
{
	for (size_t i = 0; i < captures->count; i++)
		free(captures->all[i].ids);
	for (size_t i = 0; i < captures->input_count; i++) {
		free(captures->by_input[i].pieces);
		free(captures->by_input[i].first_ids);
	}
	free(captures->all);
	free(captures->by_input);
}
