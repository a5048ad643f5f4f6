#include "rewrite/merge/manifest.h"

#include "base/memory.h"
#include "base/table.h"

#define MAGIC "merged1"

/* The entries follow it. */
struct head {
	char magic[8];
	uint32_t count;
	uint32_t several_boots;
	uint64_t ids;        /* hash_ids() */
	uint64_t clock_data; /* hash_clock_data() */
};

static uint64_t hash_ids(const struct preamble *preamble)
{
	uint64_t sum = 0;

	FOR_EACH_EVENT(event, preamble)
		for (size_t at = 0; at < event->ids.size; at += 8)
			sum += hash_word(load64(event->ids.data + at));
	return sum;
}

static uint64_t hash_clock_data(const struct preamble *preamble)
{
	return hash_bytes(preamble_feature(preamble, FEATURE_CLOCK_DATA));
}

static bool records_have_ids(const struct preamble *preamble)
{
	FOR_EACH_EVENT(event, preamble)
		if (!plan_id_offset(&event->plan) || !event->plan.trailer_size)
			return false;
	return true;
}

static struct bytes version_padding(const struct preamble *preamble)
{
	struct cursor cursor = { .rest = preamble_feature(preamble, FEATURE_VERSION) };
	struct bytes string = cursor_take(&cursor, cursor_u32(&cursor));

	return bytes_from(string, bytes_before_nul(string).size + 1);
}

/* Clock data that was added after the merge holds for all the captures. */
static void take_later_clock_data(const struct preamble *preamble, struct manifest *manifest)
{
	struct clock_data clock;

	for (size_t i = 0; i < manifest->count && preamble_clock(preamble, &clock); i++) {
		clock.wall_ns += manifest->entries[i].time_shift;
		manifest->entries[i].identity.wall_clock = clock;
	}
}

static bool entries_ascend(const struct manifest *manifest)
{
	for (size_t i = 1; i < manifest->count; i++)
		if (manifest->entries[i].first_id <= manifest->entries[i - 1].first_id)
			return false;
	return true;
}

bool manifest_read(const struct preamble *preamble, struct manifest *manifest)
{
	struct cursor cursor = { .rest = version_padding(preamble) };
	struct bytes stored = cursor_take(&cursor, sizeof(struct head));
	struct head head;

	if (cursor.overrun || !bytes_start_with(stored, bytes_at(MAGIC, sizeof(MAGIC))))
		return false;
	memcpy(&head, stored.data, sizeof(head));
	stored = cursor_take(&cursor, head.count * (uint64_t)sizeof(struct manifest_entry));
	if (cursor.overrun || !head.count || head.count > CAPTURE_COUNT_MAX ||
	    head.ids != hash_ids(preamble) || (head.count > 1 && !records_have_ids(preamble)))
		return false;
	*manifest = (struct manifest){ copy_bytes(stored.data, stored.size), head.count,
		                       head.several_boots };
	if (!entries_ascend(manifest)) {
		free(manifest->entries);
		return false;
	}
	if (head.clock_data != hash_clock_data(preamble))
		take_later_clock_data(preamble, manifest);
	return true;
}

static void set_version_padding(struct preamble *preamble, struct bytes head, struct bytes entries)
{
	struct buffer body = { 0 };

	buffer_add_u32(&body, 0);
	buffer_add(&body, preamble_text(preamble, FEATURE_VERSION));
	buffer_add_char(&body, '\0');
	buffer_add(&body, head);
	buffer_add(&body, entries);
	buffer_add_zeros(&body, -(body.size - 4) % 64);
	store(body.data, 4, body.size - 4);
	preamble_set_feature(preamble, FEATURE_VERSION, buffer_bytes(&body));
	buffer_free(&body);
}

void manifest_write(struct preamble *preamble, const struct manifest *manifest)
{
	struct head head = { MAGIC, (uint32_t)manifest->count, manifest->several_boots,
		             hash_ids(preamble), hash_clock_data(preamble) };

	set_version_padding(
		preamble, BYTES_OF(head),
		bytes_at(manifest->entries, manifest->count * sizeof(*manifest->entries)));
}

void manifest_remove(struct preamble *preamble)
{
	if (bytes_start_with(version_padding(preamble), bytes_at(MAGIC, sizeof(MAGIC))))
		set_version_padding(preamble, bytes_at(NULL, 0), bytes_at(NULL, 0));
}

void manifest_forget_kernel(struct preamble *preamble)
{
	struct manifest manifest;

	if (!manifest_read(preamble, &manifest)) {
		manifest_remove(preamble);
		return;
	}
	for (size_t i = 0; i < manifest.count; i++)
		manifest.entries[i].identity.kernel_address = 0;
	manifest_write(preamble, &manifest);
	free(manifest.entries);
}
