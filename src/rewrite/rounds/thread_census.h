/* perf takes one list of threads, before the first round, so the recording is read ahead for it. */
#pragma once

#include "format/stat.h"
#include "stream/in/recording.h"

/*
 * Lists the threads that have samples or counts, by tid, each with the last name that it had at
 * one. If there are more than a THREAD_MAP holds, the last entry is NO_PID and stands for those
 * with the fewest samples. The caller frees the list.
 */
int thread_census(struct recording *recording, struct thread_list *list);

/* The index of the entry that stands for a thread, or the count if there is none. */
size_t thread_list_find(const struct thread_list *list, uint32_t tid);
