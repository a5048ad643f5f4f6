#include "stream/deferred_chains.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"

#include <inttypes.h>

enum {
	SWEEPS_LATE = 2,      /* how long after a record an older one may come from another CPU */
	SWEEPS_OF_GRACE = 16, /* for a thread that runs on; to give up too soon costs frames */
	CHAINS_MAX = 16384,
	TICK_MS = 100,
	TICKS_TO_WAIT = 10,
};

struct cookie {
	uint64_t value;
	uint64_t tid;
};

/* The samples that share a chain which has not come. */
struct waiting {
	struct buffer samples;
	struct cookie cookie;
	uint64_t oldest;
	uint64_t first_sweep;
	uint64_t last_sweep; /* that can bring the chain; 0 until the thread has moved on */
	bool thread_exited;
	unsigned ticks;
};

/* Kept for a while, since a sample may come after its chain. */
struct chain {
	struct buffer words;
	uint64_t sweep;
};

/* A thread's newest record that shows it to have left the kernel, or to have ended. */
struct sighting {
	uint64_t time;
	uint64_t cookie;
	bool exited;
};

struct joiner {
	struct stage stage;
	struct stage *order;    /* its own, through which everything leaves */
	struct table waiting;   /* by cookie */
	struct table chains;    /* by cookie */
	struct table sightings; /* by tid, in this sweep and the last */
	struct table older_sightings;
	uint64_t sweep;
	bool input_ran_dry; /* since the last tick */
	uint64_t cut_samples;
	struct buffer joined;
};

static uint64_t tid_of(const struct joiner *joiner, const uint8_t *record)
{
	return record_word(joiner->stage.in, record, PART_TID, UINT64_MAX) >> 32;
}

static void see_thread(struct joiner *joiner, uint64_t tid, struct sighting sighting)
{
	struct sighting *newest = table_obtain(&joiner->sightings, BYTES_OF(tid), sizeof(*newest));

	if (sighting.time >= newest->time)
		*newest = sighting;
}

static int send_joined(struct joiner *joiner, const uint8_t *sample, struct bytes user_words)
{
	const struct sample_plan *plan = &sample_event(joiner->stage.in, sample)->plan;
	struct buffer *made = &joiner->stage.made;
	struct sample_parts parts;

	sample_split(plan, sample, &parts);
	sample_parts_set(&parts, PART_CALLCHAIN,
	                 chain_with_user(&joiner->joined,
	                                 callchain_words(parts.part[PART_CALLCHAIN]), user_words));
	made->size = 0;
	return sample_join(plan, &parts, made) ? -1
	                                       : stage_samples(joiner->order, buffer_bytes(made));
}

static int end_wait(struct joiner *joiner, struct waiting *waiting, struct bytes user_words)
{
	FOR_EACH_RECORD(sample, waiting->samples)
		if (send_joined(joiner, sample, user_words))
			return -1;
	buffer_free(&waiting->samples);
	table_remove(&joiner->waiting, waiting);
	return 0;
}

static int give_up(struct joiner *joiner, struct waiting *waiting)
{
	/* An exiting thread never returns to its user frames, so that is no loss. */
	FOR_EACH_RECORD(sample, waiting->samples)
		joiner->cut_samples += !waiting->thread_exited;
	return end_wait(joiner, waiting, bytes_at(NULL, 0));
}

static int take_sample(struct joiner *joiner, const uint8_t *sample)
{
	const struct event *event = sample_event(joiner->stage.in, sample);
	uint64_t time = sample_time(joiner->stage.in, sample);
	struct cookie cookie = { 0, tid_of(joiner, sample) };
	bool deferred =
		callchain_cookie(sample_part(&event->plan, sample, PART_CALLCHAIN), &cookie.value);
	struct waiting *waiting;
	struct chain *chain;

	if (deferred ||
	    (record_cpumode(sample) == CPUMODE_USER && event->attr.flags & ATTR_DEFER_CALLCHAIN))
		see_thread(joiner, cookie.tid, (struct sighting){ time, cookie.value, false });
	if (!deferred)
		return stage_samples(joiner->order, record_bytes(sample));
	chain = table_find(&joiner->chains, BYTES_OF(cookie));
	if (chain)
		return send_joined(joiner, sample, buffer_bytes(&chain->words));
	waiting = table_obtain(&joiner->waiting, BYTES_OF(cookie), sizeof(*waiting));
	if (!waiting->samples.size)
		*waiting = (struct waiting){ .cookie = cookie,
			                     .oldest = time,
			                     .first_sweep = joiner->sweep };
	waiting->oldest = MIN(waiting->oldest, time);
	buffer_add(&waiting->samples, record_bytes(sample));
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (take_sample((struct joiner *)stage, sample))
			return -1;
	return 0;
}

static void release_chain(void *chain)
{
	buffer_free(&((struct chain *)chain)->words);
}

static void release_waiting(void *waiting)
{
	buffer_free(&((struct waiting *)waiting)->samples);
}

static void forget_old_chains(struct joiner *joiner)
{
	for (struct chain *oldest; (oldest = table_first(&joiner->chains));) {
		if (oldest->sweep + SWEEPS_LATE > joiner->sweep &&
		    table_count(&joiner->chains) < CHAINS_MAX)
			break;
		release_chain(oldest);
		table_remove(&joiner->chains, oldest);
	}
}

static int take_chain(struct joiner *joiner, const uint8_t *record)
{
	struct cookie cookie = { load64(record + DEFERRED_COOKIE_AT), tid_of(joiner, record) };
	struct waiting *waiting = table_find(&joiner->waiting, BYTES_OF(cookie));
	struct chain *chain;

	forget_old_chains(joiner);
	chain = table_obtain(&joiner->chains, BYTES_OF(cookie), sizeof(*chain));
	chain->sweep = joiner->sweep;
	buffer_set(&chain->words, deferred_callchain_words(record));
	return waiting ? end_wait(joiner, waiting, buffer_bytes(&chain->words)) : 0;
}

static void check_thread(const struct joiner *joiner, const struct table *sightings,
                         struct waiting *waiting)
{
	const struct sighting *seen = table_find(sightings, BYTES_OF(waiting->cookie.tid));

	if (waiting->last_sweep || !seen || seen->time < waiting->oldest ||
	    (!seen->exited &&
	     (seen->time == waiting->oldest || seen->cookie == waiting->cookie.value)))
		return;
	waiting->last_sweep = joiner->sweep + (seen->exited ? SWEEPS_LATE : SWEEPS_OF_GRACE);
	waiting->thread_exited = seen->exited;
}

/* Gives up on the chains that are overdue, and holds back all that is newer than the rest. */
static int review_waiting(struct joiner *joiner, bool input_ends)
{
	uint64_t oldest = UINT64_MAX;

	TABLE_FOR_EACH(struct waiting, waiting, &joiner->waiting) {
		check_thread(joiner, &joiner->older_sightings, waiting);
		check_thread(joiner, &joiner->sightings, waiting);
		if (!input_ends && waiting->ticks < TICKS_TO_WAIT &&
		    !(waiting->last_sweep && joiner->sweep >= waiting->last_sweep))
			oldest = MIN(oldest, waiting->oldest);
		else if (give_up(joiner, waiting))
			return -1;
	}
	order_hold_from(joiner->order, oldest);
	return 0;
}

static int end_sweep(struct joiner *joiner)
{
	int status;

	joiner->sweep++;
	status = review_waiting(joiner, false);
	table_clear(&joiner->older_sightings, NULL);
	joiner->older_sightings = joiner->sightings;
	joiner->sightings = (struct table){ 0 };
	return status;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct joiner *joiner = (struct joiner *)stage;

	if (record_type(record) == RECORD_CALLCHAIN_DEFERRED)
		return take_chain(joiner, record);
	if (record_type(record) == RECORD_EXIT)
		see_thread(joiner, task_parse(record).tid,
		           (struct sighting){ record_time(stage->in, record), 0, true });
	if (record_type(record) == RECORD_FINISHED_ROUND && end_sweep(joiner))
		return -1;
	return stage_record(joiner->order, record);
}

static int flush(struct stage *stage)
{
	((struct joiner *)stage)->input_ran_dry = true;
	return 0;
}

/* A tool that prints only at the end has nothing to flush, and loses nothing by waiting. */
static bool output_streams(const struct stage *stage)
{
	while (stage && !stage->ops->flush)
		stage = stage->next;
	return stage;
}

static int tick(struct stage *stage)
{
	struct joiner *joiner = (struct joiner *)stage;
	bool live = joiner->input_ran_dry && output_streams(stage->next);
	bool overdue = false;

	joiner->input_ran_dry = false;
	TABLE_FOR_EACH(struct waiting, waiting, &joiner->waiting) {
		/* In its first sweeps it delays nothing that time order would not. */
		waiting->ticks += live && joiner->sweep >= waiting->first_sweep + SWEEPS_LATE;
		overdue |= waiting->ticks >= TICKS_TO_WAIT;
	}
	if (!overdue)
		return 0;
	return review_waiting(joiner, false) ? -1 : order_send_due(joiner->order);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct joiner *joiner = (struct joiner *)stage;
	const struct preamble *now = stage->in;
	struct preamble *out;
	int status = 0;

	/* What waits was checked against the old events. */
	if (before && before->event_count != now->event_count) {
		stage->in = before;
		status = review_waiting(joiner, true);
		stage->in = now;
	}
	if (status)
		return -1;
	out = preamble_copy(now);
	FOR_EACH_EVENT(event, out)
		event->attr.flags &= ~(ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
	/* The preamble takes the same way as the records. */
	joiner->order->next = stage->next;
	stage->next = joiner->order;
	status = stage_publish(stage, out);
	stage->next = joiner->order->next;
	return status;
}

static int finish(struct stage *stage)
{
	struct joiner *joiner = (struct joiner *)stage;

	if (review_waiting(joiner, true))
		return -1;
	if (joiner->cut_samples)
		note("%" PRIu64
		     " samples have only kernel frames, since their deferred user frames "
		     "did not come in time",
		     joiner->cut_samples);
	return joiner->order->ops->finish(joiner->order);
}

static void release(struct stage *stage)
{
	struct joiner *joiner = (struct joiner *)stage;

	stage_free(joiner->order);
	table_clear(&joiner->waiting, release_waiting);
	table_clear(&joiner->chains, release_chain);
	table_clear(&joiner->sightings, NULL);
	table_clear(&joiner->older_sightings, NULL);
	buffer_free(&joiner->joined);
}

struct stage *deferred_chain_joiner_new(enum sort_depth depth, struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.flush = flush,
		.tick = tick,
		.finish = finish,
		.release = release,
	};
	struct joiner *joiner = stage_new(&ops, sizeof(*joiner), next);

	joiner->order = order_new(depth, next);
	joiner->stage.tick_ms = TICK_MS;
	return &joiner->stage;
}
