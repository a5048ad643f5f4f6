#include "stream/in/read_ahead.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { BLOCK_SIZE = 2 * MIB };

/* Bytes wait in three places, from the oldest to the newest: `front`, `spool` and `back`. */
struct read_ahead {
	pthread_t thread;
	int from;
	int pipe[2];
	const char *name;
	uint64_t limit;
	const struct stop *stop;

	struct buffer front;
	size_t front_sent;
	struct spool spool;
	uint64_t spool_sent;
	bool spool_failed;
	struct buffer back;

	bool ended;
	bool has_warned;
	atomic_bool was_stopped;
	atomic_int error;
};

static uint64_t waiting(const struct read_ahead *ahead)
{
	return ahead->front.size - ahead->front_sent + ahead->spool.size - ahead->spool_sent +
	       ahead->back.size;
}

static void warn(struct read_ahead *ahead)
{
	if (!ahead->has_warned)
		note("%s: the recorder has to wait now, and may lose samples: %s", ahead->name,
		     error_message());
	ahead->has_warned = true;
}

/* Gives how many more bytes may be read. */
static size_t make_room(struct read_ahead *ahead)
{
	if (ahead->back.size == BLOCK_SIZE && !ahead->spool_failed) {
		ahead->spool_failed = spool_append(&ahead->spool, buffer_bytes(&ahead->back));
		if (ahead->spool_failed)
			warn(ahead);
		else
			ahead->back.size = 0;
	}
	if (waiting(ahead) >= ahead->limit) {
		error_set("%" PRIu64 " bytes are waiting, which is the limit of --read-ahead",
		          ahead->limit);
		warn(ahead);
		return 0;
	}
	return MIN(BLOCK_SIZE - ahead->back.size, ahead->limit - waiting(ahead));
}

static void take(struct read_ahead *ahead, size_t room)
{
	ssize_t got;

	/* While the tool keeps up, nothing is copied. */
	if (!waiting(ahead) &&
	    splice(ahead->from, NULL, ahead->pipe[1], NULL, BLOCK_SIZE, SPLICE_F_NONBLOCK) > 0)
		return;
	got = read(ahead->from, buffer_room(&ahead->back, room), room);
	if (got > 0)
		ahead->back.size += (size_t)got;
	else if (got == 0 || errno != EAGAIN)
		ahead->ended = true;
	if (got < 0 && ahead->ended)
		ahead->error = errno;
}

static int refill_front(struct read_ahead *ahead)
{
	struct buffer emptied = ahead->front;

	emptied.size = ahead->front_sent = 0;
	if (!ahead->spool.size) {
		ahead->front = ahead->back;
		ahead->back = emptied;
		ahead->spool_failed = false;
		return 0;
	}
	ahead->front = emptied;
	if (read_fully_at(ahead->spool.fd, buffer_extend(&ahead->front, BLOCK_SIZE), BLOCK_SIZE,
	                  ahead->spool_sent))
		return -1;
	spool_discard(&ahead->spool, ahead->spool_sent, BLOCK_SIZE);
	ahead->spool_sent += BLOCK_SIZE;
	if (ahead->spool_sent == ahead->spool.size) {
		spool_free(&ahead->spool);
		ahead->spool_sent = 0;
	}
	return 0;
}

static int give(struct read_ahead *ahead)
{
	ssize_t sent;

	if (ahead->front_sent == ahead->front.size && refill_front(ahead))
		return -1;
	sent = write(ahead->pipe[1], ahead->front.data + ahead->front_sent,
	             ahead->front.size - ahead->front_sent);
	ahead->front_sent += (size_t)MAX(sent, 0);
	return sent < 0 && errno != EAGAIN ? -1 : 0;
}

/* Gives false when there is no more to do. */
static bool step(struct read_ahead *ahead)
{
	size_t room = ahead->ended ? 0 : make_room(ahead);
	struct pollfd ends[] = {
		{ .fd = room ? ahead->from : -1, .events = POLLIN },
		{ .fd = ahead->pipe[1], .events = waiting(ahead) ? POLLOUT : 0 },
		{ .fd = ahead->ended ? -1 : stop_fd(ahead->stop), .events = POLLIN },
	};

	if (poll(ends, COUNT_OF(ends), -1) < 0)
		return true;
	if (ends[1].revents & POLLERR)
		return false;
	if (ends[0].revents)
		take(ahead, room);
	if (ends[2].revents && !ahead->ended)
		ahead->was_stopped = ahead->ended = true;
	if (ends[1].revents && give(ahead)) {
		ahead->error = errno;
		return false;
	}
	return !ahead->ended || waiting(ahead);
}

static void *relay(void *context)
{
	struct read_ahead *ahead = context;

	while (step(ahead))
		continue;
	close(ahead->pipe[1]);
	return NULL;
}

struct read_ahead *read_ahead_start(int from, const char *name, uint64_t limit,
                                    const struct stop *stop)
{
	struct read_ahead *ahead = alloc_zeroed(1, sizeof(*ahead));

	*ahead = (struct read_ahead){ .from = from, .name = name, .limit = limit, .stop = stop };
	if (!pipe2(ahead->pipe, O_CLOEXEC | O_NONBLOCK)) {
		fcntl(ahead->pipe[0], F_SETPIPE_SZ, OWN_PIPE_SIZE);
		if (!thread_start(&ahead->thread, relay, ahead))
			return ahead;
		close(ahead->pipe[0]);
		close(ahead->pipe[1]);
	}
	error_set("%s: cannot read ahead: %s", name, strerror(errno));
	free(ahead);
	return NULL;
}

int read_ahead_fd(const struct read_ahead *ahead)
{
	return ahead->pipe[0];
}

int read_ahead_outcome(const struct read_ahead *ahead)
{
	errno = ahead->error;
	return errno ? -1 : ahead->was_stopped;
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	close(ahead->pipe[0]); /* which ends the thread */
	pthread_join(ahead->thread, NULL);
	spool_free(&ahead->spool);
	buffer_free(&ahead->front);
	buffer_free(&ahead->back);
	free(ahead);
}
