/*
 * Makes a part of a recording stand alone. A restater sends records to one consumer, and puts
 * before each one the names and maps that it needs and that this consumer has not been told.
 * Those get the record's own time, so the input must be in full time order.
 *
 * machine/audience.h has the restaters of a run, and gives them the records that are no samples.
 */
#pragma once

#include "machine/ledger.h"
#include "machine/told.h"
#include "stream/stage.h"

enum { RESTATER_NEEDS = NEEDS_MACHINE | NEEDS_FULL_ORDER | NEEDS_FRAMES };

enum restate_mode {
	RESTATE_EARLIER, /* the consumer gets every record from now on, and lacks only earlier ones
	                  */
	RESTATE_NEEDED,  /* it gets only what its samples need */
};

/* What the restaters of a run share. */
struct narration {
	enum restate_mode mode;
	struct machine *machine;
	struct ledger ledger;
	struct table knowers; /* see machine/told.h */
	struct buffer made;
};

struct restater {
	struct told told; /* first, so that a told thread's owner is its restater */
	struct narration *narration;
	struct stage *to;

	/* What came after these has been sent as it came. UINT64_MAX for RESTATE_NEEDED. */
	uint64_t last_map_missed;
	uint64_t last_naming_missed;
	uint64_t last_update_missed;

	struct table paths; /* whether each one's build id has been sent */
	struct table cgroups;
	uint64_t standing_count;
	uint64_t clock_data_count;
	bool has_begun;
	unsigned markers_due;
	struct restater *next; /* in the audience */
};

void restater_init(struct restater *restater, struct narration *narration, struct stage *to);
void restater_free(struct restater *restater);

int restater_samples(struct restater *restater, struct bytes samples);

/* Any other record but a marker or a standing one. The machine and the ledger have taken it. */
int restater_record(struct restater *restater, const uint8_t *record);

/* Sends the standing records that are new, but clock data. The two above do so too. */
int restater_catch_up(struct restater *restater);

/* Ends a sweep, unless the consumer has acted on everything already. */
int restater_mark(struct restater *restater);

/* Sends a BUILD_ID record if it is for a map that went without. */
int restater_offer_build_id(struct restater *restater, const uint8_t *record);
