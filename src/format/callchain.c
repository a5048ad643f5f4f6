#include "format/callchain.h"

#include "base/memory.h"

static const uint64_t markers[] = {
	[CPUMODE_KERNEL] = CONTEXT_KERNEL,         [CPUMODE_USER] = CONTEXT_USER,
	[CPUMODE_HYPERVISOR] = CONTEXT_HYPERVISOR, [CPUMODE_GUEST_KERNEL] = CONTEXT_GUEST_KERNEL,
	[CPUMODE_GUEST_USER] = CONTEXT_GUEST_USER,
};

enum cpumode context_mode(uint64_t marker)
{
	if (!marker || marker == CONTEXT_USER_DEFERRED)
		return CPUMODE_USER;
	for (enum cpumode mode = CPUMODE_KERNEL; mode < COUNT_OF(markers); mode++)
		if (markers[mode] == marker)
			return mode;
	return CPUMODE_UNKNOWN;
}

/* perf discards a whole chain at a guest's marker, and looks up no address after this one. */
uint64_t context_of(enum cpumode mode)
{
	return mode == CPUMODE_KERNEL || mode == CPUMODE_USER ? markers[mode] : CONTEXT_HYPERVISOR;
}

struct bytes chain_before_user(struct bytes words)
{
	struct bytes front = bytes_at(words.data, 0);
	struct chain_section section;

	while (chain_take_section(&words, &section) &&
	       !(section.marker && section.mode == CPUMODE_USER))
		front.size += section.words.size;
	return front;
}

bool callchain_cookie(struct bytes part, uint64_t *cookie)
{
	if (part.size < 24 || load64(part.data + part.size - 16) != CONTEXT_USER_DEFERRED)
		return false;
	*cookie = load64(part.data + part.size - 8);
	return true;
}

void chain_begin(struct buffer *chain)
{
	chain->size = 0;
	buffer_add_u64(chain, 0);
}

struct bytes chain_end(struct buffer *chain)
{
	store(chain->data, 8, chain->size / 8 - 1);
	return buffer_bytes(chain);
}

struct bytes chain_with_user(struct buffer *chain, struct bytes words, struct bytes user_words)
{
	chain_begin(chain);
	buffer_add(chain, chain_before_user(words));
	if (user_words.size && load64(user_words.data) < CONTEXT_FIRST)
		buffer_add_u64(chain, CONTEXT_USER);
	buffer_add(chain, user_words);
	return chain_end(chain);
}
