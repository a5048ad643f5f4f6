#include "base/date.h"

#include "base/memory.h"
#include "base/parse.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

bool looks_like_date(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return *text == '@' || (digits == 4 && (text[4] == '-' || text[4] == '/')) ||
	       (digits == 8 && text[8] == 'T');
}

/* Reads the date and the time of day, and gives what follows, or NULL. */
static const char *scan_calendar(const char *text, struct tm *calendar)
{
	static const char *const days[] = { "%Y-%m-%d", "%Y/%m/%d", "%4Y%2m%2d" };
	static const char *const clocks[] = { "%H:%M:%S", "%H:%M", "%2H%2M%2S" };
	const char *rest = NULL;

	for (size_t i = 0; i < COUNT_OF(days) && !rest; i++)
		rest = strptime(text, days[i], calendar);
	if (!rest || !*rest)
		return rest;
	if (!strchr("Tt _", *rest))
		return NULL;
	text = rest + 1;
	rest = NULL;
	for (size_t i = 0; i < COUNT_OF(clocks) && !rest; i++)
		rest = strptime(text, clocks[i], calendar);
	return rest;
}

static const char *scan_fraction(const char *text, uint64_t *ns)
{
	*ns = 0;
	if ((*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return text;
	text++;
	for (uint64_t place = NS_PER_SECOND / 10; isdigit((unsigned char)*text); place /= 10)
		*ns += place * (uint64_t)(*text++ - '0');
	return text;
}

static bool same_reading(const struct tm *a, const struct tm *b)
{
	return a->tm_mday == b->tm_mday && a->tm_hour == b->tm_hour && a->tm_min == b->tm_min;
}

/* Around a change of daylight saving time, a local time occurs twice or not at all. */
static int from_local_time(const char *text, const struct tm *calendar, time_t *seconds)
{
	int found = 0;

	for (int summer = 0; summer <= 1; summer++) {
		struct tm tried = *calendar;
		time_t candidate;

		tried.tm_isdst = summer;
		candidate = mktime(&tried);
		if (same_reading(&tried, calendar) && (!found || candidate != *seconds)) {
			*seconds = candidate;
			found++;
		}
	}
	if (found != 1)
		return fail("'%s' occurs %s in this time zone; add an offset such as +01:00", text,
		            found ? "twice" : "never");
	return 0;
}

static bool scan_zone(const char *text, long *offset)
{
	struct tm zone = { 0 };

	if (!strcasecmp(text, "Z") || !strcasecmp(text, "UTC") || !strcasecmp(text, "GMT"))
		text = "";
	else
		text = strptime(text, "%z", &zone);
	*offset = zone.tm_gmtoff;
	return text && !*text;
}

int parse_date(const char *text, uint64_t *ns)
{
	struct tm calendar = { 0 };
	struct tm normal;
	const char *rest = text + 1;
	time_t seconds;
	long offset = 0;

	if (*text == '@' && scan_scaled(&rest, NS_PER_SECOND, ns) && !*rest)
		return 0;
	rest = looks_like_date(text) ? scan_calendar(text, &calendar) : NULL;
	if (rest) {
		rest = scan_fraction(rest, ns);
		rest += strspn(rest, " ");
	}
	normal = calendar;
	seconds = timegm(&normal);
	if (!rest || !same_reading(&normal, &calendar) || (*rest && !scan_zone(rest, &offset)))
		return fail(
			"'%s' is not a date like 2025-03-01T14:30:00.5, with Z or +01:00 unless "
			"it is local time, nor @SECONDS",
			text);
	if (!*rest && from_local_time(text, &calendar, &seconds))
		return -1;
	seconds -= offset;
	if (seconds < 0 || seconds >= INT64_MAX / NS_PER_SECOND)
		return fail("'%s' is not between 1970 and 2262", text);
	*ns += (uint64_t)seconds * NS_PER_SECOND;
	return 0;
}

void text_add_date(struct buffer *text, uint64_t ns)
{
	/* Neighbouring records share their second, and localtime_r() is slow. */
	static _Thread_local time_t cached = -1;
	static _Thread_local char clock[32];
	static _Thread_local char zone[8];
	time_t second = (time_t)(ns / NS_PER_SECOND);

	if (second != cached) {
		struct tm local;

		localtime_r(&second, &local);
		strftime(clock, sizeof(clock), "%Y-%m-%dT%H:%M:%S.", &local);
		strftime(zone, sizeof(zone), "%z", &local);
		memmove(zone + 4, zone + 3, 3);
		zone[3] = ':';
		cached = second;
	}
	buffer_add_string(text, clock);
	text_add_digits(text, ns % NS_PER_SECOND, 9);
	buffer_add_string(text, zone);
}
