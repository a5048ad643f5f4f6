/* A destination for a recording, with its format, compression and commit. A run may have many. */
#pragma once

#include "stream/out/output.h"
#include "stream/stage.h"

enum sink_format { FORMAT_BY_TARGET, FORMAT_PIPE, FORMAT_FILE };

struct sink_options {
	enum sink_format format;
	int compression; /* the level of zstd, or 0 for none */
	bool compat;
	const struct stop *stop; /* may be NULL */
};

struct sink {
	struct output output;
	struct sink_options options; /* with the format decided */
	struct stage *first;
	struct stage *writer;
	bool has_data;  /* samples, counts or a hardware trace */
	bool is_sound;  /* its stages can still be finished */
	bool finishing; /* they have been told to */
};

/* How the work that fed a sink went. */
enum ending {
	ENDING_WELL,
	ENDING_EARLY,  /* the input was damaged or cut short, and the stages were finished */
	ENDING_FAILED, /* a stage failed, which may be one of the sink's own */
};

/* `path` is as for output_open(). Free the sink even if this fails. */
int sink_open(struct sink *sink, const char *path, struct sink_options options);

/* The end of a chain. Call it once; the caller finishes and frees it like any other stages. */
struct stage *sink_stages(struct sink *sink);

/*
 * Call it before the stages are freed. Unless all went well, a stream is marked as unfinished
 * and no file is replaced; what the sink has is kept as output_close() says.
 */
int sink_close(struct sink *sink, enum ending ending);

void sink_free(struct sink *sink);
