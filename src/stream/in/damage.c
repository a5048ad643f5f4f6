#include "stream/in/damage.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { PLACES_TO_TELL = 10 };

int damage_fatal(struct damage *damage, uint64_t offset, const char *format, ...)
{
	char what[ERROR_MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	if (!damage->message)
		damage->message = format_string("%s: offset %" PRIu64 ": %s", damage->source->name,
		                                offset, what);
	return fail("%s", damage->message);
}

int damage_salvageable(struct damage *damage, uint64_t offset, const char *what)
{
	if (!damage->salvage)
		return damage_fatal(damage, offset, "%s; --salvage recovers what it can", what);
	if (damage->places++ < PLACES_TO_TELL)
		note("%s: offset %" PRIu64 ": %s", damage->source->name, offset, what);
	return 0;
}

void damage_defer(struct damage *damage, const char *what)
{
	if (!damage->after_records)
		damage->after_records = copy_string(what);
}

int damage_repaired(struct damage *damage, const char *what)
{
	bool follows_from_damage = damage->message || (damage->after_records && !damage->salvage);

	if (follows_from_damage)
		return 0;
	if (damage->strict)
		return damage_fatal(damage, damage->source->offset, "%s", what);
	note("%s: repaired: %s", damage->source->name, what);
	return 0;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

void damage_report(const struct damage *damage)
{
	char lost[64] = "";

	if (damage->skipped_samples)
		snprintf(lost, sizeof(lost), ", with at least %" PRIu64 " sample%s in them",
		         damage->skipped_samples, plural(damage->skipped_samples));
	if (damage->places)
		note("%s: recovered %" PRIu64 " samples; skipped %" PRIu64 " bytes at %" PRIu64
		     " damaged place%s%s",
		     damage->source->name, damage->kept_samples, damage->skipped_bytes,
		     damage->places, plural(damage->places), lost);
}

void damage_free(struct damage *damage)
{
	free(damage->message);
	free(damage->after_records);
}
