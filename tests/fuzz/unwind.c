/* Registers, a stack and then an ELF file, all arbitrary: its symbols and CFI are read, and unwound
 * with. */
#include "harness.h"
#include "profile/stack_walk.h"

#include <unistd.h>

enum {
	REGISTERS_SIZE = 8 * REGISTER_COUNT,
	STACK_SIZE = 512,
	BASE = 0x400000,
	STACK_AT = 0x7000,
	STARTS = 16
};

static void map_binary(struct machine *machine, const char *path)
{
	struct buffer record = { 0 };

	record_begin(&record, RECORD_MMAP2, CPUMODE_USER);
	buffer_add_u64(&record, 0);
	buffer_add_u64(&record, BASE);
	buffer_add_u64(&record, BASE);
	buffer_add_zeros(&record, MMAP2_PATH_AT - record.size);
	record_add_string(&record, 0, path);
	machine_update(machine, record_end(&record, 0));
	buffer_free(&record);
}

/* Most words become addresses in the binary or on the stack, which chance would never make. */
static void add_words(struct buffer *to, const uint8_t *data, size_t size)
{
	for (size_t at = 0; at < size; at += 8) {
		uint64_t word = load64(data + at);
		uint64_t kind = word >> 62;

		buffer_add_u64(to, kind == 3   ? word
		                   : kind == 2 ? STACK_AT + (word & 0x1f8)
		                               : BASE + (word & 0x1fff));
	}
}

static void unwind_from_many_places(struct machine *machine, const struct preamble *preamble,
                                    const uint8_t *data)
{
	static struct unwound unwound;
	const struct thread *thread = threads_get(&machine->threads, 0, 0);
	struct buffer registers = { 0 };
	struct buffer stack = { 0 };
	struct places *places = places_of(machine, (struct symbol_options){ 0 });
	uint8_t *counter;

	REQUIRE(!unwind_describe(places, preamble));
	buffer_add_u64(&registers, REGS_ABI_64);
	add_words(&registers, data, REGISTERS_SIZE);
	store(registers.data + 8 +
	              8 * (size_t)places->rules.architecture
	                              ->perf_register[places->rules.architecture->stack_pointer],
	      8, STACK_AT);
	counter = registers.data + 8 +
	          8 * (size_t)places->rules.architecture
	                          ->perf_register[places->rules.architecture->program_counter];
	buffer_add_u64(&stack, STACK_SIZE);
	add_words(&stack, data + REGISTERS_SIZE, STACK_SIZE);
	buffer_add_u64(&stack, STACK_SIZE);
	for (int i = 0; i < STARTS; i++) {
		store(counter, 8, load64(counter) + 12);
		unwind(places, thread, preamble->events, buffer_bytes(&registers),
		       buffer_bytes(&stack), &unwound);
		for (size_t frame = 0; frame < unwound.count; frame++)
			REQUIRE(*place_function(places, places_find(places, &thread->process->maps,
			                                            unwound.addresses[frame]))
			                 ->name);
	}
	buffer_free(&registers);
	buffer_free(&stack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes elf = bytes_from(bytes_at(data, size), REGISTERS_SIZE + STACK_SIZE);
	struct attr attr = { .sample_type = SAMPLE_REGS_USER | SAMPLE_STACK_USER,
		             .sample_regs_user = 0xff0fff };
	struct preamble *preamble;
	struct machine *machine;
	struct memory_file file;

	if (elf.size < sizeof(Elf64_Ehdr))
		return 0;
	if (load16(elf.data + offsetof(Elf64_Ehdr, e_machine)) == EM_AARCH64)
		attr.sample_regs_user = BIT(REGISTER_COUNT) - 1;
	file = memory_file_new(elf);
	preamble = preamble_new();
	preamble_add_event(preamble, BYTES_OF(attr), bytes_at(NULL, 0));
	preamble_seal(preamble);
	machine = machine_new();
	machine_describe(machine, preamble);
	map_binary(machine, file.path);
	unwind_from_many_places(machine, preamble, data);
	machine_free(machine);
	preamble_free(preamble);
	close(file.fd);
	return 0;
}
