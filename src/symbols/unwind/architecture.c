#include "symbols/unwind/architecture.h"

#include "base/memory.h"

#include <elf.h>
#include <inttypes.h>

/* clang-format off */
#define CODE(text) { (const uint8_t *)(text), sizeof(text) - 1 }

/* The general registers of a ucontext. */
#define X86(index) (40 + 8 * (index))
/* Past the siginfo, the start of the ucontext, and the fault address. */
#define ARM(index) (312 + 8 * (index))
#define ARM4(index) ARM(index), ARM((index) + 1), ARM((index) + 2), ARM((index) + 3)

static const struct architecture architectures[] = {
	{
		.name = "x86_64",
		.elf_machine = EM_X86_64,
		.stack_pointer = 7, .frame_pointer = 6, .return_address = 16, .program_counter = 16,
		.call_pushes = true,
		.usual_mask = 0xff0fff,
		/*                 ax dx cx bx si di bp sp r8 to r15                       ip */
		.perf_register = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
		.bare_code = (const struct bare_code[]){
			{ CODE("\xf3\x0f\x1e\xfa\x55"), 0 }, /* endbr64; push %rbp */
			{ CODE("\x55\x48\x89\xe5"), 0 },     /* push %rbp; mov %rsp,%rbp */
			{ CODE("\x48\x89\xe5"), 8 },         /* mov %rsp,%rbp */
			{ CODE("\xc3"), 0 },                 /* ret */
			{ { NULL, 0 }, 0 },
		},
		.signal_return = CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"),
		.signal_context = { X86(13), X86(12), X86(14), X86(11), X86(9), X86(8), X86(10), X86(15),
			X86(0), X86(1), X86(2), X86(3), X86(4), X86(5), X86(6), X86(7), X86(16) },
	},
	{
		.name = "aarch64",
		.elf_machine = EM_AARCH64,
		.stack_pointer = 31, .frame_pointer = 29, .return_address = 30, .program_counter = 32,
		.signs_addresses = true,
		.usual_mask = BIT(33) - 1,
		.perf_register = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
			20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
		.bare_code = (const struct bare_code[]){
			{ CODE("\x3f\x23\x03\xd5"), 0 }, /* paciasp */
			{ CODE("\xfd\x03\x00\x91"), 0 }, /* mov x29, sp */
			{ CODE("\xc0\x03\x5f\xd6"), 0 }, /* ret */
			{ { NULL, 0 }, 0 },
		},
		.signal_return = CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4"),
		.signal_context = { ARM4(0), ARM4(4), ARM4(8), ARM4(12), ARM4(16), ARM4(20), ARM4(24),
			ARM4(28), ARM(32) },
	},
};
/* clang-format on */

const struct architecture *architecture_of(const struct preamble *preamble,
                                           const struct event *event)
{
	struct bytes name = preamble_text(preamble, FEATURE_ARCH);

	if (bytes_equal(name, bytes_of_string("arm64")))
		name = bytes_of_string("aarch64");
	for (const struct architecture *known = architectures;
	     known < architectures + COUNT_OF(architectures); known++)
		if (name.size ? bytes_equal(name, bytes_of_string(known->name))
		              : event->attr.sample_regs_user == known->usual_mask)
			return known;
	if (name.size)
		error_set("cannot unwind %.*s stacks, only those of x86_64 and aarch64",
		          (int)name.size, name.data);
	else
		error_set("cannot unwind: the recording does not name its architecture, and its "
		          "registers (0x%" PRIx64 ") are not those of x86_64 or aarch64",
		          event->attr.sample_regs_user);
	return NULL;
}
