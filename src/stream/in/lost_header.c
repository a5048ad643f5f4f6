#include "stream/in/lost_header.h"

#include "base/memory.h"
#include "format/header.h"
#include "stream/in/validate.h"

#include <dirent.h>
#include <libgen.h>

enum { TIMESTAMP_DIGITS = 16 };

int lost_header_measure(struct source *source, uint64_t *size)
{
	struct bytes window;
	size_t zeros = 0;

	*size = 0;
	if (!source->window.size || source->window.data[0])
		return 0;
	if (source_need(source, SOURCE_WINDOW_MAX))
		return -1;
	window = source->window;
	while (zeros < window.size && !window.data[zeros])
		zeros++;
	if (zeros >= sizeof(struct file_header) && zeros + RECORD_HEADER_SIZE <= window.size &&
	    head_is_plausible(head_of(window.data + zeros, false)))
		*size = zeros;
	return 0;
}

/* The record that lists the run's ids, which perf 6 writes among the first. Empty without one. */
static struct bytes find_id_index(struct bytes records)
{
	while (records.size >= RECORD_HEADER_SIZE) {
		struct record_head head = head_of(records.data, false);

		if (!head_is_plausible(head) || head.size > records.size || head.type < RECORD_ATTR)
			break;
		if (head.type == RECORD_ID_INDEX)
			return record_bytes(records.data);
		records = bytes_from(records, head.size);
	}
	return bytes_at(NULL, 0);
}

/* An earlier run may have left files of the same name. Its events had other ids. */
static bool is_of_same_run(const struct source *source, uint64_t size, struct source *other)
{
	struct file_header header;

	if (!other->regular || source_need(other, SOURCE_WINDOW_MAX) ||
	    other->window.size < sizeof(header))
		return false;
	memcpy(&header, other->window.data, sizeof(header));
	return bytes_start_with(other->window, bytes_of_string(HEADER_MAGIC)) &&
	       header.size == sizeof(header) && header.data.offset == size && header.data.size &&
	       bytes_equal(find_id_index(bytes_from(source->window, size)),
	                   find_id_index(bytes_from(other->window, size)));
}

static bool is_finished_name(const char *name, const char *base)
{
	if (!starts_with(name, base))
		return false;
	name += strlen(base);
	return name[0] == '.' && strlen(name + 1) == TIMESTAMP_DIGITS &&
	       strspn(name + 1, "0123456789") == TIMESTAMP_DIGITS;
}

bool lost_header_find_lender(const struct source *source, uint64_t size, struct source *lender)
{
	const char *slash = strrchr(source->name, '/');
	char *folder = copy_string(source->name);
	const char *folder_name = dirname(folder);
	struct dirent **entries = NULL;
	bool found = false;

	*lender = (struct source){ 0 };
	/* The newest first. */
	for (int left = scandir(folder_name, &entries, NULL, alphasort); left > 0; left--) {
		const char *name = entries[left - 1]->d_name;

		if (!found && is_finished_name(name, slash ? slash + 1 : source->name)) {
			char *path = format_string("%s/%s", folder_name, name);

			source_close(lender);
			found = !source_open(lender, path) && is_of_same_run(source, size, lender);
			free(path);
		}
		free(entries[left - 1]);
	}
	free(entries);
	free(folder);
	return found;
}
