#include "stream/order.h"

#include "base/memory.h"
#include "stream/sweeps.h"

struct lane {
	struct stage stage;
	struct order *order;
	struct sweeps sweeps;
	uint64_t slack;
	bool ended;
};

struct order {
	struct stage stage;
	struct sorter *sorter;
	struct lane *lanes;
	size_t lane_count;
	uint64_t hold_from;
	uint64_t released;
	bool consumer_waits; /* perf still queues some of what was sent */
};

static int release(struct order *order, uint64_t bound)
{
	order->consumer_waits |= bound > order->released;
	order->released = MAX(order->released, bound);
	return sorter_release(order->sorter, bound, order->stage.next);
}

int order_drain_consumer(struct stage *stage)
{
	struct order *order = (struct order *)stage;

	if (!order->consumer_waits)
		return 0;
	/* Each release ends with a marker, and two in a row empty perf's queue. */
	order->consumer_waits = false;
	return stage_record(stage->next, finished_round_record);
}

static int end_sweep(struct order *order)
{
	uint64_t bound = order->hold_from - 1;

	for (size_t i = 0; i < order->lane_count; i++)
		if (!order->lanes[i].ended)
			bound = MIN(bound, order->lanes[i].sweeps.bound);
	if (order->lane_count > 1 && bound <= order->released)
		return 0;
	return release(order, bound) ? -1 : stage_record(order->stage.next, finished_round_record);
}

/* What waits may have come through a pipe, and exist nowhere else. Gives -1. */
static int give_up(struct order *order)
{
	if (!release(order, UINT64_MAX) && !stage_record(order->stage.next, finished_round_record))
		order_drain_consumer(&order->stage);
	return -1;
}

static int take(struct lane *lane, struct bytes records)
{
	struct order *order = lane->order;

	while (records.size) {
		struct bytes untimed;

		if (sorter_add(order->sorter, &records, (uint32_t)(lane - order->lanes),
		               &lane->sweeps.newest))
			return give_up(order);
		if (!records.size)
			break;
		/* It acts at once, and must not overtake more than it did in the input. */
		untimed = record_bytes(records.data);
		if (order_drain_consumer(&order->stage) ||
		    stage_records(order->stage.next, untimed))
			return -1;
		records = bytes_from(records, untimed.size);
	}
	return 0;
}

static int lane_samples(struct stage *stage, struct bytes samples)
{
	return take((struct lane *)stage, samples);
}

static int lane_record(struct stage *stage, const uint8_t *record)
{
	struct lane *lane = (struct lane *)stage;

	if (record_type(record) != RECORD_FINISHED_ROUND)
		return take(lane, record_bytes(record));
	sweeps_mark(&lane->sweeps);
	lane->sweeps.bound -= MIN(lane->sweeps.bound, lane->slack);
	return end_sweep(lane->order);
}

static int lane_payload(struct stage *stage, struct bytes piece)
{
	return stage_payload(((struct lane *)stage)->order->stage.next, piece);
}

static int lane_finish(struct stage *stage)
{
	struct lane *lane = (struct lane *)stage;

	lane->ended = true;
	return end_sweep(lane->order);
}

void order_join(struct stage *stage, const struct preamble *preamble)
{
	struct order *order = (struct order *)stage;

	stage->in = preamble;
	sorter_describe(order->sorter, preamble);
	for (size_t i = 0; i < order->lane_count; i++)
		order->lanes[i].stage.in = preamble;
}

static int order_describe(struct stage *stage, const struct preamble *before)
{
	struct order *order = (struct order *)stage;

	/* New events change how a record's event is found, so what waits must leave first. */
	if (before && before->event_count != stage->in->event_count &&
	    sorter_release(order->sorter, UINT64_MAX, stage->next))
		return -1;
	order_join(stage, stage->in);
	return stage_describe(stage->next, stage->in);
}

static int order_samples(struct stage *stage, struct bytes samples)
{
	return take(((struct order *)stage)->lanes, samples);
}

static int order_record(struct stage *stage, const uint8_t *record)
{
	return lane_record(order_lane(stage, 0), record);
}

static int order_finish(struct stage *stage)
{
	struct order *order = (struct order *)stage;

	return release(order, order->hold_from - 1);
}

static void order_release(struct stage *stage)
{
	struct order *order = (struct order *)stage;

	sorter_free(order->sorter);
	free(order->lanes);
}

static struct stage *make_order(size_t count, enum sort_depth depth, struct stage *next)
{
	static const struct stage_ops ops = {
		.describe = order_describe,
		.samples = order_samples,
		.record = order_record,
		.finish = order_finish,
		.release = order_release,
	};
	static const struct stage_ops lane_ops = {
		.samples = lane_samples,
		.record = lane_record,
		.payload = lane_payload,
		.finish = lane_finish,
	};
	struct order *order = stage_new(&ops, sizeof(*order), next);

	order->sorter = sorter_new(depth);
	order->hold_from = UINT64_MAX;
	order->lanes = alloc_zeroed(count, sizeof(*order->lanes));
	order->lane_count = count;
	for (size_t i = 0; i < count; i++)
		order->lanes[i] = (struct lane){ .stage.ops = &lane_ops, .order = order };
	return &order->stage;
}

struct stage *order_new(enum sort_depth depth, struct stage *next)
{
	return make_order(1, depth, next);
}

struct stage *order_new_with_lanes(size_t count, struct stage *next)
{
	return make_order(count, SORT_FULLY, next);
}

struct stage *order_lane(struct stage *order, size_t index)
{
	return &((struct order *)order)->lanes[index].stage;
}

void order_set_slack(struct stage *lane, uint64_t slack)
{
	((struct lane *)lane)->slack = slack;
}

uint64_t order_lane_progress(const struct stage *lane)
{
	return ((const struct lane *)lane)->sweeps.bound;
}

bool order_slowest_lane(const struct stage *stage, size_t *index)
{
	const struct order *order = (const struct order *)stage;
	const struct lane *slowest = NULL;

	for (const struct lane *lane = order->lanes; lane < order->lanes + order->lane_count;
	     lane++)
		if (!lane->ended && (!slowest || lane->sweeps.bound < slowest->sweeps.bound))
			slowest = lane;
	*index = slowest ? (size_t)(slowest - order->lanes) : 0;
	return slowest;
}

void order_hold_from(struct stage *order, uint64_t time)
{
	((struct order *)order)->hold_from = MAX(time, 1);
}

int order_send_due(struct stage *order)
{
	return end_sweep((struct order *)order) ? -1 : order_drain_consumer(order);
}

uint64_t order_progress(const struct stage *order)
{
	return ((const struct order *)order)->released;
}
