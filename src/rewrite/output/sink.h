/* A destination for a recording, with its format, compression and commit. A run may have many. */
#pragma once

#include "stream/out/output.h"
#include "stream/stage.h"

enum sink_format { FORMAT_BY_TARGET, FORMAT_PIPE, FORMAT_FILE };

struct sink_options {
	enum sink_format format;
	int compression; /* the level of zstd, or 0 for none */
	bool compat;
};

struct sink {
	struct output output;
	struct sink_options options; /* with the format decided */
};

/* `path` is as for output_open(). Free the sink even if this fails. */
int sink_open(struct sink *sink, const char *path, struct sink_options options);

/* The end of a chain. Call it once; the caller finishes and frees it like any other stages. */
struct stage *sink_stages(struct sink *sink);

int sink_commit(struct sink *sink);
void sink_free(struct sink *sink);
