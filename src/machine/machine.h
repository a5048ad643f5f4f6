/* What the records so far add up to. Feed it in time order, and ask it about each sample. */
#pragma once

#include "machine/binaries.h"
#include "machine/threads.h"
#include "stream/locate.h"

/* What is at an address. It stays valid until the next look-up. */
struct place {
	uint64_t address;
	uint64_t version;      /* of the maps, plus one */
	struct binary *binary; /* NULL if nothing is mapped there */
	uint64_t offset;

	/* Filled in when first asked for. */
	const char *symbol;
	uint64_t into_symbol;
	const struct unwind_rule *rule;
};

enum { PLACE_CACHE_BITS = 15 };

struct machine {
	struct threads threads;
	struct maps kernel_maps;
	struct binaries binaries;
	struct place *places;
};

extern const char unknown_name[];

struct machine *machine_new(struct symbol_options options);
void machine_free(struct machine *machine);

static inline void machine_describe(struct machine *machine, const struct preamble *preamble)
{
	machine->binaries.preamble = preamble;
}

/* Takes any record but a sample. */
void machine_update(struct machine *machine, const uint8_t *record);

static inline struct thread *machine_thread(struct machine *machine, const struct event *event,
                                            const uint8_t *sample)
{
	uint64_t ids = sample_word(&event->plan, sample, PART_TID, UINT64_MAX);

	if (!machine->binaries.now)
		machine->binaries.now = sample_word(&event->plan, sample, PART_TIME, 0);
	return threads_get(&machine->threads, (uint32_t)ids, (uint32_t)(ids >> 32));
}

static inline const struct maps *machine_maps(const struct machine *machine,
                                              const struct thread *thread, enum cpumode mode)
{
	static const struct maps nothing;

	return mode == CPUMODE_USER     ? &thread->process->maps
	       : mode == CPUMODE_KERNEL ? &machine->kernel_maps
	                                : &nothing;
}

void machine_fill_place(const struct maps *maps, uint64_t address, struct place *place);

static inline struct place *machine_place(struct machine *machine, const struct maps *maps,
                                          uint64_t address)
{
	uint64_t mixed = (address + (maps->version << 20)) * 0x9e3779b97f4a7c15u;
	struct place *place = &machine->places[mixed >> (64 - PLACE_CACHE_BITS)];

	if (place->address != address || place->version != maps->version + 1)
		machine_fill_place(maps, address, place);
	return place;
}

void machine_fill_symbol(struct machine *machine, struct place *place);

/* `unknown_name` itself if there is none. The text lives as long as the machine. */
static inline const char *place_symbol(struct machine *machine, struct place *place)
{
	if (!place->symbol)
		machine_fill_symbol(machine, place);
	return place->symbol;
}
