/* How to get from a frame to its caller, worked out once per address with libdw. */
#pragma once

#include "symbols/binary.h"
#include "symbols/unwind/dwarf_expression.h"

/* The caller's value is at `offset` from the CFA, unless there is an expression. */
struct saved_register {
	uint8_t number;
	int32_t offset;
	struct dwarf_expression expression;
};

struct unwind_rule {
	bool unavailable; /* the binary is missing, or is not the recorded one */
	bool outermost;
	bool signal_frame;
	bool guessed; /* from the frame pointer, so the result needs checking */
	uint8_t return_address;

	uint8_t cfa_register;
	int64_t cfa_offset;
	struct dwarf_expression cfa_expression;

	/* Serves instead if the thread was stopped at this very address. */
	const struct unwind_rule *if_stopped_here;
	size_t saved_count;
	struct saved_register *saved;
};

/* Nearly every rule needs only the stack pointer or the frame pointer, and can be this short. */
struct plain_rule {
	int32_t cfa_offset;
	int16_t return_address_at; /* from the CFA; 0 if the rule is not plain */
	int16_t frame_pointer_at;  /* 0 if it is unchanged */
	uint8_t cfa_register;
	bool guessed;
};

struct plain_rule rule_as_plain(const struct unwind_rule *rule,
                                const struct architecture *architecture);

/* The rules that need no binary. Zeroed but for the architecture, it is ready. */
struct rules {
	const struct architecture *architecture;
	struct unwind_rule by_frame_pointer;
	struct table without_frame; /* by the bytes pushed */
};

/* For code in no file. */
const struct unwind_rule *rules_guess(struct rules *rules) __attribute__((returns_nonnull));

/* For the code at `offset` in the file. The rule lives as long as `binary`, which may be NULL. */
const struct unwind_rule *rules_find(struct rules *rules, struct binary *binary, uint64_t offset)
	__attribute__((returns_nonnull));

void rules_free(struct rules *rules);
void unwind_tables_free(struct unwind_tables *tables);
