/* Preloaded, it sets the wall clock an hour ahead for as long as the file "stepped" exists. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	int ahead = clock == CLOCK_REALTIME && access("stepped", F_OK) == 0;
	int status = (int)syscall(SYS_clock_gettime, clock, now);

	now->tv_sec += ahead ? 3600 : 0;
	return status;
}
