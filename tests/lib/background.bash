# shellcheck shell=bash
# For tests that do something to a tool while it runs.

# start COMMAND...: in the background, as $pid, with its messages in `said`. A script's background
# jobs ignore SIGINT, which is undone here.
start() {
	UNWATCHED=1 env --default-signal=INT "$@" <"${FROM:-/dev/null}" >"${TO:-/dev/null}" 2>said 3>&- 5>&- 6>&- &
	pid=$!
}

# start_live COMMAND...: the same, and what the test writes to descriptor 5 is its input.
start_live() {
	rm -f live
	mkfifo live
	FROM=live start "$@"
	exec 5>live
}

# start_stalled COMMAND...: the same, but its output waits in a pipe, at descriptor 6.
start_stalled() {
	rm -f stalled
	mkfifo stalled
	TO=stalled start "$@"
	exec 6<stalled
}

# unread DESCRIPTOR: how many bytes its pipe holds.
unread() {
	python3 -S -c 'import fcntl, sys, termios
print(int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder))' <&"$1"
}

is_asleep() {
	[[ $(<"/proc/$pid/stat") == *"(perf-"*") S "* ]]
}

has_taken_all() {
	(($(unread 5) == 0)) && is_asleep
}

is_stalled() {
	(($(unread 6) > 100000)) && is_asleep
}

# send FILE: returns when the tool has read it and waits for more.
send() {
	cat "$1" >&5
	wait_until has_taken_all
}

assert_ends_with() {
	status=0
	wait "$pid" || status=$?
	[[ $1 != SIG* ]] || set -- $((128 + $(kill -l "$1")))
	((status == $1)) || fail "the status is $status, not $1: $(<said)"
}

# assert_files NAME...: there are no others, but for those of these helpers.
assert_files() {
	assert_equal "$(find . -mindepth 1 -maxdepth 1 ! -type p ! -name said ! -name 'refused.*' -printf '%f\n' | sort | xargs)" "$*"
}
