/* All that the unwinder needs to know of a CPU. Registers have their DWARF numbers. */
#pragma once

#include "stream/preamble.h"

enum { REGISTER_COUNT = 33 };

/* Code without call-frame information in which the frame is not set up. */
struct bare_code {
	struct bytes instructions;
	int pushed; /* bytes since the call */
};

struct architecture {
	const char *name;
	uint16_t elf_machine;
	uint8_t stack_pointer;
	uint8_t frame_pointer;
	uint8_t return_address;
	uint8_t program_counter;
	bool call_pushes;     /* or else it leaves the return address in its register */
	bool signs_addresses; /* in the bits of a return address that are not used */
	uint64_t usual_mask;  /* the sample_regs_user that perf asks for */

	uint8_t perf_register[REGISTER_COUNT];   /* the bit in sample_regs_user */
	const struct bare_code *bare_code;       /* up to an empty entry */
	struct bytes signal_return;              /* the code that a handler returns to */
	uint16_t signal_context[REGISTER_COUNT]; /* where each register then is, above the stack
	                                            pointer */
};

/* NULL, through fail(), for one that we cannot unwind. */
const struct architecture *architecture_of(const struct preamble *preamble,
                                           const struct event *event);
