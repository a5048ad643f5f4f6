/* What makes unwinding hard: recursion, a thread, callbacks, a signal handler, dlopen, the vdso and
 * a fork. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile double sink;

static KEEP void spin(long turns)
{
	while (turns--)
		sink += 1;
}

static KEEP long recurse(long depth)
{
	volatile char padding[1 + depth % 3 * 16];

	padding[0] = 1;
	if (!depth)
		spin(20000);
	return (depth ? recurse(depth - 1) : 0) + padding[0];
}

static KEEP int compare(const void *a, const void *b)
{
	spin(20);
	return *(const int *)a - *(const int *)b;
}

static KEEP void sort_numbers(void)
{
	int numbers[200];

	for (int i = 0; i < 200; i++)
		numbers[i] = i * 7919 % 200;
	qsort(numbers, 200, sizeof(int), compare);
	sink += numbers[0];
}

static KEEP void on_signal(int number)
{
	sink += (double)recurse(number % 4);
}

static KEEP void *work(void *rounds)
{
	double (*cosine)(double) = (double (*)(double))dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
	struct timespec now;

	for (long round = 0; round < *(long *)rounds; round++) {
		recurse(round % 12);
		sort_numbers();
		raise(SIGUSR1);
		for (int i = 0; i < 300; i++) {
			sink += cosine(i);
			clock_gettime(CLOCK_MONOTONIC, &now);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 300;
	pthread_t other;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	if (fork() == 0) {
		work(&rounds);
		_exit(0);
	}
	pthread_create(&other, NULL, work, &rounds);
	work(&rounds);
	pthread_join(other, NULL);
	return wait(NULL) < 0;
}
