/* The stages that end a chain with text. */
#pragma once

#include "report/printer.h"
#include "stream/out/output.h"
#include "stream/stage.h"

/* The first member of each. */
struct report {
	struct stage stage;
	struct output *output;
	struct query_state state;
};

void *report_new(const struct stage_ops *ops, size_t size, struct output *output)
	__attribute__((returns_nonnull));

/* For a stage_ops. */
int report_flush(struct stage *stage);

/* A line per record, as a pipe would carry them. */
enum { RECORD_LIST_NEEDS = NEEDS_COUNTERS | NEEDS_TRACEPOINTS };
struct stage *record_list_new(enum notation notation, struct output *output);

struct columns {
	struct column *all;
	size_t count;
};

unsigned columns_needs(const struct columns *columns, const struct preamble *preamble);

/* A line per sample or counter reading, with the chosen fields. */
struct stage *row_list_new(const struct columns *columns, enum notation notation,
                           struct symbol_options options, struct output *output);

struct stage *summary_new(struct output *output);

/* Prints nothing. It fails at the first thing that perf would misread and the reader lets pass. */
struct stage *checker_new(const char *input_name);

struct fold_options {
	const char *event; /* NULL for the only one with samples */
	bool count;
	bool pids;
	bool tids;
	struct symbol_options symbols;
};

enum { FOLD_NEEDS = NEEDS_MACHINE | NEEDS_FRAMES | NEEDS_COUNTERS };
struct stage *folder_new(struct fold_options options, struct output *output);
