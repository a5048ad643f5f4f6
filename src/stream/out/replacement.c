#include "stream/out/replacement.h"

#include "base/file.h"
#include "base/memory.h"
#include "format/header.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

enum { STEM_MAX = NAME_MAX - 24, COPY_STEP = 1 << 30 };

static int fail_at(const char *path)
{
	return fail("%s: %s", path, strerror(errno));
}

/*
 * Makes NAME.SUFFIX in a directory, whose name is empty or ends in a slash. If an earlier run
 * left one, that may be the only copy of a recording, so the next is NAME.SUFFIX.2 and so on.
 */
static int create_in(struct bytes directory, const char *target, const char *suffix, char **path)
{
	const char *name = target + directory_length(target);
	int fd;

	for (unsigned number = 1;; number++) {
		replace_string(path, format_string(number == 1 ? "%.*s%.*s.%s" : "%.*s%.*s.%s.%u",
		                                   (int)directory.size, directory.data, STEM_MAX,
		                                   name, suffix, number));
		fd = open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (fd >= 0 || errno != EEXIST)
			return fd;
	}
}

/* Beside the target or, for a file that can be written in a directory that cannot, in TMPDIR. */
static int create_companion(const char *target, const char *suffix, char **path)
{
	int fd =
		create_in(bytes_at(target, (size_t)directory_length(target)), target, suffix, path);

	if (fd < 0)
		fail_at(target);
	if (fd < 0 && (errno == EACCES || errno == EROFS || errno == EPERM) &&
	    !access(target, F_OK)) {
		char *directory = format_string("%s/", temporary_directory());

		fd = create_in(bytes_of_string(directory), target, suffix, path);
		if (fd < 0)
			fail_in_temporary_directory();
		free(directory);
	}
	if (fd < 0)
		replace_string(path, NULL);
	return fd;
}

int replacement_open(struct replacement *replacement, const char *target)
{
	struct stat old;

	*replacement = (struct replacement){ .target = copy_string(target) };
	/* The mode is looked at too, since root may write to anything. */
	if (!stat(target, &old) &&
	    (!(old.st_mode & 0222) || faccessat(AT_FDCWD, target, W_OK, AT_EACCESS)))
		return fail("%s: the file is write-protected", target);
	return create_companion(target, "partial", &replacement->partial);
}

bool replacement_target_exists(const struct replacement *replacement)
{
	return !access(replacement->target, F_OK);
}

bool replacement_is_sole(const struct replacement *replacement)
{
	return !strcmp(strrchr(replacement->partial, '.'), ".partial") &&
	       !replacement_target_exists(replacement);
}

char *replacement_old_name(const struct replacement *replacement)
{
	return format_string("%s.old", replacement->target);
}

int replacement_save_old(const struct replacement *replacement)
{
	const char *target = replacement->target;
	char *old_name = replacement_old_name(replacement);
	char *path = NULL;
	int fd =
		create_in(bytes_at(target, (size_t)directory_length(target)), target, "old", &path);
	int status = fd < 0 || rename(old_name, path) ? fail_at(old_name) : 0;

	if (!status)
		note("the output may have been made from %s, so that is kept as %s", old_name,
		     path);
	if (fd >= 0)
		close(fd);
	free(path);
	free(old_name);
	return status;
}

/* Text has no NUL. The magic would not do: --salvage reads recordings that lack it. */
static bool may_be_recording(const char *path)
{
	uint8_t start[64 * KIB];
	int fd = open_regular_file(path);
	ssize_t got = fd < 0 ? -1 : read(fd, start, sizeof(start));

	if (fd >= 0)
		close(fd);
	return got < 0 || memchr(start, 0, (size_t)got);
}

static bool has_magic(const char *path)
{
	char start[HEADER_MAGIC_SIZE + 1] = "";
	int fd = open_regular_file(path);
	ssize_t got = fd < 0 ? -1 : read(fd, start, HEADER_MAGIC_SIZE);

	if (fd >= 0)
		close(fd);
	return got > 0 && (!strcmp(start, HEADER_MAGIC) || !strcmp(start, HEADER_MAGIC_SWAPPED));
}

/* Text in the place of a recording is most likely a slip. */
static bool must_keep_old(const struct replacement *replacement)
{
	return (replacement->keeps_old && may_be_recording(replacement->target)) ||
	       (has_magic(replacement->target) && !has_magic(replacement->partial));
}

/* The room is claimed first, so that a full disk shows before anything is overwritten. */
static int copy_contents(int from, int to)
{
	struct stat source;
	off_t offset = 0;
	ssize_t sent;

	if (fstat(from, &source))
		return -1;
	if (fallocate(to, FALLOC_FL_KEEP_SIZE, 0, source.st_size) &&
	    (errno == ENOSPC || errno == EDQUOT))
		return -1;
	do
		sent = sendfile(to, from, &offset, COPY_STEP);
	while (sent > 0);
	return sent < 0 || ftruncate(to, offset) || fsync(to) ? -1 : 0;
}

static int copy_to_old(const char *target, const char *usual_name)
{
	int from = open(target, O_RDONLY | O_CLOEXEC);
	char *path = NULL;
	int status;
	int to;

	if (from < 0)
		return fail_at(target);
	unlink(usual_name);
	to = create_companion(target, "old", &path);
	status = to < 0 ? -1 : copy_contents(from, to) ? fail_at(path) : 0;
	if (status && path)
		unlink(path);
	if (!status && strcmp(path, usual_name) != 0)
		note("the old %s is kept as %s", target, path);
	if (to >= 0)
		close(to);
	close(from);
	free(path);
	return status;
}

/* `old_name` is NULL if the old contents are not to be kept. */
static int overwrite(struct replacement *replacement, int from, const char *old_name)
{
	const char *target = replacement->target;
	int status;
	int to;

	if (old_name && copy_to_old(target, old_name))
		return -1;
	to = open(target, O_WRONLY | O_CLOEXEC);
	if (to < 0)
		return fail_at(target);
	status = copy_contents(from, to) ? fail_at(target) : 0;
	close(to);
	if (!status)
		replacement_discard(replacement);
	return status;
}

/* With an ACL, the mode's group bits are its mask: alone, they would let the whole group in. */
static bool take_permissions(int fd, const char *target, const struct stat *old)
{
	uint8_t acl[64 * KIB];
	ssize_t size = getxattr(target, ACL_ATTRIBUTE, acl, sizeof(acl));

	if (fchown(fd, old->st_uid, old->st_gid))
		return false;
	if (size <= 0)
		fremovexattr(fd, ACL_ATTRIBUTE);
	else if (fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0))
		return false;
	return !fchmod(fd, old->st_mode & 0777);
}

static bool rename_into_place(const struct replacement *replacement, const char *old_name)
{
	if (old_name && rename(replacement->target, old_name))
		return false;
	if (!rename(replacement->partial, replacement->target))
		return true;
	if (old_name)
		rename(old_name, replacement->target);
	return false;
}

/* A rename cannot replace a mount point, cross file systems, or keep another user as owner. */
static int replace(struct replacement *replacement, int fd, const struct stat *old)
{
	const char *target = replacement->target;
	char *old_name = NULL;
	int status = 0;

	/* The old file may be the only copy, so the new one is on the disk before it goes. */
	if (fsync(fd))
		return fail_at(target);
	if (must_keep_old(replacement))
		old_name = replacement_old_name(replacement);
	if (!take_permissions(fd, target, old) || !rename_into_place(replacement, old_name))
		status = overwrite(replacement, fd, old_name);
	free(old_name);
	return status;
}

int replacement_commit(struct replacement *replacement, int fd)
{
	struct stat old;

	if (!stat(replacement->target, &old)) {
		if (replace(replacement, fd, &old))
			return -1;
	} else if (rename(replacement->partial, replacement->target)) {
		return fail_at(replacement->target);
	}
	replace_string(&replacement->partial, NULL);
	return 0;
}

void replacement_discard(struct replacement *replacement)
{
	if (replacement->partial)
		unlink(replacement->partial);
	replace_string(&replacement->partial, NULL);
}

void replacement_free(struct replacement *replacement)
{
	free(replacement->partial);
	free(replacement->target);
}
