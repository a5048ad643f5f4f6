#include "query/state.h"

int query_describe(struct query_state *state, const struct preamble *preamble,
                   struct machine *machine)
{
	state->preamble = preamble;
	timeline_describe(&state->timeline, preamble);
	state->machine = machine;
	if (state->needs & NEEDS_MACHINE)
		places_of(machine, state->symbol_options)->with_lines |= state->needs & NEEDS_LINES;
	if (state->needs & NEEDS_TRACEPOINTS)
		tracepoints_load(&state->tracepoints, preamble);
	return state->needs & NEEDS_FRAMES
	               ? call_stack_describe(&state->call_stack, machine->places, preamble)
	               : 0;
}

void query_state_free(struct query_state *state)
{
	call_stack_free(&state->call_stack);
	buffer_free(&state->functions.all);
	counters_free(&state->counters);
	tracepoints_free(&state->tracepoints);
	buffer_free(&state->thread_map);
	timeline_free(&state->timeline);
	table_clear(&state->cpus, NULL);
}

void query_take_readings(struct query_state *state)
{
	counters_update(&state->counters, state->preamble, state->record);
	state->reading = state->counters.count ? state->counters.increases : NULL;
	/* A group's sample may come from a member other than the first. */
	for (size_t i = 0; i < state->counters.count; i++) {
		if (state->counters.increases[i].event == state->event) {
			state->reading = &state->counters.increases[i];
			break;
		}
	}
}

static void note_cpus(struct query_state *state, const uint8_t *id_index)
{
	for (size_t i = 0; i < id_index_count(id_index); i++) {
		struct id_index_entry entry = id_index_entry(id_index, i);

		*(uint32_t *)table_obtain(&state->cpus, BYTES_OF(entry.id), sizeof(uint32_t)) =
			(uint32_t)entry.cpu;
	}
}

void query_take_record(struct query_state *state, const uint8_t *record)
{
	state->record = record;
	state->event = record_event(state->preamble, record);
	if (state->needs & NEEDS_COUNTERS) {
		query_take_readings(state);
		if (record_type(record) == RECORD_ID_INDEX)
			note_cpus(state, record);
	}
	if (state->shows_readings && record_type(record) == RECORD_THREAD_MAP)
		buffer_set(&state->thread_map, record_bytes(record));
	timeline_update(&state->timeline, record);
}

struct thread *query_thread(struct query_state *state)
{
	return machine_thread(state->machine, state->event, state->record);
}

struct place *query_place(struct query_state *state)
{
	const struct maps *maps =
		machine_maps(state->machine, query_thread(state), record_cpumode(state->record));

	return places_find(state->machine->places, maps,
	                   sample_word(&state->event->plan, state->record, PART_IP, 0));
}

const struct stack_functions *query_call_stack(struct query_state *state)
{
	if (!state->call_stack_collected) {
		call_stack_collect(&state->call_stack, state->machine, query_thread(state),
		                   state->event, state->record);
		stack_functions_list(&state->functions, state->machine->places, &state->call_stack);
	}
	state->call_stack_collected = true;
	return &state->functions;
}
