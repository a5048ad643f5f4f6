/* One operand: a file, a pipe, or the directory that `perf record --threads` leaves. */
#pragma once

#include "stream/in/reader.h"

struct recording {
	struct source source;
	struct reader_options options;
	struct reader *reader;
	char *directory;

	/* A directory's parts, each a lane of `order`. */
	struct stage *order;
	struct part *parts;
	size_t part_count;
	struct stage *gate;
	struct stage *unpacker; /* of off-CPU samples, where there are any */
	struct stage *to;
};

/* Whether a file of this name in such a directory holds records. */
bool is_directory_part(const char *name);

int recording_open(struct recording *recording, const char *path, struct reader_options options);
void recording_close(struct recording *recording);

/* Reading goes from the source's position to this stage, which the caller finishes. */
void recording_start(struct recording *recording, struct stage *to);
/* Undoes recording_start(). */
void recording_stop(struct recording *recording);

/* As reader_step(). */
int recording_step(struct recording *recording);
const char *recording_damage(const struct recording *recording);
bool recording_lacks_records(const struct recording *recording);

/* In bytes. The size is 0 if it is not known. */
void recording_progress(const struct recording *recording, uint64_t *done, uint64_t *size);
