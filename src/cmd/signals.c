#include "cmd/signals.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/stopwatch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* `timeout`, sudo and systemd send one request as several signals, closer together than this. */
enum { REPEAT_MS = 250, GRACE_SECONDS = 1 };

static struct stop stop = { .fd = -1 };
static enum first_request first_request;
static const struct output *_Atomic guarded;
static volatile sig_atomic_t first_signal;
static uint64_t last_request_ms;
static sigset_t mask_before_hold;
static bool holding;
static atomic_bool user_request;

void signals_guard(const struct output *output)
{
	guarded = output;
}

void signals_abandon_output(void)
{
	const struct output *output = atomic_exchange(&guarded, NULL);
	const char *partial = output ? output_abandon(output) : NULL;
	const char *words[] = { program_invocation_short_name,
		                ": the unfinished output is kept as ", partial, "\n" };

	for (size_t i = 0; partial && i < COUNT_OF(words); i++)
		write_fully(STDERR_FILENO, bytes_of_string(words[i]));
}

void signals_die_of(int number)
{
	sigset_t only;

	signals_abandon_output();
	sigemptyset(&only);
	sigaddset(&only, number);
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	_exit(128 + number);
}

static void end_grace(int number)
{
	(void)number;
	signals_die_of(first_signal);
}

/* A full pipe is given room for the current write and the mark, so that neither has to wait. */
static void stop_work(void)
{
	const struct output *output = guarded;

	stop.level = STOP_WORKING;
	if (output)
		fcntl(output->fd, F_SETPIPE_SZ, LARGEST_PIPE_SIZE);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = end_grace }, NULL);
	alarm(GRACE_SECONDS);
}

static void take_request(int number)
{
	if (first_request == REQUEST_KILLS || stop.level >= STOP_READING) {
		signals_die_of(number);
	} else if (first_request == REQUEST_STOPS_WORK) {
		stop_work();
	} else if (++stop.level == STOP_READING) {
		eventfd_write(stop.fd, 1);
	}
}

/* Nobody sends SIGHUP to insist: it comes again as each shell above the tool exits. */
static void handle_request(int number)
{
	int saved_errno = errno;
	uint64_t now = monotonic_ms();

	if (!first_signal || (number != SIGHUP && now - last_request_ms >= REPEAT_MS)) {
		first_signal = first_signal ? first_signal : number;
		last_request_ms = now;
		take_request(number);
	}
	errno = saved_errno;
}

static void catch_each(const int *numbers, size_t count, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < count; i++) {
		struct sigaction present;

		if (!sigaction(numbers[i], NULL, &present) && present.sa_handler == SIG_DFL)
			sigaction(numbers[i], &action, NULL);
	}
}

const struct stop *signals_stop(void)
{
	if (stop.fd < 0)
		stop.fd = eventfd(0, EFD_CLOEXEC);
	return &stop;
}

void signals_init(enum first_request first)
{
	static const int requests[] = { SIGINT, SIGTERM, SIGHUP };
	static const int fatal[] = { SIGQUIT, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS };
	/* A closed pipe and a file size limit are then write errors like any other. */
	static const int ignored[] = { SIGPIPE, SIGXFSZ };

	first_request = first;
	catch_each(requests, COUNT_OF(requests), handle_request);
	catch_each(fatal, COUNT_OF(fatal), signals_die_of);
	catch_each(ignored, COUNT_OF(ignored), SIG_IGN);
}

static void handle_user_request(int number)
{
	(void)number;
	user_request = true;
}

atomic_bool *signals_user_request(void)
{
	sigaction(SIGUSR1,
	          &(struct sigaction){ .sa_handler = handle_user_request, .sa_flags = SA_RESTART },
	          NULL);
	return &user_request;
}

void signals_hold(void)
{
	sigset_t all;

	sigfillset(&all);
	holding = !sigprocmask(SIG_BLOCK, &all, &mask_before_hold);
}

void signals_release(void)
{
	if (holding)
		sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
	holding = false;
}

void signals_raise_pending(void)
{
	if (first_signal)
		signals_die_of(first_signal);
}
