/* Every rule looks at the names that came in, so two events can trade theirs. */
#include "rewrite/names/event_namer.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "query/event_pattern.h"
#include "rewrite/names/name_rules.h"
#include "stream/descriptors.h"
#include "stream/out/preamble_records.h"

struct overrides {
	const struct rule *unit;
	const struct rule *scale;
};

struct event_namer {
	struct stage stage;
	const struct name_rules *rules;
	struct overrides *overrides; /* by event */
	bool *chosen;
};

static size_t choose(struct event_namer *namer, const struct preamble *preamble,
                     const char *pattern)
{
	memset(namer->chosen, 0, preamble->event_count * sizeof(bool));
	return events_match(preamble, pattern, namer->chosen);
}

static bool is_inside_terms(const char *text, const char *at)
{
	bool inside = false;

	for (; text < at; text++)
		inside ^= *text == '/';
	return inside;
}

/* Tries each '=' outside the slashes of cpu/event=0x3c/, and then each inside. Gives NEW. */
static char *choose_renamed(struct event_namer *namer, const char *rule)
{
	char *first_tried = NULL;

	for (int inside = 0; inside <= 1; inside++) {
		for (const char *at = strchr(rule, '='); at; at = strchr(at + 1, '=')) {
			char *old;

			if (is_inside_terms(rule, at) != inside || !at[1])
				continue;
			old = rule_word(rule, (size_t)(at - rule));
			if (choose(namer, namer->stage.in, old)) {
				free(old);
				free(first_tried);
				return rule_word(at + 1, SIZE_MAX);
			}
			replace_string(first_tried ? &old : &first_tried, first_tried ? NULL : old);
		}
	}
	fail_for_event(namer->stage.in, first_tried ? first_tried : rule);
	free(first_tried);
	return NULL;
}

static int rename_events(struct event_namer *namer, struct preamble *out, const struct rule *rule)
{
	char *name = choose_renamed(namer, rule->subject);

	if (!name)
		return -1;
	FOR_EACH_EVENT(event, out)
		if (namer->chosen[event->index])
			replace_string(&event->name, copy_string(name));
	free(name);
	return 0;
}

static int add_affix(struct preamble *out, const struct rule *rule)
{
	FOR_EACH_EVENT(event, out) {
		replace_string(&event->name,
		               rule->kind == RULE_PREFIX
		                       ? format_string("%s%s", rule->value, event->name)
		                       : format_string("%s%s", event->name, rule->value));
		if (strlen(event->name) > EVENT_NAME_MAX)
			return fail(
				"an event's name would be longer than %d bytes, which is the limit",
				EVENT_NAME_MAX);
	}
	return 0;
}

static int override(struct event_namer *namer, const struct preamble *out, const struct rule *rule)
{
	if (!choose(namer, namer->stage.in, rule->subject) && !choose(namer, out, rule->subject))
		return fail_for_event(namer->stage.in, rule->subject);
	for (size_t i = 0; i < out->event_count; i++)
		if (namer->chosen[i])
			*(rule->kind == RULE_UNIT ? &namer->overrides[i].unit
			                          : &namer->overrides[i].scale) = rule;
	return 0;
}

static int apply_rules(struct event_namer *namer, struct preamble *out)
{
	for (enum rule_kind kind = RULE_RENAME; kind <= RULE_SUFFIX; kind++) {
		for (size_t i = 0; i < namer->rules->count; i++) {
			const struct rule *rule = &namer->rules->all[i];

			if (rule->kind == kind &&
			    (kind == RULE_RENAME   ? rename_events(namer, out, rule)
			     : kind >= RULE_PREFIX ? add_affix(out, rule)
			                           : override(namer, out, rule)))
				return -1;
		}
	}
	return 0;
}

static void mark_names(const struct preamble *in, struct preamble *out)
{
	uint64_t unused_id = UINT32_MAX;

	FOR_EACH_EVENT(event, out) {
		/* The header of `perf report` shows only what EVENT_DESC has. */
		if (strcmp(event->name, in->events[event->index].name) != 0 &&
		    !preamble_feature(out, FEATURE_EVENT_DESC).data)
			descriptors_write_names(out);
		event->announce_name =
			event->name_source != NAME_FROM_UPDATE || event->announce_name;
		event->name_source = NAME_FROM_UPDATE;
		/* An update finds its event by id. */
		while (event->index && !event->ids.size)
			if (!id_owner(in, ++unused_id))
				buffer_add_u64(&event->ids, unused_id);
	}
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct event_namer *namer = (struct event_namer *)stage;
	struct preamble *out = preamble_copy(stage->in);

	free(namer->overrides);
	namer->overrides = alloc_zeroed(out->event_count, sizeof(*namer->overrides));
	namer->chosen = alloc_resize(namer->chosen, out->event_count, sizeof(bool));
	if (apply_rules(namer, out)) {
		preamble_free(out);
		return -1;
	}
	mark_names(stage->in, out);
	if (stage_publish(stage, out))
		return -1;
	for (size_t i = before ? before->event_count : 0; i < out->event_count; i++) {
		const struct overrides *own = &namer->overrides[i];
		uint64_t id = event_first_id(&out->events[i]);

		if (own->unit)
			update_build(&stage->made, UPDATE_UNIT, id,
			             bytes_of_string(own->unit->value));
		if (own->scale)
			update_build(&stage->made, UPDATE_SCALE, id, BYTES_OF(own->scale->factor));
	}
	return stage_send_made(stage);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct event_namer *namer = (struct event_namer *)stage;
	size_t index;

	if (record_type(record) != RECORD_EVENT_UPDATE)
		return stage_record(stage->next, record);
	index = record_event(stage->in, record)->index;
	if ((is_update(record, UPDATE_UNIT) && namer->overrides[index].unit) ||
	    (is_update(record, UPDATE_SCALE) && namer->overrides[index].scale))
		return 0;
	if (!is_update(record, UPDATE_NAME) ||
	    !strcmp(update_text(record), stage->out->events[index].name))
		return stage_record(stage->next, record);
	name_update_build(&stage->made, &stage->out->events[index]);
	return stage_send_made(stage);
}

static void release(struct stage *stage)
{
	free(((struct event_namer *)stage)->overrides);
	free(((struct event_namer *)stage)->chosen);
}

struct stage *event_namer_new(const struct name_rules *rules, struct stage *next)
{
	static const struct stage_ops ops = { .describe = describe,
		                              .record = take_record,
		                              .release = release };
	struct event_namer *namer = stage_new(&ops, sizeof(*namer), next);

	namer->rules = rules;
	return &namer->stage;
}
