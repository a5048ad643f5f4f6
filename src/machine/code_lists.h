/* The files in which a process lists the code that it generates, as far as the recording tells. */
#pragma once

#include "base/table.h"
#include "format/bodies.h"

/* From `from`, up to but without `until`. */
struct validity {
	uint64_t from;
	uint64_t until;
};

/* A runtime maps its jitdump file, only so that the recording has its path. */
struct announced_dump {
	char *path; /* NULL if there is none */
	uint64_t inode;
	uint64_t time;   /* 0 if it was before the recording began */
	uint64_t number; /* counts the announcements */
};

struct code_lists {
	char *map_path;
	bool map_is_named; /* by the recording, and not just by the pid */
	struct announced_dump dump;
	bool expected; /* false while all its generated code is what it inherited in a fork */

	/*
	 * An address is given to one function after another, with no record to say so. symbols/
	 * keeps here when all its answers hold, and a sample from another time starts a new era.
	 */
	struct validity names_hold;
	uint64_t era;
};

/* Generated code is either anonymous, which includes a memfd, or has the path of its perf map. */
bool mapping_is_anonymous_code(const struct mapping *mapping);
bool mapping_is_generated_code(const struct mapping *mapping);
bool mapping_is_jitdump(const struct mapping *mapping);

struct code_lists *code_lists_new(uint32_t pid) __attribute__((returns_nonnull));
/* Learns from a map of either of those two kinds. */
void code_lists_update(struct code_lists *lists, const struct mapping *mapping, uint64_t time);
void code_lists_free(struct code_lists *lists);
