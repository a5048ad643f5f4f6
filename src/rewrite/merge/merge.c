#include "rewrite/merge/merge.h"

#include "rewrite/merge/clocks.h"
#include "rewrite/merge/events.h"
#include "rewrite/merge/feeder.h"
#include "rewrite/merge/kernel_builds.h"
#include "rewrite/merge/overlap.h"
#include "rewrite/merge/refusals.h"
#include "rewrite/ungrouper.h"
#include "stream/descriptors.h"
#include "stream/order.h"

struct merge {
	struct merge_inputs inputs;
	struct merge_plan plan;
	struct stage **feeders; /* by input */
	struct stage *order;
	struct stage *ungrouper; /* the last of the merge's own stages */
};

/* The feeders check these too, but a refusal is better before there is any output. */
static int check_first_build_ids(struct merge *merge)
{
	FOR_EACH_INPUT(input, &merge->inputs) {
		size_t capture = merge->plan.captures.by_input[input->index].pieces->capture;

		FOR_EACH_RECORD(record, input->survey.opening)
			if (check_build_id(&merge->plan.build_ids, input, capture, record))
				return -1;
	}
	return 0;
}

static int plan_samples(struct merge *merge)
{
	struct merge_plan *plan = &merge->plan;

	if (check_same_kernel(&merge->inputs) || check_first_build_ids(merge))
		return -1;
	events_align_layouts(&merge->inputs, plan->out, plan->captures.count > 1);
	plan->clock_source = clocks_align(&plan->captures, plan->out);
	captures_describe(&plan->captures, plan->out);
	return clocks_date_openings(&plan->captures, &merge->inputs);
}

static int make_plan(struct merge *merge, struct stage *to)
{
	const struct merge_inputs *inputs = &merge->inputs;
	struct merge_plan *plan = &merge->plan;

	if (check_mergeable(inputs) || events_unite(inputs, &plan->out) ||
	    captures_find(&plan->captures, inputs, plan->out))
		return -1;
	if (preamble_only_counts(inputs->all->preamble))
		plan->stat_adder = stat_adder_new(inputs, plan->out, to);
	else if (plan_samples(merge))
		return -1;
	preamble_seal(plan->out);
	descriptors_refresh(plan->out);
	plan->kernel = kernel_addresses_new(inputs, &plan->captures);
	if (plan->captures.overlap && !plan->stat_adder)
		plan->overlap_remover = overlap_remover_new(
			&plan->captures, kernel_addresses_change(plan->kernel), to);
	return 0;
}

static int merge_start(struct merge **result, struct recording *recordings, size_t count,
                       struct stage *to)
{
	struct merge *merge = *result = alloc_zeroed(1, sizeof(*merge));
	struct merge_plan *plan = &merge->plan;

	if (merge_inputs_survey(&merge->inputs, recordings, count))
		return -1;
	if (!merge->inputs.count)
		return 0;
	to = merge->ungrouper = ungrouper_new(to);
	if (make_plan(merge, to))
		return -1;
	merge->order = order_new_with_lanes(merge->inputs.count,
	                                    plan->overlap_remover ? plan->overlap_remover : to);
	merge->feeders = alloc_zeroed(merge->inputs.count, sizeof(struct stage *));
	FOR_EACH_INPUT(input, &merge->inputs) {
		merge->feeders[input->index] =
			feeder_new(plan, input, order_lane(merge->order, input->index));
		recording_start(input->recording, merge->feeders[input->index]);
	}
	return stage_describe(merge->order, plan->out);
}

static bool find_slowest_input(const struct merge *merge, size_t *index)
{
	if (merge->plan.stat_adder)
		return stat_adder_slowest_input(merge->plan.stat_adder, index);
	return merge->order && order_slowest_lane(merge->order, index);
}

/* The caller finishes the stages that come after these. */
static int finish_own_stages(const struct merge *merge)
{
	struct stage *remover = merge->plan.overlap_remover;

	if (remover && remover->ops->finish(remover))
		return -1;
	return merge->ungrouper ? merge->ungrouper->ops->finish(merge->ungrouper) : 0;
}

static int merge_step(struct merge *merge)
{
	size_t index = 0;
	int status;

	if (!find_slowest_input(merge, &index))
		return finish_own_stages(merge);
	status = recording_step(merge->inputs.all[index].recording);
	if (status < 0 || (!status && stages_finish(order_lane(merge->order, index))))
		return -1;
	if (merge->plan.stat_adder && stat_adder_advance(merge->plan.stat_adder, index, !status))
		return -1;
	return 1;
}

static void merge_free(struct merge *merge)
{
	if (!merge)
		return;
	for (size_t i = 0; merge->feeders && i < merge->inputs.count; i++)
		stage_free(merge->feeders[i]);
	free(merge->feeders);
	stage_free(merge->order);
	stage_free(merge->plan.overlap_remover);
	stage_free(merge->ungrouper);
	stat_adder_free(merge->plan.stat_adder);
	kernel_addresses_free(merge->plan.kernel);
	pids_free(&merge->plan.pids);
	table_clear(&merge->plan.build_ids, NULL);
	table_clear(&merge->plan.singles, NULL);
	captures_free(&merge->plan.captures);
	preamble_free(merge->plan.out);
	merge_inputs_free(&merge->inputs);
	free(merge);
}

const struct merger time_order_merger = { merge_start, merge_step, merge_free };
