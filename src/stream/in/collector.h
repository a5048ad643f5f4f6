/*
 * The reader's last step: gathers the preamble, and sends it and the records to the stages.
 *
 * No one record ends a pipe's preamble, and parts of it come after other records. perf writes:
 *
 *     ATTR ATTR FEATURE... | MMAP | EVENT_UPDATE (a name) | COMM | FINISHED_INIT | SAMPLE...
 *
 * The ATTRs, the FEATUREs and the name go into a draft. The MMAP, the EVENT_UPDATE and the COMM
 * are held back. FINISHED_INIT ends the opening, so the draft is published, the held records
 * follow it, and from then on records pass straight through.
 *
 * An event or a name that comes later starts a new draft, a copy of the published preamble,
 * which is published before the next record. A later feature, such as new clock data, only
 * travels on as a record. A published preamble never changes.
 */
#pragma once

#include "stream/in/damage.h"
#include "stream/stage.h"

enum {
	FEATURE_SIZE_MAX = 32 << 20, /* all features together, and the tracing data */
	LATE_DESCRIPTIONS_MAX = 1024,
};

struct collector {
	struct damage *damage;
	struct stage *to;
	bool big_endian;
	bool events_repeat; /* ATTR records may be of events that are known already */

	const struct preamble *published; /* what the stages know, or NULL */
	struct preamble *owned;           /* the same, unless it was lent to us */
	struct preamble *draft;           /* with what came since, or NULL */
	bool draft_is_sealed;
	struct preamble *late_features; /* for the next draft, or NULL */
	struct buffer held;
	size_t held_kernel_bytes;

	size_t descriptions;
	size_t id_count;
};

/* The draft, which is begun if there is none. */
struct preamble *collector_draft(struct collector *collector);

/* The preamble that the next record is to be read by. */
const struct preamble *collector_current(struct collector *collector);

/* These add to the draft, as the records that they stand for would. */
int collector_add_event(struct collector *collector, struct bytes attr, struct bytes ids);
int collector_add_id(struct collector *collector, size_t event_index, uint64_t id);
/* Swaps `body` in place. A feature that is malformed is left out with a note. */
void collector_add_feature(struct collector *collector, uint64_t id, struct buffer *body);
/* Fails through fail(), and leaves it to the caller to say where. */
int collector_add_tracing(struct collector *collector, struct bytes data);

/* Takes a sound record without a payload: into the draft, to be held, or on to the stages. */
int collector_take(struct collector *collector, const uint8_t *record);

/* Publishes the draft, if there is one, and sends the records that were held. */
int collector_publish(struct collector *collector);

void collector_free(struct collector *collector);
