#include "report/compare/costs.h"

#include "base/memory.h"
#include "report/compare/function_names.h"

#include <math.h>

/* No change of a program is this great, but a mistake in the unit is. */
enum { UNIT_MISMATCH_FACTOR = 50, BLOCK_RUNS_MIN = 3 };

/* One stack of one run. */
struct entry {
	struct path *path;
	struct cost cost;
	size_t run;
};

struct matcher {
	struct costs *costs;
	const struct tally *tallies;
	uint32_t **numbers; /* by run: from a tally's function numbers to ours */
	struct entry *entries;
	size_t entry_count;
};

/* Folded text has only counts of samples, so with any of it that is what all are measured in. */
static int choose_unit(struct costs *costs, const struct tally *tallies)
{
	const struct tally *recording = NULL;
	bool all_recorded = true;

	for (const struct tally *tally = tallies; tally < tallies + costs->run_count; tally++) {
		if (tally->total.weight == 0)
			return fail("%s has no samples", tally->name);
		all_recorded &= tally->event != NULL;
		if (tally->event && recording && strcmp(tally->event, recording->event) != 0)
			return fail("%s has samples of %s, but %s of %s", recording->name,
			            recording->event, tally->name, tally->event);
		if (tally->event)
			recording = tally;
	}
	costs->event = all_recorded ? tallies->event : NULL;
	costs->counts_time = all_recorded && tallies->counts_time;
	costs->has_waits = all_recorded && tallies->grain > 0;
	return 0;
}

/* A baseline of periods would make any run look fast, and the gate would pass. */
static int check_scale(const struct costs *costs, const struct tally *tallies)
{
	const struct tally *least = tallies;
	const struct tally *most = tallies;

	for (const struct tally *tally = tallies; tally < tallies + costs->run_count; tally++) {
		least = tally->total.samples < least->total.samples ? tally : least;
		most = tally->total.samples > most->total.samples ? tally : most;
	}
	if (most->event || most->total.samples < UNIT_MISMATCH_FACTOR * least->total.samples)
		return 0;
	return fail("%s counts %.0f samples and %s only %.0f; folded stacks must come from "
	            "perf-fold --count, and all runs be sampled at one rate",
	            most->name, most->total.samples, least->name, least->total.samples);
}

static bool recorded_in_blocks(const struct costs *costs, const struct tally *tallies)
{
	uint64_t first[SIDES] = { UINT64_MAX, UINT64_MAX };
	uint64_t last[SIDES] = { 0 };

	for (size_t run = 0; run < costs->run_count; run++) {
		enum side side = side_of_run(costs, run);

		if (!tallies[run].start_time || costs->runs[side] < BLOCK_RUNS_MIN)
			return false;
		first[side] = MIN(first[side], tallies[run].start_time);
		last[side] = MAX(last[side], tallies[run].start_time);
	}
	return last[SIDE_BASE] < first[SIDE_NEW] || last[SIDE_NEW] < first[SIDE_BASE];
}

static void number_functions(struct matcher *matcher, size_t run)
{
	struct costs *costs = matcher->costs;
	const struct numbering *own = &matcher->tallies[run].functions;

	matcher->numbers[run] = alloc_zeroed(own->count, sizeof(uint32_t));
	for (size_t i = 0; i < own->count; i++) {
		uint32_t number = numbering_obtain(&costs->names, bytes_of_string(own->texts[i]));

		if (number == costs->function_count)
			APPEND(costs->functions, costs->function_count)->name =
				costs->names.texts[number];
		costs->functions[number].occurs[side_of_run(costs, run)] = true;
		matcher->numbers[run][i] = number;
	}
}

static struct path *obtain_path(struct matcher *matcher, size_t run, struct bytes stack,
                                struct buffer *key)
{
	const uint32_t *numbers = matcher->numbers[run];
	const bool *root_occurs = matcher->costs->functions[numbers[load32(stack.data)]].occurs;
	struct path *path;

	/* The first frame is a thread's name, which differs where the builds' file names do. */
	if (stack.size > sizeof(uint32_t) && root_occurs[SIDE_BASE] != root_occurs[SIDE_NEW])
		stack = bytes_from(stack, sizeof(uint32_t));
	key->size = 0;
	for (size_t at = 0; at < stack.size; at += sizeof(uint32_t))
		buffer_add_u32(key, numbers[load32(stack.data + at)]);
	path = table_obtain(&matcher->costs->paths, buffer_bytes(key), sizeof(*path));
	path->functions = (const uint32_t *)table_key(path).data;
	path->depth = key->size / sizeof(uint32_t);
	return path;
}

static struct function_costs *leaf_of(const struct costs *costs, const struct path *path)
{
	return &costs->functions[path->functions[path->depth - 1]];
}

static void note_flaw(struct flaw *worst, double share, const struct tally *tally)
{
	if (share > worst->share)
		*worst = (struct flaw){ share, tally->name };
}

static void add_run(struct matcher *matcher, size_t run)
{
	struct costs *costs = matcher->costs;
	const struct tally *tally = &matcher->tallies[run];
	enum side side = side_of_run(costs, run);
	struct buffer key = { 0 };
	double unnamed = 0;

	TABLE_FOR_EACH(struct cost, counted, &tally->stacks) {
		struct cost cost = { costs->event ? counted->weight : counted->samples,
			             counted->samples };
		struct path *path = obtain_path(matcher, run, table_key(counted), &key);

		if (costs->has_waits && tally->grain > 0)
			cost.samples = fmax(cost.samples, cost.weight / tally->grain);
		*APPEND(matcher->entries, matcher->entry_count) = (struct entry){ path, cost, run };
		cost_add(&path->sum[side], cost);
		path->runs[side] |= UINT64_C(1) << run % 64;
		cost_add(&costs->totals[run], cost);
		if (is_unnamed(leaf_of(costs, path)->name))
			unnamed += cost.weight;
	}
	buffer_free(&key);
	costs->mean[side].weight += costs->totals[run].weight / (double)costs->runs[side];
	costs->mean[side].samples += costs->totals[run].samples / (double)costs->runs[side];
	costs->samples[side] += tally->total.samples / (double)costs->runs[side];
	note_flaw(&costs->unnamed[side], unnamed / costs->totals[run].weight, tally);
	note_flaw(&costs->lost[side], tally->lost_share, tally);
	if (tally->incomplete && !costs->incomplete)
		costs->incomplete = tally->name;
}

static void add_means(struct costs *costs, const struct path *path, size_t visit)
{
	const double means[] = { mean_weight(costs, path->sum, SIDE_BASE),
		                 mean_weight(costs, path->sum, SIDE_NEW) };

	for (enum side side = 0; side < SIDES; side++)
		leaf_of(costs, path)->mean[MEASURE_SELF][side] += means[side];
	for (size_t i = 0; i < path->depth; i++) {
		struct function_costs *function = &costs->functions[path->functions[i]];

		for (enum side side = 0; side < SIDES && function->seen_in != visit; side++)
			function->mean[MEASURE_TOTAL][side] += means[side];
		function->seen_in = visit;
	}
}

static void choose_tested(struct costs *costs, struct function_costs *function)
{
	for (enum measure measure = 0; measure < MEASURES; measure++)
		if (function->mean[measure][SIDE_BASE] >=
		            TESTED_SHARE * costs->mean[SIDE_BASE].weight ||
		    function->mean[measure][SIDE_NEW] >=
		            TESTED_SHARE * costs->mean[SIDE_NEW].weight)
			function->by_run[measure] =
				alloc_zeroed(costs->run_count, sizeof(struct cost));
}

static void add_to_run(struct costs *costs, const struct entry *entry, size_t visit)
{
	struct cost *self = leaf_of(costs, entry->path)->by_run[MEASURE_SELF];

	if (self)
		cost_add(&self[entry->run], entry->cost);
	for (size_t i = 0; i < entry->path->depth; i++) {
		struct function_costs *function = &costs->functions[entry->path->functions[i]];

		if (function->by_run[MEASURE_TOTAL] && function->seen_in != visit)
			cost_add(&function->by_run[MEASURE_TOTAL][entry->run], entry->cost);
		function->seen_in = visit;
	}
}

static void add_up_functions(struct matcher *matcher)
{
	struct costs *costs = matcher->costs;
	size_t visits = 0;

	TABLE_FOR_EACH(struct path, path, &costs->paths)
		add_means(costs, path, ++visits);
	for (size_t i = 0; i < costs->function_count; i++)
		choose_tested(costs, &costs->functions[i]);
	for (size_t i = 0; i < matcher->entry_count; i++)
		add_to_run(costs, &matcher->entries[i], ++visits);
}

int costs_match(struct costs *costs, const struct tally *tallies, const size_t runs[SIDES])
{
	struct matcher matcher = { .costs = costs, .tallies = tallies };
	const size_t count = runs[SIDE_BASE] + runs[SIDE_NEW];

	*costs = (struct costs){ .runs = { runs[SIDE_BASE], runs[SIDE_NEW] }, .run_count = count };
	if (choose_unit(costs, tallies) || check_scale(costs, tallies))
		return -1;
	costs->in_blocks = recorded_in_blocks(costs, tallies);
	costs->totals = alloc_zeroed(count, sizeof(*costs->totals));
	matcher.numbers = alloc_zeroed(count, sizeof(*matcher.numbers));
	for (size_t run = 0; run < count; run++)
		number_functions(&matcher, run);
	for (size_t run = 0; run < count; run++) {
		add_run(&matcher, run);
		free(matcher.numbers[run]);
	}
	add_up_functions(&matcher);
	free(matcher.numbers);
	free(matcher.entries);
	return 0;
}

void costs_free(struct costs *costs)
{
	for (size_t i = 0; i < costs->function_count; i++)
		for (enum measure measure = 0; measure < MEASURES; measure++)
			free(costs->functions[i].by_run[measure]);
	free(costs->functions);
	free(costs->totals);
	numbering_free(&costs->names);
	table_clear(&costs->paths, NULL);
}
