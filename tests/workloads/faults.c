/* Two threads that recurse and fault pages. Usage: faults PAGES [SPINS_PER_PAGE] */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, BATCH = 64, DEEPEST = 16 };

static long pages_each;
static long spins;

static __attribute__((noinline)) void touch_pages(char *memory)
{
	for (long page = 0; page < BATCH; page++) {
		memory[page * PAGE] = 1;
		for (volatile long spin = 0; spin < spins; spin++)
			;
	}
}

static __attribute__((noinline)) long descend(long depth, char *memory)
{
	volatile long reached = 0;

	if (depth)
		reached = descend(depth - 1, memory);
	else
		touch_pages(memory);
	return reached + 1;
}

static void *work(void *unused)
{
	const size_t size = (size_t)BATCH * PAGE;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (long batch = 0; memory != MAP_FAILED && batch < pages_each / BATCH; batch++) {
		descend(batch % DEEPEST, memory);
		madvise(memory, size, MADV_DONTNEED);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t other;

	pages_each = (argc > 1 ? strtol(argv[1], NULL, 10) : 2000) / 2;
	spins = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	if (pthread_create(&other, NULL, work, NULL))
		return 1;
	pthread_setname_np(other, "worker");
	work(NULL);
	return pthread_join(other, NULL);
}
