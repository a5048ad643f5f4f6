/*
 * Sleeps, waits for a lock and works, and prints how many nanoseconds each took by its own clocks.
 * It makes its system calls itself, since the C library may have no frame pointers.
 */
#include <linux/futex.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

enum { MS = 1000000, TURNS = 3 };

static int lock;

static int64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* A chain may lack the caller of the library's syscall(), but not the caller of this. */
NAMED static void call_kernel(long number, const void *first, long second, long third)
{
	syscall(number, first, second, third, NULL);
	__asm__ volatile("");
}

NAMED static void nap(long ms)
{
	const struct timespec time = { .tv_nsec = ms * MS };

	call_kernel(SYS_nanosleep, &time, 0, 0);
	__asm__ volatile("");
}

static void *hold_lock(void *unused)
{
	const struct timespec time = { .tv_nsec = 60L * MS };

	nanosleep(&time, NULL);
	__atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
	syscall(SYS_futex, &lock, FUTEX_WAKE, 1);
	return unused;
}

NAMED static void wait_for_lock(void)
{
	while (__atomic_load_n(&lock, __ATOMIC_ACQUIRE))
		call_kernel(SYS_futex, &lock, FUTEX_WAIT, 1);
}

NAMED static void work(int64_t until)
{
	while (now(CLOCK_THREAD_CPUTIME_ID) < until)
		for (volatile int i = 0; i < 20000; i++)
			continue;
}

int main(void)
{
	int64_t napped = 0;
	int64_t locked_out = 0;
	int64_t worked = 0;

	for (int turn = 0; turn < TURNS; turn++) {
		int64_t start = now(CLOCK_MONOTONIC);
		pthread_t holder;

		nap(100);
		napped += now(CLOCK_MONOTONIC) - start;

		lock = 1;
		pthread_create(&holder, NULL, hold_lock, NULL);
		start = now(CLOCK_MONOTONIC);
		wait_for_lock();
		locked_out += now(CLOCK_MONOTONIC) - start;
		pthread_join(holder, NULL);

		start = now(CLOCK_MONOTONIC);
		work(now(CLOCK_THREAD_CPUTIME_ID) + 40L * MS);
		worked += now(CLOCK_MONOTONIC) - start;
	}
	fprintf(stderr, "nap %ld\nwait_for_lock %ld\nwork %ld\n", napped, locked_out, worked);
	return 0;
}
