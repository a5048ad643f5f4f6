#include "report/dump/hot_spots.h"

#include "base/memory.h"

static int compare_samples(const void *left, const void *right)
{
	return COMPARE((*(struct hot_spot *const *)left)->samples,
	               (*(struct hot_spot *const *)right)->samples);
}

static void empty_recent(struct recent_spots *recent)
{
	for (size_t kind = 0; kind < HOT_KINDS && recent->samples; kind++) {
		recent->spots[kind]->weight += recent->weight;
		recent->spots[kind]->samples += recent->samples;
	}
	recent->samples = 0;
}

static void empty_all_recent(struct hot_spots *spots)
{
	for (size_t i = 0; i < COUNT_OF(spots->recent); i++)
		empty_recent(&spots->recent[i]);
}

static void forget_rare(struct hot_spots *spots)
{
	void **all = NULL;
	size_t count = 0;

	if (table_count(&spots->all) < HOT_SPOTS_MAX)
		return;
	empty_all_recent(spots);
	TABLE_FOR_EACH(struct hot_spot, spot, &spots->all)
		*APPEND(all, count) = spot;
	sort_array(all, count, sizeof(*all), compare_samples);
	for (size_t i = 0; i < count / 2; i++)
		table_remove(&spots->all, all[i]);
	free(all);
}

static struct hot_spot *spot_named(struct hot_spots *spots, uint32_t event, enum hot_kind kind,
                                   const char *name)
{
	struct hot_spot *spot;

	spots->key.size = 0;
	buffer_add_u32(&spots->key, event * HOT_KINDS + kind);
	buffer_add_string(&spots->key, name);
	spot = table_obtain(&spots->all, buffer_bytes(&spots->key), sizeof(*spot));
	spot->name = (const char *)table_key(spot).data + 4;
	spot->event = event;
	spot->kind = kind;
	return spot;
}

static void count_one(struct hot_spots *spots, struct unnamed_sample sample, enum hot_kind kind,
                      const char *name)
{
	struct hot_spot *spot;

	forget_rare(spots);
	spot = spot_named(spots, sample.event, kind, name);
	spot->weight += sample.weight;
	spot->samples++;
}

/* Counts all but the function, if that would mean waiting for the kernel's symbols. */
static bool put_off(struct hot_spots *spots, struct places *places, const struct place *place,
                    const struct thread *thread, struct unnamed_sample sample)
{
	if (!place->file || spots->unnamed_count == UNNAMED_SAMPLES_MAX ||
	    !look_up_would_wait(&places->binaries, place->file))
		return false;
	count_one(spots, sample, HOT_COMMAND, thread->comm);
	count_one(spots, sample, HOT_BINARY, place->file->short_name);
	places_hold(places, place);
	*APPEND(spots->unnamed, spots->unnamed_count) = sample;
	return true;
}

static inline void count_named(struct hot_spots *spots, const struct place *place,
                               const struct thread *thread, uint32_t event, uint64_t weight)
{
	uint64_t function = place->function.identity;
	uint64_t file = place->file ? place->file->serial : UNKNOWN_IDENTITY;
	uint64_t hash = hash_word(function + (thread->comm_serial << 20) + (file << 40) + event);
	struct recent_spots *recent = &spots->recent[hash >> (64 - RECENT_SPOTS_BITS)];

	if (recent->identities[HOT_FUNCTION] != function ||
	    recent->identities[HOT_BINARY] != file ||
	    recent->identities[HOT_COMMAND] != thread->comm_serial || recent->event != event ||
	    !recent->samples) {
		const char *names[] = { thread->comm,
			                place->file ? place->file->short_name : unknown_name,
			                place->function.name };

		empty_recent(recent);
		forget_rare(spots);
		*recent = (struct recent_spots){
			.identities = { thread->comm_serial, file, function }, .event = event
		};
		for (enum hot_kind kind = 0; kind < HOT_KINDS; kind++)
			recent->spots[kind] = spot_named(spots, event, kind, names[kind]);
	}
	recent->weight += weight;
	recent->samples++;
}

void hot_spots_add(struct hot_spots *spots, struct query_state *state, uint32_t event,
                   uint64_t weight)
{
	struct places *places = state->machine->places;
	const struct thread *thread = machine_thread(state->machine, state->event, state->record);
	struct place *place = places_find(
		places, machine_maps(state->machine, thread, record_cpumode(state->record)),
		sample_word(&state->event->plan, state->record, PART_IP, 0));

	if (!place->function.name &&
	    put_off(spots, places, place, thread, (struct unnamed_sample){ weight, event }))
		return;
	place_function(places, place);
	count_named(spots, place, thread, event, weight);
}

void hot_spots_finish(struct hot_spots *spots, struct query_state *state)
{
	for (size_t i = 0; i < spots->unnamed_count; i++) {
		struct places *places = state->machine->places;

		count_one(spots, spots->unnamed[i], HOT_FUNCTION,
		          place_function(places, &places->held[i])->name);
	}
	empty_all_recent(spots);
}

void hot_spots_top(const struct hot_spots *spots, size_t event, enum hot_kind kind,
                   const struct hot_spot *top[HOT_SPOTS_SHOWN])
{
	for (size_t i = 0; i < HOT_SPOTS_SHOWN; i++)
		top[i] = NULL;
	TABLE_FOR_EACH(struct hot_spot, spot, &spots->all) {
		size_t rank = HOT_SPOTS_SHOWN;

		if (spot->event != event || spot->kind != kind)
			continue;
		for (; rank && (!top[rank - 1] || top[rank - 1]->weight < spot->weight); rank--)
			if (rank < HOT_SPOTS_SHOWN)
				top[rank] = top[rank - 1];
		if (rank < HOT_SPOTS_SHOWN)
			top[rank] = spot;
	}
}

void hot_spots_free(struct hot_spots *spots)
{
	table_clear(&spots->all, NULL);
	buffer_free(&spots->key);
	free(spots->unnamed);
}
