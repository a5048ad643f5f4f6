/* The skeleton that every tool shares: options, input and output, signals and the exit status. */
#pragma once

#include "rewrite/output/sink.h"
#include "stream/input.h"
#include "symbols/options.h"

/* A list of these ends with one that has no name. */
struct tool_option {
	const char *name;
	char letter;
	const char *argument; /* NULL if it takes none; in brackets if it is optional */
	const char *help;
	int (*handle)(char *argument); /* or else the option sets `flag` */
	bool *flag;
};

struct run {
	struct input input;
	struct reader_options reader;
	struct sink sink;           /* of a tool that writes a recording */
	struct output output;       /* of any other */
	struct output *destination; /* the one of the two that is in use */
	struct symbol_options symbols;
	bool binary_output; /* `check_options` sets it if what the tool prints is not for a terminal
	                     */
};

struct tool {
	const char *name;
	const char *purpose;
	const char *
		operands; /* as --help shows them; NULL for a recording, or with a merger several */
	const char *example;
	const struct tool_option *options;
	bool prints_text;
	bool writes_pieces;          /* -o is their prefix, and stdout stays open for `conclude` */
	const struct merger *merger; /* for a tool that takes several inputs */
	bool reads_symbols;

	/* Each may be NULL. A failure of the first is a usage error. */
	int (*check_options)(struct run *run);
	int (*look_ahead)(struct run *run);
	/* Puts the tool's stages in front of `*chain`, which is the sink, or NULL for text. */
	int (*build)(struct run *run, const struct preamble *preamble, struct stage **chain);
	/* In place of `build`, for a tool that reads each of several inputs by itself. */
	int (*read_inputs)(struct run *run);
	/* Follows the main output's close, to close any others likewise. Gives the exit status. */
	int (*conclude)(struct run *run, enum ending ending);
	void (*clean_up)(void);
};

int tool_main(const struct tool *tool, int argc, char **argv);
