#include "stream/descriptors.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"
#include "format/event_name.h"
#include "stream/locate.h"

/* perf goes by position, and so mislabels events when one was removed. Ids know better. */
static struct event *described_event(struct preamble *preamble,
                                     const struct event_desc_entry *entry, size_t position)
{
	struct event *placed =
		position < preamble->event_count ? &preamble->events[position] : NULL;
	const struct event *owner =
		entry->ids.size ? id_owner(preamble, load64(entry->ids.data)) : NULL;

	if (owner && !(placed && event_first_id(placed) == load64(entry->ids.data)))
		return &preamble->events[owner->index];
	if (placed && entry->attr.size >= 16 && load32(entry->attr.data) == placed->attr.type &&
	    load64(entry->attr.data + 8) == placed->attr.config)
		return placed;
	return owner ? placed : NULL;
}

bool descriptors_read_names(struct preamble *preamble)
{
	struct bytes body = preamble_feature(preamble, FEATURE_EVENT_DESC);
	struct event_desc_cursor reader = event_desc_open(body);
	struct event_desc_entry entry;
	bool fits = true;

	for (size_t position = 0; event_desc_next(&reader, &entry); position++) {
		struct event *event = described_event(preamble, &entry, position);

		fits &= event && event->index == position;
		if (event && event->name_source != NAME_FROM_UPDATE && entry.name.size) {
			replace_string(&event->name,
			               copy_substring((const char *)entry.name.data,
			                              MIN(entry.name.size, EVENT_NAME_MAX)));
			event->name_source = NAME_FROM_DESCRIPTOR;
		}
	}
	return !body.size || (fits && !reader.cursor.overrun);
}

static void forget_groups(struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		event->group_size = 0;
}

bool descriptors_read_groups(struct preamble *preamble)
{
	struct cursor cursor = { .rest = preamble_feature(preamble, FEATURE_GROUP_DESC) };
	uint64_t first_free = 0;

	forget_groups(preamble);
	for (uint32_t left = cursor_u32(&cursor); left; left--) {
		struct bytes name = feature_take_string(&cursor);
		uint64_t leader = cursor_u32(&cursor);
		uint32_t members = cursor_u32(&cursor);

		if (!members || leader < first_free || leader + members > preamble->event_count) {
			forget_groups(preamble);
			return false;
		}
		preamble->events[leader].group_size = members;
		replace_string(&preamble->events[leader].group_name,
		               copy_substring((const char *)name.data, name.size));
		first_free = leader + members;
	}
	return true;
}

void descriptors_derive_names(struct preamble *preamble)
{
	struct bytes pmus = preamble_feature(preamble, FEATURE_PMU_MAPPINGS);
	struct tracing tracing;

	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	FOR_EACH_EVENT(event, preamble)
		if (event->name_source == NAME_DERIVED)
			replace_string(&event->name,
			               event_name_derive(&event->attr, &tracing, pmus));
	tracing_free(&tracing);
}

static bool names_are_current(const struct preamble *preamble, struct bytes body)
{
	struct event_desc_cursor reader = event_desc_open(body);
	struct buffer attr = { 0 };
	bool current = reader.left == preamble->event_count && reader.attr_size >= ATTR_SIZE_FIRST;
	struct event_desc_entry entry;

	FOR_EACH_EVENT(event, preamble) {
		current = current && event_desc_next(&reader, &entry);
		if (!current)
			break;
		attr.size = 0;
		event_add_attr(event, entry.attr.size, &attr);
		current = bytes_equal(bytes_from(entry.attr, 8),
		                      bytes_from(buffer_bytes(&attr), 8)) &&
		          bytes_equal(entry.name, bytes_of_string(event->name)) &&
		          bytes_equal(entry.ids, buffer_bytes(&event->ids));
	}
	buffer_free(&attr);
	return current;
}

void descriptors_write_names(struct preamble *preamble)
{
	struct buffer body = { 0 };
	size_t attr_size = ATTR_SIZE_FIRST;

	FOR_EACH_EVENT(event, preamble)
		attr_size = MAX(attr_size, event->attr.size);
	buffer_add_u32(&body, preamble->event_count);
	buffer_add_u32(&body, attr_size);
	FOR_EACH_EVENT(event, preamble) {
		event_add_attr(event, attr_size, &body);
		buffer_add_u32(&body, event_id_count(event));
		feature_add_string(&body, event->name);
		buffer_add(&body, buffer_bytes(&event->ids));
	}
	preamble_set_feature(preamble, FEATURE_EVENT_DESC, buffer_bytes(&body));
	buffer_free(&body);
}

static uint32_t build_groups(const struct preamble *preamble, struct buffer *body)
{
	uint32_t count = 0;

	buffer_add_u32(body, 0);
	FOR_EACH_EVENT(event, preamble) {
		if (!event->group_size)
			continue;
		feature_add_string(body, event->group_name);
		buffer_add_u32(body, event->index);
		buffer_add_u32(body, event->group_size);
		count++;
	}
	store(body->data, 4, count);
	return count;
}

void descriptors_refresh(struct preamble *preamble)
{
	struct bytes names = preamble_feature(preamble, FEATURE_EVENT_DESC);
	struct bytes groups = preamble_feature(preamble, FEATURE_GROUP_DESC);
	struct buffer body = { 0 };

	if (names.data && !names_are_current(preamble, names))
		descriptors_write_names(preamble);
	if (!build_groups(preamble, &body) && !bytes_start_with(groups, buffer_bytes(&body)))
		preamble_drop_feature(preamble, FEATURE_GROUP_DESC);
	else if (!bytes_start_with(groups, buffer_bytes(&body)))
		preamble_set_feature(preamble, FEATURE_GROUP_DESC, buffer_bytes(&body));
	buffer_free(&body);
}

bool descriptors_fit_branch_table(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (attr_samples_branches(&event->attr))
			return true;
	return false;
}

/* A hardware trace has a PMU of its own, and like a dummy no samples. */
static bool branch_table_hides_samples(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (!attr_samples_branches(&event->attr) && !attr_is_dummy(&event->attr) &&
		    event->attr.type <= PMU_BREAKPOINT)
			return true;
	return false;
}

void descriptors_mark_branch_table(struct preamble *preamble)
{
	/* A killed recorder's file has lost its features. */
	bool chosen =
		preamble->origin.file_mode && preamble_feature(preamble, FEATURE_HOSTNAME).data;

	if (!descriptors_fit_branch_table(preamble) ||
	    (!chosen && branch_table_hides_samples(preamble)))
		preamble_drop_feature(preamble, FEATURE_BRANCH_STACK);
	else if (!chosen)
		preamble_set_feature(preamble, FEATURE_BRANCH_STACK, bytes_at(NULL, 0));
}

/* A tracepoint that is still called "system:name" keeps that in its stand-in. */
static struct tracepoint stand_in_for(const struct event *event, struct table *systems)
{
	static const char word[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
	struct tracepoint tracepoint = { .id = event->attr.config };
	const char *name = event->name ? event->name : "";
	size_t system_size = strspn(name, word);

	if (system_size && name[system_size] == ':') {
		tracepoint.system = table_intern(systems, bytes_at(name, system_size));
		name += system_size + 1;
		tracepoint.name = bytes_at(name, strspn(name, word));
	}
	return tracepoint;
}

bool descriptors_complete_tracing(struct preamble *preamble)
{
	struct table systems = { 0 };
	struct tracepoint *missing = NULL;
	size_t count = 0;
	struct tracing tracing;

	tracing_parse(buffer_bytes(&preamble->tracing), &tracing);
	FOR_EACH_EVENT(event, preamble)
		if (event->attr.type == PMU_TRACEPOINT &&
		    !tracing_find(&tracing, event->attr.config))
			*APPEND(missing, count) = stand_in_for(event, &systems);
	tracing_free(&tracing);
	if (count)
		tracing_add(&preamble->tracing, missing, count);
	free(missing);
	table_clear(&systems, NULL);
	return count;
}
