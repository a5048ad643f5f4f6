/*
 * What maps point to, as far as the recording tells: a path, and what identifies the file there.
 * Nothing here opens a file. Each is kept only while some map points to it.
 */
#pragma once

#include "base/table.h"
#include "format/bodies.h"
#include "machine/code_lists.h"
#include "stream/preamble.h"

enum mapped_kind {
	MAPPED_FILE,
	MAPPED_VDSO,
	MAPPED_GENERATED, /* code in no file, from a JIT compiler */
	MAPPED_KERNEL,
	MAPPED_MODULE,
	MAPPED_KERNEL_SYMBOL, /* one BPF program or trampoline; the path is its name */
	MAPPED_DATA,          /* anonymous, and not code */
};

static inline bool mapped_in_kernel(enum mapped_kind kind)
{
	return kind == MAPPED_KERNEL || kind == MAPPED_MODULE || kind == MAPPED_KERNEL_SYMBOL;
}

struct mapped_file {
	enum mapped_kind kind;
	char *path;
	size_t path_length;
	char *short_name; /* the base name, or [module] */
	uint64_t serial;  /* no other has had it, so it can key a cache */

	struct build_id build_id;  /* from its map; see mapped_file_build_id() */
	struct build_id announced; /* by a BUILD_ID record in mid-stream, before its map */
	bool identified;           /* by an MMAP2, which holds an inode or a build id */
	uint64_t inode;
	uint64_t generation;
	uint64_t code_offset;    /* where its latest executable map starts in it */
	uint32_t pid;            /* of the latest process to map it */
	bool is_32_bit;          /* known only of a vdso */
	bool is_jit_symbol_file; /* see struct mapping */
	uint64_t mapped_at;      /* 0 if it was mapped before the recording began */

	/* A process's anonymous code has its lists. Its memfds and its jitdump file hold on to
	 * that. */
	struct code_lists *lists;
	struct mapped_file *anonymous_code;

	struct mapped_files *owner;
	size_t references;

	/* Left to symbols/, which ties the file that it finds to this one. */
	bool searched;
	bool superseded; /* its path and inode have been mapped again, with other contents */
	uint64_t looked_at;
	uint64_t written_at;
	struct binary *binary;
	void (*release_binary)(struct binary *binary);
};

struct mapped_files {
	const struct preamble *preamble;
	uint64_t first_sample_time;
	/* Of the current sample; kept only for a process with generated code. */
	uint64_t sample_time;
	struct mapped_file *sample_code; /* its process's anonymous code */

	struct table all;
	uint64_t serials;

	/* From BUILD_ID records, by path. Only the latest of those in mid-stream are kept. */
	struct table build_ids;
	struct table recent_build_ids;
	bool in_mid_stream;

	/* Left to symbols/: whether `file`, which is mapped again at `time`, has new contents. */
	bool (*was_rewritten)(void *context, struct mapped_file *file, uint64_t time);
	void *rewrite_context;

	struct mapped_file *kernel;
	char *reference_name; /* a kernel symbol, and where the recording had it */
	uint64_t reference_address;
};

void mapped_files_init(struct mapped_files *files);
/* Every reference must have been dropped. */
void mapped_files_free(struct mapped_files *files);

/* These give a reference, for mapped_file_drop(). */
struct mapped_file *mapped_files_obtain(struct mapped_files *files, const struct mapping *mapping,
                                        uint64_t time);
struct mapped_file *mapped_files_obtain_anonymous_code(struct mapped_files *files, uint32_t pid,
                                                       uint64_t time);
struct mapped_file *mapped_files_obtain_kernel_symbol(struct mapped_files *files, const char *name);

static inline struct mapped_file *mapped_file_hold(struct mapped_file *file)
{
	if (file)
		file->references++;
	return file;
}

/* The one that has the lists of this file's process, or NULL if it has nothing to do with them. */
static inline struct mapped_file *mapped_file_with_lists(struct mapped_file *file)
{
	return file->lists ? file : file->anonymous_code;
}

/* Takes NULL too. */
void mapped_file_drop(struct mapped_file *file);

void mapped_files_take_build_id(struct mapped_files *files, const uint8_t *record);

/* From its map or from a BUILD_ID record. The size is 0 if the recording has neither. */
struct build_id mapped_file_build_id(const struct mapped_file *file);
