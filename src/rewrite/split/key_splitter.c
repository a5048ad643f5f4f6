#include "rewrite/split/key_splitter.h"

#include "machine/audience.h"
#include "machine/counters.h"
#include "rewrite/split/shelf.h"

/* The first pieces are written as they grow, and the rest wait on the shelf. */
enum { OPEN_PIECES_MAX = 16, COMPRESSING_PIECES_MAX = 2, RECENT_GROUPS = 256 };

static const char *const key_names[] = {
	[SPLIT_BY_PID] = "pid", [SPLIT_BY_TID] = "tid",     [SPLIT_BY_COMM] = "comm",
	[SPLIT_BY_CPU] = "cpu", [SPLIT_BY_EVENT] = "event",
};

/* The records that have one key. */
struct group {
	uint64_t number; /* the key, unless that is a thread's name */
	struct restater restater;
	struct piece *piece; /* NULL while it is on the shelf */
	uint64_t sweep;      /* the last in which it had a record */
};

struct key_splitter {
	struct stage stage;
	struct piece_set *set;
	enum split_key key;
	struct audience audience;
	struct shelf shelf;
	struct table groups;
	struct {
		uint64_t number;
		struct group *group;
	} recent[RECENT_GROUPS];
	struct group *latest;
	uint64_t sweep;
	struct buffer early_losses; /* from before the first group */
};

int split_key_parse(const char *name, enum split_key *key)
{
	for (size_t i = SPLIT_BY_PID; i < COUNT_OF(key_names); i++) {
		if (!strcasecmp(name, key_names[i])) {
			*key = (enum split_key)i;
			return 0;
		}
	}
	return fail("'%s' is none of pid, tid, comm, cpu and event", name);
}

static struct thread *thread_of(const struct key_splitter *splitter, uint64_t ids)
{
	return threads_get(&splitter->stage.machine->threads, (uint32_t)ids, (uint32_t)(ids >> 32));
}

static inline uint64_t thread_ids(const struct preamble *preamble, const uint8_t *record)
{
	return record_type(record) == RECORD_READ
	               ? load64(record + RECORD_HEADER_SIZE)
	               : record_word(preamble, record, PART_TID, UINT64_MAX);
}

/* Records with equal numbers have equal keys. */
static inline uint64_t number_of(const struct key_splitter *splitter, const uint8_t *record)
{
	const struct preamble *preamble = splitter->stage.in;
	const struct event *event;

	switch (splitter->key) {
	case SPLIT_BY_PID:
		return (uint32_t)thread_ids(preamble, record);
	case SPLIT_BY_TID:
		return thread_ids(preamble, record) >> 32;
	case SPLIT_BY_COMM:
		return thread_of(splitter, thread_ids(preamble, record))->comm_serial;
	case SPLIT_BY_CPU:
		return (uint32_t)record_word(preamble, record, PART_CPU, NO_CPU);
	default:
		event = record_event(preamble, record);
		return event ? event->index : 0;
	}
}

static int open_piece(struct key_splitter *splitter, struct group *group)
{
	struct piece_set *set = splitter->set;
	char *key = splitter->key == SPLIT_BY_COMM
	                    ? copy_string((const char *)table_key(group).data)
	            : splitter->key == SPLIT_BY_EVENT
	                    ? copy_string(set->preamble->events[group->number].name)
	                    : format_string("%d", (int)group->number);
	struct piece *piece = alloc_zeroed(1, sizeof(*piece));
	int status = piece_open(piece, set, key);

	free(key);
	if (status)
		free(piece);
	else
		group->piece = piece;
	return status;
}

static struct group *add_group(struct key_splitter *splitter, struct bytes key, uint64_t number)
{
	size_t most = splitter->set->sink.compression ? COMPRESSING_PIECES_MAX : OPEN_PIECES_MAX;
	struct group *group = table_obtain(&splitter->groups, key, sizeof(*group));

	group->number = number;
	if (table_count(&splitter->groups) <= most && open_piece(splitter, group)) {
		table_remove(&splitter->groups, group);
		return NULL;
	}
	audience_admit(&splitter->audience, &group->restater,
	               group->piece ? group->piece->stages : shelf_slot_new(&splitter->shelf));
	if (!splitter->latest && splitter->early_losses.size &&
	    stage_records(group->restater.to, buffer_bytes(&splitter->early_losses)))
		return NULL;
	return group;
}

static struct group *find_group(struct key_splitter *splitter, uint64_t number,
                                const uint8_t *record, bool adds)
{
	struct bytes key =
		splitter->key == SPLIT_BY_COMM
			? bytes_of_string(
				  thread_of(splitter, thread_ids(splitter->stage.in, record))->comm)
			: BYTES_OF(number);
	struct group *group = table_find(&splitter->groups, key);

	return group || !adds ? group : add_group(splitter, key, number);
}

/* Gives the restater for a record's key, or NULL through fail(). */
static inline struct restater *enter_group(struct key_splitter *splitter, uint64_t number,
                                           const uint8_t *record)
{
	__auto_type recent = &splitter->recent[number % RECENT_GROUPS];
	struct group *group;

	if (!recent->group || recent->number != number) {
		recent->number = number;
		recent->group = find_group(splitter, number, record, true);
	}
	group = recent->group;
	if (!group || (group->sweep != splitter->sweep && restater_mark(&group->restater)))
		return NULL;
	group->sweep = splitter->sweep;
	splitter->latest = group;
	return &group->restater;
}

static int send_samples(struct key_splitter *splitter, uint64_t number, struct bytes samples)
{
	struct restater *restater = enter_group(splitter, number, samples.data);

	return restater ? restater_samples(restater, samples) : -1;
}

/* To perf, a sample that reads counters is a sample of each one that has counted something. */
static int send_members(struct key_splitter *splitter, const uint8_t *sample)
{
	const struct preamble *preamble = splitter->stage.in;
	const struct event *event = sample_event(preamble, sample);
	const struct sample_plan *plan = &event->plan;
	size_t count = readings_count(plan->read_format, sample + plan->fixed_size);
	struct buffer *copy = &splitter->stage.made;
	bool any_sent = false;

	for (size_t i = 0; i < count; i++) {
		struct reading_offsets at = reading_locate(plan->read_format, i, plan->fixed_size);
		const struct event *member =
			at.id ? id_owner(preamble, load64(sample + at.id))
			      : &preamble->events[MIN(event->index + i, preamble->event_count - 1)];

		if (!member || !load64(sample + at.value))
			continue;
		buffer_set(copy, record_bytes(sample));
		for (size_t other = 0; other < count; other++)
			if (other != i)
				store(copy->data + reading_locate(plan->read_format, other,
				                                  plan->fixed_size)
				                           .value,
				      8, 0);
		if (send_samples(splitter, member->index, buffer_bytes(copy)))
			return -1;
		any_sent = true;
	}
	return any_sent ? 0 : send_samples(splitter, event->index, record_bytes(sample));
}

static bool has_several_keys(const struct key_splitter *splitter, const uint8_t *sample)
{
	return splitter->key == SPLIT_BY_EVENT &&
	       plan_has(&sample_event(splitter->stage.in, sample)->plan, PART_READ);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;

	while (samples.size) {
		uint64_t number = number_of(splitter, samples.data);
		size_t size = record_size(samples.data);
		bool is_shared = has_several_keys(splitter, samples.data);

		while (!is_shared && size < samples.size &&
		       number_of(splitter, samples.data + size) == number)
			size += record_size(samples.data + size);
		if (is_shared ? send_members(splitter, samples.data)
		              : send_samples(splitter, number, bytes_at(samples.data, size)))
			return -1;
		samples = bytes_from(samples, size);
	}
	return 0;
}

static int send_to_all(struct key_splitter *splitter, const uint8_t *record)
{
	TABLE_FOR_EACH(struct group, group, &splitter->groups)
		if (restater_record(&group->restater, record))
			return -1;
	return 0;
}

/* Such as a loss. It makes no piece, so without one for its key it goes with the last sample. */
static int send_remark(struct key_splitter *splitter, const uint8_t *record)
{
	struct group *group = find_group(splitter, number_of(splitter, record), record, false);

	group = group ? group : splitter->latest;
	if (group)
		return restater_record(&group->restater, record);
	if (record_type(record) == RECORD_LOST && splitter->early_losses.size < MIB)
		buffer_add(&splitter->early_losses, record_bytes(record));
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;
	struct restater *restater;

	if (record_type(record) == RECORD_FINISHED_ROUND) {
		splitter->sweep++;
		return 0;
	}
	if (audience_take(&splitter->audience, record))
		return -1;
	switch (record_type(record)) {
	case RECORD_AUXTRACE:
		return fail("a hardware trace cannot be split, since it is decoded from its start");
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
	case RECORD_READ:
		restater = enter_group(splitter, number_of(splitter, record), record);
		return restater ? restater_record(restater, record) : -1;
	case RECORD_LOST_SAMPLES:
		/* perf record sums up the losses at the end, for no thread in particular. */
		return record_time(stage->in, record) ? send_remark(splitter, record)
		                                      : send_to_all(splitter, record);
	default:
		return describes_machine(record) ? 0 : send_remark(splitter, record);
	}
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)stage;
	(void)preamble;
	return RESTATER_NEEDS;
}

static int check_key(enum split_key key, const struct preamble *preamble)
{
	if (key == SPLIT_BY_CPU && !preamble_samples(preamble, SAMPLE_CPU))
		return fail("the samples do not say which CPU they are from; `perf record "
		            "--sample-cpu` adds that");
	if (key != SPLIT_BY_CPU && key != SPLIT_BY_EVENT && !preamble_samples(preamble, SAMPLE_TID))
		return fail("the samples do not say which thread they are from");
	return 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;
	struct preamble *old;
	int status;

	(void)before;
	if (piece_set_describe(splitter->set, stage->in, &old))
		return -1;
	audience_describe(&splitter->audience, stage->machine);
	status = check_key(splitter->key, stage->in);
	TABLE_FOR_EACH(struct group, group, &splitter->groups)
		if (group->piece)
			status |= stage_describe(group->piece->stages, splitter->set->preamble);
	preamble_free(old);
	return status;
}

static int flush(struct stage *stage)
{
	struct group *group = table_first(&((struct key_splitter *)stage)->groups);

	for (; group && group->piece; group = table_next(group))
		if (stages_flush(group->piece->stages))
			return -1;
	return 0;
}

static int finish(struct stage *stage)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;

	if (!splitter->latest)
		return fail("the recording has no samples, so there is no piece to write");
	TABLE_FOR_EACH(struct group, group, &splitter->groups)
		if (restater_catch_up(&group->restater))
			return -1;
	return 0;
}

static int complete(struct key_splitter *splitter, struct group *group, enum ending ending)
{
	struct stage *slot = group->piece ? NULL : group->restater.to;
	int status = slot ? open_piece(splitter, group) : 0;

	if (slot && !status)
		status = shelf_slot_replay(slot, group->piece->stages);
	if (group->piece)
		status |= piece_close(group->piece, splitter->set, status ? ENDING_FAILED : ending);
	free(group->piece);
	group->piece = NULL;
	group->restater.to = NULL;
	stage_free(slot);
	return status;
}

/* After a failure, the pieces that are files already are still saved. */
int key_splitter_conclude(struct stage *stage, enum ending ending)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;
	char *failure = NULL;
	size_t left_out = 0;

	TABLE_FOR_EACH(struct group, group, &splitter->groups) {
		if (failure && !group->piece)
			left_out++;
		else if (complete(splitter, group, ending) && !failure)
			failure = copy_string(error_message());
	}
	if (left_out)
		note("%zu of the %zu pieces could not be begun", left_out,
		     table_count(&splitter->groups));
	if (!failure)
		return 0;
	error_set("%s", failure);
	free(failure);
	return -1;
}

static void release(struct stage *stage)
{
	struct key_splitter *splitter = (struct key_splitter *)stage;

	audience_free(&splitter->audience);
	TABLE_FOR_EACH(struct group, group, &splitter->groups) {
		if (group->piece)
			piece_discard(group->piece);
		else
			stage_free(group->restater.to);
		free(group->piece);
	}
	table_clear(&splitter->groups, NULL);
	shelf_free(&splitter->shelf);
	buffer_free(&splitter->early_losses);
}

struct stage *key_splitter_new(struct piece_set *set, enum split_key key)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.flush = flush,
		.finish = finish,
		.release = release,
	};
	struct key_splitter *splitter = stage_new(&ops, sizeof(*splitter), NULL);

	splitter->set = set;
	splitter->key = key;
	splitter->audience.narration.mode = RESTATE_NEEDED;
	return &splitter->stage;
}
