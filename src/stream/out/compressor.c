#include "stream/out/compressor.h"

#include "base/memory.h"
#include "base/thread.h"
#include "format/record.h"

#include <semaphore.h>
#include <zstd.h>

enum {
	/* perf fails on a record that decodes to nothing, so each holds a whole block at any ratio.
	 */
	CHUNK_SIZE = 63 * KIB,
	BATCH_SIZE = MIB,
	/* Higher levels gain by looking further back. */
	HIGH_LEVEL = 4,
	HIGH_LEVEL_BATCH_SIZE = 4 * MIB,
};

_Static_assert(ZSTD_COMPRESSBOUND(CHUNK_SIZE) + 64 < RECORD_ALIGNED_MAX, "a chunk fits a record");

/* A part of a batch's input: one COMPRESSED record to be, or bytes that are copied. */
struct chunk {
	size_t size;
	bool plain;
};

/* A flush empties a batch but leaves its zstd frame open, so a live stream compresses as well. */
struct batch {
	ZSTD_CCtx *stream;
	size_t room; /* how much more the zstd frame takes */
	struct buffer in;
	struct buffer chunks;
	struct buffer out;
	size_t failure; /* a code of zstd's, or 0 */
	uint64_t bytes_in;
	uint64_t bytes_out;

	pthread_t thread;
	bool has_thread;
	bool is_running;
	sem_t begin; /* posted with `is_running` unset, it ends the thread */
	sem_t done;
};

struct compressor {
	struct output *output;
	int level;
	size_t batch_size;
	struct batch batches[2];
	struct batch *filling;
	struct batch *older;
};

static void compress_chunk(struct batch *batch, struct bytes chunk, bool is_last)
{
	ZSTD_inBuffer in = { chunk.data, chunk.size, 0 };
	ZSTD_outBuffer out = { buffer_room(&batch->out, RECORD_SIZE_MAX), RECORD_SIZE_MAX,
		               RECORD_HEADER_SIZE };

	batch->failure =
		ZSTD_compressStream2(batch->stream, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_flush);
	/* Never padded: perf would hand the padding to the decoder. */
	store(out.dst, RECORD_HEADER_SIZE, RECORD_COMPRESSED | (uint64_t)out.pos << 48);
	batch->out.size += out.pos;
	batch->bytes_in += chunk.size;
	batch->bytes_out += out.pos;
}

static void compress_batch(struct batch *batch)
{
	const struct chunk *chunks = (struct chunk *)batch->chunks.data;
	size_t count = batch->chunks.size / sizeof(*chunks);
	const uint8_t *at = batch->in.data;

	for (size_t i = 0; i < count && !batch->failure; at += chunks[i++].size) {
		if (chunks[i].plain)
			buffer_add(&batch->out, bytes_at(at, chunks[i].size));
		else
			compress_chunk(batch, bytes_at(at, chunks[i].size),
			               i + 1 == count && !batch->room);
	}
	batch->in.size = batch->chunks.size = 0;
}

static void wait_on(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue; /* after a signal */
}

static void *work(void *context)
{
	struct batch *batch = context;

	for (wait_on(&batch->begin); batch->is_running; wait_on(&batch->begin)) {
		compress_batch(batch);
		sem_post(&batch->done);
	}
	return NULL;
}

/* The thread stays, since on a busy machine a new one often starts on the other one's core. */
static void launch(struct batch *batch)
{
	if (!batch->has_thread) {
		sem_init(&batch->begin, 0, 0);
		sem_init(&batch->done, 0, 0);
		batch->has_thread = !thread_start(&batch->thread, work, batch);
	}
	batch->is_running = batch->has_thread;
	if (batch->is_running)
		sem_post(&batch->begin);
	else
		compress_batch(batch);
}

static void await(struct batch *batch)
{
	if (batch->is_running)
		wait_on(&batch->done);
	batch->is_running = false;
}

static int deliver(struct compressor *compressor, struct batch *batch)
{
	struct bytes out;

	await(batch);
	if (batch->failure)
		return fail("cannot compress: %s", ZSTD_getErrorName(batch->failure));
	out = buffer_bytes(&batch->out);
	batch->out.size = 0;
	return output_write(compressor->output, out);
}

/* Knowing the size, zstd makes its tables no larger than they need be. */
static void begin_zstd_frame(const struct compressor *compressor, struct batch *batch)
{
	if (!batch->stream && !(batch->stream = ZSTD_createCCtx()))
		out_of_memory();
	batch->room = compressor->batch_size;
	ZSTD_CCtx_setParameter(batch->stream, ZSTD_c_compressionLevel, compressor->level);
	ZSTD_CCtx_setParameter(batch->stream, ZSTD_c_contentSizeFlag, 0);
	ZSTD_CCtx_setPledgedSrcSize(batch->stream, batch->room);
}

static int start_full_batch(struct compressor *compressor)
{
	struct batch *full = compressor->filling;

	launch(full);
	compressor->filling = compressor->older;
	compressor->older = full;
	return deliver(compressor, compressor->filling);
}

/* The last chunk if more of this kind fits there, or else a new one. */
static struct chunk *open_chunk(struct batch *batch, bool plain)
{
	struct chunk fresh = { .plain = plain };
	struct buffer *chunks = &batch->chunks;
	struct chunk *last =
		chunks->size ? (struct chunk *)(chunks->data + chunks->size) - 1 : NULL;

	if (last && last->plain == plain && (plain || last->size < CHUNK_SIZE))
		return last;
	return memcpy(buffer_extend(chunks, sizeof(fresh)), &fresh, sizeof(fresh));
}

int compressor_add(struct compressor *compressor, struct bytes records)
{
	while (records.size) {
		struct batch *batch = compressor->filling;
		struct chunk *chunk = open_chunk(batch, false);
		size_t size;

		if (!batch->room)
			begin_zstd_frame(compressor, batch);
		size = MIN(MIN(records.size, batch->room), CHUNK_SIZE - chunk->size);
		buffer_add(&batch->in, bytes_at(records.data, size));
		records = bytes_from(records, size);
		chunk->size += size;
		batch->room -= size;
		if (!batch->room && start_full_batch(compressor))
			return -1;
	}
	return 0;
}

int compressor_add_plain(struct compressor *compressor, struct bytes bytes)
{
	struct batch *batch = compressor->filling;

	open_chunk(batch, true)->size += bytes.size;
	buffer_add(&batch->in, bytes);
	return batch->in.size > 2 * compressor->batch_size ? compressor_flush(compressor) : 0;
}

int compressor_flush(struct compressor *compressor)
{
	compress_batch(compressor->filling);
	return deliver(compressor, compressor->older) ? -1
	                                              : deliver(compressor, compressor->filling);
}

uint32_t compressor_ratio(const struct compressor *compressor)
{
	const struct batch *batches = compressor->batches;
	uint64_t out = batches[0].bytes_out + batches[1].bytes_out;

	return out ? (uint32_t)((batches[0].bytes_in + batches[1].bytes_in) / out) : 0;
}

struct compressor *compressor_new(struct output *output, int level)
{
	struct compressor *compressor = alloc_zeroed(1, sizeof(*compressor));

	compressor->output = output;
	compressor->level = level;
	compressor->batch_size = level < HIGH_LEVEL ? BATCH_SIZE : HIGH_LEVEL_BATCH_SIZE;
	compressor->filling = &compressor->batches[0];
	compressor->older = &compressor->batches[1];
	return compressor;
}

void compressor_free(struct compressor *compressor)
{
	for (size_t i = 0; compressor && i < COUNT_OF(compressor->batches); i++) {
		struct batch *batch = &compressor->batches[i];

		await(batch);
		if (batch->has_thread) {
			sem_post(&batch->begin);
			pthread_join(batch->thread, NULL);
		}
		ZSTD_freeCCtx(batch->stream);
		buffer_free(&batch->in);
		buffer_free(&batch->chunks);
		buffer_free(&batch->out);
	}
	free(compressor);
}
