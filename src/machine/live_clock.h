/* Reads, on this machine and now, the clock that a recording's times come from. */
#pragma once

#include "stream/preamble.h"

struct live_clock {
	enum { CLOCK_BY_ID, CLOCK_BY_EVENT, CLOCK_BY_CYCLES } method;
	int id;
	int event;
	uint8_t *ring;
	uint8_t *page;
	struct buffer time_conv;
};

/* The failure's message says what to do instead. */
int live_clock_open(struct live_clock *clock, const struct preamble *preamble);
int live_clock_read(struct live_clock *clock, struct clock_data *now);
void live_clock_close(struct live_clock *clock);

/* One reading, or false if it would take perf_event_open(). */
bool live_clock_read_without_event(const struct preamble *preamble, struct clock_data *now);

/* What CLOCK_DATA is to call the recording's clock. perf's own has no id. */
uint32_t recording_clock_id(const struct preamble *preamble);

uint64_t clock_now(int id);

/* Nanoseconds since this process was forked, rounded up to a tick of the kernel's. */
uint64_t process_age(void);
/* Likewise for the one with this directory in /proc. 0 if there is none. */
uint64_t age_of_process(const char *directory);

/* Whether the host name and the kernel's release, where the recording has them, are this machine's.
 */
bool recorded_on_this_host(const struct preamble *preamble);
bool recorded_on_this_release(const struct preamble *preamble);
