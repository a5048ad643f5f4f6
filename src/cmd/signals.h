/*
 * Ctrl-C, `timeout` and a closed terminal signal the whole pipeline, and perf record writes most
 * of its data after that. So SIGINT, SIGTERM and SIGHUP become requests to stop (base/stop.h).
 * A signal that was ignored when the tool started stays so.
 */
#pragma once

#include "stream/out/output.h"

/* What the first request does. Each deliberate one after it goes a step further. */
enum first_request {
	REQUEST_DRAINS,     /* then the next stops the reading, and a third kills */
	REQUEST_STOPS_WORK, /* then a second without success kills, as does the next request */
	REQUEST_KILLS,
};

const struct stop *signals_stop(void);
void signals_init(enum first_request first);

/* From now on SIGUSR1 sets the flag that this gives. */
atomic_bool *signals_user_request(void);

/* Between these two, signals wait. */
void signals_hold(void);
void signals_release(void);

/* The output to leave in order if the tool dies suddenly; NULL for none. */
void signals_guard(const struct output *output);

/* Does that now, for a death that no signal causes. */
void signals_abandon_output(void);

/* Ends the tool by the signal that first asked it to stop, if any did. */
void signals_raise_pending(void);

_Noreturn void signals_die_of(int number);
