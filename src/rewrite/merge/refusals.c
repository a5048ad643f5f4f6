/* What cannot be merged without changing what a sample means. */
#include "base/memory.h"
#include "format/stat.h"
#include "rewrite/merge/internal.h"

struct known_binary {
	struct build_id id;
	const struct member *member;
};

int check_build_id(struct member *member, const uint8_t *record)
{
	struct known_binary *known;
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
	known = table_obtain(&member->merge->build_ids, bytes_of_string(path), sizeof(*known));
	if (!known->member)
		*known = (struct known_binary){ id, member };
	if (known->member == member || known->member->original == member->original ||
	    build_id_equal(&known->id, &id))
		return 0;
	return refuse(
		known->member, member,
		"they ran different builds of %s, and perf keeps one per path; rename one with "
		"`perf-annotate-names --path '%s=NEW'`",
		path, path);
}

static bool same_record(const uint8_t *left, const uint8_t *right)
{
	return left && right && bytes_equal(record_bytes(left), record_bytes(right));
}

static int check_counts(const struct member *first, const struct member *member)
{
	const struct preamble *a = first->survey.preamble;
	const struct preamble *b = member->survey.preamble;

	if (!a->facts.stat_config && !b->facts.stat_config)
		return 0;
	if (!preamble_only_counts(a) || !preamble_only_counts(b))
		return refuse(first, member,
		              "counter rounds cannot be merged with samples; merge the "
		              "sampled recordings first, and then run perf-synth-round");
	if (!same_record(a->facts.thread_map, b->facts.thread_map) ||
	    !same_record(a->facts.cpu_map, b->facts.cpu_map))
		return refuse(first, member,
		              "they are stat streams with different thread or CPU maps, and perf "
		              "keeps one pair");
	if (!same_record(a->facts.stat_config, b->facts.stat_config))
		return refuse(first, member,
		              "they are stat streams with different intervals or aggregation; "
		              "give both the same with `perf-synth-round -I`");
	return 0;
}

static int check_architecture(const struct member **known, const struct member *member)
{
	struct bytes arch = preamble_text(member->survey.preamble, FEATURE_ARCH);
	struct bytes expected;

	if (!arch.size)
		return 0;
	*known = *known ? *known : member;
	expected = preamble_text((*known)->survey.preamble, FEATURE_ARCH);
	if (bytes_equal(arch, expected))
		return 0;
	return refuse(*known, member, "they come from different architectures (%.*s and %.*s)",
	              (int)expected.size, expected.data, (int)arch.size, arch.data);
}

int check_mergeable(struct merge *merge)
{
	const struct member *with_architecture = NULL;

	FOR_EACH_MEMBER(member, merge) {
		if (member->survey.preamble->facts.hardware_trace)
			return fail("cannot merge %s: it holds a hardware trace; turn that into "
			            "samples "
			            "first, with `perf inject --itrace --strip`",
			            member->name);
		if (check_architecture(&with_architecture, member) ||
		    (member > merge->members && check_counts(merge->members, member)))
			return -1;
	}
	return 0;
}
