#include "report/compare/json_report.h"

#include "base/text.h"
#include "report/compare/causes.h"

#include <math.h>

static void add_key(struct buffer *text, const char *key)
{
	buffer_printf(text, "%s\"%s\":", text->data[text->size - 1] == '{' ? "" : ",", key);
}

static void add_number(struct buffer *text, const char *key, double value)
{
	add_key(text, key);
	buffer_printf(text, isfinite(value) ? "%.12g" : "null", value);
}

static void add_string(struct buffer *text, const char *key, const char *value)
{
	add_key(text, key);
	if (value)
		text_add_json(text, bytes_of_string(value));
	else
		buffer_add_string(text, "null");
}

static void add_flag(struct buffer *text, const char *key, bool value)
{
	add_key(text, key);
	buffer_add_string(text, value ? "true" : "false");
}

static void start_object(struct buffer *text, const char *key)
{
	add_key(text, key);
	buffer_add_char(text, '{');
}

static void add_change(struct buffer *text, const char *key, const struct change *change,
                       const double means[SIDES])
{
	double difference =
		means[SIDE_BASE] > 0 || change->moved ? change->estimate.difference : NAN;
	bool vanished = means[SIDE_NEW] == 0 && !change->moved;

	start_object(text, key);
	add_number(text, "base", means[SIDE_BASE]);
	add_number(text, "new", means[SIDE_NEW]);
	add_string(text, "verdict", verdict_name(change->verdict));
	if (change->tested) {
		add_number(text, "change", vanished ? -1 : expm1(difference));
		add_number(text, "low", vanished ? -1 : expm1(difference - change->margin));
		add_number(text, "high", expm1(difference + change->margin));
		add_number(text, "p", estimate_p(change->estimate));
		add_number(text, "detectable", expm1(change->limit));
	}
	buffer_add_char(text, '}');
}

static void add_side(struct buffer *text, const char *key, const struct costs *costs,
                     enum side side)
{
	start_object(text, key);
	add_number(text, "runs", (double)costs->runs[side]);
	add_number(text, "samples", costs->samples[side]);
	add_number(text, "unnamed", costs->unnamed[side].share);
	add_number(text, "lost", costs->lost[side].share);
	buffer_add_char(text, '}');
}

static void add_finding(struct buffer *text, const struct finding *finding)
{
	buffer_add_string(text, "\n{");
	add_string(text, "name", finding->function->name);
	add_string(text, "verdict", verdict_name(finding->verdict));
	add_string(text, "of", measure_name(finding->measure));
	add_flag(text, "new", finding_is_only_on(finding, SIDE_NEW));
	add_flag(text, "vanished", finding_is_only_on(finding, SIDE_BASE));
	add_flag(text, "moved", finding->moved);
	add_flag(text, "inherited", finding->inherited);
	for (enum measure measure = 0; measure < MEASURES; measure++)
		add_change(text, measure_name(measure), &finding->changes[measure],
		           finding->function->mean[measure]);
	buffer_add_char(text, '}');
}

static void add_gate(struct buffer *text, const struct gate *gate)
{
	static const char *const results[] = {
		[GATE_PASSED] = "passed", [GATE_SLOWER] = "failed", [GATE_UNDECIDED] = "undecided"
	};

	start_object(text, "gate");
	add_number(text, "threshold", gate->threshold);
	add_string(text, "result", results[gate->result]);
	add_string(text, "subject", gate->subject);
	add_string(text, "reason", gate->reason);
	buffer_add_char(text, '}');
}

void add_json_report(struct buffer *text, const struct changes *changes, const struct gate *gate)
{
	const struct costs *costs = changes->costs;

	buffer_add_char(text, '{');
	add_change(text, "total", &changes->total,
	           (const double[]){ costs->mean[SIDE_BASE].weight, costs->mean[SIDE_NEW].weight });
	add_string(text, "event", costs->event);
	add_string(text, "unit",
	           !costs->event        ? "samples"
	           : costs->counts_time ? "nanoseconds"
	                                : "events");
	add_side(text, "base", costs, SIDE_BASE);
	add_side(text, "new", costs, SIDE_NEW);
	add_flag(text, "in_blocks", costs->in_blocks);
	start_object(text, "detectable");
	add_number(text, "total", expm1(changes->total.limit));
	add_number(text, "function", expm1(changes->function_limit));
	buffer_add_char(text, '}');
	if (gate->result)
		add_gate(text, gate);
	buffer_add_string(text, ",\"functions\":[");
	for (size_t i = 0; i < changes->count; i++) {
		if (i)
			buffer_add_char(text, ',');
		add_finding(text, &changes->findings[i]);
	}
	buffer_add_string(text, "]}\n");
}
