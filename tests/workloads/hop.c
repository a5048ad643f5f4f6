/* Makes 10000 page faults, moving to another CPU after each 1000. With an argument, in a thread. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

static void *hop(void *unused)
{
	size_t page_size = (size_t)getpagesize();
	volatile char *page =
		mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cpu_set_t allowed;
	size_t cpu = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int step = 0; step < 10; step++) {
		cpu_set_t one;

		do
			cpu = (cpu + 1) % CPU_SETSIZE;
		while (!CPU_ISSET(cpu, &allowed));
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
		for (int i = 0; i < 1000; i++) {
			*page = 1;
			madvise((void *)page, page_size, MADV_DONTNEED);
		}
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	(void)argv;
	if (argc == 1)
		return hop(NULL) != NULL;
	return pthread_create(&thread, NULL, hop, NULL) || pthread_join(thread, NULL);
}
