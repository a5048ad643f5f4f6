#include "stream/in/prefetcher.h"

#include "base/memory.h"
#include "base/thread.h"

#include <sched.h>
#include <unistd.h>

enum {
	SLOT_COUNT = 8,
	LENT_SLOTS = 2, /* the caller's block, and the one before it */
	WAKE_SLOTS = 3, /* waking the thread costs too much to do for each free slot */
};

/* Block number N goes into slot N % SLOT_COUNT. */
struct slot {
	uint64_t block;
	bool is_being_read;
	bool is_whole;
};

struct prefetcher {
	struct prefetch_plan plan;
	uint8_t *memory;
	pthread_t thread;
	pthread_mutex_t lock; /* for all below */
	pthread_cond_t has_work;
	struct slot slots[SLOT_COUNT];
	uint64_t asked;   /* how many blocks the caller has asked for */
	uint64_t claimed; /* how many a thread has begun to read */
	bool is_ending;
};

static uint8_t *block_data(const struct prefetcher *prefetcher, uint64_t block)
{
	const struct prefetch_plan *plan = &prefetcher->plan;

	return prefetcher->memory + block % SLOT_COUNT * (plan->room + plan->block_size) +
	       plan->room;
}

static uint64_t free_slots(const struct prefetcher *prefetcher)
{
	return MIN(prefetcher->asked + SLOT_COUNT - LENT_SLOTS, prefetcher->plan.block_count) -
	       prefetcher->claimed;
}

/* Reads the first unclaimed block, if it has a slot. The lock is let go meanwhile. */
static bool read_block(struct prefetcher *prefetcher)
{
	const struct prefetch_plan *plan = &prefetcher->plan;
	uint64_t block = prefetcher->claimed;
	struct slot *slot = &prefetcher->slots[block % SLOT_COUNT];
	ssize_t got;

	if (!free_slots(prefetcher) || slot->is_being_read)
		return false;
	prefetcher->claimed++;
	*slot = (struct slot){ .block = block, .is_being_read = true };
	pthread_mutex_unlock(&prefetcher->lock);
	got = pread(plan->fd, block_data(prefetcher, block), plan->block_size,
	            (off_t)(plan->start + block * plan->block_size));
	pthread_mutex_lock(&prefetcher->lock);
	*slot = (struct slot){ .block = block, .is_whole = got == (ssize_t)plan->block_size };
	return true;
}

static void *work(void *context)
{
	struct prefetcher *prefetcher = context;

	pthread_mutex_lock(&prefetcher->lock);
	while (!prefetcher->is_ending)
		if (!read_block(prefetcher))
			pthread_cond_wait(&prefetcher->has_work, &prefetcher->lock);
	pthread_mutex_unlock(&prefetcher->lock);
	return NULL;
}

static bool has_block(const struct prefetcher *prefetcher, uint64_t block)
{
	const struct slot *slot = &prefetcher->slots[block % SLOT_COUNT];

	return slot->block == block && slot->is_whole;
}

uint8_t *prefetcher_next(struct prefetcher *prefetcher)
{
	uint64_t block;
	bool found;

	pthread_mutex_lock(&prefetcher->lock);
	block = prefetcher->asked++;
	if (free_slots(prefetcher) >= WAKE_SLOTS)
		pthread_cond_signal(&prefetcher->has_work);
	while (!(found = has_block(prefetcher, block)) && read_block(prefetcher))
		continue;
	prefetcher->claimed =
		MAX(prefetcher->claimed, MIN(prefetcher->asked, prefetcher->plan.block_count));
	pthread_mutex_unlock(&prefetcher->lock);
	return found ? block_data(prefetcher, block) : NULL;
}

static bool has_second_cpu(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set can hold. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) > 1;
}

struct prefetcher *prefetcher_start(struct prefetch_plan plan)
{
	struct prefetcher *prefetcher;

	if (!has_second_cpu())
		return NULL;
	prefetcher = alloc_zeroed(1, sizeof(*prefetcher));
	*prefetcher = (struct prefetcher){
		.plan = plan,
		.memory = alloc_resize(NULL, SLOT_COUNT, plan.room + plan.block_size),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_work = PTHREAD_COND_INITIALIZER,
	};
	if (!thread_start(&prefetcher->thread, work, prefetcher))
		return prefetcher;
	free(prefetcher->memory);
	free(prefetcher);
	return NULL;
}

void prefetcher_free(struct prefetcher *prefetcher)
{
	if (!prefetcher)
		return;
	pthread_mutex_lock(&prefetcher->lock);
	prefetcher->is_ending = true;
	pthread_cond_signal(&prefetcher->has_work);
	pthread_mutex_unlock(&prefetcher->lock);
	pthread_join(prefetcher->thread, NULL);
	free(prefetcher->memory);
	free(prefetcher);
}
