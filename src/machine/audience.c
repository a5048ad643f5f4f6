#include "machine/audience.h"

void audience_describe(struct audience *audience, struct machine *machine)
{
	audience->narration.machine = machine;
	machine->keeps_origins = true;
}

void audience_admit(struct audience *audience, struct restater *restater, struct stage *to)
{
	restater_init(restater, &audience->narration, to);
	restater->next = audience->first;
	audience->first = restater;
}

void audience_dismiss(struct audience *audience)
{
	for (; audience->first; audience->first = audience->first->next)
		restater_free(audience->first);
}

bool describes_machine(const uint8_t *record)
{
	switch (record_type(record)) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT:
	case RECORD_NAMESPACES:
	case RECORD_CGROUP:
	case RECORD_KSYMBOL:
	case RECORD_BPF_EVENT:
	case RECORD_TEXT_POKE:
	case RECORD_BUILD_ID:
	case RECORD_FINISHED_INIT:
		return true;
	default:
		return is_standing_record(record);
	}
}

static int send_to_knowers(struct audience *audience, uint32_t tid, const uint8_t *record)
{
	struct told_thread *thread = first_knower(&audience->narration.knowers, tid);

	for (; thread; thread = thread->next_knower)
		if (restater_record((struct restater *)thread->owner, record))
			return -1;
	return 0;
}

/* perf gives a new BPF program the map of an old one that it has not been told is gone. */
static int send_removal(struct audience *audience, const uint8_t *record)
{
	for (struct restater *restater = audience->first; restater; restater = restater->next)
		if (table_count(&restater->told.kernel.origins) &&
		    stage_record(restater->to, record))
			return -1;
	return 0;
}

/* perf record --tail-synthesize writes it last. A consumer that has not begun gets it then. */
static int send_kernel_map(struct audience *audience, const uint8_t *record)
{
	for (struct restater *restater = audience->first; restater; restater = restater->next)
		if (restater->has_begun && restater_record(restater, record))
			return -1;
	return 0;
}

/* What no later sample would bring about. */
static int send_if_needed(struct audience *audience, const uint8_t *record)
{
	switch (record_type(record)) {
	case RECORD_EXIT:
		return send_to_knowers(audience, task_parse(record).tid, record);
	case RECORD_NAMESPACES:
		return send_to_knowers(audience, body_tid(record), record);
	case RECORD_KSYMBOL:
		return kernel_symbol_parse(record).removed ? send_removal(audience, record) : 0;
	default:
		return maps_kernel_image(record) ? send_kernel_map(audience, record) : 0;
	}
}

static int offer_build_id(struct audience *audience, const uint8_t *record)
{
	for (struct restater *restater = audience->first; restater; restater = restater->next)
		if (restater_offer_build_id(restater, record))
			return -1;
	return 0;
}

int audience_take(struct audience *audience, const uint8_t *record)
{
	struct narration *narration = &audience->narration;
	uint32_t gone = ledger_update(&narration->ledger, narration->machine, record);

	if (gone)
		knowers_forget(&narration->knowers, gone);
	if (record_type(record) == RECORD_FORK)
		knowers_forget(&narration->knowers, task_parse(record).tid);
	if (!audience->first || !describes_machine(record) || is_standing_record(record))
		return 0;
	if (record_type(record) == RECORD_BUILD_ID)
		return offer_build_id(audience, record);
	return narration->mode == RESTATE_EARLIER ? restater_record(audience->first, record)
	                                          : send_if_needed(audience, record);
}

void audience_free(struct audience *audience)
{
	audience_dismiss(audience);
	ledger_free(&audience->narration.ledger);
	buffer_free(&audience->narration.made);
}
