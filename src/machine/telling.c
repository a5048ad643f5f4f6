#include "machine/telling.h"

#include "machine/statements.h"

/* The telling of what one record needs. */
struct telling {
	struct restater *restater;
	struct machine *machine;
	struct occasion occasion;
};

static bool follows_all(const struct restater *restater)
{
	return restater->narration->mode == RESTATE_EARLIER;
}

static void tell_build_id(struct telling *telling, const struct mapped_file *file)
{
	const char *path = file->is_32_bit ? "[vdso32]" : file->path;
	struct build_id id;
	bool *is_sent;

	if (file->kind == MAPPED_DATA || file->kind == MAPPED_GENERATED ||
	    file->kind == MAPPED_KERNEL_SYMBOL || strlen(path) > RECORD_ALIGNED_MAX / 2)
		return;
	is_sent = table_obtain(&telling->restater->paths, bytes_of_string(path), sizeof(*is_sent));
	id = mapped_file_build_id(file);
	if (!*is_sent && id.size)
		build_id_build(telling->occasion.out,
		               mapped_in_kernel(file->kind) ? CPUMODE_KERNEL : CPUMODE_USER, &id,
		               path);
	*is_sent |= id.size > 0;
}

static void tell_map(struct telling *telling, struct told_maps *told, const struct map *map)
{
	if (!map || map->file->kind == MAPPED_KERNEL ||
	    map->origin->serial > telling->restater->last_map_missed || !told_add_map(told, map))
		return;
	tell_build_id(telling, map->file);
	state_map(&telling->occasion, map);
}

static void tell_all_maps(struct telling *telling, struct told_maps *told, const struct maps *maps)
{
	if (told->whole_version == maps->version)
		return;
	told->whole_version = maps->version;
	for (const struct map *map = maps_next(maps, 0); map; map = maps_next(maps, map->end))
		tell_map(telling, told, map);
}

static inline void tell_address(struct telling *telling, struct told_maps *told,
                                const struct maps *maps, uint64_t address)
{
	const struct map *map;

	if (told->version == maps->version &&
	    (address - told->recent[0].start < told->recent[0].size ||
	     address - told->recent[1].start < told->recent[1].size))
		return;
	map = maps_find(maps, address);
	if (!map)
		return;
	tell_map(telling, told, map);
	told->recent[0].size *= told->version == maps->version;
	told->recent[1] = told->recent[0];
	told->recent[0].start = map->start;
	told->recent[0].size = map->end - map->start;
	told->version = maps->version;
}

static void tell_kernel(struct telling *telling)
{
	struct restater *restater = telling->restater;
	const uint8_t *image = restater->narration->ledger.kernel_image.data;

	restater->has_begun = true;
	if (!restater->last_map_missed)
		return;
	if (image) {
		tell_build_id(telling, telling->machine->files.kernel);
		state_again(&telling->occasion, image);
	}
	if (follows_all(restater))
		tell_all_maps(telling, &restater->told.kernel, &telling->machine->kernel_maps);
}

/* Without it, the consumer would take the thread for an earlier one that had its tid. */
static void tell_birth(struct telling *telling, const struct thread *thread)
{
	const struct thread_records *records =
		ledger_thread(&telling->restater->narration->ledger, thread->tid);
	uint32_t pid = thread->process->pid;
	struct task task = { pid, NO_PID, thread->tid, NO_PID };
	const struct thread *parent;
	struct task real;

	if (!records || !records->fork.size || thread->exited ||
	    (thread->tid == pid && told_has_process(&telling->restater->told, pid)))
		return;
	real = task_parse(records->fork.data);
	parent = table_find(&telling->machine->threads.by_tid, BYTES_OF(real.parent_tid));
	/* perf takes a thread for dead if a FORK has its tid under another pid. */
	if (real.pid == pid && parent && parent->process->pid == real.parent_pid &&
	    (thread->named || !parent->named))
		task = real;
	state_birth(&telling->occasion, task);
}

static void tell_namespaces(struct telling *telling, struct told_thread *told)
{
	const struct thread_records *records =
		ledger_thread(&telling->restater->narration->ledger, told->tid);

	if (!records || told->namespaces_number == records->namespaces_number)
		return;
	told->namespaces_number = records->namespaces_number;
	if (records->namespaces.size &&
	    records->namespaces_number <= telling->restater->last_update_missed)
		state_again(&telling->occasion, records->namespaces.data);
}

static struct told_thread *tell_name(struct telling *telling, const struct thread *thread)
{
	struct restater *restater = telling->restater;
	struct told_thread *told = told_thread(&restater->told, thread->tid);

	if (!told) {
		told = told_add_thread(&restater->told, thread->tid);
		if (!follows_all(restater))
			tell_birth(telling, thread);
	}
	if (told->comm_serial != thread->comm_serial && thread->named &&
	    thread->comm_serial <= restater->last_naming_missed &&
	    (thread->tid || strcmp(thread->comm, "swapper") != 0))
		state_name(&telling->occasion, thread);
	told->comm_serial = thread->comm_serial;
	tell_namespaces(telling, told);
	return told;
}

/* The first map of a file that a process is told of counts as its program. */
static void tell_process(struct telling *telling, struct told_thread *told,
                         const struct process *process)
{
	bool is_new = !told_has_process(&telling->restater->told, process->pid);
	const struct map *program = maps_find(&process->maps, process->program.start);

	told_join(told, process->pid, false);
	if (is_new && program && program->file == process->program.file)
		tell_map(telling, &told->process->maps, program);
	if (is_new && follows_all(telling->restater))
		tell_all_maps(telling, &told->process->maps, &process->maps);
}

/* The main thread comes first: it owns the maps, and has the name of the process. */
static struct told_thread *tell_thread(struct telling *telling, const struct thread *thread)
{
	const struct process *process = thread->process;
	const struct thread *main =
		table_find(&telling->machine->threads.by_tid, BYTES_OF(process->pid));
	struct told_thread *told;

	if (main && main != thread && main->process == process &&
	    !told_has_process(&telling->restater->told, process->pid)) {
		uint32_t tid = telling->occasion.tid;

		telling->occasion.tid = main->tid;
		tell_process(telling, tell_name(telling, main), process);
		telling->occasion.tid = tid;
	}
	told = tell_name(telling, thread);
	if (!told->process || told->process->pid != process->pid)
		tell_process(telling, told, process);
	return told;
}

static const struct thread *concern(struct telling *telling, uint32_t pid, uint32_t tid)
{
	const struct thread *thread = threads_get(&telling->machine->threads, pid, tid);

	telling->occasion.pid = thread->process->pid;
	telling->occasion.tid = tid;
	return thread;
}

/* perf looks in both address spaces for an address that does not say which it is in. */
static inline void tell_code(struct telling *telling, struct told_thread *told,
                             const struct process *process, enum cpumode mode, uint64_t address)
{
	if (mode != CPUMODE_KERNEL)
		tell_address(telling, &told->process->maps, &process->maps, address);
	if (mode != CPUMODE_USER)
		tell_address(telling, &telling->restater->told.kernel,
		             &telling->machine->kernel_maps, address);
}

static void tell_addresses(struct telling *telling, struct told_thread *told,
                           const struct process *process, const struct sample_plan *plan)
{
	const uint8_t *sample = telling->occasion.record;
	struct chain_section section;
	struct bytes words;

	/* Anything may be on a stack or in a tracepoint, and generated code needs its jitdump. */
	if (plan_has(plan, PART_STACK) || process->anonymous_code)
		tell_all_maps(telling, &told->process->maps, &process->maps);
	if (plan_has(plan, PART_RAW))
		tell_all_maps(telling, &telling->restater->told.kernel,
		              &telling->machine->kernel_maps);
	tell_code(telling, told, process, record_cpumode(sample),
	          sample_word(plan, sample, PART_IP, 0));
	if (plan_has(plan, PART_ADDR))
		tell_code(telling, told, process, CPUMODE_UNKNOWN,
		          sample_word(plan, sample, PART_ADDR, 0));
	if (plan->fixed_count == plan->count)
		return;
	words = callchain_words(sample_part(plan, sample, PART_CALLCHAIN));
	while (chain_take_section(&words, &section))
		for (size_t at = 0; at < section.addresses.size; at += 8)
			tell_code(telling, told, process, section.mode,
			          load64(section.addresses.data + at));
	if (!plan_has(plan, PART_BRANCHES))
		return;
	words = branch_entries(plan, sample_part(plan, sample, PART_BRANCHES));
	for (size_t at = 0; at < words.size; at += BRANCH_ENTRY_SIZE) {
		tell_code(telling, told, process, CPUMODE_UNKNOWN, load64(words.data + at));
		tell_code(telling, told, process, CPUMODE_UNKNOWN, load64(words.data + at + 8));
	}
}

static void tell_cgroup(struct telling *telling, struct bytes id)
{
	struct restater *restater = telling->restater;
	const uint8_t *record;

	if (id.size != 8 || !restater->last_update_missed || table_find(&restater->cgroups, id))
		return;
	record = ledger_cgroup(&restater->narration->ledger, load64(id.data));
	if (!record)
		return;
	table_obtain(&restater->cgroups, id, 0);
	state_again(&telling->occasion, record);
}

/* A record of perf's own has no time, and off-CPU totals have none that is real. */
static inline void take_occasion(struct telling *telling, const uint8_t *record, uint64_t time)
{
	uint64_t *latest = &telling->restater->narration->ledger.latest_time;

	if (is_real_time(time))
		*latest = time;
	telling->occasion.record = record;
	telling->occasion.time = *latest;
}

static inline void tell_for_sample(struct telling *telling, const uint8_t *sample)
{
	struct restater *restater = telling->restater;
	const struct sample_plan *plan = &sample_event(telling->occasion.preamble, sample)->plan;
	uint64_t ids = sample_word(plan, sample, PART_TID, UINT64_MAX);
	struct told_thread *told = told_thread(&restater->told, (uint32_t)(ids >> 32));
	const struct thread *thread;

	if (follows_all(restater) && told && told->process && restater->has_begun &&
	    !plan_has(plan, PART_CGROUP))
		return;
	take_occasion(telling, sample, sample_word(plan, sample, PART_TIME, 0));
	thread = concern(telling, (uint32_t)ids, (uint32_t)(ids >> 32));
	if (!restater->has_begun)
		tell_kernel(telling);
	if (!told || !told->process || told->comm_serial != thread->comm_serial)
		told = tell_thread(telling, thread);
	if (!follows_all(restater))
		tell_addresses(telling, told, thread->process, plan);
	if (plan_has(plan, PART_CGROUP))
		tell_cgroup(telling, sample_part(plan, sample, PART_CGROUP));
}

/* The child will have from the FORK itself all that the parent has. */
static void tell_for_fork(struct telling *telling, struct task task)
{
	struct told *told = &telling->restater->told;

	if (task.parent_tid != task.tid)
		tell_thread(telling, concern(telling, task.parent_pid, task.parent_tid));
	if (task.pid == task.tid && !told_thread(told, task.tid))
		told_join(told_add_thread(told, task.tid), task.pid, true);
	else
		tell_thread(telling, concern(telling, task.pid, task.tid));
}

static void tell_for_map(struct telling *telling, struct mapping mapping)
{
	const struct maps *maps = &telling->machine->kernel_maps;
	const struct map *map;

	if (!mapping.in_kernel) {
		const struct thread *thread = concern(telling, mapping.pid, mapping.tid);

		tell_thread(telling, thread);
		maps = &thread->process->maps;
	}
	map = maps_find(maps, mapping.start);
	if (map)
		tell_build_id(telling, map->file);
}

static void tell_for_other(struct telling *telling, const uint8_t *record)
{
	uint32_t type = record_type(record);
	uint64_t ids = type == RECORD_COMM || type == RECORD_READ || type == RECORD_NAMESPACES
	                       ? load64(record + RECORD_HEADER_SIZE)
	                       : trailer_word(telling->occasion.preamble, record, PART_TID, 0);

	take_occasion(telling, record, record_time(telling->occasion.preamble, record));
	if (!telling->restater->has_begun)
		tell_kernel(telling);
	if (record_cpumode(record) >= CPUMODE_GUEST_KERNEL)
		return;
	if (type == RECORD_FORK)
		tell_for_fork(telling, task_parse(record));
	else if (is_mapping(record))
		tell_for_map(telling, mapping_parse(record));
	else if (type == RECORD_EXIT)
		tell_name(telling,
		          concern(telling, task_parse(record).pid, task_parse(record).tid));
	else if (ids && (type == RECORD_COMM || !follows_all(telling->restater)))
		tell_thread(telling, concern(telling, (uint32_t)ids, (uint32_t)(ids >> 32)));
	else if (ids)
		tell_name(telling, concern(telling, (uint32_t)ids, (uint32_t)(ids >> 32)));
}

static struct telling begin_telling(struct restater *restater)
{
	struct narration *narration = restater->narration;

	return (struct telling){ restater,
		                 narration->machine,
		                 { .preamble = narration->machine->files.preamble,
		                   .out = &narration->made } };
}

const uint8_t *tell_for_samples(struct restater *restater, struct bytes samples)
{
	struct telling telling = begin_telling(restater);

	FOR_EACH_RECORD(sample, samples) {
		tell_for_sample(&telling, sample);
		if (telling.occasion.out->size)
			return sample;
	}
	return NULL;
}

void tell_for_record(struct restater *restater, const uint8_t *record)
{
	struct telling telling = begin_telling(restater);

	tell_for_other(&telling, record);
}
