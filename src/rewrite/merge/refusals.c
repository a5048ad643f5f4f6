#include "rewrite/merge/refusals.h"

#include "base/memory.h"
#include "format/bodies.h"

struct known_binary {
	struct build_id id;
	const struct merge_input *input;
	size_t capture;
};

int check_build_id(struct table *known, const struct merge_input *input, size_t capture,
                   const uint8_t *record)
{
	struct known_binary *first;
	struct build_id id = { 0 };
	const char *path = NULL;

	if (record_type(record) == RECORD_BUILD_ID) {
		id = build_id_parse(record);
		path = build_id_path(record);
	} else if (record_type(record) == RECORD_MMAP2) {
		id = mapping_parse(record).build_id;
		path = mapping_parse(record).path;
	}
	if (!id.size)
		return 0;
	first = table_obtain(known, bytes_of_string(path), sizeof(*first));
	if (!first->input)
		*first = (struct known_binary){ id, input, capture };
	if (first->input == input || first->capture == capture || build_id_equal(&first->id, &id))
		return 0;
	return refuse(
		first->input, input,
		"they ran different builds of %s, and perf keeps one per path; rename one with "
		"`perf-annotate-names --path '%s=NEW'`",
		path, path);
}

static bool same_record(const uint8_t *left, const uint8_t *right)
{
	return left && right && bytes_equal(record_bytes(left), record_bytes(right));
}

static int check_counts(const struct merge_input *first, const struct merge_input *input)
{
	const struct preamble *a = first->preamble;
	const struct preamble *b = input->preamble;

	if (!a->facts.stat_config && !b->facts.stat_config)
		return 0;
	if (!preamble_only_counts(a) || !preamble_only_counts(b))
		return refuse(first, input,
		              "counter rounds cannot be merged with samples; merge the "
		              "sampled recordings first, and then run perf-synth-round");
	if (!same_record(a->facts.thread_map, b->facts.thread_map) ||
	    !same_record(a->facts.cpu_map, b->facts.cpu_map))
		return refuse(first, input,
		              "they are stat streams with different thread or CPU maps, and perf "
		              "keeps one pair");
	if (!same_record(a->facts.stat_config, b->facts.stat_config))
		return refuse(first, input,
		              "they are stat streams with different intervals or aggregation; "
		              "give both the same with `perf-synth-round -I`");
	return 0;
}

static int check_architecture(const struct merge_input **known, const struct merge_input *input)
{
	struct bytes arch = preamble_text(input->preamble, FEATURE_ARCH);
	struct bytes expected;

	if (!arch.size)
		return 0;
	*known = *known ? *known : input;
	expected = preamble_text((*known)->preamble, FEATURE_ARCH);
	if (bytes_equal(arch, expected))
		return 0;
	return refuse(*known, input, "they come from different architectures (%.*s and %.*s)",
	              (int)expected.size, expected.data, (int)arch.size, arch.data);
}

int check_mergeable(const struct merge_inputs *inputs)
{
	const struct merge_input *with_architecture = NULL;

	FOR_EACH_INPUT(input, inputs) {
		if (input->preamble->facts.hardware_trace)
			return fail("cannot merge %s: it holds a hardware trace; turn that into "
			            "samples first, with `perf inject --itrace --strip`",
			            input->name);
		if (check_architecture(&with_architecture, input) ||
		    (input > inputs->all && check_counts(inputs->all, input)))
			return -1;
	}
	return 0;
}
