/*
 * What a binary's DWARF, version 2 to 5, says of an address: the inlined functions and the lines.
 *
 * Only the sections, units and functions that an address needs are read, each once. libdw is not
 * used here, because it decompresses every section at the start, opens whatever path a file names,
 * even a FIFO, and in the versions that distributions ship reads neither .dwp files nor zstd.
 *
 * After debug_info_open(), any one thread at a time may use the object.
 */
#pragma once

#include "symbols/elf_file.h"

/* The texts live as long as the debug_info. Each is NULL, and a line 0, if it is not known. */
struct source_frame {
	const char *function; /* the linkage name, or else the name in the source */
	const char *file;
	uint32_t line;
	uint32_t first_line; /* of the function */
};

/* A deeper nest loses its innermost functions. */
enum { SOURCE_FRAMES_MAX = 256 };

struct source_frames {
	struct source_frame all[SOURCE_FRAMES_MAX]; /* the function that was not inlined is first */
	size_t count;
	const void *call; /* the same wherever all is the same but the innermost file and line */
};

/* Where to look for .dwo, .dwp and dwz files. */
struct debug_paths {
	const char *root; /* put before the absolute paths that the DWARF names; may be NULL */
	const char *binary;
	const char *debug; /* of the file that has the DWARF, which may be the binary */
};

/* Reads only the section headers. NULL if there is no DWARF. `file` must outlive the result. */
struct debug_info *debug_info_open(const struct elf_file *file, struct debug_paths paths);
void debug_info_close(struct debug_info *info);

/* Decompression can be done ahead, on another thread. The size is that of the main section. */
size_t debug_info_compressed_size(const struct debug_info *info);
void debug_info_decompress(struct debug_info *info, bool with_lines);

/* `address` is as linked. Without `with_lines`, which costs more, `file` and `line` are empty. */
void debug_info_find(struct debug_info *info, uint64_t address, bool with_lines,
                     struct source_frames *frames);

/* The first reason why an answer was incomplete, or NULL. */
const char *debug_info_trouble(const struct debug_info *info);
