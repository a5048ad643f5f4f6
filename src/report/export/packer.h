/* Takes a document piece by piece, and writes it to an output, gzipped or as it is. */
#pragma once

#include "stream/out/output.h"

#include <zlib.h>

struct packer {
	struct buffer pending; /* add to this, and call packer_spill() now and then */
	struct output *output;
	bool gzip;
	bool failed; /* the rest is then dropped, and packer_finish() tells */
	z_stream stream;
};

void packer_start(struct packer *packer, struct output *output, bool gzip);
void packer_flush(struct packer *packer);

static inline void packer_spill(struct packer *packer)
{
	if (packer->pending.size >= 65536)
		packer_flush(packer);
}

/* Writes the rest and frees the packer. Gives -1 if any write failed. */
int packer_finish(struct packer *packer);
