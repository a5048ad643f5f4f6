#include "rewrite/merge/kernel_builds.h"

#include "format/bodies.h"

static bool find_kernel_map(const struct preamble *preamble, struct mapping *mapping)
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

static int refuse_kernels(const struct merge_input *a, const struct merge_input *b)
{
	struct bytes left = preamble_text(a->preamble, FEATURE_OSRELEASE);
	struct bytes right = preamble_text(b->preamble, FEATURE_OSRELEASE);

	return refuse(
		a, b,
		"they ran on different kernels (builds of '%.*s' and '%.*s'), and perf keeps one; "
		"to merge their user code, put each through `perf-filter --strip kernel`",
		(int)left.size, left.data, (int)right.size, right.data);
}

int check_same_kernel(const struct merge_inputs *inputs)
{
	const struct merge_input *known = NULL;

	FOR_EACH_INPUT(input, inputs) {
		if (!involves_kernel(input->preamble))
			continue;
		if (known && !same_kernel(known->preamble, input->preamble))
			return refuse_kernels(known, input);
		/* A build id says more than a release. */
		if (!known || (!kernel_build_id(known->preamble).size &&
		               kernel_build_id(input->preamble).size))
			known = input;
	}
	return 0;
}
