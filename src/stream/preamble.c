#include "stream/preamble.h"

#include "base/memory.h"

struct preamble *preamble_new(void)
{
	return alloc_zeroed(1, sizeof(struct preamble));
}

struct preamble *preamble_copy(const struct preamble *preamble)
{
	struct preamble *copy = preamble_new();

	FOR_EACH_EVENT(event, preamble)
		preamble_copy_event(copy, event);
	for (size_t i = 0; i < preamble->feature_count; i++)
		preamble_set_feature(copy, preamble->features[i].id,
		                     buffer_bytes(&preamble->features[i].body));
	buffer_add(&copy->tracing, buffer_bytes(&preamble->tracing));
	copy->facts = facts_copy(&preamble->facts);
	copy->end_marker = preamble->end_marker;
	copy->long_tracing_header = preamble->long_tracing_header;
	copy->origin = preamble->origin;
	copy->is_copy = true;
	preamble_seal(copy);
	return copy;
}

struct preamble *preamble_clone(const struct preamble *preamble)
{
	struct preamble *clone = preamble_copy(preamble);

	clone->features_first = preamble->features_first;
	clone->is_copy = preamble->is_copy;
	return clone;
}

static void event_free(struct event *event)
{
	buffer_free(&event->attr_tail);
	buffer_free(&event->ids);
	free(event->name);
	free(event->group_name);
}

static void id_index_free(struct id_index *index)
{
	free(index->dense);
	free(index->sorted);
	*index = (struct id_index){ 0 };
}

void preamble_free(struct preamble *preamble)
{
	if (!preamble)
		return;
	FOR_EACH_EVENT(event, preamble)
		event_free(event);
	for (size_t i = 0; i < preamble->feature_count; i++)
		buffer_free(&preamble->features[i].body);
	free(preamble->events);
	free(preamble->features);
	buffer_free(&preamble->tracing);
	facts_free(&preamble->facts);
	id_index_free(&preamble->ids);
	free(preamble);
}

static int compare_owners(const void *left, const void *right)
{
	const struct id_owner *a = left;
	const struct id_owner *b = right;

	return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->event, b->event);
}

/* The last event to list an id owns it. */
static void index_ids(struct preamble *preamble)
{
	struct id_index *index = &preamble->ids;
	uint64_t last = 0;
	size_t count = 0;

	id_index_free(index);
	index->first = UINT64_MAX;
	FOR_EACH_EVENT(event, preamble) {
		for (size_t at = 0; at < event->ids.size; at += 8, count++) {
			index->first = MIN(index->first, load64(event->ids.data + at));
			last = MAX(last, load64(event->ids.data + at));
		}
	}
	if (count && last - index->first < 8 * count + 4096) {
		index->dense_count = last - index->first + 1;
		index->dense = alloc_zeroed(index->dense_count, sizeof(*index->dense));
	}
	FOR_EACH_EVENT(event, preamble) {
		for (size_t at = 0; at < event->ids.size; at += 8) {
			uint64_t id = load64(event->ids.data + at);

			if (index->dense)
				index->dense[id - index->first] = (uint16_t)(event->index + 1);
			else
				*APPEND(index->sorted, index->sorted_count) =
					(struct id_owner){ id, event->index };
		}
	}
	sort_array(index->sorted, index->sorted_count, sizeof(*index->sorted), compare_owners);
}

void preamble_seal(struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble) {
		event->index = (uint32_t)(event - preamble->events);
		sample_plan_init(&event->plan, &event->attr);
	}
	index_ids(preamble);
	if (!preamble->event_count)
		return;
	preamble->id_offset =
		preamble->event_count > 1 ? plan_id_offset(&preamble->events->plan) : 0;
	preamble->time_offset = preamble->events->plan.offset[PART_TIME];
	FOR_EACH_EVENT(event, preamble)
		if (event->plan.offset[PART_TIME] != preamble->time_offset)
			preamble->time_offset = 0;
}

struct event *preamble_add_event(struct preamble *preamble, struct bytes attr, struct bytes ids)
{
	struct event *event = APPEND(preamble->events, preamble->event_count);

	memcpy(&event->attr, attr.data, MIN(attr.size, sizeof(event->attr)));
	event->attr.size = (uint32_t)attr.size;
	buffer_add(&event->attr_tail, bytes_from(attr, sizeof(event->attr)));
	buffer_add(&event->ids, bytes_at(ids.data, ids.size / 8 * 8));
	return event;
}

struct event *preamble_copy_event(struct preamble *preamble, const struct event *event)
{
	struct event *copy = APPEND(preamble->events, preamble->event_count);

	*copy = *event;
	copy->attr_tail = copy->ids = (struct buffer){ 0 };
	buffer_add(&copy->attr_tail, buffer_bytes(&event->attr_tail));
	buffer_add(&copy->ids, buffer_bytes(&event->ids));
	copy->name = event->name ? copy_string(event->name) : NULL;
	copy->group_name = event->group_name ? copy_string(event->group_name) : NULL;
	return copy;
}

void preamble_remove_event(struct preamble *preamble, size_t index)
{
	struct event *removed = &preamble->events[index];

	for (size_t leader = 0; leader < index; leader++)
		if (leader + preamble->events[leader].group_size > index)
			preamble->events[leader].group_size--;
	event_free(removed);
	memmove(removed, removed + 1, (--preamble->event_count - index) * sizeof(*removed));
}

void event_add_attr(const struct event *event, size_t size, struct buffer *out)
{
	size_t start = out->size;

	buffer_add(out, BYTES_OF(event->attr));
	buffer_add(out, buffer_bytes(&event->attr_tail));
	buffer_add_zeros(out, size);
	out->size = start + size;
	store(out->data + start + offsetof(struct attr, size), 4, size);
}

static struct feature *find_feature(const struct preamble *preamble, uint64_t id)
{
	for (size_t i = 0; i < preamble->feature_count; i++)
		if (preamble->features[i].id == id)
			return &preamble->features[i];
	return NULL;
}

struct bytes preamble_feature(const struct preamble *preamble, uint64_t id)
{
	const struct feature *feature = find_feature(preamble, id);

	return feature ? buffer_bytes(&feature->body) : bytes_at(NULL, 0);
}

struct bytes preamble_text(const struct preamble *preamble, uint64_t id)
{
	struct cursor cursor = { .rest = preamble_feature(preamble, id) };
	struct bytes text = feature_take_string(&cursor);

	return text.size ? text : bytes_of_string("");
}

struct cursor preamble_command_words(const struct preamble *preamble)
{
	return (struct cursor){ .rest = bytes_from(preamble_feature(preamble, FEATURE_CMDLINE),
		                                   4) };
}

void preamble_set_feature(struct preamble *preamble, uint64_t id, struct bytes body)
{
	struct feature *feature = find_feature(preamble, id);

	if (!feature)
		feature = APPEND(preamble->features, preamble->feature_count);
	feature->id = id;
	buffer_set(&feature->body, body);
	buffer_room(&feature->body, 0);
}

void preamble_drop_feature(struct preamble *preamble, uint64_t id)
{
	struct feature *feature = find_feature(preamble, id);
	size_t index;

	if (!feature)
		return;
	index = (size_t)(feature - preamble->features);
	buffer_free(&feature->body);
	memmove(feature, feature + 1, (--preamble->feature_count - index) * sizeof(*feature));
}

bool preamble_clock(const struct preamble *preamble, struct clock_data *clock)
{
	return clock_data_parse(preamble_feature(preamble, FEATURE_CLOCK_DATA), clock);
}

uint32_t preamble_cpu_count(const struct preamble *preamble)
{
	struct cursor cursor = { .rest = preamble_feature(preamble, FEATURE_NRCPUS) };

	return cursor_u32(&cursor);
}

void preamble_forget_time_range(struct preamble *preamble)
{
	struct feature *feature = find_feature(preamble, FEATURE_SAMPLE_TIME);

	if (feature)
		memset(feature->body.data, 0, feature->body.size);
}

bool preamble_samples(const struct preamble *preamble, uint64_t bits)
{
	FOR_EACH_EVENT(event, preamble)
		if ((event->attr.sample_type & bits) == bits && !attr_is_dummy(&event->attr))
			return true;
	return false;
}

bool preamble_samples_tracepoints(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (event->attr.type == PMU_TRACEPOINT &&
		    event->attr.sample_type & ~SAMPLE_IDENTIFIER)
			return true;
	return false;
}

bool preamble_has_flag(const struct preamble *preamble, uint64_t attr_flag)
{
	FOR_EACH_EVENT(event, preamble)
		if (event->attr.flags & attr_flag)
			return true;
	return false;
}

bool preamble_only_counts(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (event->attr.sample_type & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME))
			return false;
	return preamble->facts.stat_config;
}

char *preamble_event_names(const struct preamble *preamble)
{
	struct buffer names = { 0 };

	FOR_EACH_EVENT(event, preamble)
		buffer_printf(&names, "%s%s", names.size ? ", " : "", event->name);
	return buffer_string(&names);
}

bool preamble_ids_line_up(const struct preamble *preamble)
{
	bool sampled = false;
	bool lined_up = preamble->id_offset;

	FOR_EACH_EVENT(event, preamble) {
		sampled |= event->plan.count != 0;
		lined_up &= plan_id_offset(&event->plan) == preamble->id_offset;
	}
	return preamble->event_count == 1 || !sampled || lined_up;
}
