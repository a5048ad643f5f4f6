#include "symbols/rewrites.h"

#include "base/memory.h"
#include "base/text.h"
#include "machine/live_clock.h"

#include <time.h>

enum { CLOCK_ERROR = NS_PER_SECOND / 1000, BOOT_OFFSET_MAX = NS_PER_SECOND / 10 };

static uint64_t distance(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

/* perf's clock starts near these two, and then keeps pace with the one or the other. */
static void assume_monotonic(struct dating *dating)
{
	uint64_t steered = clock_now(CLOCK_MONOTONIC);
	uint64_t raw = clock_now(CLOCK_MONOTONIC_RAW);

	dating->clock = (struct clock_data){ 1, 0, clock_now(CLOCK_REALTIME), MAX(steered, raw) };
	dating->drift = distance(steered, raw) + BOOT_OFFSET_MAX;
}

bool dating_is_local(struct dating *dating)
{
	const struct preamble *preamble = dating->recorded->preamble;

	if (dating->known)
		return dating->possible;
	dating->known = true;
	dating->possible =
		preamble_text(preamble, FEATURE_HOSTNAME).size && recorded_on_this_host(preamble);
	if (dating->possible && !preamble_clock(preamble, &dating->clock) &&
	    !live_clock_read_without_event(preamble, &dating->clock))
		assume_monotonic(dating);
	return dating->possible;
}

/* Leaves the drift out. */
static uint64_t date_of(struct dating *dating, uint64_t time)
{
	uint64_t date;

	if (!time || !dating_is_local(dating))
		return UINT64_MAX;
	date = clock_to_wall(&dating->clock, time) + CLOCK_ERROR;
	/* NTP may have steered the wall clock by up to 500 parts in a million in between. */
	return date + distance(time, dating->clock.clock_ns) / 2000;
}

static uint64_t plus_drift(const struct dating *dating, uint64_t date)
{
	return date + MIN(dating->drift, UINT64_MAX - date);
}

uint64_t dating_latest(struct dating *dating, uint64_t time)
{
	return plus_drift(dating, date_of(dating, time));
}

uint64_t dating_now(struct dating *dating)
{
	uint64_t now;

	if (!dating_is_local(dating))
		return UINT64_MAX;
	now = dating->clock.clock_ns + (clock_now(CLOCK_REALTIME) - dating->clock.wall_ns);
	return now - MIN(now, dating->drift);
}

static uint64_t date_mapped(struct dating *dating, const struct mapped_file *mapped)
{
	return date_of(dating,
	               mapped->mapped_at ? mapped->mapped_at : dating->recorded->first_sample_time);
}

bool written_since_mapped(struct dating *dating, const struct mapped_file *mapped,
                          const struct file_image *image)
{
	uint64_t written = nanoseconds_of(image->status.st_mtim);
	uint64_t mapped_at = date_mapped(dating, mapped);

	/* A time in the future was set by hand, or by another machine's clock. */
	if (written <= mapped_at || written > clock_now(CLOCK_REALTIME))
		return false;
	if (!dating->drift || image->created <= mapped_at)
		return true;
	/*
	 * It seems to have been mapped before it existed. Either the drift is to blame, as when a
	 * program is run right after it is built, or this is a new file with the old inode number.
	 */
	return !(mapped->generation && image->generation) &&
	       written > plus_drift(dating, mapped_at);
}

bool written_long_before(struct dating *dating, const struct mapped_file *mapped, const char *path)
{
	/* perf's clock may have run on while the machine slept. */
	uint64_t margin = 10ull * NS_PER_SECOND +
	                  distance(clock_now(CLOCK_BOOTTIME), clock_now(CLOCK_MONOTONIC));
	uint64_t mapped_at = date_of(dating, mapped->mapped_at);
	uint64_t now = clock_now(CLOCK_REALTIME);
	struct stat status;

	return mapped_at <= now + NS_PER_SECOND && !stat(path, &status) &&
	       nanoseconds_of(status.st_mtim) > now - clock_now(CLOCK_BOOTTIME) &&
	       nanoseconds_of(status.st_mtim) + margin + dating->drift < mapped_at;
}

bool written_between_maps(struct dating *dating, struct mapped_file *mapped, uint64_t time)
{
	uint64_t mapped_again = dating_latest(dating, time);
	struct stat status;

	if (mapped_again == UINT64_MAX)
		return false;
	/* One look serves for a whole recording that has ended. */
	if (mapped->looked_at < mapped_again) {
		mapped->looked_at = clock_now(CLOCK_REALTIME);
		mapped->written_at = stat(mapped->path, &status) || status.st_ino != mapped->inode
		                             ? 0
		                             : nanoseconds_of(status.st_mtim);
	}
	return mapped->written_at > date_mapped(dating, mapped) &&
	       mapped->written_at <= mapped_again;
}
