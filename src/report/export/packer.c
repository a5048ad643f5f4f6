#include "report/export/packer.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8, PIECE_SIZE = 65536 };

void packer_start(struct packer *packer, struct output *output, bool gzip)
{
	*packer = (struct packer){ .output = output, .gzip = gzip };
	if (gzip && deflateInit2(&packer->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
	                         MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
}

static int write_gzipped(struct packer *packer, int flush)
{
	z_stream *stream = &packer->stream;
	uint8_t piece[PIECE_SIZE];

	stream->next_in = packer->pending.data;
	stream->avail_in = (uInt)packer->pending.size;
	do {
		stream->next_out = piece;
		stream->avail_out = sizeof(piece);
		deflate(stream, flush);
		if (output_write(packer->output,
		                 bytes_at(piece, sizeof(piece) - stream->avail_out)))
			return -1;
	} while (!stream->avail_out);
	return 0;
}

static void write_pending(struct packer *packer, int flush)
{
	if (!packer->failed)
		packer->failed =
			packer->gzip ? write_gzipped(packer, flush)
				     : output_write(packer->output, buffer_bytes(&packer->pending));
	packer->pending.size = 0;
}

void packer_flush(struct packer *packer)
{
	write_pending(packer, Z_NO_FLUSH);
}

int packer_finish(struct packer *packer)
{
	write_pending(packer, Z_FINISH);
	if (packer->gzip)
		deflateEnd(&packer->stream);
	buffer_free(&packer->pending);
	return packer->failed ? -1 : 0;
}
