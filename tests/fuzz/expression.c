/* Any text as --where, --time, a list, a date and a rule. Conditions run on a small sample. */
#include "base/date.h"
#include "harness.h"
#include "query/evaluate.h"
#include "query/request.h"
#include "rewrite/names/name_rules.h"
#include "stream/descriptors.h"

static void evaluate(struct node *condition)
{
	const uint64_t chain[] = { 2, CONTEXT_USER, 0x400100 };
	const struct clock_data clock = { .version = 1, .wall_ns = 5 };
	const struct attr attr = { .sample_type = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME |
		                                  SAMPLE_ADDR | SAMPLE_CPU | SAMPLE_CALLCHAIN };
	struct query_state state = { .needs = expression_needs(condition) };
	struct preamble *preamble = preamble_new();
	struct sample_parts parts = { .misc = CPUMODE_USER };
	struct buffer sample = { 0 };
	struct machine *machine = machine_new();

	preamble_add_event(preamble, BYTES_OF(attr), bytes_at(NULL, 0));
	preamble_set_feature(preamble, FEATURE_CLOCK_DATA, BYTES_OF(clock));
	preamble_seal(preamble);
	descriptors_derive_names(preamble);
	machine_describe(machine, preamble);
	sample_parts_set_word(&parts, PART_ADDR, UINT64_MAX);
	sample_parts_set_word(&parts, PART_TIME, 7);
	sample_parts_set(&parts, PART_CALLCHAIN, BYTES_OF(chain));
	REQUIRE(!sample_join(&preamble->events->plan, &parts, &sample) &&
	        !query_describe(&state, preamble, machine));
	if (!expression_bind(condition, &state)) {
		query_take_sample(&state, sample.data);
		expression_holds(condition, &state);
	}
	query_state_free(&state);
	machine_free(machine);
	preamble_free(preamble);
	buffer_free(&sample);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = size ? copy_substring((const char *)data, size) : copy_string("");
	struct request request = { 0 };
	struct name_rules rules = { 0 };
	size_t position = 0;
	uint64_t date;

	if (!request_add_where(&request, text, &position))
		evaluate(request.where);
	REQUIRE(position <= strlen(text));
	parse_date(text, &date);
	name_rules_add(&rules, (enum rule_kind)(size % (RULE_PATH + 1)), text);
	/* A list may name a file to read. */
	if (!strstr(text, "file://")) {
		request_set_time(&request, text);
		request_set_list(&request, (enum selector)(size % SELECTOR_COUNT), text);
	}
	name_rules_free(&rules);
	request_free(&request);
	free(text);
	return 0;
}
