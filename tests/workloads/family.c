/* Forks, execs and renames threads, with some page faults under each name. */
#define _GNU_SOURCE
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096 };

static char *fresh_pages(size_t count)
{
	char *memory = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
	                    -1, 0);

	if (memory == MAP_FAILED)
		_exit(1);
	return memory;
}

static __attribute__((noinline)) void fault_here(size_t count)
{
	volatile char *memory = fresh_pages(count);

	for (size_t page = 0; page < count; page++)
		memory[page * PAGE] = 1;
}

static __attribute__((noinline)) void fault_in_library(size_t count)
{
	explicit_bzero(fresh_pages(count), count * PAGE);
}

static void *work(void *name)
{
	fault_here(100);
	prctl(PR_SET_NAME, name);
	fault_here(200);
	fault_in_library(100);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	if (argc > 1) {
		work("execed");
		return 0;
	}
	if (fork() == 0) {
		work("forked");
		execl(argv[0], argv[0], "child", NULL);
		_exit(1);
	}
	pthread_create(&threads[0], NULL, work, "worker-1");
	pthread_create(&threads[1], NULL, work, "worker-2");
	work("parent");
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return wait(NULL) < 0;
}
