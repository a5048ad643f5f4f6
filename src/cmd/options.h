/* The command line: a tool's own options, the shared ones, and --help. */
#pragma once

#include "cmd/tool.h"

enum output_format { FORMAT_BY_TARGET, FORMAT_PIPE, FORMAT_FILE };

struct shared_options {
	char **inputs;
	size_t input_count;
	const char *output;
	enum output_format format;
	int compression;
	bool compat;
	bool salvage;
	bool help;
	bool version;
	struct symbol_options symbols;
};

extern struct shared_options shared;

int options_parse(const struct tool *tool, int argc, char **argv);
void options_help(const struct tool *tool, struct buffer *text);
