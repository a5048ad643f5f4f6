/* perf has one kernel address space, so other boots' code moves to where the first has it. */
#include "base/memory.h"
#include "rewrite/merge/internal.h"

/* A kernel's map may stop at its text, while perf also resolves what follows. */
enum { IMAGE_SPAN_MIN = 64 * MIB, PAGE_SIZE = 4096 };

bool find_kernel_map(const struct preamble *preamble, struct mapping *mapping)
{
	if (!preamble->facts.kernel_map)
		return false;
	*mapping = mapping_parse(preamble->facts.kernel_map);
	return true;
}

static struct build_id kernel_build_id(const struct preamble *preamble)
{
	struct mapping kernel;

	FOR_EACH_RECORD(record, preamble->facts.build_ids)
		if (record_cpumode(record) == CPUMODE_KERNEL &&
		    (!strcmp(build_id_path(record), KERNEL_NAME) ||
		     strstr(build_id_path(record), "vmlinux")))
			return build_id_parse(record);
	return find_kernel_map(preamble, &kernel) ? kernel.build_id : (struct build_id){ 0 };
}

static bool involves_kernel(const struct preamble *preamble)
{
	struct mapping kernel;

	FOR_EACH_EVENT(event, preamble)
		if (!(event->attr.flags & ATTR_EXCLUDE_KERNEL) &&
		    preamble_text(preamble, FEATURE_OSRELEASE).size)
			return true;
	return find_kernel_map(preamble, &kernel);
}

static bool same_kernel(const struct preamble *a, const struct preamble *b)
{
	struct build_id id_a = kernel_build_id(a);
	struct build_id id_b = kernel_build_id(b);
	struct bytes release_a = preamble_text(a, FEATURE_OSRELEASE);
	struct bytes release_b = preamble_text(b, FEATURE_OSRELEASE);
	struct mapping map_a;
	struct mapping map_b;

	if (id_a.size && id_b.size)
		return build_id_equal(&id_a, &id_b);
	if (release_a.size && release_b.size)
		return bytes_equal(release_a, release_b);
	return !find_kernel_map(a, &map_a) || !find_kernel_map(b, &map_b) ||
	       (map_a.start == map_b.start && map_a.length == map_b.length);
}

static int refuse_kernels(const struct member *a, const struct member *b)
{
	struct bytes left = preamble_text(a->survey.preamble, FEATURE_OSRELEASE);
	struct bytes right = preamble_text(b->survey.preamble, FEATURE_OSRELEASE);

	return refuse(
		a, b,
		"they ran on different kernels (builds of '%.*s' and '%.*s'), and perf keeps one; "
		"to merge their user code, put each through `perf-filter --strip kernel`",
		(int)left.size, left.data, (int)right.size, right.data);
}

/* How many of the boot's ranges start at or below the address. */
static size_t ranges_up_to(const struct boot *boot, uint64_t address)
{
	return count_up_to(boot->ranges, boot->range_count, sizeof(struct kernel_range), address);
}

static uint64_t new_address(struct translation *translation, uint64_t address)
{
	const struct boot *boot = member_of(translation)->boot;
	size_t below = ranges_up_to(boot, address);
	const struct kernel_range *range = below ? &boot->ranges[below - 1] : &boot->image;

	if (address - range->start >= range->length)
		range = &boot->image;
	return address - range->start < range->length ? address - range->start + range->placed_at
	                                              : address;
}

/* Gives another boot's copy of the module if there is one, and says whether the spot is taken. */
static const struct kernel_range *look_around(const struct member *member,
                                              const struct kernel_range *wanted, bool *taken)
{
	const struct merge *merge = member->merge;

	for (const struct boot *boot = merge->boots; boot < merge->boots + merge->boot_count;
	     boot++) {
		for (size_t i = 0; i < boot->range_count; i++) {
			const struct kernel_range *range = &boot->ranges[i];
			bool moved = range->placed_at != range->start;

			if (boot != member->boot && wanted->module &&
			    range->module == wanted->module)
				return range;
			*taken |= (boot != member->boot || moved) &&
			          range->placed_at < wanted->start + wanted->length &&
			          wanted->start < range->placed_at + range->length;
		}
	}
	return NULL;
}

static bool place(struct member *member, uint64_t start, uint64_t length, const char *module)
{
	struct merge *merge = member->merge;
	struct boot *boot = member->boot;
	struct kernel_range range = { start, length, start, NULL };
	size_t below = ranges_up_to(boot, start);
	const struct kernel_range *twin;
	bool taken = false;

	range.module = module ? table_intern(&merge->names, bytes_of_string(module)) : NULL;
	if (below && boot->ranges[below - 1].start == start &&
	    boot->ranges[below - 1].module == range.module)
		return !module;
	twin = merge->boot_count > 1 ? look_around(member, &range, &taken) : NULL;
	if (twin) {
		range.placed_at = twin->placed_at;
	} else if (taken) {
		merge->lowest_kernel_address -= align_up(length, PAGE_SIZE) + PAGE_SIZE;
		range.placed_at = merge->lowest_kernel_address;
	}
	APPEND(boot->ranges, boot->range_count);
	memmove(&boot->ranges[below + 1], &boot->ranges[below],
	        (boot->range_count - 1 - below) * sizeof(range));
	boot->ranges[below] = range;
	return !twin;
}

bool place_kernel_code(struct member *member, const uint8_t *record)
{
	struct mapping mapping;

	if (record_type(record) == RECORD_KSYMBOL) {
		struct kernel_symbol symbol = kernel_symbol_parse(record);

		return symbol.removed || !member->translation.address ||
		       place(member, symbol.start, symbol.length, NULL);
	}
	mapping = mapping_parse(record);
	if (!mapping.in_kernel)
		return true;
	if (mapping_is_kernel_image(&mapping))
		return member == member->merge->kernel_source || !member->merge->kernel_source;
	return place(member, mapping.start, mapping.length, mapping.path);
}

/* The map's offset is where its reference symbol is. It is 0 if addresses were hidden. */
static void plan_image(struct member *member, const struct mapping *target)
{
	struct mapping own;

	if (member->merge->boot_count > 1)
		member->translation.address = new_address;
	if (!find_kernel_map(member->survey.preamble, &own) || !own.offset || !target->offset)
		return;
	member->boot->image = (struct kernel_range){
		.start = own.offset,
		.length = MIN(MAX(own.length, IMAGE_SPAN_MIN), -own.offset),
		.placed_at = target->offset,
	};
}

int plan_kernel(struct merge *merge)
{
	const struct member *first = NULL;
	struct mapping target = { 0 };

	FOR_EACH_MEMBER(member, merge) {
		struct mapping kernel;

		if (merge->only_counts || !involves_kernel(member->survey.preamble))
			continue;
		if (first && !same_kernel(first->survey.preamble, member->survey.preamble))
			return refuse_kernels(first, member);
		if (!first || (!kernel_build_id(first->survey.preamble).size &&
		               kernel_build_id(member->survey.preamble).size))
			first = member;
		if (!merge->kernel_source && find_kernel_map(member->survey.preamble, &kernel)) {
			merge->kernel_source = member;
			target = kernel;
		}
	}
	merge->lowest_kernel_address = target.offset / PAGE_SIZE * PAGE_SIZE - IMAGE_SPAN_MIN;
	FOR_EACH_MEMBER(member, merge)
		if (merge->kernel_source)
			plan_image(member, &target);
	return 0;
}
