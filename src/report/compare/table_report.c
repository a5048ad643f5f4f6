#include "report/compare/table_report.h"

#include "base/memory.h"
#include "base/text.h"
#include "report/compare/causes.h"

#include <math.h>

enum {
	CELL_CHANGE = MEASURES * SIDES,
	CELL_INTERVAL,
	CELL_MEASURE,
	CELL_VERDICT,
	CELL_NAME,
	CELLS
};

/* Less than this prints as 0.0%. */
#define FLAW_SHOWN_MIN 0.0005

struct row {
	struct buffer cells[CELLS];
};

struct report {
	struct buffer *text;
	const struct changes *changes;
	bool markdown;
};

/* In Markdown a code span keeps it text, but for a backtick, and for a bar in a table. */
static void add_name(const struct report *report, struct buffer *text, const char *name)
{
	if (report->markdown)
		buffer_add_char(text, '`');
	text_add_escaped(text, bytes_of_string(name), report->markdown ? "`|" : "");
	if (report->markdown)
		buffer_add_char(text, '`');
}

static void add_cost(const struct report *report, struct buffer *text, double weight)
{
	double value = report->changes->costs->counts_time ? weight / 1e6 : weight;

	buffer_printf(text, "%.*f", value == 0 || value >= 1000 ? 0 : value >= 10 ? 1 : 2, value);
}

static void add_percent(struct buffer *text, double log_ratio)
{
	double percent = 100 * expm1(log_ratio);

	if (percent >= 1e5)
		buffer_add_string(text, ">1000x");
	else
		buffer_printf(text, "%+.*f%%", fabs(percent) < 99.95, percent);
}

static void add_interval(struct buffer *text, const struct change *change)
{
	if (isinf(change->margin)) {
		buffer_add_string(text, "unknown");
		return;
	}
	add_percent(text, change->estimate.difference - change->margin);
	buffer_add_string(text, " to ");
	add_percent(text, change->estimate.difference + change->margin);
}

static void end_paragraph(const struct report *report)
{
	buffer_add_string(report->text, report->markdown ? "\n\n" : "\n");
}

static void add_total(const struct report *report)
{
	const struct costs *costs = report->changes->costs;
	const struct change *total = &report->changes->total;
	struct buffer *text = report->text;

	buffer_printf(text, report->markdown ? "**Total: %s.** " : "Total: %s. ",
	              verdict_name(total->verdict));
	add_percent(text, total->estimate.difference);
	buffer_add_string(text, " (");
	add_interval(text, total);
	buffer_add_string(text, "), from ");
	add_cost(report, text, costs->mean[SIDE_BASE].weight);
	buffer_add_string(text, " to ");
	add_cost(report, text, costs->mean[SIDE_NEW].weight);
	buffer_add_string(text, costs->counts_time ? " ms of " : " ");
	if (costs->event)
		add_name(report, text, costs->event);
	buffer_add_string(text, costs->event ? " per run.\n\n" : "samples per run.\n\n");
}

static void fill_row(const struct report *report, const struct finding *finding, struct row *row)
{
	const struct change *change = &finding->changes[finding->measure];
	const double *means = finding->function->mean[finding->measure];

	for (size_t i = 0; i < CELL_CHANGE; i++)
		add_cost(report, &row->cells[i], finding->function->mean[i / SIDES][i % SIDES]);
	if ((means[SIDE_BASE] > 0 && means[SIDE_NEW] > 0) || (finding->moved && finding->verdict)) {
		add_percent(&row->cells[CELL_CHANGE], change->estimate.difference);
		add_interval(&row->cells[CELL_INTERVAL], change);
	} else {
		buffer_add_string(&row->cells[CELL_CHANGE],
		                  means[SIDE_NEW] > 0 ? "new" : "vanished");
	}
	buffer_add_string(&row->cells[CELL_MEASURE], measure_name(finding->measure));
	buffer_printf(&row->cells[CELL_VERDICT], "%s%s", verdict_name(finding->verdict),
	              finding->inherited ? " (inherited)"
	              : finding->moved   ? " (moved)"
	                                 : "");
	add_name(report, &row->cells[CELL_NAME], finding->function->name);
}

static void add_row(const struct report *report, struct row *row, const int widths[CELLS])
{
	for (size_t i = 0; i < CELLS; i++) {
		const char *cell = buffer_string(&row->cells[i]);

		if (report->markdown)
			buffer_printf(report->text, "| %s %s", cell, i == CELL_NAME ? "|\n" : "");
		else if (i == CELL_NAME)
			buffer_printf(report->text, "%s\n", cell);
		else
			buffer_printf(report->text, "%*s  ",
			              i <= CELL_CHANGE ? widths[i] : -widths[i], cell);
		buffer_free(&row->cells[i]);
	}
}

static void add_table(const struct report *report, size_t count)
{
	static const char *const headings[CELLS] = { "self base", "new",     "total base",
		                                     "new",       "change",  "interval",
		                                     "of",        "verdict", "function" };
	struct row *rows = alloc_zeroed(count + 1, sizeof(*rows));
	int widths[CELLS] = { 0 };

	for (size_t cell = 0; cell < CELLS; cell++)
		buffer_add_string(&rows->cells[cell], headings[cell]);
	for (size_t i = 0; i < count; i++)
		fill_row(report, &report->changes->findings[i], &rows[i + 1]);
	for (size_t i = 0; i <= count; i++)
		for (size_t cell = 0; cell < CELL_NAME; cell++)
			widths[cell] = MAX(widths[cell], (int)rows[i].cells[cell].size);
	for (size_t i = 0; i <= count; i++) {
		add_row(report, &rows[i], widths);
		if (!i && report->markdown)
			buffer_add_string(report->text, "|--:|--:|--:|--:|--:|---|---|---|---|\n");
	}
	buffer_add_char(report->text, '\n');
	free(rows);
}

static void add_omissions(const struct report *report, size_t shown)
{
	const struct changes *changes = report->changes;
	size_t counts[] = { 0, 0, 0 };

	if (shown == changes->count)
		return;
	for (size_t i = shown; i < changes->count; i++)
		counts[changes->findings[i].verdict]++;
	buffer_printf(report->text, "Not shown: %zu slower, %zu faster, %zu unclear.",
	              counts[VERDICT_SLOWER], counts[VERDICT_FASTER], counts[VERDICT_UNCLEAR]);
	end_paragraph(report);
}

static void add_flaw(const struct report *report, const char *what, const struct flaw flaws[SIDES])
{
	if (fmax(flaws[SIDE_BASE].share, flaws[SIDE_NEW].share) < FLAW_SHOWN_MIN)
		return;
	buffer_printf(report->text, "%s: up to %.1f%% of a base run, and %.1f%% of a new one.",
	              what, 100 * flaws[SIDE_BASE].share, 100 * flaws[SIDE_NEW].share);
	end_paragraph(report);
}

static void add_limit(struct buffer *text, double limit)
{
	buffer_printf(text, expm1(limit) < 10 ? "%.1f%%" : "over 1000%%", 100 * expm1(limit));
}

/* Of the functions with EXAMPLE_SHARE or more, the one that varies most, if more than is typical.
 */
static void add_worst_limit(const struct report *report)
{
	const struct changes *changes = report->changes;
	const char *name = NULL;
	double worst = changes->function_limit;

	for (size_t i = 0; i < changes->count; i++) {
		const struct finding *finding = &changes->findings[i];

		for (enum measure measure = 0; measure < MEASURES; measure++) {
			if (finding->function->mean[measure][SIDE_BASE] <
			            EXAMPLE_SHARE * changes->costs->mean[SIDE_BASE].weight ||
			    finding->changes[measure].limit <= worst)
				continue;
			worst = finding->changes[measure].limit;
			name = finding->function->name;
		}
	}
	if (!name)
		return;
	buffer_add_string(report->text, ", but ");
	add_limit(report->text, worst);
	buffer_add_string(report->text, " of ");
	add_name(report, report->text, name);
}

static void add_smallest_changes(const struct report *report)
{
	const struct changes *changes = report->changes;
	struct buffer *text = report->text;

	buffer_add_string(text, "Smallest change that could be found: ");
	if (expm1(fmin(changes->total.limit, changes->function_limit)) >= 10) {
		buffer_add_string(text, "none; that takes more runs.");
	} else {
		add_limit(text, changes->total.limit);
		buffer_add_string(text, " of the total, ");
		add_limit(text, changes->function_limit);
		buffer_printf(text, " of a typical function with a %g%% share",
		              100 * EXAMPLE_SHARE);
		add_worst_limit(report);
		buffer_add_char(text, '.');
	}
}

void add_limits(struct buffer *text, const struct changes *changes)
{
	add_smallest_changes(&(struct report){ text, changes, false });
}

static void add_evidence(const struct report *report)
{
	const struct costs *costs = report->changes->costs;

	buffer_printf(report->text, "Runs: %zu base, with %.0f samples each; %zu new, with %.0f.",
	              costs->runs[SIDE_BASE], costs->samples[SIDE_BASE], costs->runs[SIDE_NEW],
	              costs->samples[SIDE_NEW]);
	if (costs->in_blocks)
		buffer_add_string(report->text, " They were not interleaved, so a change of the "
		                                "machine passes for one of the program.");
	end_paragraph(report);
	add_flaw(report, "Without symbols", costs->unnamed);
	add_flaw(report, "Lost", costs->lost);
	add_smallest_changes(report);
	end_paragraph(report);
}

static void add_gate(const struct report *report, const struct gate *gate)
{
	static const char *const results[] = {
		[GATE_PASSED] = "Passed", [GATE_SLOWER] = "Failed", [GATE_UNDECIDED] = "Undecided"
	};

	if (!gate->result)
		return;
	buffer_printf(report->text, report->markdown ? "**%s:** " : "%s: ", results[gate->result]);
	if (gate->subject) {
		add_name(report, report->text, gate->subject);
		buffer_add_char(report->text, ' ');
	}
	buffer_printf(report->text, "%s.\n", gate->reason);
}

static void add_report(const struct report *report, const struct gate *gate, size_t rows_max)
{
	size_t shown = MIN(rows_max, report->changes->count);

	add_total(report);
	if (shown)
		add_table(report, shown);
	add_omissions(report, shown);
	add_evidence(report);
	add_gate(report, gate);
}

void add_text_report(struct buffer *text, const struct changes *changes, const struct gate *gate,
                     size_t rows_max)
{
	add_report(&(struct report){ text, changes, false }, gate, rows_max);
}

void add_markdown_report(struct buffer *text, const struct changes *changes,
                         const struct gate *gate, size_t rows_max)
{
	add_report(&(struct report){ text, changes, true }, gate, rows_max);
}
