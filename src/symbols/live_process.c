#include "symbols/live_process.h"

#include "base/memory.h"
#include "machine/live_clock.h"
#include "symbols/opening.h"

#include <stdio.h>
#include <time.h>

/* The last on the line is the pid in the innermost namespace. */
static uint32_t inner_pid_of(const char *directory, uint32_t pid)
{
	char *path = format_string("%s/status", directory);
	struct buffer status = { 0 };
	char *line =
		read_if_present(path, &status) ? strstr(buffer_string(&status), "\nNSpid:") : NULL;

	if (line) {
		*strchrnul(line + 1, '\n') = '\0';
		if (strrchr(line, '\t'))
			pid = (uint32_t)strtoul(strrchr(line, '\t'), NULL, 10);
	}
	buffer_free(&status);
	free(path);
	return pid;
}

bool live_process_find(struct dating *dating, const struct mapped_file *mapped,
                       struct live_process *process)
{
	uint64_t mapped_at = dating_latest(
		dating, mapped->mapped_at ? mapped->mapped_at : mapped->owner->first_sample_time);
	char directory[24];
	uint64_t age;

	if (!dating_is_local(dating) || !mapped->pid || mapped->pid > INT32_MAX)
		return false;
	snprintf(directory, sizeof(directory), "/proc/%d", (int)mapped->pid);
	age = age_of_process(directory);
	if (!age || clock_now(CLOCK_REALTIME) - age > mapped_at)
		return false;
	snprintf(process->root, sizeof(process->root), "%s/root", directory);
	process->inner_pid = inner_pid_of(directory, mapped->pid);
	return true;
}
