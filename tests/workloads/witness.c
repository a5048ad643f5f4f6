/* Faults a page between two readings of the wall clock, and prints its address and both to a file.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

static long long wall_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	volatile char *page =
		mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *notes = argc > 1 ? fopen(argv[1], "w") : NULL;
	long long before;
	long long after;

	if (!notes)
		return 1;
	wall_clock();
	before = wall_clock();
	*page = 1;
	after = wall_clock();
	fprintf(notes, "%lx %lld %lld\n", (unsigned long)page, before, after);
	return fclose(notes);
}
