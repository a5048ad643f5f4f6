/*
 * What maps point to, and the search for the very file that was mapped.
 * One that cannot be shown to be it gives no symbols, and is named once in a note.
 */
#pragma once

#include "base/table.h"
#include "machine/elf_file.h"
#include "stream/preamble.h"

enum binary_kind {
	BINARY_FILE,
	BINARY_VDSO,
	BINARY_GENERATED, /* anonymous code, listed in /tmp/perf-PID.map */
	BINARY_KERNEL,
	BINARY_MODULE,
	BINARY_KERNEL_SYMBOL, /* one BPF program or trampoline */
	BINARY_NONE,          /* anonymous data */
};

struct binary {
	enum binary_kind kind;
	const char *path;
	const char *short_name; /* the base name, or [module] */

	/* What the recording knows of it. */
	struct build_id build_id;
	bool identified;
	uint64_t inode;
	uint64_t generation;
	uint64_t mapped_at;

	bool searched;
	struct elf_file file;
	bool debug_searched;
	struct elf_file debug;

	bool symbols_loaded;
	struct symbols symbols;
};

struct symbol_options {
	const char *symfs;
	const char *kallsyms;
};

struct binaries {
	struct symbol_options options;
	const struct preamble *preamble;
	struct table all;
	struct table build_ids; /* from BUILD_ID records, by path */
	struct table names;
	uint64_t now; /* the time of the latest record */

	struct binary kernel;
	const char *reference_name; /* a kernel symbol, and where the recording had it */
	uint64_t reference_address;
	uint64_t kernel_shift; /* from the recording's addresses to the symbol table's */

	bool clock_known;
	struct clock_data clock;
	uint64_t clock_error;
};

void binaries_init(struct binaries *binaries, struct symbol_options options);
void binaries_free(struct binaries *binaries);

struct binary *binaries_for_mapping(struct binaries *binaries, const struct mapping *mapping,
                                    uint64_t time);
struct binary *binaries_for_kernel_symbol(struct binaries *binaries, const char *name);
void binaries_note_build_id(struct binaries *binaries, const uint8_t *record);

/* What the recording says that its build id is. The size is 0 if it does not. */
struct build_id binary_recorded_build_id(const struct binaries *binaries,
                                         const struct binary *binary);

/* NULL if it is missing or is not the recorded one. */
const struct elf_file *binary_file(struct binaries *binaries, struct binary *binary);
const struct elf_file *binary_debug_file(struct binaries *binaries, struct binary *binary);

/* Of the running kernel, or of one of its modules. */
struct build_id running_build_id(const struct binary *binary);
bool kernel_is_running(const struct binaries *binaries);

/* Tries each place where perf's cache may hold `leaf` for this build id. */
bool read_from_cache(const struct binaries *binaries, const struct build_id *id, const char *leaf,
                     struct buffer *contents);

/* The function at `address`, which is `offset` into the binary and `*into` into it; or NULL. */
const char *binary_symbol(struct binaries *binaries, struct binary *binary, uint64_t offset,
                          uint64_t address, uint64_t *into);
