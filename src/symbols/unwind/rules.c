#include "symbols/unwind/rules.h"

#include "base/memory.h"
#include "symbols/elf_stubs.h"
#include "symbols/opening.h"
#include "symbols/unwind/debug_frame.h"

#include <dwarf.h>
#include <errno.h>

enum { CODE_LOOKED_AT = 32 };

struct unwind_tables {
	struct table rules; /* by offset */
	Dwarf_CFI *eh_frame;
	bool debug_opened;
	struct debug_frame debug;
	bool file_changed; /* before its tables were read */
};

static void save_at(struct unwind_rule *rule, uint8_t number, int32_t offset)
{
	*APPEND(rule->saved, rule->saved_count) =
		(struct saved_register){ .number = number, .offset = offset };
}

static struct dwarf_expression copy_expression(const Dwarf_Op *operations, size_t count)
{
	return (struct dwarf_expression){ copy_bytes(operations, count * sizeof(*operations)),
		                          count };
}

static void add_register(struct unwind_rule *rule, const struct architecture *architecture,
                         Dwarf_Frame *frame, uint8_t number)
{
	Dwarf_Op storage[3];
	Dwarf_Op *operations = storage;
	size_t count = 0;
	int64_t offset;

	/* libdw calls a register undefined where compilers mean that it is unchanged. */
	if (dwarf_frame_register(frame, number, storage, &operations, &count) || !count) {
		rule->outermost |=
			number == rule->return_address && (operations || architecture->call_pushes);
		return;
	}
	offset = count == 2 ? (int64_t)operations[1].number : 0;
	if (operations[0].atom == DW_OP_call_frame_cfa && count == 2 &&
	    operations[1].atom == DW_OP_stack_value && number == architecture->stack_pointer)
		return;
	if (operations[0].atom == DW_OP_call_frame_cfa && offset == (int32_t)offset &&
	    (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
		save_at(rule, number, (int32_t)offset);
	} else {
		save_at(rule, number, 0);
		rule->saved[rule->saved_count - 1].expression = copy_expression(operations, count);
	}
}

static bool from_table(struct unwind_rule *rule, const struct architecture *architecture,
                       Dwarf_CFI *table, uint64_t address)
{
	Dwarf_Frame *frame;
	Dwarf_Op *cfa;
	size_t count;
	int column;

	errno = 0;
	if (!table || dwarf_cfi_addrframe(table, address, &frame)) {
		stop_if_short_of_resources();
		return false;
	}
	column = dwarf_frame_info(frame, NULL, NULL, &rule->signal_frame);
	rule->outermost = column < 0 || column > architecture->program_counter ||
	                  dwarf_frame_cfa(frame, &cfa, &count) || !count;
	if (!rule->outermost) {
		rule->return_address = (uint8_t)column;
		if (count == 1 && cfa->atom == DW_OP_bregx && cfa->number < REGISTER_COUNT) {
			rule->cfa_register = (uint8_t)cfa->number;
			rule->cfa_offset = (int64_t)cfa->number2;
		} else {
			rule->cfa_expression = copy_expression(cfa, count);
		}
		for (uint8_t number = 0; number <= architecture->program_counter; number++)
			add_register(rule, architecture, frame, number);
	}
	free(frame);
	return true;
}

/* It may take a search for the debug file, so it waits until .eh_frame has no answer. */
static Dwarf_CFI *debug_frame(struct binary *binary)
{
	struct unwind_tables *tables = binary->unwind_tables;

	if (!tables->debug_opened) {
		const struct elf_file *file =
			has_debug_frame(&binary->file) ? &binary->file : binary_debug_file(binary);

		if (has_debug_frame(file))
			tables->file_changed |= !debug_frame_open(&tables->debug, file);
		tables->debug_opened = true;
	}
	return debug_frame_table(&tables->debug);
}

static void by_frame_pointer(struct unwind_rule *rule, const struct architecture *architecture)
{
	rule->guessed = true;
	rule->return_address = architecture->return_address;
	rule->cfa_register = architecture->frame_pointer;
	rule->cfa_offset = 16;
	save_at(rule, architecture->frame_pointer, -16);
	save_at(rule, architecture->return_address, -8);
}

/* For code that has pushed `pushed` bytes since it was called, and nothing else. */
static const struct unwind_rule *without_frame(struct rules *rules, int pushed)
{
	const struct architecture *architecture = rules->architecture;
	struct unwind_rule *rule =
		table_obtain(&rules->without_frame, BYTES_OF(pushed), sizeof(*rule));

	if (rule->guessed)
		return rule;
	rule->guessed = true;
	rule->return_address = architecture->return_address;
	rule->cfa_register = architecture->stack_pointer;
	if (architecture->call_pushes) {
		rule->cfa_offset = pushed + 8;
		save_at(rule, architecture->return_address, -8);
	}
	return rule;
}

static void by_signal_context(struct unwind_rule *rule, const struct architecture *architecture)
{
	rule->signal_frame = true;
	rule->return_address = architecture->program_counter;
	rule->cfa_register = architecture->stack_pointer;
	for (uint8_t number = 0; number <= architecture->program_counter; number++)
		save_at(rule, number, architecture->signal_context[number]);
}

static const struct unwind_rule *for_bare_code(struct rules *rules, const struct elf_file *file,
                                               struct bytes code, uint64_t address)
{
	GElf_Shdr stubs;

	if (elf_stubs_section(file, address, &stubs)) {
		/* A lazy x86 stub pushes its number and jumps to the first, which pushes once more.
		 */
		bool first = address - stubs.sh_addr < 16 && stubs.sh_size > 16;
		bool pushing = bytes_start_with(code, bytes_of_string("\xff\x35"));
		bool jumping = bytes_start_with(code, bytes_of_string("\xe9"));

		return without_frame(rules, pushing || jumping                      ? 8
		                            : first && address - stubs.sh_addr == 6 ? 16
		                                                                    : 0);
	}
	for (const struct bare_code *bare = rules->architecture->bare_code; bare->instructions.size;
	     bare++)
		if (bytes_start_with(code, bare->instructions))
			return without_frame(rules, bare->pushed);
	return NULL;
}

static void derive(struct rules *rules, struct binary *binary, uint64_t offset,
                   struct unwind_rule *rule)
{
	const struct architecture *architecture = rules->architecture;
	const struct elf_file *file = &binary->file;
	const struct unwind_tables *tables = binary->unwind_tables;
	struct bytes code = file_image_read(file->image, offset, CODE_LOOKED_AT);
	uint64_t address = 0;
	bool linked = elf_file_address(file, offset, &address);

	/* A caller's frame is looked up one byte before its return address. */
	if (bytes_start_with(code, architecture->signal_return) ||
	    bytes_start_with(bytes_from(code, 1), architecture->signal_return)) {
		by_signal_context(rule, architecture);
	} else if (!linked || (!from_table(rule, architecture, tables->eh_frame, address) &&
	                       !from_table(rule, architecture, debug_frame(binary), address))) {
		by_frame_pointer(rule, architecture);
		rule->if_stopped_here = for_bare_code(rules, file, code, address);
		rule->unavailable = tables->file_changed || (linked && !code.size);
	}
}

const struct unwind_rule *rules_guess(struct rules *rules)
{
	if (!rules->by_frame_pointer.guessed)
		by_frame_pointer(&rules->by_frame_pointer, rules->architecture);
	return &rules->by_frame_pointer;
}

const struct unwind_rule *rules_find(struct rules *rules, struct binary *binary, uint64_t offset)
{
	static const struct unwind_rule unavailable = { .unavailable = true };
	struct unwind_rule *rule;

	if (!binary || binary->file.header.e_machine != rules->architecture->elf_machine)
		return &unavailable;
	if (!binary->unwind_tables) {
		binary->unwind_tables = alloc_zeroed(1, sizeof(*binary->unwind_tables));
		binary->unwind_tables->file_changed = !elf_file_fetch_eh_frame(&binary->file);
		errno = 0;
		if (!binary->unwind_tables->file_changed)
			binary->unwind_tables->eh_frame = dwarf_getcfi_elf(binary->file.elf);
		if (!binary->unwind_tables->eh_frame)
			stop_if_short_of_resources();
	}
	rule = table_find(&binary->unwind_tables->rules, BYTES_OF(offset));
	if (!rule) {
		rule = table_obtain(&binary->unwind_tables->rules, BYTES_OF(offset), sizeof(*rule));
		derive(rules, binary, offset, rule);
	}
	return rule;
}

struct plain_rule rule_as_plain(const struct unwind_rule *rule,
                                const struct architecture *architecture)
{
	struct plain_rule plain = { .cfa_offset = (int32_t)rule->cfa_offset,
		                    .cfa_register = rule->cfa_register,
		                    .guessed = rule->guessed };

	if (rule->unavailable || rule->outermost || rule->signal_frame || rule->if_stopped_here ||
	    rule->cfa_expression.count || plain.cfa_offset != rule->cfa_offset)
		return (struct plain_rule){ 0 };
	for (size_t i = 0; i < rule->saved_count; i++) {
		const struct saved_register *saved = &rule->saved[i];

		if (saved->expression.count || saved->offset >= 0 || saved->offset < INT16_MIN ||
		    saved->number == architecture->stack_pointer)
			return (struct plain_rule){ 0 };
		if (saved->number == rule->return_address)
			plain.return_address_at = (int16_t)saved->offset;
		else if (saved->number == architecture->frame_pointer)
			plain.frame_pointer_at = (int16_t)saved->offset;
	}
	return plain;
}

static void release_rule(void *value)
{
	struct unwind_rule *rule = value;

	for (size_t i = 0; i < rule->saved_count; i++)
		free(rule->saved[i].expression.operations);
	free(rule->saved);
	free(rule->cfa_expression.operations);
}

void unwind_tables_free(struct unwind_tables *tables)
{
	if (!tables)
		return;
	table_clear(&tables->rules, release_rule);
	dwarf_cfi_end(tables->eh_frame);
	debug_frame_close(&tables->debug);
	free(tables);
}

void rules_free(struct rules *rules)
{
	release_rule(&rules->by_frame_pointer);
	table_clear(&rules->without_frame, release_rule);
}
