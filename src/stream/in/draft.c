#include "stream/in/draft.h"

#include "stream/descriptors.h"
#include "stream/in/validate.h"

static bool takes_over_ids(const struct preamble *draft, const struct preamble *published)
{
	FOR_EACH_EVENT(event, published)
		for (size_t at = 0; at < event->ids.size; at += 8)
			if (id_owner(draft, load64(event->ids.data + at))->index >=
			    published->event_count)
				return true;
	return false;
}

int draft_validate(const struct preamble *draft, const struct preamble *published,
                   struct bytes held)
{
	if (!preamble_ids_line_up(draft))
		return fail("the events have no id in one same place, so their samples cannot be "
		            "told apart");
	if (published && takes_over_ids(draft, published))
		return fail("a late event lists an earlier one's id");
	/* Each was sound by the events known when it came, but more may have come since. */
	FOR_EACH_RECORD(record, held)
		if (validate_record(draft, record))
			return -1;
	return 0;
}

/* An end marker that perf does not expect stops it, and none at all suits every version. */
static void check_end_marker(struct preamble *draft)
{
	bool newer_features = false;

	for (size_t i = 0; i < draft->feature_count; i++)
		newer_features |= draft->features[i].id >= FEATURE_END_OF_6 &&
		                  !is_foreign_feature(draft->features[i].id);
	if (newer_features != (draft->end_marker > FEATURE_END_OF_6))
		draft->end_marker = 0;
}

int draft_complete(struct preamble *draft, bool is_first, struct damage *damage)
{
	bool names_fit = descriptors_read_names(draft);
	bool groups_fit = descriptors_read_groups(draft);
	/* In a file perf wants it even for mere counts, though `perf stat record` writes none. */
	bool needs_tracing = draft->origin.file_mode || preamble_samples_tracepoints(draft);
	bool lacked_tracing = needs_tracing && descriptors_complete_tracing(draft);

	descriptors_derive_names(draft);
	if (is_first || !names_fit || !groups_fit)
		descriptors_refresh(draft);
	check_end_marker(draft);

	if (!names_fit &&
	    damage_repaired(damage, "EVENT_DESC is stale: it does not match the events"))
		return -1;
	if (!groups_fit &&
	    damage_repaired(damage, "GROUP_DESC is stale: it does not fit the events"))
		return -1;
	if (!lacked_tracing)
		return 0;
	return damage_repaired(damage,
	                       "the tracing data is missing, so a tracepoint's fields are unknown");
}
