/* Threads that do background work. */
#pragma once

#include <pthread.h>

/* The thread takes no signals, so handlers run on the main one. Gives 0, or -1 and errno. */
int thread_start(pthread_t *thread, void *(*work)(void *context), void *context);
