/*
 * A JIT compiler in small: jit [memfd] [forever]. It makes "early" and runs it, and then "late" at
 * the same address. It lists both in /tmp/perf-PID.map, or with -DJITDUMP in ./jit-PID.dump.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, CODE_SIZE = 256, ROUNDS = 100000000 };

/* It sets up a frame, and counts its argument down. */
static const uint8_t loop[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3 };

#ifdef JITDUMP
static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static FILE *open_list(void)
{
	uint64_t header[] = { 0x14a695444, 62ull << 32 | 40, (uint64_t)getpid() << 32, 0, 0 };
	char path[32];
	FILE *list;

	sprintf(path, "jit-%d.dump", getpid());
	list = fopen(path, "w+");
	if (!list ||
	    mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(list), 0) == MAP_FAILED)
		_exit(1);
	header[3] = now();
	fwrite(header, sizeof(header), 1, list);
	return list;
}

static void announce(FILE *list, const uint8_t *code, const char *name)
{
	static uint64_t count;
	uint64_t pid = (uint64_t)getpid();
	uint64_t entry[] = { (56 + strlen(name) + 1 + CODE_SIZE) << 32,
		             now(),
		             pid << 32 | pid,
		             (uintptr_t)code,
		             (uintptr_t)code,
		             CODE_SIZE,
		             count++ };

	fwrite(entry, sizeof(entry), 1, list);
	fwrite(name, strlen(name) + 1, 1, list);
	fwrite(code, CODE_SIZE, 1, list);
}
#else
static FILE *open_list(void)
{
	char path[32];

	sprintf(path, "/tmp/perf-%d.map", getpid());
	puts(path);
	fflush(stdout);
	return fopen(path, "w");
}

static void announce(FILE *list, const uint8_t *code, const char *name)
{
	fprintf(list, "%p %x %s\n", (const void *)code, CODE_SIZE, name);
}
#endif

static uint8_t *make_code(int in_memfd)
{
	int fd = in_memfd ? memfd_create("code", 0) : -1;
	uint8_t *code;

	if (in_memfd && ftruncate(fd, PAGE))
		_exit(1);
	code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
	            in_memfd ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
	if (code == MAP_FAILED)
		_exit(1);
	/* At the very end, which is what the files of perf inject --jit get wrong. */
	memcpy(code + CODE_SIZE - sizeof(loop), loop, sizeof(loop));
	return code;
}

int main(int argc, char **argv)
{
	FILE *list = open_list();
	uint8_t *code = make_code(argc > 1 && !strcmp(argv[1], "memfd"));
	void (*run)(long) = (void (*)(long))(code + CODE_SIZE - sizeof(loop));

	announce(list, code, "early");
	fflush(list);
	run(!strcmp(argv[argc - 1], "forever") ? -1 : ROUNDS);
	announce(list, code, "late");
	fflush(list);
	run(ROUNDS);
	return 0;
}
