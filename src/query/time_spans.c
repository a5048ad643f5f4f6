#include "query/time_spans.h"

#include "base/date.h"
#include "base/memory.h"
#include "base/parse.h"
#include "base/text.h"

static int parse_percent(const char *text, const char **rest, struct time_end *end)
{
	char *after;

	*end = (struct time_end){ .base = TIME_PERCENT, .share = strtod(text, &after) / 100 };
	*rest = after + 1;
	if (after == text || *after != '%' || !(end->share >= 0 && end->share <= 1))
		return fail("'%s' is not a percentage from 0%% to 100%%", text);
	return 0;
}

static int parse_end(char *text, struct time_end *end)
{
	const char *rest;

	text = trim(text);
	*end = (struct time_end){ .base = TIME_OPEN };
	if (!*text)
		return 0;
	if (strchr(text, '%'))
		return parse_percent(text, &rest, end) ? -1
		       : *rest                         ? fail("'%s' is not a percentage", text)
		                                       : 0;
	if (strchr(text, ':') && !looks_like_date(text))
		return fail("'%s' needs its date in front, as in '2026-03-01 14:30:00'", text);
	end->base = *text == '-'            ? TIME_FROM_END
	            : looks_like_date(text) ? TIME_DATE
	            : *text == '+'          ? TIME_RELATIVE
	                                    : TIME_ABSOLUTE;
	return end->base == TIME_DATE ? parse_date(text, &end->ns)
	                              : parse_duration(text + (*text == '+' || *text == '-'),
	                                               NS_PER_SECOND, &end->ns);
}

static int add_span(struct time_spans *spans, struct time_end start, struct time_end stop)
{
	struct time_end *span = *APPEND(spans->spans, spans->count);

	span[0] = start;
	span[1] = stop;
	spans->bases |= 1u << start.base | 1u << stop.base;
	if (start.base == stop.base &&
	    (start.base == TIME_FROM_END ? start.ns < stop.ns
	                                 : start.ns > stop.ns || start.share > stop.share))
		return fail("a span ends before it starts");
	return 0;
}

/* perf's 10%/2 is the second tenth, and 10% the first. */
static int add_slice(void *context, char *text)
{
	struct time_end start;
	struct time_end stop;
	const char *rest;
	int64_t number = 1;

	if (parse_percent(text, &rest, &start))
		return -1;
	if (*rest == '-')
		return parse_end((char *)rest + 1, &stop) ? -1 : add_span(context, start, stop);
	if (*rest && (*rest != '/' || parse_integer(rest + 1, 1, INT32_MAX, &number)))
		return fail("'%s' is not like 10%%/2 or 0%%-10%%", text);
	stop = start;
	stop.share *= (double)number;
	start.share *= (double)(number - 1);
	if (stop.share > 1.000001)
		return fail("'%s' lies past the end", text);
	return add_span(context, start, stop);
}

/*
 * In "1,2 3,4" the text between the commas is one span's stop and the next one's start. A date may
 * hold a space too, so this cuts at the space that leaves two valid ends. It gives the second.
 */
static char *split_between_spans(char *text)
{
	for (char *space = strrchr(text, ' '); space;
	     space = memrchr(text, ' ', (size_t)(space - text))) {
		char *left = copy_substring(text, (size_t)(space - text));
		char *right = copy_string(space);
		struct time_end end;
		bool fits =
			!parse_end(left, &end) && end.base && !parse_end(right, &end) && end.base;

		free(left);
		free(right);
		if (fits) {
			*space = '\0';
			return space + 1;
		}
	}
	return NULL;
}

static int add_spans(struct time_spans *spans, char *rest)
{
	char *start_text = strsep(&rest, ",");

	while (start_text) {
		char *stop_text = strsep(&rest, ",");
		char *next = rest ? split_between_spans(stop_text) : NULL;
		struct time_end start;
		struct time_end stop = { .base = TIME_OPEN };

		if (rest && !next)
			return fail("expected START,STOP, with a space before each further span");
		if (parse_end(start_text, &start) || (stop_text && parse_end(stop_text, &stop)))
			return -1;
		/* perf takes a stop of 0 for none. */
		if (stop.base == TIME_ABSOLUTE && !stop.ns)
			stop.base = TIME_OPEN;
		if (add_span(spans, start, stop))
			return -1;
		start_text = next;
	}
	return 0;
}

int time_spans_parse(struct time_spans *spans, const char *text)
{
	char *copy = copy_string(text);
	bool slices = strstr(text, "%/") || strstr(text, "%-") ||
	              (strchr(text, '%') && !strchr(text, ','));
	int status = slices ? for_each_list_item(text, add_slice, spans) : add_spans(spans, copy);

	free(copy);
	return status;
}

uint64_t time_spans_tail_length(const struct time_spans *spans)
{
	uint64_t length = 0;

	for (size_t i = 0; i < spans->count; i++)
		for (size_t end = 0; end < 2; end++)
			if (spans->spans[i][end].base == TIME_FROM_END)
				length = MAX(length, spans->spans[i][end].ns);
	return length;
}

bool time_spans_are_tail(const struct time_spans *spans)
{
	for (size_t i = 0; i < spans->count; i++)
		if (spans->spans[i][0].base != TIME_FROM_END)
			return false;
	return spans->count;
}

static __int128 resolve_end(struct time_end end, const struct clock_data *clock,
                            struct time_range samples)
{
	switch (end.base) {
	case TIME_RELATIVE:
		return (__int128)samples.first + end.ns;
	case TIME_FROM_END:
		return (__int128)samples.last - end.ns;
	case TIME_DATE:
		return (__int128)end.ns - clock->wall_ns + clock->clock_ns;
	case TIME_PERCENT:
		return MIN(samples.first +
		                   (__int128)(end.share * (double)(samples.last - samples.first) +
		                              0.5),
		           samples.last);
	default:
		return end.ns;
	}
}

void time_spans_enter_era(const struct time_spans *spans, const struct era *era, struct set *times)
{
	set_remove_from(times, era->start);
	for (size_t i = 0; i < spans->count; i++) {
		struct time_end stop = spans->spans[i][1];
		__int128 first = resolve_end(spans->spans[i][0], &era->clock, spans->samples);
		__int128 last =
			stop.base ? resolve_end(stop, &era->clock, spans->samples) : UINT64_MAX;

		/* As in perf, neighbouring slices share no sample. */
		if (stop.base == TIME_PERCENT && last > first && last != spans->samples.last)
			last--;
		set_add_range(times, MAX(first, era->start), MIN(last, OFF_CPU_TOTALS_TIME - 1));
	}
	set_prepare(times);
}

int time_spans_resolve(struct time_spans *spans, const struct preamble *preamble,
                       struct time_range samples, struct set *times)
{
	struct era first = { 0 };

	if (time_spans_use(spans, TIME_DATE) && !preamble_clock(preamble, &first.clock))
		return fail("a date in --time needs clock data; perf-synth-clock or `perf record "
		            "-k mono` adds it");
	spans->samples = samples;
	time_spans_enter_era(spans, &first, times);
	return 0;
}
