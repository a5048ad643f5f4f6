#include "rewrite/names/relabeler.h"

#include "base/memory.h"
#include "format/bodies.h"
#include "machine/code_lists.h"
#include "query/set.h"

#include <sys/stat.h>
#include <unistd.h>

enum { THREAD_MAP_NAME_AT = 24, THREAD_MAP_ENTRY_SIZE = 24 };

struct relabeler {
	struct stage stage;
	struct name_rules *rules;
};

static const char *new_comm(struct name_rules *rules, const char *comm)
{
	const char *name = NULL;

	for (size_t i = 0; i < rules->count; i++) {
		struct rule *rule = &rules->all[i];

		if (rule->kind == RULE_COMM && pattern_matches(rule->subject, comm)) {
			rule->used = true;
			name = rule->value;
		}
	}
	return name;
}

static size_t without_final_slashes(const char *path)
{
	size_t length = strlen(path);

	while (length && path[length - 1] == '/')
		length--;
	return length;
}

/* By the longest prefix that is whole components. NULL if there is none. */
static char *new_path(struct name_rules *rules, const char *path)
{
	struct rule *best = NULL;
	size_t longest = 0;

	for (size_t i = 0; i < rules->count; i++) {
		struct rule *rule = &rules->all[i];
		size_t length = rule->kind == RULE_PATH ? without_final_slashes(rule->subject) : 0;

		if (rule->kind == RULE_PATH && length >= longest &&
		    !strncmp(path, rule->subject, length) &&
		    (path[length] == '/' || !path[length])) {
			best = rule;
			longest = length;
		}
	}
	if (!best)
		return NULL;
	best->used = true;
	return format_string("%.*s%s", (int)without_final_slashes(best->value), best->value,
	                     path + longest);
}

static int relabel_thread_map(struct relabeler *relabeler, const uint8_t *record)
{
	struct buffer *copy = &relabeler->stage.made;

	buffer_add(copy, record_bytes(record));
	for (size_t i = 0; i < load64(record + RECORD_HEADER_SIZE); i++) {
		char *field = (char *)copy->data + THREAD_MAP_NAME_AT + i * THREAD_MAP_ENTRY_SIZE;
		char *old = copy_substring(field, COMM_NAME_MAX + 1);
		const char *name = *old ? new_comm(relabeler->rules, old) : NULL;

		if (name) {
			memset(field, 0, COMM_NAME_MAX + 1);
			memcpy(field, name, strnlen(name, COMM_NAME_MAX));
		}
		free(old);
	}
	return 0;
}

static int relabel_path(struct relabeler *relabeler, const uint8_t *record, size_t path_at,
                        const char *old, uint64_t inode)
{
	struct stage *stage = &relabeler->stage;
	char *path = new_path(relabeler->rules, old);
	struct stat file;
	int status;

	if (!path)
		return 0;
	status = record_replace_text(stage->in, record, path_at, path, &stage->made);
	/* perf and we reject a file whose inode differs, so clear it if that is a copy. */
	if (!status && inode && !stat(path, &file) && file.st_ino != inode)
		memset(stage->made.data + MMAP2_IDENTITY_AT, 0, MMAP2_IDENTITY_SIZE);
	free(path);
	return status;
}

/*
 * Anonymous code has no path, but its names are in /tmp/perf-PID.map. If a rule leads to such a
 * file, the record gets that path. A rule like /=/mnt that leads to none must not hide the real
 * one.
 */
static int relabel_anonymous_code(struct relabeler *relabeler, const uint8_t *record,
                                  const struct mapping *mapping)
{
	struct stage *stage = &relabeler->stage;
	char *old = generated_code_path(mapping->pid);
	char *path = new_path(relabeler->rules, old);
	int status = 0;

	if (path && strcmp(path, old) != 0 && !access(path, F_OK))
		status = record_replace_text(stage->in, record, mapping->path_at, path,
		                             &stage->made);
	if (!status && stage->made.size)
		store(stage->made.data + MMAP_OFFSET_AT, 8, mapping->start);
	free(path);
	free(old);
	return status;
}

/* Leaves `stage->made` empty if the record is to stay as it is. */
static int relabel(struct relabeler *relabeler, const uint8_t *record)
{
	struct stage *stage = &relabeler->stage;
	struct mapping mapping;
	const char *name;

	switch (record_type(record)) {
	case RECORD_COMM:
		name = new_comm(relabeler->rules, comm_name(record));
		return name ? record_replace_text(stage->in, record, COMM_NAME_AT, name,
		                                  &stage->made)
		            : 0;
	case RECORD_THREAD_MAP:
		return relabel_thread_map(relabeler, record);
	case RECORD_BUILD_ID:
		return relabel_path(relabeler, record, BUILD_ID_PATH_AT, build_id_path(record), 0);
	case RECORD_MMAP:
	case RECORD_MMAP2:
		mapping = mapping_parse(record);
		if (mapping_is_anonymous_code(&mapping))
			return relabel_anonymous_code(relabeler, record, &mapping);
		return mapping.anonymous ? 0
		                         : relabel_path(relabeler, record, mapping.path_at,
		                                        mapping.path, mapping.inode);
	default:
		return 0;
	}
}

static int take_record(struct stage *stage, const uint8_t *record)
{
	if (relabel((struct relabeler *)stage, record))
		return -1;
	return stage->made.size ? stage_send_made(stage) : stage_record(stage->next, record);
}

static int finish(struct stage *stage)
{
	const struct name_rules *rules = ((struct relabeler *)stage)->rules;

	for (size_t i = 0; i < rules->count; i++)
		if (rules->all[i].kind >= RULE_COMM && !rules->all[i].used)
			note(rules->all[i].kind == RULE_COMM ? "no thread was called '%s'"
			                                     : "no path started with '%s'",
			     rules->all[i].subject);
	return 0;
}

struct stage *relabeler_new(struct name_rules *rules, struct stage *next)
{
	static const struct stage_ops ops = { .record = take_record, .finish = finish };
	struct relabeler *relabeler = stage_new(&ops, sizeof(*relabeler), next);

	relabeler->rules = rules;
	return &relabeler->stage;
}
