#include "rewrite/scrub/public_samples.h"

/* The bits of a branch's flags that have a meaning. */
#define BRANCH_FLAGS_KNOWN (BIT(33) - 1)

static void add_chain(struct scrubbing *scrubbing, const struct thread *thread, struct bytes words,
                      struct buffer *out)
{
	size_t count_at = out->size;

	buffer_add_u64(out, 0);
	for (struct chain_section section; chain_take_section(&words, &section);) {
		const struct maps *maps = machine_maps(scrubbing->machine, thread, section.mode);

		if (section.marker && section.marker != CONTEXT_USER_DEFERRED)
			buffer_add_u64(out, section.marker);
		for (size_t at = 0; at < section.addresses.size; at += 8)
			buffer_add_u64(out, move_address(&scrubbing->mover, maps,
			                                 load64(section.addresses.data + at)));
	}
	store(out->data + count_at, 8, (out->size - count_at) / 8 - 1);
}

/* A branch does not say in which mode it ran. */
static uint64_t move_branch_address(struct scrubbing *scrubbing, const struct thread *thread,
                                    uint64_t address)
{
	const struct maps *user = &thread->process->maps;

	return move_address(&scrubbing->mover,
	                    maps_find(user, address) ? user : &scrubbing->machine->kernel_maps,
	                    address);
}

static void add_branches(struct scrubbing *scrubbing, const struct thread *thread,
                         const struct sample_plan *plan, struct bytes part, struct buffer *out)
{
	struct bytes entries = branch_entries(plan, part);
	size_t head = (size_t)(entries.data - part.data);

	buffer_add(out, bytes_at(part.data, head));
	for (const uint8_t *entry = entries.data; entry < entries.data + entries.size;
	     entry += BRANCH_ENTRY_SIZE) {
		buffer_add_u64(out, move_branch_address(scrubbing, thread, load64(entry)));
		buffer_add_u64(out, move_branch_address(scrubbing, thread, load64(entry + 8)));
		buffer_add_u64(out, load64(entry + 16) & BRANCH_FLAGS_KNOWN);
	}
	buffer_add(out, bytes_from(part, head + entries.size));
}

static void add_part(struct scrubbing *scrubbing, const struct event *event,
                     const struct thread *thread, const uint8_t *sample, enum sample_part part,
                     struct buffer *out)
{
	struct bytes bytes = sample_part(&event->plan, sample, part);

	if (part == PART_CALLCHAIN)
		add_chain(scrubbing, thread, callchain_words(bytes), out);
	else if (part == PART_RAW)
		public_tracepoint_add_raw(&scrubbing->tracepoints[event->index], event,
		                          raw_contents(bytes), out);
	else if (part == PART_BRANCHES)
		add_branches(scrubbing, thread, &event->plan, bytes, out);
	else if (bytes.size)
		buffer_add(out, bytes);
	else /* It lies behind registers whose layout we do not know. */
		buffer_add_u64(out, 0);
}

int public_sample_add(struct scrubbing *scrubbing, const uint8_t *sample, struct buffer *out)
{
	const struct event *event = sample_event(scrubbing->recorded, sample);
	const struct sample_plan *public = &scrubbing->public->events[event->index].plan;
	const struct thread *thread = machine_thread(scrubbing->machine, event, sample);
	size_t start = record_begin(out, RECORD_SAMPLE, record_misc(sample) & MISC_KNOWN);
	uint8_t *words = buffer_extend(out, 8 * (size_t) public->fixed_count);

	for (size_t i = 0; i < public->fixed_count; i++) {
		enum sample_part part = public->parts[i];
		uint64_t word = sample_word(&event->plan, sample, part, 0);

		if (!event->plan.offset[part]) {
			struct cursor cursor = { .rest = sample_part(&event->plan, sample, part) };

			word = cursor_u64(&cursor);
		}
		if (part == PART_IP)
			word = move_address(
				&scrubbing->mover,
				machine_maps(scrubbing->machine, thread, record_cpumode(sample)),
				word);
		store(words + 8 * i, 8, public_word(scrubbing, part, word));
	}
	for (size_t i = public->fixed_count; i < public->count; i++)
		add_part(scrubbing, event, thread, sample, public->parts[i], out);
	if (out->size - start > RECORD_ALIGNED_MAX)
		return fail("a sample's raw data is too short for its tracepoint, and has no room "
		            "to grow");
	store(out->data + start + 6, 2, out->size - start);
	return 0;
}
