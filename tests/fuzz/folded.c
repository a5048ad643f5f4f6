/* Any bytes as the folded stacks of four runs, parted by form feeds, and each kind of report. */
#include "harness.h"
#include "report/compare/causes.h"
#include "report/compare/folded_reader.h"
#include "report/compare/folded_report.h"
#include "report/compare/json_report.h"
#include "report/compare/table_report.h"

#include <unistd.h>

enum { RUNS = 4 };

static int read_text(struct bytes text, struct tally *tally)
{
	struct memory_file file = memory_file_new(text);
	struct source source;
	int status;

	tally->name = copy_string("run");
	REQUIRE(!source_open(&source, file.path));
	source.block_size = 61; /* so that lines and characters are cut */
	REQUIRE(!source_need(&source, 2));
	status = read_folded_text(&source, tally);
	source_close(&source);
	close(file.fd);
	return status;
}

static void report(const struct costs *costs)
{
	struct memory_file file = memory_file_new(bytes_at(NULL, 0));
	struct output output = memory_file_output(&file);
	struct changes changes;
	struct gate gate;

	changes_test(&changes, costs);
	find_causes(&changes);
	gate = gate_decide(&changes, (struct gate_options){ 0.1, 1 });
	add_text_report(&output.pending, &changes, &gate, SIZE_MAX);
	add_markdown_report(&output.pending, &changes, &gate, SIZE_MAX);
	add_json_report(&output.pending, &changes, &gate);
	REQUIRE(!memchr(output.pending.data, '\033', output.pending.size));
	REQUIRE(!write_folded_report(&output, costs));
	free(gate.reason);
	changes_free(&changes);
	output_free(&output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes rest = bytes_at(data, size);
	struct tally tallies[RUNS] = { 0 };
	struct costs costs = { 0 };
	int status = 0;

	for (size_t run = 0; run < RUNS && !status; run++) {
		const uint8_t *end = rest.size ? memchr(rest.data, '\f', rest.size) : NULL;

		status = read_text(end ? bytes_at(rest.data, (size_t)(end - rest.data)) : rest,
		                   &tallies[run]);
		if (end)
			rest = bytes_from(rest, (size_t)(end + 1 - rest.data));
	}
	if (!status && !costs_match(&costs, tallies, (const size_t[]){ RUNS / 2, RUNS / 2 }))
		report(&costs);
	costs_free(&costs);
	for (size_t run = 0; run < RUNS; run++)
		tally_free(&tallies[run]);
	return 0;
}
