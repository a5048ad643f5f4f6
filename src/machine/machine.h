/*
 * What the records so far add up to: the threads, and what is mapped where.
 * A run has one, which the planner feeds in time order. Stages find it in `stage->machine`.
 */
#pragma once

#include "machine/threads.h"
#include "stream/locate.h"

struct machine {
	struct threads threads;
	struct maps kernel_maps;
	struct mapped_files files;
	uint64_t map_changes;
	bool keeps_origins; /* of maps; set it before the first record */

	/* Left to symbols/places.h, so that all stages share one set of symbols. */
	struct places *places;
	void (*free_places)(struct places *places);
};

struct machine *machine_new(void) __attribute__((returns_nonnull));
void machine_free(struct machine *machine);

static inline void machine_describe(struct machine *machine, const struct preamble *preamble)
{
	machine->files.preamble = preamble;
}

/* Takes any record but a sample. */
void machine_update(struct machine *machine, const uint8_t *record);

/* Gives the process's maps a new version if its generated code may have other names at `time`. */
void machine_set_time(struct machine *machine, struct process *process, uint64_t time);

static inline struct thread *machine_thread(struct machine *machine, const struct event *event,
                                            const uint8_t *sample)
{
	uint64_t ids = sample_word(&event->plan, sample, PART_TID, UINT64_MAX);
	struct thread *thread =
		threads_get(&machine->threads, (uint32_t)ids, (uint32_t)(ids >> 32));

	if (!machine->files.first_sample_time)
		machine->files.first_sample_time = sample_word(&event->plan, sample, PART_TIME, 0);
	if (thread->process->anonymous_code)
		machine_set_time(machine, thread->process,
		                 sample_word(&event->plan, sample, PART_TIME, 0));
	return thread;
}

/* The address space that code of this mode runs in. Nothing is known of a guest's. */
static inline const struct maps *machine_maps(const struct machine *machine,
                                              const struct thread *thread, enum cpumode mode)
{
	static const struct maps nothing;

	return mode == CPUMODE_USER     ? &thread->process->maps
	       : mode == CPUMODE_KERNEL ? &machine->kernel_maps
	                                : &nothing;
}
