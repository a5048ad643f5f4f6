/*
 * Copying over a file keeps its inode, so without a build id only the file's time can tell that it
 * is no longer the one that was mapped. That takes the recording's times as dates.
 *
 * They are exact if the recording has clock data, names its clock, or has perf's conversion from
 * the CPU's cycle counter. Otherwise perf's clock is taken for the monotonic one, which it follows
 * but for a drift. The recording is taken for one of this boot: if it is older, its times come out
 * too late, and a change goes unseen but is never imagined.
 */
#pragma once

#include "machine/mapped_files.h"
#include "symbols/file_image.h"

/* Zeroed but for `recorded`, it is ready. */
struct dating {
	const struct mapped_files *recorded;

	bool known;
	bool possible; /* the recording is from this host */
	struct clock_data clock;
	uint64_t drift; /* how much later than it seems a time may be; 0 if the clock is exact */
};

/* Whether the recording names this host, so that its pids and times mean something here. */
bool dating_is_local(struct dating *dating);

/* The latest date at which `time` can have been. UINT64_MAX if that cannot be told. */
uint64_t dating_latest(struct dating *dating, uint64_t time);

/* The earliest that the recording's clock can read now. UINT64_MAX if that cannot be told. */
uint64_t dating_now(struct dating *dating);

bool written_since_mapped(struct dating *dating, const struct mapped_file *mapped,
                          const struct file_image *image);

/* Whether a file of this boot was last written well before `mapped` began. */
bool written_long_before(struct dating *dating, const struct mapped_file *mapped, const char *path);

/* Whether the file at its path was written after `mapped` began, but before `time`. */
bool written_between_maps(struct dating *dating, struct mapped_file *mapped, uint64_t time);
