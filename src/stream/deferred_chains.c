#include "stream/deferred_chains.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/bodies.h"

/* Another CPU's buffer may bring a sample up to two markers after its chain, or its thread's exit.
 */
enum { ROUNDS_TO_WAIT = 2, CHAINS_MAX = 16384 };

struct cookie {
	uint64_t value;
	uint64_t tid;
};

struct waiting {
	struct buffer samples;
	struct cookie cookie;
	uint64_t oldest;
};

struct chain {
	struct buffer words;
	uint64_t round;
};

struct undefer {
	struct stage stage;
	struct table waiting;
	struct table chains;
	struct table exits; /* the round, by tid */
	uint64_t round;
	struct buffer joined;
};

static struct cookie cookie_in(const struct preamble *preamble, const uint8_t *record,
                               uint64_t value)
{
	return (struct cookie){ value, record_word(preamble, record, PART_TID, UINT64_MAX) >> 32 };
}

static int send_folded(struct undefer *undefer, const uint8_t *sample, struct bytes user_words)
{
	const struct sample_plan *plan = &sample_event(undefer->stage.in, sample)->plan;
	struct sample_parts parts;

	sample_split(plan, sample, &parts);
	sample_parts_set(&parts, PART_CALLCHAIN,
	                 chain_with_user(&undefer->joined,
	                                 callchain_words(parts.part[PART_CALLCHAIN]), user_words));
	return sample_join(plan, &parts, &undefer->stage.made) ? -1
	                                                       : stage_send_made(&undefer->stage);
}

static int resolve(struct undefer *undefer, struct waiting *waiting, struct bytes user_words)
{
	FOR_EACH_RECORD(sample, waiting->samples)
		if (send_folded(undefer, sample, user_words))
			return -1;
	buffer_free(&waiting->samples);
	table_remove(&undefer->waiting, waiting);
	return 0;
}

static int take_sample(struct undefer *undefer, const uint8_t *sample)
{
	const struct preamble *preamble = undefer->stage.in;
	uint64_t time = sample_time(preamble, sample);
	struct waiting *waiting;
	struct cookie cookie;
	struct chain *chain;

	if (!callchain_cookie(
		    sample_part(&sample_event(preamble, sample)->plan, sample, PART_CALLCHAIN),
		    &cookie.value))
		return stage_samples(undefer->stage.next, record_bytes(sample));
	cookie = cookie_in(preamble, sample, cookie.value);
	chain = table_find(&undefer->chains, BYTES_OF(cookie));
	if (chain)
		return send_folded(undefer, sample, buffer_bytes(&chain->words));
	waiting = table_obtain(&undefer->waiting, BYTES_OF(cookie), sizeof(*waiting));
	waiting->cookie = cookie;
	waiting->oldest = waiting->samples.size ? MIN(waiting->oldest, time) : time;
	buffer_add(&waiting->samples, record_bytes(sample));
	return 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples)
		if (take_sample((struct undefer *)stage, sample))
			return -1;
	return 0;
}

/* Either kind starts with its buffer. */
static void release_entry(void *entry)
{
	buffer_free(entry);
}

static void forget_chains(struct undefer *undefer)
{
	for (struct chain *oldest; (oldest = table_first(&undefer->chains));) {
		if (oldest->round + ROUNDS_TO_WAIT > undefer->round &&
		    table_count(&undefer->chains) < CHAINS_MAX)
			break;
		release_entry(oldest);
		table_remove(&undefer->chains, oldest);
	}
}

static int take_chain(struct undefer *undefer, const uint8_t *record)
{
	struct cookie cookie =
		cookie_in(undefer->stage.in, record, load64(record + DEFERRED_COOKIE_AT));
	struct waiting *waiting = table_find(&undefer->waiting, BYTES_OF(cookie));
	struct chain *chain;

	forget_chains(undefer);
	chain = table_obtain(&undefer->chains, BYTES_OF(cookie), sizeof(*chain));
	chain->round = undefer->round;
	buffer_set(&chain->words, deferred_callchain_words(record));
	return waiting ? resolve(undefer, waiting, buffer_bytes(&chain->words)) : 0;
}

/* A chain that has not come when its thread is gone was lost. The kernel's frames remain. */
static int review_waiting(struct undefer *undefer, bool give_up)
{
	uint64_t oldest = UINT64_MAX;

	TABLE_FOR_EACH(struct waiting, waiting, &undefer->waiting) {
		const uint64_t *exited = table_find(&undefer->exits, BYTES_OF(waiting->cookie.tid));

		if (!give_up && !(exited && *exited + ROUNDS_TO_WAIT <= undefer->round))
			oldest = MIN(oldest, waiting->oldest);
		else if (resolve(undefer, waiting, bytes_at(NULL, 0)))
			return -1;
	}
	TABLE_FOR_EACH(uint64_t, exited, &undefer->exits)
		if (*exited + ROUNDS_TO_WAIT <= undefer->round)
			table_remove(&undefer->exits, exited);
	order_hold_from(undefer->stage.next, oldest);
	return 0;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct undefer *undefer = (struct undefer *)stage;

	if (record_type(record) == RECORD_CALLCHAIN_DEFERRED)
		return take_chain(undefer, record);
	if (record_type(record) == RECORD_EXIT) {
		uint64_t tid = task_parse(record).tid;

		*(uint64_t *)table_obtain(&undefer->exits, BYTES_OF(tid), sizeof(uint64_t)) =
			undefer->round;
	} else if (record_type(record) == RECORD_FINISHED_ROUND) {
		undefer->round++;
		if (review_waiting(undefer, false))
			return -1;
	}
	return stage_record(stage->next, record);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct preamble *out = preamble_copy(stage->in);
	const struct preamble *now = stage->in;

	/* What waits was checked against the old events. */
	if (before && before->event_count != now->event_count) {
		stage->in = before;
		if (review_waiting((struct undefer *)stage, true)) {
			preamble_free(out);
			return -1;
		}
		stage->in = now;
	}
	FOR_EACH_EVENT(event, out)
		event->attr.flags &= ~(ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
	return stage_publish(stage, out);
}

static int finish(struct stage *stage)
{
	return review_waiting((struct undefer *)stage, true);
}

static void release(struct stage *stage)
{
	struct undefer *undefer = (struct undefer *)stage;

	table_clear(&undefer->waiting, release_entry);
	table_clear(&undefer->chains, release_entry);
	table_clear(&undefer->exits, NULL);
	buffer_free(&undefer->joined);
}

struct stage *deferred_chain_joiner_new(enum sort_depth depth, struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};

	return stage_new(&ops, sizeof(struct undefer), order_new(depth, next));
}
