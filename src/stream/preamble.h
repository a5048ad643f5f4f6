/*
 * What a recording says about itself: its events and features, whichever format held them.
 * Once it has been given to a stage it does not change. To change it, publish a copy.
 */
#pragma once

#include "format/feature.h"
#include "format/sample.h"
#include "stream/facts.h"

enum { EVENT_COUNT_MAX = 16384, ID_COUNT_MAX = 1 << 20, ATTR_SIZE_MAX = 4096 };

enum name_source { NAME_DERIVED, NAME_FROM_DESCRIPTOR, NAME_FROM_UPDATE };

struct event {
	struct attr attr;        /* zero-extended; attr.size is the size on the wire */
	struct buffer attr_tail; /* what lies past struct attr */
	struct buffer ids;
	char *name;
	enum name_source name_source;
	bool announce_name; /* the writer is to add an EVENT_UPDATE */
	char *group_name;
	uint32_t group_size; /* on a leader; the members follow it */

	/* Set by preamble_seal(). */
	uint32_t index;
	struct sample_plan plan;
};

struct feature {
	uint64_t id;
	struct buffer body;
};

struct id_owner {
	uint64_t id;
	uint32_t event;
};

/* The kernel numbers events as they are opened, so a recording's ids are nearly always dense. */
struct id_index {
	uint64_t first;
	uint64_t dense_count;
	uint16_t *dense; /* an event's index plus one */
	struct id_owner *sorted;
	size_t sorted_count;
};

struct origin {
	const char *name; /* of the file that had the header; NULL after a merge */
	bool file_mode;
	bool directory;
	bool big_endian;
	bool compressed;
};

struct preamble {
	struct event *events;
	size_t event_count;
	struct feature *features; /* in order of arrival */
	size_t feature_count;
	uint64_t end_marker; /* the id of the empty feature that ends them in a pipe, or 0 */
	struct buffer tracing;
	bool long_tracing_header;
	bool features_first; /* as an old perf has them; a copy has the usual order */
	bool is_copy;        /* and so perhaps not what the recorder wrote */

	struct facts facts;
	struct origin origin;

	/* Set by preamble_seal(). */
	struct id_index ids;
	uint8_t id_offset;   /* in a sample; 0 where the first event takes all */
	uint8_t time_offset; /* in a sample; 0 unless all events agree */
};

#define FOR_EACH_EVENT(event, preamble)                                                            \
	for (struct event *event = (preamble)->events;                                             \
	     event && event < (preamble)->events + (preamble)->event_count; event++)

struct preamble *preamble_new(void);
/* A copy is for editing. A clone is for keeping, and is written as the recorder wrote it. */
struct preamble *preamble_copy(const struct preamble *preamble);
struct preamble *preamble_clone(const struct preamble *preamble);
void preamble_free(struct preamble *preamble);

/* Call after changing events: works out plans and the id index. */
void preamble_seal(struct preamble *preamble);

/* They must, since perf finds every sample's id where the first event has it. */
bool preamble_ids_line_up(const struct preamble *preamble);

struct event *preamble_add_event(struct preamble *preamble, struct bytes attr, struct bytes ids);
struct event *preamble_copy_event(struct preamble *preamble, const struct event *event);
void preamble_remove_event(struct preamble *preamble, size_t index);

/* Appends the attr at exactly `size` bytes, cut or zero-extended. */
void event_add_attr(const struct event *event, size_t size, struct buffer *out);

static inline size_t event_id_count(const struct event *event)
{
	return event->ids.size / 8;
}

/* 0, which means the first event, if it has no ids. */
static inline uint64_t event_first_id(const struct event *event)
{
	return event->ids.size ? load64(event->ids.data) : 0;
}

/* A sample's weight, unless counter readings replace it. */
static inline uint64_t event_period(const struct event *event, const uint8_t *sample)
{
	return sample_word(&event->plan, sample, PART_PERIOD, event->attr.period);
}

/* The data is NULL if there is no such feature. */
struct bytes preamble_feature(const struct preamble *preamble, uint64_t id);
/* The text of a feature that is one string; empty without it. */
struct bytes preamble_text(const struct preamble *preamble, uint64_t id);
/* The recorder's command line, for feature_take_string(). */
struct cursor preamble_command_words(const struct preamble *preamble);
void preamble_set_feature(struct preamble *preamble, uint64_t id, struct bytes body);
void preamble_drop_feature(struct preamble *preamble, uint64_t id);
bool preamble_clock(const struct preamble *preamble, struct clock_data *clock);
uint32_t preamble_cpu_count(const struct preamble *preamble);

/* For a tool that drops or moves samples. The file writer measures the range anew. */
void preamble_forget_time_range(struct preamble *preamble);

/* Whether any event's samples have all of these sample_type bits. */
bool preamble_samples(const struct preamble *preamble, uint64_t bits);
bool preamble_samples_tracepoints(const struct preamble *preamble);
bool preamble_has_flag(const struct preamble *preamble, uint64_t attr_flag);

/* Counter rounds and no samples, as from `perf stat record`. */
bool preamble_only_counts(const struct preamble *preamble);

/* "a, b, c", for messages. The caller frees it. */
char *preamble_event_names(const struct preamble *preamble);
