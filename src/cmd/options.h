/* The command line: a tool's own options, the shared ones, and --help. */
#pragma once

#include "cmd/tool.h"

struct shared_options {
	char **inputs;
	size_t input_count;
	const char *output;
	struct sink_options sink;
	uint64_t read_ahead;
	bool has_read_ahead;
	bool salvage;
	bool help;
	bool version;
	struct symbol_options symbols;
};

extern struct shared_options shared;

int options_parse(const struct tool *tool, int argc, char **argv);
void options_help(const struct tool *tool, struct buffer *text);
