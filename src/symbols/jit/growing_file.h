/* Reads a file that another process is still adding to, each part once. */
#pragma once

#include "base/buffer.h"

#include <sys/stat.h>

/* Zeroed, it has read nothing. */
struct growing_file {
	uint64_t offset;    /* of what is yet to be taken */
	struct stat status; /* at the latest reading */
	uint64_t tail_hash; /* of the bytes that the file ended in then */
};

/*
 * Gives how far past `offset` it wants to go on, or 0 to wait for more. `offset` is 0 again if the
 * file has been written anew. `at_end` says that `bytes` reach to the file's end.
 */
typedef uint64_t (*part_taker)(void *context, uint64_t offset, struct bytes bytes, bool at_end);

/* False if there is no such file, or if `inode` is neither 0 nor the file's. */
bool growing_file_read(struct growing_file *file, const char *path, uint64_t inode, part_taker take,
                       void *context);
