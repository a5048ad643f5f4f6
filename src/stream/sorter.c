/*
 * A sweep has one stretch of records from each CPU, and each stretch is in time order:
 *
 *     CPU 0: 1 4 5 9 | CPU 1: 2 3 8
 *
 * Records are copied into segments, and a segment that carries on in time from the one before
 * joins its run. Here that makes two runs, and a heap holds the front of each. To release all up
 * to 8, the first run is sent until it would pass the second's front, then the second, and so on:
 * 1, then 2 3, then 4 5, then 8. The heap is touched per change of run, and not per record.
 *
 * Most stages only need each sample on the right side of each MMAP, COMM and the like. For them,
 * the other records have a heap of their own, and between two of those, samples go out run by run.
 *
 * When memory is full, all that is held is merged and appended to a spool. It comes back a block
 * at a time, as new runs, just before a release reaches its times.
 */
#include "stream/sorter.h"

#include "base/file.h"
#include "base/memory.h"
#include "stream/segments.h"
#include "stream/sweeps.h"

enum {
	BATCH_SIZE = 64 * KIB,
	FEW_RUNS = 32,
	DIRECT_SIZE = 2 * KIB, /* a stretch of samples this long is sent from where it lies */
};

/* Sequence numbers leave room after each spill, for its records when they come back. */
#define SPILL_SEQUENCES BIT(40)

/* The front of a run, which is a chain of segments. Without a record it is just a limit. */
struct run {
	uint64_t time;
	uint64_t sequence;
	const uint8_t *at;
	struct segment *segment;
	uint32_t lane;
};

struct heap {
	struct run *runs;
	size_t count;
	struct segment *open; /* the end of the latest run, if more may join it */
	uint32_t open_lane;
};

/* Sorted records in the temporary file. */
struct spilled {
	struct run front; /* none of them comes before this */
	uint64_t offset;
	uint64_t end;
};

struct sorter {
	const struct preamble *preamble;
	enum sort_depth depth;
	struct segment_pool pool;
	struct heap samples; /* with SORT_FULLY, it has the others too */
	struct heap others;
	uint64_t sequence;
	struct buffer batch;
	struct spool file;
	struct spilled *spills;
	size_t spill_count;
};

/* perf reads the CPUs' buffers in turn, so that is the likely order of a tie between inputs. */
static uint64_t rank(const struct sorter *sorter, const uint8_t *record)
{
	if (record_type(record) != RECORD_SAMPLE)
		return 0;
	return 1ull + (uint32_t)record_word(sorter->preamble, record, PART_CPU,
	                                    record_id(sorter->preamble, record));
}

static bool wins_tie(const struct sorter *sorter, const struct run *a, const struct run *b)
{
	if (a->lane != b->lane && a->at && b->at && rank(sorter, a->at) != rank(sorter, b->at))
		return rank(sorter, a->at) < rank(sorter, b->at);
	return a->sequence < b->sequence;
}

static inline bool precedes(const struct sorter *sorter, const struct run *a, const struct run *b)
{
	return a->time != b->time ? a->time < b->time : wins_tie(sorter, a, b);
}

static void sift_up(const struct sorter *sorter, struct heap *heap, size_t at)
{
	struct run rising = heap->runs[at];

	for (; at && precedes(sorter, &rising, &heap->runs[(at - 1) / 2]); at = (at - 1) / 2)
		heap->runs[at] = heap->runs[(at - 1) / 2];
	heap->runs[at] = rising;
}

/* The earlier of two siblings, or 0 if there is neither. */
static inline size_t earlier_child(const struct sorter *sorter, const struct heap *heap, size_t of)
{
	size_t child = 2 * of + 1;

	if (child >= heap->count)
		return 0;
	return child + (child + 1 < heap->count &&
	                precedes(sorter, &heap->runs[child + 1], &heap->runs[child]));
}

/* Puts `run` where the first run was, or removes the first if `run` is spent. */
static inline void replace_first(const struct sorter *sorter, struct heap *heap, struct run run)
{
	size_t at = 0;

	if (!run.segment)
		run = heap->runs[--heap->count];
	for (size_t child; (child = earlier_child(sorter, heap, at)) &&
	                   precedes(sorter, &heap->runs[child], &run);
	     at = child)
		heap->runs[at] = heap->runs[child];
	heap->runs[at] = run;
}

static void enter_segment(const struct sorter *sorter, struct run *run, struct segment *segment)
{
	run->segment = segment;
	if (!segment)
		return;
	run->at = segment->data;
	run->time = record_time(sorter->preamble, run->at);
	run->sequence = segment->sequence;
}

/* How much of `records` makes one segment; 0 if the first has no real time. */
static size_t measure_segment(const struct preamble *preamble, struct bytes records,
                              struct time_range *times)
{
	const uint8_t *end = records.data + MIN(records.size, SEGMENT_SIZE_MAX / 2);
	bool samples = record_type(records.data) == RECORD_SAMPLE;
	const uint8_t *at = records.data;
	uint64_t first = 0;
	uint64_t latest = 1;

	while (at < end && (record_type(at) == RECORD_SAMPLE) == samples) {
		uint64_t time = record_time(preamble, at);

		if (time < latest || time == UINT64_MAX)
			break;
		first = first ? first : time;
		latest = time;
		at += record_size(at);
	}
	*times = (struct time_range){ first, latest };
	return (size_t)(at - records.data);
}

static void start_run(const struct sorter *sorter, struct heap *heap, struct segment *segment,
                      uint32_t lane)
{
	struct run *run = APPEND(heap->runs, heap->count);

	run->lane = heap->open_lane = lane;
	enter_segment(sorter, run, segment);
	sift_up(sorter, heap, heap->count - 1);
}

/* Gives the time of the last record that it took, or 0 if it took none. */
static uint64_t add_segment(struct sorter *sorter, struct bytes *records, uint32_t lane,
                            uint64_t sequence)
{
	bool are_samples = record_type(records->data) == RECORD_SAMPLE;
	struct heap *heap =
		are_samples || sorter->depth == SORT_FULLY ? &sorter->samples : &sorter->others;
	struct time_range times;
	struct bytes taken =
		bytes_at(records->data, measure_segment(sorter->preamble, *records, &times));
	bool continues;

	if (!taken.size)
		return 0;
	continues = heap->open && heap->open_lane == lane && heap->open->last_time <= times.first;
	if (!continues || !segment_extend(&sorter->pool, heap->open, taken)) {
		struct segment *segment = segment_new(&sorter->pool, taken);

		segment->sequence = sequence;
		if (continues)
			heap->open->next = segment;
		else
			start_run(sorter, heap, segment, lane);
		heap->open = segment;
	}
	heap->open->last_time = times.last;
	heap->open->has_others |= !are_samples;
	*records = bytes_from(*records, taken.size);
	return times.last;
}

static int send_batch(struct sorter *sorter, struct stage *to)
{
	struct bytes batch = buffer_bytes(&sorter->batch);

	sorter->batch.size = 0;
	return stage_samples(to, batch);
}

static inline int send(struct sorter *sorter, const struct segment *from, struct bytes records,
                       struct stage *to)
{
	if (from->has_others && (record_type(records.data) != RECORD_SAMPLE ||
	                         record_size(records.data) != records.size))
		return send_batch(sorter, to) ? -1 : stage_records(to, records);
	if (records.size >= DIRECT_SIZE)
		return send_batch(sorter, to) ? -1 : stage_samples(to, records);
	buffer_add(&sorter->batch, records);
	return sorter->batch.size >= BATCH_SIZE ? send_batch(sorter, to) : 0;
}

/* Sends the run's first record, and those after it in its segment that precede `limit`. */
static inline int send_stretch(struct sorter *sorter, struct run *run, const struct run *limit,
                               struct stage *to)
{
	struct segment *segment = run->segment;
	const uint8_t *end = segment->data + segment->size;
	const uint8_t *start = run->at;
	int status;

	run->at = segment->last_time < limit->time ? end : start + record_size(start);
	while (run->at < end && (run->time = record_time(sorter->preamble, run->at)) < limit->time)
		run->at += record_size(run->at);
	status = send(sorter, segment, bytes_at(start, (size_t)(run->at - start)), to);
	if (run->at == end) {
		enter_segment(sorter, run, segment->next);
		segment_free(&sorter->pool, segment);
	}
	return status;
}

static inline bool has_before(const struct sorter *sorter, const struct heap *heap,
                              const struct run *limit)
{
	return heap->count && precedes(sorter, heap->runs, limit);
}

static void put_back(const struct sorter *sorter, struct heap *heap, struct run run)
{
	heap->runs[heap->count] = run;
	sift_up(sorter, heap, heap->count++);
}

/* Drops the first of `count` ascending keys and puts `key` in its place, without a branch. */
static inline void replace_least(uint64_t *keys, size_t count, uint64_t key)
{
	for (size_t i = 0; i < count; i++)
		keys[i] = MIN(MAX(keys[i], key), keys[i + 1]);
}

/*
 * Where a few runs take turns at random, the heap's branches are mispredicted, and a sorted list
 * is faster. A key there is a front's time since `start`, times FEW_RUNS, plus its run's index.
 * It stops at a tie or at `limit`, and leaves those to the heap.
 */
static int send_by_list(struct sorter *sorter, struct heap *heap, uint64_t limit, struct stage *to)
{
	struct run *runs = heap->runs;
	size_t count = heap->count;
	uint64_t start = MIN(runs->time, limit);
	uint64_t span = MIN(limit - start, UINT64_MAX / FEW_RUNS);
	uint64_t keys[FEW_RUNS + 1] = { 0 };
	size_t due = 0;
	int status = 0;

	for (size_t i = 0; i < count; i++)
		due += runs[i].time - start < span;
	keys[due] = span * FEW_RUNS;
	for (size_t i = 0; i < count; i++)
		if (runs[i].time - start < span)
			replace_least(keys, due, (runs[i].time - start) * FEW_RUNS + i);
	while (!status && due && keys[0] / FEW_RUNS != keys[1] / FEW_RUNS) {
		const struct run second = { .time = start + keys[1] / FEW_RUNS };
		size_t first = keys[0] % FEW_RUNS;
		struct run *run = &runs[first];

		status = send_stretch(sorter, run, &second, to);
		replace_least(keys, due,
		              (run->segment ? MIN(run->time - start, span) : span) * FEW_RUNS +
		                      first);
	}
	heap->count = 0;
	for (size_t i = 0; i < count; i++)
		if (runs[i].segment)
			put_back(sorter, heap, runs[i]);
	return status;
}

static int send_in_order(struct sorter *sorter, struct heap *heap, struct run limit,
                         struct stage *to)
{
	for (size_t turns = 1; has_before(sorter, heap, &limit); turns++) {
		const struct run *second = &heap->runs[earlier_child(sorter, heap, 0)];
		struct run run = heap->runs[0];
		bool rival = heap->count > 1 && second->time < limit.time;

		if (send_stretch(sorter, &run, rival ? second : &limit, to))
			return -1;
		replace_first(sorter, heap, run);
		/* The list ends by rebuilding the heap, so it is tried ever more rarely. */
		if (turns >= 2 && !(turns & (turns - 1)) && heap->count <= FEW_RUNS &&
		    send_by_list(sorter, heap, limit.time, to))
			return -1;
	}
	return 0;
}

static int compare_arrival(const void *a, const void *b)
{
	return COMPARE(((const struct run *)a)->sequence, ((const struct run *)b)->sequence);
}

/* Run by run, in the order they came, so that perf still sees equal times in the same order. */
static int send_samples_unmerged(struct sorter *sorter, struct run limit, struct stage *to)
{
	struct heap *heap = &sorter->samples;
	size_t end = heap->count;

	while (has_before(sorter, heap, &limit)) {
		struct run due = heap->runs[0];

		replace_first(sorter, heap, (struct run){ 0 });
		heap->runs[heap->count] = due;
	}
	sort_array(heap->runs + heap->count, end - heap->count, sizeof(struct run),
	           compare_arrival);
	for (size_t i = heap->count; i < end; i++) {
		struct run run = heap->runs[i];

		while (run.segment && precedes(sorter, &run, &limit))
			if (send_stretch(sorter, &run, &limit, to))
				return -1;
		if (run.segment)
			put_back(sorter, heap, run);
	}
	return 0;
}

static int send_from_memory(struct sorter *sorter, struct run limit, enum sort_depth depth,
                            struct stage *to)
{
	struct heap *samples = &sorter->samples;
	struct heap *others = &sorter->others;

	samples->open = others->open = NULL;
	while (has_before(sorter, samples, &limit) || has_before(sorter, others, &limit)) {
		struct heap *first = has_before(sorter, others, &limit) ? others : samples;
		const struct heap *second;
		struct run until;

		if (first == others && has_before(sorter, samples, others->runs))
			first = samples;
		second = first == samples ? others : samples;
		until = has_before(sorter, second, &limit) ? second->runs[0] : limit;
		if (first == samples && depth == SORT_AROUND_SAMPLES
		            ? send_samples_unmerged(sorter, until, to)
		            : send_in_order(sorter, first, until, to))
			return -1;
	}
	return send_batch(sorter, to);
}

struct spiller {
	struct stage stage;
	struct spool *file;
	bool failed; /* then the rest gathers in `made` */
};

static void spiller_flush(struct spiller *spiller)
{
	spiller->failed =
		spiller->failed || spool_append(spiller->file, buffer_bytes(&spiller->stage.made));
	if (!spiller->failed)
		spiller->stage.made.size = 0;
}

static int spiller_samples(struct stage *stage, struct bytes records)
{
	buffer_add(&stage->made, records);
	if (stage->made.size >= BATCH_SIZE)
		spiller_flush((struct spiller *)stage);
	return 0;
}

static int spiller_record(struct stage *stage, const uint8_t *record)
{
	return spiller_samples(stage, record_bytes(record));
}

/* What the file does not take is held again. */
static int spill(struct sorter *sorter)
{
	static const struct stage_ops ops = { .samples = spiller_samples,
		                              .record = spiller_record };
	struct spiller spiller = { .stage.ops = &ops, .file = &sorter->file };
	struct spilled *spilled = APPEND(sorter->spills, sorter->spill_count);
	struct run everything = { .time = UINT64_MAX };

	spilled->front = everything;
	if (sorter->samples.count)
		spilled->front.time = sorter->samples.runs->time;
	if (sorter->others.count)
		spilled->front.time = MIN(spilled->front.time, sorter->others.runs->time);
	spilled->front.sequence = sorter->sequence;
	sorter->sequence += SPILL_SEQUENCES;
	spilled->offset = sorter->file.size;
	send_from_memory(sorter, everything, SORT_FULLY, &spiller.stage);
	spiller_flush(&spiller);
	spilled->end = sorter->file.size;
	sorter->spill_count -= spilled->offset == spilled->end;
	for (struct bytes rest = buffer_bytes(&spiller.stage.made); rest.size;)
		add_segment(sorter, &rest, 0, sorter->sequence++);
	buffer_free(&spiller.stage.made);
	return spiller.failed ? -1 : 0;
}

static int read_back(struct sorter *sorter, struct spilled *spilled)
{
	size_t size = MIN(spilled->end - spilled->offset, RECORD_SIZE_MAX + RECORD_HEADER_SIZE);
	uint8_t *data = buffer_room(&sorter->batch, size);
	struct bytes whole = { data, 0 };

	if (spool_read(&sorter->file, data, size, spilled->offset))
		return -1;
	while (whole.size + RECORD_HEADER_SIZE <= size &&
	       whole.size + record_size(data + whole.size) <= size)
		whole.size += record_size(data + whole.size);
	spool_discard(&sorter->file, spilled->offset, whole.size);
	spilled->offset += whole.size;
	while (whole.size)
		spilled->front.time = add_segment(sorter, &whole, 0, spilled->front.sequence++);
	if (spilled->offset == spilled->end)
		*spilled = sorter->spills[--sorter->spill_count];
	if (!sorter->spill_count)
		spool_free(&sorter->file);
	return 0;
}

int sorter_release(struct sorter *sorter, uint64_t bound, struct stage *to)
{
	for (;;) {
		struct run limit = { .time = bound, .sequence = UINT64_MAX };
		struct spilled *due = NULL;

		for (size_t i = 0; i < sorter->spill_count; i++) {
			if (precedes(sorter, &sorter->spills[i].front, &limit)) {
				due = &sorter->spills[i];
				limit = due->front;
			}
		}
		if (send_from_memory(sorter, limit, sorter->depth, to) ||
		    (due && read_back(sorter, due)))
			return -1;
		if (!due)
			return 0;
	}
}

int sorter_add(struct sorter *sorter, struct bytes *records, uint32_t lane, uint64_t *newest)
{
	while (records->size) {
		uint64_t last = add_segment(sorter, records, lane, sorter->sequence++);

		if (!last)
			break;
		*newest = MAX(*newest, last);
	}
	if (sorter->pool.bytes_in_use + sorter->samples.count * sizeof(struct run) +
	            sorter->others.count * sizeof(struct run) >
	    SORTER_MEMORY_MAX)
		return spill(sorter);
	return 0;
}

struct sorter *sorter_new(enum sort_depth depth)
{
	struct sorter *sorter = alloc_zeroed(1, sizeof(*sorter));

	sorter->depth = depth;
	return sorter;
}

void sorter_describe(struct sorter *sorter, const struct preamble *preamble)
{
	sorter->preamble = preamble;
}

void sorter_free(struct sorter *sorter)
{
	segment_pool_free(&sorter->pool);
	free(sorter->samples.runs);
	free(sorter->others.runs);
	free(sorter->spills);
	buffer_free(&sorter->batch);
	spool_free(&sorter->file);
	free(sorter);
}
