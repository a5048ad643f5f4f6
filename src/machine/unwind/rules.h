/* How to get from a frame to its caller, worked out once per address with libdw. */
#pragma once

#include "machine/machine.h"
#include "machine/unwind/dwarf_expression.h"

/* The caller's value is at `offset` from the CFA, unless there is an expression. */
struct saved_register {
	uint8_t number;
	int32_t offset;
	struct expression expression;
};

struct unwind_rule {
	bool unavailable; /* the binary is missing, or is not the recorded one */
	bool outermost;
	bool signal_frame;
	bool guessed; /* from the frame pointer, so the result needs checking */
	uint8_t return_address;

	uint8_t cfa_register;
	int64_t cfa_offset;
	struct expression cfa_expression;

	/* Serves instead if the thread was stopped at this very address. */
	const struct unwind_rule *if_stopped_here;
	size_t saved_count;
	struct saved_register *saved;
};

/* Zeroed but for the architecture, it is ready. */
struct rules {
	const struct architecture *architecture;
	struct table by_place;
	struct table tables; /* libdw's, by binary */
};

const struct unwind_rule *rules_find(struct rules *rules, struct machine *machine,
                                     const struct place *place) __attribute__((returns_nonnull));
void rules_free(struct rules *rules);
