/* Where the symbolic links in an output's name lead. */
#pragma once

#include <stdbool.h>

struct link_end {
	char *path;         /* allocated; nothing need exist there yet */
	bool is_descriptor; /* such as /dev/stdout: an open file, which may have no name */
	int own_fd;         /* its number if this process has it, or else -1 */
};

struct link_end follow_links(const char *path);
