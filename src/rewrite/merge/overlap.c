#include "rewrite/merge/overlap.h"

#include "format/bodies.h"
#include "machine/counters.h"
#include "rewrite/merge/copies.h"
#include "rewrite/merge/labels.h"
#include "rewrite/merge/strays.h"

/* With a coarse clock, very many samples of a thread may have one time. This bounds the search. */
enum { CANDIDATES_MAX = 256 };

#define DROPPED SIZE_MAX

/* One of the records that have the latest time. They are held until a later one comes. */
struct held {
	uint64_t key;
	uint32_t input;
	uint32_t matched_by; /* the last input that had a copy of it */
	size_t at;           /* in `made`: the best copy */
	size_t place;        /* there too: the first copy, which gives its turn; or DROPPED */
};

struct remover {
	struct stage stage; /* `made` has what is ready to be sent, and then what is held */
	const struct captures *captures;
	bool kernel_moved;
	struct labels labels;

	size_t ready;
	bool ready_is_mixed; /* it has other records than samples */
	uint64_t time;
	struct held *held;
	size_t held_count;
	size_t held_capacity;
	struct buffer survivors;
	struct strays strays;

	struct counters *input_totals; /* NULL if no record reads counters */
	struct counters totals;
	struct table threads; /* for each live one, the input that first told of it, plus one */
};

int overlap_prepare(struct stage *stage, size_t input, struct buffer *records)
{
	struct remover *remover = (struct remover *)stage;

	if (remover->input_totals)
		for (size_t at = 0; at < records->size; at += record_size(records->data + at))
			totals_to_increases(&remover->input_totals[input], stage->in,
			                    records->data + at);
	return labels_put_on(&remover->labels, input, records);
}

/*
 * A piece may start by telling again of the threads that were running. Such a FORK makes perf
 * forget the process's maps, which another piece's samples may still need.
 */
static bool forks_known_thread(struct remover *remover, const uint8_t *record, uint32_t input)
{
	uint32_t type = record_type(record);
	uint32_t key[3];
	uint32_t *told_by;

	if (type != RECORD_FORK && type != RECORD_EXIT && type != RECORD_COMM)
		return false;
	key[0] = (uint32_t)capture_with_id(remover->captures, record_id(remover->stage.in, record));
	key[1] = body_pid(record);
	key[2] = type == RECORD_COMM ? body_tid(record) : task_parse(record).tid;
	told_by = table_obtain(&remover->threads, BYTES_OF(key), sizeof(*told_by));
	if (type == RECORD_EXIT) {
		table_remove(&remover->threads, told_by);
		return false;
	}
	*told_by = *told_by ? *told_by : input + 1;
	return type == RECORD_FORK && record_misc(record) & MISC_FORK_SYNTHETIC &&
	       *told_by != input + 1;
}

static inline struct trace trace_of(const struct preamble *preamble, const uint8_t *record,
                                    uint64_t time, uint32_t input)
{
	const struct sample_plan *plan;
	uint64_t mixed;

	if (record_type(record) != RECORD_SAMPLE)
		return (struct trace){ time, (uint32_t)copy_key(preamble, record), input };
	plan = &sample_event(preamble, record)->plan;
	mixed = sample_word(plan, record, PART_IDENTIFIER, sample_word(plan, record, PART_ID, 0));
	mixed = hash_word(mixed ^ sample_word(plan, record, PART_TID, 0)) ^
	        sample_word(plan, record, PART_IP, 0);
	return (struct trace){ time, (uint32_t)mixed, input };
}

/* The last step for a record that is no copy. False if it is not to be written after all. */
static inline bool complete(struct remover *remover, uint8_t *record, uint32_t input)
{
	if (record_type(record) != RECORD_SAMPLE) {
		remover->ready_is_mixed = true;
		if (forks_known_thread(remover, record, input))
			return false;
	}
	if (remover->input_totals)
		increases_to_totals(&remover->totals, remover->stage.in, record);
	return true;
}

static int compare_keys(const void *left, const void *right)
{
	const struct held *a = left;
	const struct held *b = right;

	if (a->key != b->key)
		return COMPARE(a->key, b->key);
	return a->input != b->input ? COMPARE(a->input, b->input) : COMPARE(a->place, b->place);
}

static int compare_places(const void *a, const void *b)
{
	return COMPARE(((const struct held *)a)->place, ((const struct held *)b)->place);
}

static bool is_candidate(const struct held *other, const struct held *record)
{
	return other->place != DROPPED && other->matched_by != record->input;
}

/* Looks for a copy from `*first` up to the record, and moves `*first` past what is used up. */
static void drop_if_copy(struct remover *remover, struct held **first, struct held *record)
{
	const struct preamble *preamble = remover->stage.in;
	uint8_t *data = remover->stage.made.data;

	while (*first < record && !is_candidate(*first, record))
		++*first;
	for (struct held *other = *first; other < record && other - *first < CANDIDATES_MAX;
	     other++) {
		if (!is_candidate(other, record) ||
		    !are_copies(preamble, data + other->at, data + record->at,
		                remover->kernel_moved))
			continue;
		other->at = (size_t)(unite_copies(preamble, data + other->at, data + record->at) -
		                     data);
		other->place = MIN(other->place, record->place);
		other->matched_by = record->input;
		record->place = DROPPED;
		return;
	}
}

/* Leaves one of each record held, in the order in which they came. */
static void drop_copies(struct remover *remover)
{
	struct held *end = remover->held + remover->held_count;
	struct held *same_key = remover->held;
	struct held *first = same_key;

	for (struct held *record = remover->held; record < end; record++)
		record->key = copy_key(remover->stage.in, remover->stage.made.data + record->at);
	sort_array(remover->held, remover->held_count, sizeof(struct held), compare_keys);
	for (struct held *record = remover->held + 1; record < end; record++) {
		if (record->key != same_key->key)
			same_key = record;
		if (record == same_key || record->input != record[-1].input)
			first = same_key;
		drop_if_copy(remover, &first, record);
	}
	sort_array(remover->held, remover->held_count, sizeof(struct held), compare_places);
	while (remover->held[remover->held_count - 1].place == DROPPED)
		remover->held_count--;
}

static inline bool complete_held(struct remover *remover, const struct held *held)
{
	uint8_t *record = remover->stage.made.data + held->at;

	strays_see(&remover->strays,
	           trace_of(remover->stage.in, record, remover->time, held->input));
	return complete(remover, record, held->input);
}

static inline void make_ready(struct remover *remover, struct bytes records)
{
	uint8_t *to = remover->stage.made.data + remover->ready;

	if (records.size && to != records.data)
		memmove(to, records.data, records.size);
	remover->ready += records.size;
}

/* The usual case where two inputs overlap. */
static bool holds_equal_pair(const struct remover *remover)
{
	const struct held *held = remover->held;
	const uint8_t *data = remover->stage.made.data;

	return remover->held_count == 2 && held[0].input != held[1].input &&
	       bytes_equal(record_bytes(data + held[0].at), record_bytes(data + held[1].at));
}

static void release_several(struct remover *remover)
{
	drop_copies(remover);
	remover->survivors.size = 0;
	for (size_t i = 0; i < remover->held_count; i++)
		if (complete_held(remover, &remover->held[i]))
			buffer_add(&remover->survivors,
			           record_bytes(remover->stage.made.data + remover->held[i].at));
	make_ready(remover, buffer_bytes(&remover->survivors));
}

static inline void release_held(struct remover *remover)
{
	if (remover->held_count > 1 && !holds_equal_pair(remover))
		release_several(remover);
	else if (remover->held_count && complete_held(remover, remover->held))
		make_ready(remover, record_bytes(remover->stage.made.data + remover->held->at));
	remover->held_count = 0;
}

static int send_ready(struct remover *remover)
{
	struct bytes ready = bytes_at(remover->stage.made.data, remover->ready);
	bool mixed = remover->ready_is_mixed;

	remover->ready = 0;
	remover->ready_is_mixed = false;
	return (mixed ? stage_records : stage_samples)(remover->stage.next, ready);
}

static void move_held_to_front(struct remover *remover)
{
	size_t start = remover->held_count ? remover->held->at : remover->stage.made.size;

	if (!start)
		return;
	for (size_t i = 0; i < remover->held_count; i++)
		remover->held[i].place = remover->held[i].at -= start;
	buffer_drop_front(&remover->stage.made, start);
}

/* It is sent at once. A sample without a time is never taken for a copy. */
static int take_stray(struct remover *remover, uint8_t *record, uint64_t time, uint32_t input)
{
	const struct preamble *preamble = remover->stage.in;

	if ((time || record_type(record) != RECORD_SAMPLE) &&
	    strays_is_copy(&remover->strays, trace_of(preamble, record, time, input),
	                   copy_key(preamble, record)))
		return 0;
	if (!complete(remover, record, input))
		return 0;
	return send_ready(remover) ? -1 : stage_records(remover->stage.next, record_bytes(record));
}

static int take(struct stage *stage, struct bytes records)
{
	struct remover *remover = (struct remover *)stage;
	struct buffer *made = &stage->made;
	size_t at = made->size;

	buffer_add(made, records);
	for (; at < made->size; at += record_size(made->data + at)) {
		uint8_t *record = made->data + at;
		uint32_t input = labels_take_off(&remover->labels, record);
		uint64_t time = record_time(stage->in, record);

		if (!is_real_time(time) || time < remover->time) {
			if (take_stray(remover, record, time, input))
				return -1;
			continue;
		}
		if (time > remover->time)
			release_held(remover);
		remover->time = time;
		if (remover->held_count == remover->held_capacity)
			APPEND(remover->held, remover->held_capacity);
		remover->held[remover->held_count++] = (struct held){ 0, input, input, at, at };
	}
	if (send_ready(remover))
		return -1;
	move_held_to_front(remover);
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	if (record_type(record) == RECORD_FINISHED_ROUND)
		return stage_record(stage->next, record);
	return take(stage, record_bytes(record));
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct remover *remover = (struct remover *)stage;

	if (!before && (preamble_samples(stage->in, SAMPLE_READ) ||
	                preamble_has_flag(stage->in, ATTR_INHERIT_STAT)))
		remover->input_totals =
			alloc_zeroed(remover->captures->input_count, sizeof(struct counters));
	return stage_describe(stage->next, stage->in);
}

static int finish(struct stage *stage)
{
	release_held((struct remover *)stage);
	return send_ready((struct remover *)stage);
}

static void release(struct stage *stage)
{
	struct remover *remover = (struct remover *)stage;

	for (size_t i = 0; remover->input_totals && i < remover->captures->input_count; i++)
		counters_free(&remover->input_totals[i]);
	free(remover->input_totals);
	labels_free(&remover->labels);
	free(remover->held);
	buffer_free(&remover->survivors);
	strays_free(&remover->strays);
	counters_free(&remover->totals);
	table_clear(&remover->threads, NULL);
}

struct stage *overlap_remover_new(const struct captures *captures, bool kernel_moved,
                                  struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct remover *remover = stage_new(&ops, sizeof(*remover), next);

	remover->captures = captures;
	remover->kernel_moved = kernel_moved;
	return &remover->stage;
}
