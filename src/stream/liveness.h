/*
 * Tells a recorder at the other end of a pipe, which must never wait, from a saved recording,
 * which may. Nothing in the format says which it is, so it goes by either of two signs:
 *
 *   - The writer pauses. A recorder takes time between its header and its first samples, whereas
 *     `cat` delivers both at once. This also works across ssh.
 *   - A sample was taken after the tool started, or within the minute before and of a process
 *     that still runs. This also works if the tool started late and missed the pause.
 *
 * A wrong yes only costs some room in TMPDIR.
 */
#pragma once

#include "stream/in/recording.h"

/* Call after each wait for a pipe. `ready` says whether it ended with something to read. */
int liveness_see_wait(struct source *source, uint64_t waited_ns, bool ready);

/* Passes all on to `next`, and looks for the second sign. `started_ns` is by monotonic_ns(). */
struct stage *liveness_watcher_new(struct recording *recordings, size_t count, uint64_t started_ns,
                                   struct stage *next);
