/* Any bytes as each header feature, in either byte order, and as tracing data. */
#include "base/table.h"
#include "format/layout.h"
#include "format/swap.h"
#include "format/tracing_data.h"
#include "harness.h"
#include "stream/descriptors.h"
#include "stream/raw_fields.h"

static struct preamble *two_tracepoints(void)
{
	struct preamble *preamble = preamble_new();

	for (uint64_t id = 1; id <= 2; id++) {
		struct attr attr = { .type = PMU_TRACEPOINT,
			             .config = 299 + id,
			             .sample_type = SAMPLE_ID | SAMPLE_RAW };

		preamble_add_event(preamble, BYTES_OF(attr), BYTES_OF(id));
	}
	preamble_seal(preamble);
	return preamble;
}

static void try_tracing(struct preamble *preamble, struct bytes bytes)
{
	struct tracepoints tracepoints = { 0 };
	struct tracing tracing;

	if (tracing_parse(bytes, &tracing))
		buffer_set(&preamble->tracing, bytes_at(bytes.data, tracing.size));
	tracing_free(&tracing);

	descriptors_complete_tracing(preamble);
	REQUIRE(tracing_parse(buffer_bytes(&preamble->tracing), &tracing) &&
	        tracing_find(&tracing, 301));
	tracing_free(&tracing);
	tracepoints_load(&tracepoints, preamble);
	for (size_t i = 0; i < tracepoints.by_event->count; i++)
		hash_bytes(tracepoint_field_bytes(&tracepoints.by_event->all[i], bytes,
		                                  tracepoints.big_endian));
	tracepoints_free(&tracepoints);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct preamble *preamble = two_tracepoints();
	struct bytes bytes = bytes_at(data, size);

	for (uint64_t id = FEATURE_HOSTNAME; id <= FEATURE_CLN_SIZE; id++) {
		uint8_t *swapped = copy_bytes(data, size);

		swap_feature(id, swapped, size, 2);
		free(swapped);
		feature_walk(id, bytes, NULL);
		preamble_set_feature(preamble, id, bytes);
	}
	try_tracing(preamble, bytes);
	descriptors_read_names(preamble);
	descriptors_read_groups(preamble);
	descriptors_derive_names(preamble);
	descriptors_refresh(preamble);
	REQUIRE(descriptors_read_names(preamble) && descriptors_read_groups(preamble));
	preamble_free(preamble);
	return 0;
}
