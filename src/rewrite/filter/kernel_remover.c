#include "rewrite/filter/kernel_remover.h"

#include "format/bodies.h"
#include "rewrite/merge/manifest.h"
#include "symbols/device_symbols.h"
#include "symbols/unwind/architecture.h"

struct kernel_remover {
	struct stage stage;
	bool has_kernel_samples;
	uint64_t kernel_start;
	struct buffer chain;
	struct buffer branches;
};

static bool is_kernel_mode(enum cpumode mode)
{
	return mode == CPUMODE_KERNEL || mode == CPUMODE_GUEST_KERNEL;
}

/* A 64-bit kernel has the upper half. A 32-bit one starts at a multiple of 256 MiB. */
static uint64_t find_kernel_start(const struct preamble *preamble)
{
	const uint8_t *map = preamble->facts.kernel_map;
	uint64_t image = map ? mapping_parse(map).start : 0;

	return image >= BIT(30) && image < BIT(32) ? image & ~(BIT(28) - 1) : BIT(63);
}

static unsigned needs(const struct stage *stage, const struct preamble *preamble)
{
	(void)preamble;
	return ((const struct kernel_remover *)stage)->has_kernel_samples ? NEEDS_FRAMES : 0;
}

static void remove_from_features(struct preamble *preamble)
{
	preamble_drop_feature(preamble, FEATURE_BPF_PROG_INFO);
	preamble_drop_feature(preamble, FEATURE_BPF_BTF);
	manifest_forget_kernel(preamble);
	device_symbols_remove_kernel(preamble);
}

static int describe(struct stage *stage, const struct preamble *before)
{
	struct kernel_remover *remover = (struct kernel_remover *)stage;
	struct preamble *out = preamble_copy(stage->in);

	(void)before;
	remover->kernel_start = find_kernel_start(stage->in);
	remove_from_features(out);
	/* Without this flag perf warns that the kernel's map is missing. */
	FOR_EACH_EVENT(event, out) {
		event->attr.flags |= ATTR_EXCLUDE_KERNEL;
		/* perf would make up a name that ends in ":u", though the weight is still there. */
		event->announce_name |=
			remover->has_kernel_samples && event->name_source == NAME_DERIVED;
	}
	return stage_publish(stage, out);
}

/* A walk along frame pointers can stray, and put a kernel address among the user's frames. */
static void add_user_frames(struct kernel_remover *remover, const struct chain_section *section)
{
	struct bytes addresses = section->addresses;

	buffer_add(&remover->chain,
	           bytes_at(section->words.data, section->words.size - addresses.size));
	for (size_t at = 0; at < addresses.size; at += 8)
		if (load64(addresses.data + at) < remover->kernel_start)
			buffer_add_u64(&remover->chain, load64(addresses.data + at));
}

/* Gives the innermost of the frames that it kept, or 0, and whose that is. */
static uint64_t remove_frames(struct kernel_remover *remover, struct sample_parts *parts,
                              enum cpumode *mode)
{
	struct bytes words = callchain_words(parts->part[PART_CALLCHAIN]);
	struct chain_section section;
	uint64_t innermost = 0;

	chain_begin(&remover->chain);
	while (chain_take_section(&words, &section)) {
		size_t first = remover->chain.size + section.words.size - section.addresses.size;

		if (is_kernel_mode(section.mode))
			continue;
		add_user_frames(remover, &section);
		if (!innermost && remover->chain.size > first) {
			innermost = load64(remover->chain.data + first);
			*mode = section.mode;
		}
	}
	parts->part[PART_CALLCHAIN] = chain_end(&remover->chain);
	return innermost;
}

static bool is_user_branch(const struct kernel_remover *remover, const uint8_t *entry)
{
	return load64(entry) < remover->kernel_start && load64(entry + 8) < remover->kernel_start;
}

/* What is left is what `perf record -j any,u` would have seen. */
static void remove_branches(struct kernel_remover *remover, const struct sample_plan *plan,
                            struct sample_parts *parts)
{
	struct bytes part = parts->part[PART_BRANCHES];
	struct bytes entries = branch_entries(plan, part);
	const uint8_t *counters = entries.data + entries.size;
	size_t count = entries.size / BRANCH_ENTRY_SIZE;
	struct buffer *kept = &remover->branches;
	uint64_t kept_count = 0;

	buffer_set(kept, bytes_at(part.data, (size_t)(entries.data - part.data)));
	for (size_t i = 0; i < count; i++) {
		const uint8_t *entry = entries.data + i * BRANCH_ENTRY_SIZE;

		if (is_user_branch(remover, entry)) {
			buffer_add(kept, bytes_at(entry, BRANCH_ENTRY_SIZE));
			kept_count++;
		}
	}
	for (size_t i = 0; i < count && plan->branch_sample_type & BRANCH_COUNTERS; i++)
		if (is_user_branch(remover, entries.data + i * BRANCH_ENTRY_SIZE))
			buffer_add(kept, bytes_at(counters + 8 * i, 8));
	store(kept->data, 8, kept_count);
	parts->part[PART_BRANCHES] = buffer_bytes(kept);
}

/* Where the thread left user code, by its registers; 0 if they do not say. */
static uint64_t user_program_counter(const struct preamble *preamble, const struct event *event,
                                     const struct sample_parts *parts)
{
	struct bytes registers = bytes_from(sample_parts_get(parts, PART_REGS_USER), 8);
	const struct architecture *architecture =
		registers.size ? architecture_of(preamble, event) : NULL;
	uint64_t mask = event->attr.sample_regs_user;
	uint64_t bit;
	size_t at;

	if (!architecture)
		return 0;
	bit = BIT(architecture->perf_register[architecture->program_counter]);
	at = 8 * (size_t)__builtin_popcountll(mask & (bit - 1));
	return mask & bit && at < registers.size ? load64(registers.data + at) : 0;
}

static void remove_from_sample(struct kernel_remover *remover, const struct event *event,
                               struct sample_parts *parts)
{
	static const uint64_t no_registers = REGS_ABI_NONE;
	enum cpumode mode = CPUMODE_USER;
	uint64_t ip = 0;
	uint64_t left_at;

	if (sample_parts_have(parts, PART_CALLCHAIN))
		ip = remove_frames(remover, parts, &mode);
	if (sample_parts_have(parts, PART_BRANCHES) && load64(parts->part[PART_BRANCHES].data))
		remove_branches(remover, &event->plan, parts);
	if (sample_parts_word(parts, PART_ADDR, 0) >= remover->kernel_start) {
		sample_parts_set_word(parts, PART_ADDR, 0);
		sample_parts_set_word(parts, PART_PHYS_ADDR, 0);
	}
	/* A counter's interrupt can come so late that a user's sample has a kernel address. */
	if (!is_kernel_mode(parts->misc & MISC_CPUMODE) &&
	    sample_parts_word(parts, PART_IP, 0) < remover->kernel_start)
		return;
	left_at = user_program_counter(remover->stage.in, event, parts);
	/* Then even the "user" registers can be the kernel's. */
	if (left_at >= remover->kernel_start) {
		parts->part[PART_REGS_USER] = BYTES_OF(no_registers);
		left_at = 0;
	}
	sample_parts_set_word(parts, PART_IP, ip ? ip : left_at);
	parts->misc = (uint16_t)((parts->misc & ~(unsigned)MISC_CPUMODE) | mode);
	if (sample_parts_have(parts, PART_REGS_INTR))
		parts->part[PART_REGS_INTR] = BYTES_OF(no_registers);
}

static int take_samples(struct stage *stage, struct bytes samples)
{
	FOR_EACH_RECORD(sample, samples) {
		const struct event *event = sample_event(stage->in, sample);
		struct sample_parts parts;

		sample_split(&event->plan, sample, &parts);
		remove_from_sample((struct kernel_remover *)stage, event, &parts);
		if (sample_join(&event->plan, &parts, &stage->made))
			return -1;
	}
	return stage_send_made_samples(stage);
}

static bool is_about_kernel(const uint8_t *record)
{
	uint32_t type = record_type(record);

	if (is_mapping(record) || type == RECORD_BUILD_ID)
		return is_kernel_mode(record_cpumode(record));
	if (type == RECORD_FEATURE)
		return feature_record_id(record) == FEATURE_BPF_PROG_INFO ||
		       feature_record_id(record) == FEATURE_BPF_BTF;
	return type == RECORD_KSYMBOL || type == RECORD_BPF_EVENT || type == RECORD_BPF_METADATA ||
	       type == RECORD_TEXT_POKE;
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	return is_about_kernel(record) ? 0 : stage_record(stage->next, record);
}

static void release(struct stage *stage)
{
	buffer_free(&((struct kernel_remover *)stage)->chain);
	buffer_free(&((struct kernel_remover *)stage)->branches);
}

struct stage *kernel_remover_new(bool has_kernel_samples, struct stage *next)
{
	static const struct stage_ops ops = { .needs = needs,
		                              .describe = describe,
		                              .samples = take_samples,
		                              .record = take_record,
		                              .release = release };
	struct kernel_remover *remover = stage_new(&ops, sizeof(*remover), next);

	remover->has_kernel_samples = has_kernel_samples;
	return &remover->stage;
}
