#!/usr/bin/env bats
# However a run ends, what it has read is kept, and nobody takes a part for the whole.

load lib/common
load lib/background

# A stream of 300 samples in two files, cut inside a record.
halves() {
	generate tasks >in
	head -c 9001 in >first
	tail -c +9002 in >second
}

salvaged_samples() {
	perf-dump --salvage -F type "$1" 2>/dev/null | wc -l
}

@test "SIGINT, SIGTERM and SIGHUP drain a pipe, also when they come twice at once" {
	halves
	for signal in INT TERM HUP; do
		start_live perf-cat -o "out.$signal"
		send first
		kill -s $signal "$pid" "$pid"
		kill -s HUP "$pid"
		send second
		exec 5>&-
		wait "$pid" || (($? > 128))
		assert_samples "out.$signal" 300
		perf-dump --check "out.$signal"
	done
}

@test "a text tool drains too, and then dies of the signal" {
	halves
	for signal in INT TERM HUP; do
		TO=out start_live perf-fold
		send first
		kill -s $signal "$pid"
		send second
		exec 5>&-
		assert_ends_with SIG$signal
		assert_same <(perf-fold in) out
	done
}

@test "a deliberate second signal ends the drain, and what was read is kept" {
	halves
	echo old >existing
	for command in "perf-cat -o new" "perf-cat -o existing" "perf-cat --read-ahead 1M"; do
		# shellcheck disable=SC2086
		TO=stream start_live $command
		send first
		kill -s INT "$pid"
		sleep 0.4 # the least time between two requests, and no wait for anything
		kill -s TERM "$pid"
		assert_ends_with SIGINT
		grep "a second signal stopped the reading" said
	done
	assert_equal "$(<existing)" old
	assert_samples new "$(salvaged_samples first)"
	assert_samples existing.partial "$(salvaged_samples first)"
	assert_equal "$(salvaged_samples stream)" "$(salvaged_samples first)"
	assert_refused 1 unfinished perf-dump --check stream
}

@test "a signal ends the wait for a FIFO that nobody writes" {
	mkfifo idle
	start perf-cat idle -o out
	wait_until test -e out.partial
	wait_until is_asleep
	kill "$pid"
	assert_ends_with SIGTERM
	assert_files
}

@test "timeout on a live pipeline keeps every sample" {
	need_recorder
	workload faults faults.c
	start timeout 60 sh -c 'perf record -q -B -m 4 -e cpu-clock -o - ./faults 100000000 |
		(trap "" TERM; tee original) | perf-annotate-names | perf-cat -o out'
	wait_until bash -c '(($(stat -c %s out.partial) > 30000))' 2>/dev/null
	kill -s ALRM "$pid" # its time is up
	assert_ends_with 124
	wait_until test -e out
	perf-dump --check out
	assert_same <(script original -F tid,time,ip) <(script out -F tid,time,ip)
}

@test "a killed tool leaves FILE.partial, with every sample and the names" {
	generate named names=alpha,beta >in
	for options in -z --compat "--format pipe"; do
		# shellcheck disable=SC2086
		start_live perf-cat $options -o out
		send in
		kill -s KILL "$pid"
		assert_ends_with SIGKILL
		perf-cat --salvage out.partial -o saved
		assert_same <(perf-dump -F event,time,ip in) <(perf-dump -F event,time,ip saved)
		rm out.partial
	done
}

@test "a killed tool's tracepoints can still be decoded" {
	need_recorder -e sched:sched_process_exec
	record in -e sched:sched_process_exec -e page-faults sh -c 'exec true'
	start_live perf-cat -o out
	send in
	kill -s KILL "$pid"
	assert_ends_with SIGKILL
	assert_refused 1 --salvage perf-dump --check out.partial
	perf-cat --salvage out.partial -o saved
	assert_same <(script in -F event,trace) <(script saved -F event,trace)
}

@test "wherever the disk fills, FILE.partial has the samples so far" {
	generate tasks >in
	perf-dump -F time,event,tid in >all
	perf-cat in -o whole
	size=$(stat -c %s whole)
	for room in 5000 5001 9000 12345 $((size - 700)) $((size - 300)) $((size - 1)); do
		assert_refused 1 "File too large" prlimit --fsize=$room perf-cat -o out <in
		[[ $stderr == *"kept as out.partial"* && ! -e out ]]
		perf-dump --salvage -F time,event,tid out.partial >kept
		assert_same <(head -n "$(wc -l <kept)" all) kept
		rm out.partial
	done
	assert_same all kept
}

@test "an earlier FILE.partial is never overwritten" {
	generate tasks >in
	cp in out.partial
	assert_refused 1 "kept as out.partial.2" prlimit --fsize=5000 perf-cat in -o out
	perf-cat --salvage out.partial -o out
	cmp in out.partial
	assert_files in out out.partial out.partial.2
}

@test "damage is still told at the far end of a pipeline, and perf reads what came before it" {
	halves
	for options in "" -z "--format file"; do
		# shellcheck disable=SC2086
		assert_refused 1 truncated perf-cat $options first
		mv refused.out stream
		assert_refused 1 "stdin: offset" bash -c 'cat stream | perf-annotate-names | perf-cat | perf-fold'
		assert_equal "$(grep -c unfinished refused.err)" 3
		emit whole perf-cat --salvage stream
		assert_samples whole "$(salvaged_samples first)"
	done
	need_perf
	assert_refused 1 truncated perf-cat first
	for reader in "${READERS[@]}"; do
		run -0 read_with "$reader" refused.out script -G -F tid
		assert_equal "${#lines[@]}" "$(salvaged_samples first)"
	done
}

@test "a tool that fails in mid-run marks its stream, and replaces no file" {
	flood 1500000 --no-markers >data
	cksum data >before
	assert_refused 1 "data is left as it was" bash -c 'TMPDIR=/nonexistent perf-filter --comms app data | perf-cat -o data'
	[[ $stderr == *"cannot use a temporary file"* && $stderr == *unfinished* ]]
	assert_same before <(cksum data)
}

@test "a signal or a crash while a saved recording is read marks the stream, however full the pipe" {
	flood 100000 >in
	for signal in INT TERM HUP; do
		start_stalled perf-annotate-names in
		wait_until is_stalled
		kill -s $signal "$pid"
		assert_ends_with SIG$signal
		assert_refused 1 unfinished perf-dump --check <&6
	done
	generate tasks >in
	ulimit -c 0
	TO=out start_live perf-cat
	send in
	kill -s XCPU "$pid"
	assert_ends_with SIGXCPU
	assert_refused 1 unfinished perf-dump --check out
}
