#include "stream/input_files.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool source_reads(const struct source *source, const struct stat *file)
{
	struct stat own;

	return source->regular && !fstat(source->fd, &own) && is_same_file(&own, file);
}

static bool has_part(const char *directory, const struct stat *file)
{
	DIR *list = opendir(directory);
	const struct dirent *entry;
	bool found = false;
	struct stat part;

	if (!list)
		return false;
	while (!found && (entry = readdir(list)))
		found = is_directory_part(entry->d_name) &&
		        !fstatat(dirfd(list), entry->d_name, &part, 0) && is_same_file(&part, file);
	closedir(list);
	return found;
}

bool input_reads_file(const struct input *input, const struct stat *file)
{
	for (size_t i = 0; i < input->count; i++) {
		const struct recording *recording = &input->recordings[i];

		if (source_reads(&recording->source, file) ||
		    (recording->directory && has_part(recording->directory, file)))
			return true;
	}
	return false;
}

bool input_directory_claims(const struct input *input, const char *path)
{
	int length = directory_length(path);
	char *parent_path = format_string("%.*s.", length, path);
	const char *name = path + length;
	struct stat directory;
	struct stat parent;
	bool is_named_so =
		(!strcmp(name, "data") || is_directory_part(name)) && !stat(parent_path, &parent);

	free(parent_path);
	for (size_t i = 0; i < input->count && is_named_so; i++)
		if (input->recordings[i].directory &&
		    !stat(input->recordings[i].directory, &directory) &&
		    is_same_file(&directory, &parent))
			return true;
	return false;
}

static bool has_grown(const struct source *source, const struct stat *now)
{
	return (uint64_t)now->st_size > source->file_start + source->file_size;
}

int input_check_unchanged(const struct input *input)
{
	for (size_t i = 0; i < input->count; i++) {
		const struct source *source = &input->recordings[i].source;
		struct stat now;

		if (source->regular && !fstat(source->fd, &now) && !has_grown(source, &now) &&
		    (now.st_mtim.tv_sec != source->modified.tv_sec ||
		     now.st_mtim.tv_nsec != source->modified.tv_nsec))
			return fail("%s: the file was changed while it was read, so the output may "
			            "be wrong",
			            source->name);
	}
	return 0;
}

/* These refuse a lease whenever the server has not delegated the file. */
static bool is_on_network(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) &&
	       (system.f_type == NFS_SUPER_MAGIC || system.f_type == CIFS_SUPER_MAGIC ||
	        system.f_type == SMB2_SUPER_MAGIC);
}

/*
 * The kernel refuses a read lease on a file that is open for writing. If it grants one, and a
 * writer comes at that very moment, it sends a signal: SIGURG is one that does nothing.
 */
static bool has_writer(int fd)
{
	fcntl(fd, F_SETSIG, SIGURG);
	if (fcntl(fd, F_SETLEASE, F_RDLCK))
		return errno == EAGAIN && !is_on_network(fd);
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return false;
}

int input_check_replaceable(const struct input *input, const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return 0;
	for (size_t i = 0; i < input->count; i++) {
		const struct source *source = &input->recordings[i].source;

		if (source_reads(source, &file) &&
		    (has_grown(source, &file) || has_writer(source->fd)))
			return fail("%s: the file is still being written, and replacing it would "
			            "lose the rest",
			            source->name);
	}
	return 0;
}
