#include "rewrite/filter/sample_selector.h"

#include "base/memory.h"
#include "query/batch.h"
#include "stream/deferred_chains.h"

struct sample_selector {
	struct stage stage;
	const struct request *request;
	uint64_t every;
	struct query_state state;
	uint64_t *seen; /* by event, for thinning */
	bool tracks_cookies;
	struct table cookies; /* of the kept samples whose deferred chain is still to come */
	bool any_seen;
	bool any_kept;
	bool left_out_totals;
};

/* A deferred chain is kept if its sample was, which must therefore come first. */
static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	return expression_needs(((const struct sample_selector *)stage)->request->condition) |
	       (preamble_samples(preamble, SAMPLE_READ) ? NEEDS_COUNTERS : 0) |
	       (defers_callchains(preamble) ? NEEDS_ORDER : 0);
}

static int fail_for_hardware_trace(void)
{
	return fail(
		"a hardware trace cannot be filtered by sample; turn it into samples with "
		"`perf inject --itrace --strip`, or leave it out with `--drop-records AUXTRACE`");
}

static int choose_events(const struct request *request, const struct preamble *preamble)
{
	bool *chosen = alloc_zeroed(preamble->event_count, sizeof(*chosen));
	int status = event_choice_apply(&request->events, preamble, chosen);

	request->event_set->range_count = 0;
	for (size_t i = 0; i < preamble->event_count; i++)
		if (chosen[i])
			set_add_range(request->event_set, i, i);
	free(chosen);
	return status;
}

static int scale(uint64_t *weight, uint64_t factor)
{
	return __builtin_mul_overflow(*weight, factor, weight)
	               ? fail("--every makes a weight too large for 64 bits")
	               : 0;
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct sample_selector *selector = (struct sample_selector *)stage;
	const struct request *request = selector->request;
	struct preamble *out;
	int status = 0;

	if (stage->in->facts.hardware_trace)
		return fail_for_hardware_trace();
	selector->state.needs |= needs(stage, stage->in);
	selector->tracks_cookies = defers_callchains(stage->in);
	if (query_describe(&selector->state, stage->in, stage->machine) ||
	    (request->event_set && choose_events(request, stage->in)) ||
	    expression_bind(request->condition, &selector->state))
		return -1;
	if (request->condition)
		batch_plan(request->condition);
	for (size_t count = before ? before->event_count : 0; count < stage->in->event_count;)
		APPEND(selector->seen, count);
	out = preamble_copy(stage->in);
	preamble_forget_time_range(out);
	/* Where the samples have no period of their own, perf takes the attr's, frequency or not.
	 */
	FOR_EACH_EVENT(event, out)
		if (!(event->attr.flags & ATTR_FREQ) || !plan_has(&event->plan, PART_PERIOD))
			status = status ? status
			                : scale(&event->attr.period,
			                        attr_is_dummy(&event->attr) ? 1 : selector->every);
	if (!status)
		return stage_publish(stage, out);
	preamble_free(out);
	return -1;
}

static inline bool holds(struct sample_selector *selector)
{
	return !selector->request->condition ||
	       expression_holds(selector->request->condition, &selector->state);
}

/* One from each N in a row, at a place that a hash picks, so that no rhythm can hide from it. */
static bool survives_thinning(struct sample_selector *selector)
{
	uint64_t every = selector->every;
	uint64_t event = selector->state.event->index;
	uint64_t number = selector->seen[event]++;

	return every <= 1 ||
	       number % every ==
	               hash_word(hash_word(number / every + (event << 48) + every)) % every;
}

/*
 * perf weighs each counter by its increase since the last sample that it sees. So the
 * values become running sums of the increases that are kept. Gives 1 if the record is.
 */
static int keep_readings(struct sample_selector *selector, uint64_t factor)
{
	struct query_state *state = &selector->state;
	struct buffer *out = &selector->stage.made;
	const struct increase *own = state->reading;
	size_t start = out->size;
	bool any_counted = false;
	bool kept = false;

	for (size_t i = 0; i < state->counters.count; i++) {
		struct increase *increase = &state->counters.increases[i];

		state->reading = increase;
		any_counted |= weight_of_reading(increase).is_sample;
		if (weight_of_reading(increase).is_sample && !holds(selector))
			increase->delta.value = 0;
		kept |= weight_of_reading(increase).is_sample;
	}
	state->reading = own;
	if (!(any_counted ? kept : holds(selector)) || (factor > 1 && !survives_thinning(selector)))
		return 0;
	buffer_add(out, record_bytes(state->record));
	for (size_t i = 0; i < state->counters.count; i++) {
		struct increase *increase = &state->counters.increases[i];
		struct count *delta = &increase->delta;

		if (scale(&delta->value, factor) || scale(&delta->enabled, factor) ||
		    scale(&delta->running, factor))
			return -1;
		increase->counter->kept = count_plus(increase->counter->kept, *delta);
		increase_store(increase, out->data + start, increase->counter->kept);
	}
	return 1;
}

static int rewrite_sample(struct sample_selector *selector, const uint8_t *sample)
{
	const struct sample_plan *plan = &selector->state.event->plan;
	struct buffer *out = &selector->stage.made;
	uint64_t period = sample_word(plan, sample, PART_PERIOD, 0);
	size_t start = out->size;
	uint64_t cookie;
	int kept;

	if (selector->state.reading) {
		kept = keep_readings(selector, selector->every);
	} else {
		kept = holds(selector) && survives_thinning(selector);
		buffer_add(out, bytes_at(sample, kept ? record_size(sample) : 0));
	}
	if (kept <= 0 || scale(&period, selector->every))
		return kept ? -1 : 0;
	selector->any_kept = true;
	if (plan->offset[PART_PERIOD])
		store(out->data + start + plan->offset[PART_PERIOD], 8, period);
	if (selector->tracks_cookies &&
	    callchain_cookie(sample_part(plan, sample, PART_CALLCHAIN), &cookie))
		table_obtain(&selector->cookies, BYTES_OF(cookie), 0);
	return 0;
}

static int rewrite_samples(struct sample_selector *selector, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples) {
		query_take_sample(&selector->state, sample);
		if (rewrite_sample(selector, sample))
			return -1;
	}
	return stage_send_made_samples(&selector->stage);
}

/* Adjacent kept samples go on together, from where they lie. */
static int select_samples(struct sample_selector *selector, struct bytes samples)
{
	const uint8_t *start = samples.data;
	bool keeping = false;
	bool holds[BATCH_MAX];
	struct batch batch;

	while (samples.size) {
		batch_fill(&batch, selector->stage.in, &samples);
		batch_test(selector->request->condition, &selector->state, &batch, holds);
		for (size_t i = 0; i < batch.count; i++) {
			if (holds[i] == keeping)
				continue;
			if (keeping &&
			    stage_samples(selector->stage.next,
			                  bytes_at(start, (size_t)(batch.samples[i] - start))))
				return -1;
			start = batch.samples[i];
			keeping = holds[i];
			selector->any_kept = true;
		}
	}
	return keeping ? stage_samples(selector->stage.next,
	                               bytes_at(start, (size_t)(samples.data - start)))
	               : 0;
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	struct sample_selector *selector = (struct sample_selector *)stage;

	selector->any_seen = true;
	if (selector->every > 1 || selector->state.needs & NEEDS_COUNTERS ||
	    selector->tracks_cookies)
		return rewrite_samples(selector, samples);
	return select_samples(selector, samples);
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	struct sample_selector *selector = (struct sample_selector *)stage;
	void *cookie;

	query_take_record(&selector->state, record);
	switch (record_type(record)) {
	case RECORD_AUXTRACE:
		return fail_for_hardware_trace();
	case RECORD_READ:
		/* It has a thread's total, which would bring the dropped samples back. */
		if (!expression_selects_threads(selector->request->condition)) {
			selector->left_out_totals = true;
			return 0;
		}
		if (!selector->state.reading)
			return holds(selector) ? stage_record(stage->next, record) : 0;
		return keep_readings(selector, 1) < 0 ? -1 : stage_send_made(stage);
	case RECORD_CALLCHAIN_DEFERRED:
		cookie = table_find(&selector->cookies, bytes_at(record + DEFERRED_COOKIE_AT, 8));
		if (cookie)
			table_remove(&selector->cookies, cookie);
		return cookie || !selector->tracks_cookies ? stage_record(stage->next, record) : 0;
	default:
		return stage_record(stage->next, record);
	}
}

static int finish(struct stage *stage)
{
	const struct sample_selector *selector = (struct sample_selector *)stage;

	if (selector->left_out_totals)
		note("left out the threads' total counts, which would no longer fit the samples");
	if (!selector->any_seen || selector->any_kept)
		return 0;
	if (selector->request->in_place)
		return fail("no sample was kept, so the input is not replaced");
	note("no sample was kept");
	return 0;
}

static void release(struct stage *stage)
{
	struct sample_selector *selector = (struct sample_selector *)stage;

	query_state_free(&selector->state);
	table_clear(&selector->cookies, NULL);
	free(selector->seen);
}

struct stage *sample_selector_new(const struct request *request, uint64_t every,
                                  struct symbol_options options, struct stage *next)
{
	static const struct stage_ops ops = {
		.needs = needs,
		.describe = describe,
		.samples = take_samples,
		.record = take_record,
		.finish = finish,
		.release = release,
	};
	struct sample_selector *selector = stage_new(&ops, sizeof(*selector), next);

	selector->request = request;
	selector->every = every;
	selector->state.symbol_options = options;
	return &selector->stage;
}
