#include "rewrite/split/retention.h"

#include "base/error.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file system gives an inode's number out again at once, so that alone proves nothing. */
static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The user may have moved the piece away, or put something else in its place. */
static void remove_piece(struct retention *retention, struct stat *written)
{
	const char *name = (const char *)table_key(written).data;
	struct stat present;

	if (!lstat(name, &present) && is_same_file(&present, written) && unlink(name))
		note("cannot remove %s: %s", name, strerror(errno));
	table_remove(&retention->pieces, written);
}

void retention_add(struct retention *retention, const char *name)
{
	struct stat status;

	if (!retention->most || lstat(name, &status))
		return;
	*(struct stat *)table_obtain(&retention->pieces, bytes_of_string(name), sizeof(status)) =
		status;
	if (table_count(&retention->pieces) > retention->most)
		remove_piece(retention, table_first(&retention->pieces));
}

void retention_free(struct retention *retention)
{
	table_clear(&retention->pieces, NULL);
}
