#include "cmd/signals.h"

#include "base/memory.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static volatile sig_atomic_t may_drain;
static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t guarding;
static char guarded_file[PATH_MAX];

void signals_die_of(int number)
{
	sigset_t only;

	if (guarding)
		unlink(guarded_file);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(128 + number);
}

static void handle(int number)
{
	if (number != SIGINT || !may_drain || interrupted)
		signals_die_of(number);
	interrupted = 1;
}

void signals_init(bool drain)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	struct sigaction action = { .sa_handler = handle, .sa_flags = SA_RESTART };

	may_drain = drain;
	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		struct sigaction inherited;

		if (!sigaction(fatal[i], NULL, &inherited) && inherited.sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
	}
	/* A file size limit is then a write error like any other. */
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
}

void signals_guard_file(const char *path)
{
	guarding = 0;
	if (path)
		guarding = snprintf(guarded_file, sizeof(guarded_file), "%s", path) < PATH_MAX;
}

void signals_raise_pending(void)
{
	if (interrupted)
		signals_die_of(SIGINT);
}
