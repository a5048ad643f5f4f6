#include "machine/live_clock.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "format/bodies.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { TRIES_MIN = 4, TRIES_MAX = 200, WINDOW_NS = 8000 };

uint64_t clock_now(int id)
{
	struct timespec now = { 0 };

	clock_gettime(id, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

/* perf's own clock is no POSIX clock, but it stamps a page fault that we cause. */
static bool open_event(struct live_clock *clock)
{
	struct attr attr = {
		.type = PMU_SOFTWARE,
		.size = ATTR_SIZE_FIRST,
		.config = SOFTWARE_PAGE_FAULTS,
		.period = 1,
		.sample_type = SAMPLE_TIME | SAMPLE_ADDR,
		.flags = ATTR_DISABLED | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV,
	};
	const int access = PROT_READ | PROT_WRITE;
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, 2 * page_size(), access, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	*clock = (struct live_clock){ .method = CLOCK_BY_EVENT, .event = fd, .ring = ring };
	clock->page = mmap(NULL, page_size(), access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (clock->page == MAP_FAILED)
		out_of_memory();
	return true;
}

static uint64_t ring_word(const struct live_clock *clock, uint64_t position)
{
	return load64(clock->ring + page_size() + position % page_size());
}

/* The time of the fault on our page, among the records that came since the last call. */
static uint64_t fault_time(struct live_clock *clock)
{
	struct perf_event_mmap_page *control = (struct perf_event_mmap_page *)clock->ring;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	uint64_t time = 0;

	for (uint64_t at = control->data_tail; at < head; at += ring_word(clock, at) >> 48)
		if ((uint32_t)ring_word(clock, at) == RECORD_SAMPLE &&
		    ring_word(clock, at + 16) == (uintptr_t)clock->page)
			time = ring_word(clock, at + 8);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	return time;
}

static bool read_cycles(uint64_t *cycles)
{
#if defined(__x86_64__)
	__builtin_ia32_lfence();
	*cycles = __builtin_ia32_rdtsc();
	return true;
#elif defined(__aarch64__)
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(*cycles));
	return true;
#else
	*cycles = 0;
	return false;
#endif
}

uint32_t recording_clock_id(const struct preamble *preamble)
{
	const struct attr *attr = &preamble->events->attr;

	return attr->flags & ATTR_USE_CLOCKID ? (uint32_t)attr->clockid : UINT32_MAX;
}

static bool open_by_id(struct live_clock *clock, const struct preamble *preamble)
{
	*clock = (struct live_clock){ .method = CLOCK_BY_ID,
		                      .id = (int)recording_clock_id(preamble) };
	return clock->id >= 0;
}

static bool open_by_cycles(struct live_clock *clock, const struct preamble *preamble)
{
	const uint8_t *time_conv = preamble->facts.time_conv;
	uint64_t cycles;

	if (!time_conv || !read_cycles(&cycles) || !time_conv_apply(time_conv, cycles, &cycles))
		return false;
	clock->method = CLOCK_BY_CYCLES;
	buffer_set(&clock->time_conv, record_bytes(time_conv));
	return true;
}

int live_clock_open(struct live_clock *clock, const struct preamble *preamble)
{
	if (open_by_id(clock, preamble) || open_event(clock) || open_by_cycles(clock, preamble))
		return 0;
	return fail("cannot read perf's clock without opening an event (%s); record with "
	            "`-k mono`, or run this with the same rights as perf",
	            strerror(errno));
}

/* Reads the clock between two readings of the wall clock, and gives how far apart those were. */
static uint64_t bracket(struct live_clock *clock, struct clock_data *now)
{
	uint64_t time = 0;
	uint64_t before;
	uint64_t window;

	if (clock->method == CLOCK_BY_EVENT) {
		madvise(clock->page, page_size(), MADV_DONTNEED);
		ioctl(clock->event, PERF_EVENT_IOC_ENABLE, 0);
	}
	before = clock_now(CLOCK_REALTIME);
	if (clock->method == CLOCK_BY_EVENT)
		time = *(volatile uint8_t *)clock->page;
	else if (clock->method == CLOCK_BY_CYCLES)
		read_cycles(&time);
	else
		time = clock_now(clock->id);
	window = clock_now(CLOCK_REALTIME) - before;
	if (clock->method == CLOCK_BY_EVENT) {
		ioctl(clock->event, PERF_EVENT_IOC_DISABLE, 0);
		time = fault_time(clock);
	} else if (clock->method == CLOCK_BY_CYCLES) {
		time_conv_apply(clock->time_conv.data, time, &time);
	}
	*now = (struct clock_data){ 1,
		                    clock->method == CLOCK_BY_ID ? (uint32_t)clock->id : UINT32_MAX,
		                    before + window / 2, time };
	return time ? window : UINT64_MAX;
}

int live_clock_read(struct live_clock *clock, struct clock_data *now)
{
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < TRIES_MIN || (i < TRIES_MAX && narrowest > WINDOW_NS); i++) {
		struct clock_data tried;
		uint64_t window = bracket(clock, &tried);

		if (window < narrowest) {
			narrowest = window;
			*now = tried;
		}
	}
	return narrowest == UINT64_MAX ? fail("cannot read the recording's clock on this machine")
	                               : 0;
}

void live_clock_close(struct live_clock *clock)
{
	if (clock->ring) {
		munmap(clock->ring, 2 * page_size());
		munmap(clock->page, page_size());
		close(clock->event);
	}
	buffer_free(&clock->time_conv);
	*clock = (struct live_clock){ 0 };
}

bool live_clock_read_without_event(const struct preamble *preamble, struct clock_data *now)
{
	struct live_clock clock;
	bool read = (open_by_id(&clock, preamble) || open_by_cycles(&clock, preamble)) &&
	            !live_clock_read(&clock, now);

	live_clock_close(&clock);
	return read;
}

uint64_t process_age(void)
{
	return age_of_process("/proc/self");
}

uint64_t age_of_process(const char *directory)
{
	enum { START_TIME_FIELD = 22 };
	char *path = format_string("%s/stat", directory);
	struct buffer line = { 0 };
	const char *field =
		read_regular_file(path, &line) ? NULL : strrchr(buffer_string(&line), ')');
	uint64_t tick = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
	uint64_t age = 0;

	for (int number = 2; field && number < START_TIME_FIELD; number++)
		field = strchr(field + 1, ' ');
	if (field)
		age = clock_now(CLOCK_BOOTTIME) - strtoull(field, NULL, 10) * tick;
	buffer_free(&line);
	free(path);
	return age;
}

static bool absent_or_equal(const struct preamble *preamble, uint64_t feature, const char *own)
{
	struct bytes recorded = preamble_text(preamble, feature);

	return !recorded.size || bytes_equal(recorded, bytes_of_string(own));
}

bool recorded_on_this_release(const struct preamble *preamble)
{
	struct utsname own;

	return !uname(&own) && absent_or_equal(preamble, FEATURE_OSRELEASE, own.release);
}

bool recorded_on_this_host(const struct preamble *preamble)
{
	struct utsname own;

	return !uname(&own) && absent_or_equal(preamble, FEATURE_HOSTNAME, own.nodename) &&
	       recorded_on_this_release(preamble);
}
