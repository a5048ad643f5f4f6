#include "rewrite/merge/pids.h"

#include "base/memory.h"
#include "format/record.h"

/* Pids are signed, so the multiples run out. Then they come from a last block of spares. */
enum { PID_LIMIT = 1 << 22, COPIES_MAX = 510, FIRST_SPARE = (COPIES_MAX + 1) * PID_LIMIT };

static uint32_t unused_pid(struct pids *pids, uint32_t pid)
{
	uint32_t *copies = table_obtain(&pids->copies, BYTES_OF(pid), sizeof(*copies));

	if (pid < PID_LIMIT && *copies < COPIES_MAX)
		return pid + ++*copies * PID_LIMIT;
	return FIRST_SPARE + pids->spares_used++;
}

uint32_t pids_translate(struct pids *pids, size_t boot, uint32_t pid)
{
	const uint32_t key[] = { (uint32_t)boot, pid };
	uint32_t *changed;

	if (!pid || pid == NO_PID)
		return pid;
	if (!pids->owners)
		pids->owners = alloc_zeroed(PID_LIMIT, sizeof(*pids->owners));
	if (pid < PID_LIMIT && !pids->owners[pid])
		pids->owners[pid] = (uint16_t)(boot + 1);
	if (pid < PID_LIMIT && pids->owners[pid] == boot + 1)
		return pid;
	changed = table_obtain(&pids->changed, BYTES_OF(key), sizeof(*changed));
	if (!*changed)
		*changed = unused_pid(pids, pid);
	return *changed;
}

uint32_t pid_before_merge(uint32_t pid)
{
	return pid < FIRST_SPARE ? pid % PID_LIMIT : pid;
}

void pids_free(struct pids *pids)
{
	free(pids->owners);
	table_clear(&pids->copies, NULL);
	table_clear(&pids->changed, NULL);
}
