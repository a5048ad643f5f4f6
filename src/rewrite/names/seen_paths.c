#include "rewrite/names/seen_paths.h"

#include "base/memory.h"
#include "base/table.h"

/* A path's bits all lie in one block, so that few paths touch few pages. */
enum { BLOCKS = 1024, BLOCK_BYTES = 4096, BITS_PER_PATH = 12 };

bool seen_paths_add(struct seen_paths *seen, const char *path)
{
	uint64_t hash = hash_bytes(bytes_of_string(path));
	bool is_new = false;
	uint8_t *block;

	if (!seen->bits)
		seen->bits = alloc_zeroed(BLOCKS, BLOCK_BYTES);
	block = seen->bits + hash % BLOCKS * BLOCK_BYTES;
	for (int i = 0; i < BITS_PER_PATH; i++) {
		uint8_t *byte;
		uint8_t bit;

		hash = hash_word(hash + 1);
		byte = &block[(hash >> 32) % BLOCK_BYTES];
		bit = (uint8_t)(1 << (hash >> 61));
		is_new |= !(*byte & bit);
		*byte |= bit;
	}
	seen->count += is_new;
	return is_new;
}

void seen_paths_free(struct seen_paths *seen)
{
	free(seen->bits);
}
