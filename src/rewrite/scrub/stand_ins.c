#include "rewrite/scrub/stand_ins.h"

#include "base/memory.h"
#include "base/text.h"
#include "query/set.h"

#include <inttypes.h>

enum { KEPT_SHOWN = 8 };

/* perf knows a module by its brackets, and a file by its slash. */
static const struct {
	const char *before;
	const char *after;
} spellings[STAND_IN_KINDS] = {
	[STAND_IN_THREAD] = { "thread", "" },   [STAND_IN_BINARY] = { "/scrubbed/binary", "" },
	[STAND_IN_MODULE] = { "[module", "]" }, [STAND_IN_KERNEL_SYMBOL] = { "ksymbol", "" },
	[STAND_IN_EVENT] = { "event", "" },
};

static bool glob_keeps(const char *glob, const char *name)
{
	return pattern_matches(glob, name) ||
	       (*name == '/' && pattern_matches(glob, base_name(name)));
}

bool stand_ins_keep(struct stand_ins *stand_ins, const char *name)
{
	for (size_t i = 0; i < stand_ins->keep_count; i++) {
		if (glob_keeps(stand_ins->keep[i], name)) {
			table_intern(&stand_ins->kept, bytes_of_string(name));
			return true;
		}
	}
	return false;
}

const struct stand_in *stand_in_for(struct stand_ins *stand_ins, enum stand_in_kind kind,
                                    const char *name)
{
	struct table *table = &stand_ins->by_name[kind];
	struct stand_in *stand_in = table_obtain(table, bytes_of_string(name), sizeof(*stand_in));

	if (stand_in->name)
		return stand_in;
	stand_in->number = table_count(table);
	stand_in->kept = stand_ins_keep(stand_ins, name);
	stand_in->name = stand_in->kept ? copy_string(name)
	                                : format_string("%s%" PRIu64 "%s", spellings[kind].before,
	                                                stand_in->number, spellings[kind].after);
	return stand_in;
}

void stand_ins_list(const struct stand_ins *stand_ins, struct buffer *text)
{
	for (size_t kind = 0; kind < STAND_IN_KINDS; kind++) {
		TABLE_FOR_EACH(struct stand_in, stand_in, &stand_ins->by_name[kind]) {
			if (stand_in->kept)
				continue;
			buffer_printf(text, "%s\t", stand_in->name);
			text_add_escaped(text, table_key(stand_in), "");
			buffer_add_char(text, '\n');
		}
	}
}

static bool has_kept_any(const struct stand_ins *stand_ins, const char *glob)
{
	TABLE_FOR_EACH(void, entry, &stand_ins->kept)
		if (glob_keeps(glob, (const char *)table_key(entry).data))
			return true;
	return false;
}

void stand_ins_report(const struct stand_ins *stand_ins)
{
	struct buffer shown = { 0 };
	size_t replaced = 0;
	size_t kept = 0;

	for (size_t kind = 0; kind < STAND_IN_KINDS; kind++)
		TABLE_FOR_EACH(struct stand_in, stand_in, &stand_ins->by_name[kind])
			replaced += !stand_in->kept;
	TABLE_FOR_EACH(void, entry, &stand_ins->kept)
		if (kept++ < KEPT_SHOWN)
			buffer_printf(&shown, "%s%s", shown.size ? ", " : "",
			              (const char *)table_key(entry).data);
	if (kept > KEPT_SHOWN)
		buffer_printf(&shown, " and %zu more", kept - KEPT_SHOWN);
	note("%zu names have stand-ins; %s%s", replaced,
	     kept ? "as asked, these remain: " : "no other remains", buffer_string(&shown));
	for (size_t i = 0; i < stand_ins->keep_count; i++)
		if (!has_kept_any(stand_ins, stand_ins->keep[i]))
			note("--keep '%s' matched nothing", stand_ins->keep[i]);
	buffer_free(&shown);
}

static void release(void *stand_in)
{
	free(((struct stand_in *)stand_in)->name);
}

void stand_ins_free(struct stand_ins *stand_ins)
{
	for (size_t kind = 0; kind < STAND_IN_KINDS; kind++)
		table_clear(&stand_ins->by_name[kind], release);
	table_clear(&stand_ins->kept, NULL);
	free(stand_ins->keep);
}
