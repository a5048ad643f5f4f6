/*
 * The consumers of a run that each get a part of the recording, and so have a restater. This deals
 * out the records that describe the machine. Who gets any other record is up to the caller.
 */
#pragma once

#include "machine/restater.h"

/* Zeroed but for `narration.mode`, it is empty. With RESTATE_EARLIER it has one member at most. */
struct audience {
	struct narration narration;
	struct restater *first;
};

/* Call with each preamble, from a stage that has RESTATER_NEEDS. */
void audience_describe(struct audience *audience, struct machine *machine);

/* Initializes the restater, which must not move until audience_dismiss(). */
void audience_admit(struct audience *audience, struct restater *restater, struct stage *to);

/* Frees what all the restaters hold. */
void audience_dismiss(struct audience *audience);

/* Whether the record tells of threads, maps and the like, rather than of something that happened.
 */
bool describes_machine(const uint8_t *record);

/* Takes each record but samples and markers. Those that describe the machine end here. */
int audience_take(struct audience *audience, const uint8_t *record);

void audience_free(struct audience *audience);
