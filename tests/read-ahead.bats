#!/usr/bin/env bats
# A recorder is never made to wait, and a saved recording is.

load lib/common

# stall_until FILE: a consumer that reads nothing until the file exists.
stall_until() {
	wait_until test -e "$1"
	cat
}

@test "a writer that pauses does not wait for a stalled consumer" {
	flood 400000 >in
	feed --pause in | perf-cat | perf-cat | stall_until in.fed >out
	cmp in out
}

@test "what is read ahead takes bounded memory" {
	need_plain_build
	flood 800000 >in
	feed --pause in | /usr/bin/time -f %M -o peak perf-cat | stall_until in.fed | cmp in
	(($(<peak) < 8000))
}

@test "a saved recording that is piped in has to wait, and needs no TMPDIR" {
	flood 400000 >in
	feed in | TMPDIR=/nonexistent perf-cat 2>said | stall_until in.blocked >out
	(($(<in.blocked) < 4000000))
	assert_equal "$(<said)" ""
	cmp in out
}

@test "at the limit, or without a TMPDIR, the writer waits, a note says so, and nothing is lost" {
	flood 400000 >in
	feed in | perf-cat --read-ahead 9M 2>said | stall_until in.blocked | cmp in
	(($(<in.blocked) > 9000000 && $(<in.blocked) < 13000000))
	grep "may lose samples: 9437184 bytes are waiting" said
	rm in.blocked
	feed in | TMPDIR=/nonexistent perf-cat --read-ahead "1.5 GiB" 2>said | stall_until in.blocked | cmp in
	grep "may lose samples: cannot use a temporary file in /nonexistent" said
}

@test "--read-ahead takes a size, and 0 turns it off" {
	flood 200000 >in
	feed --pause in | perf-cat --read-ahead 0 | stall_until in.blocked | cmp in
	for size in "" M 1X -1 "1 2" 1.2.3 1iB 99999999999T; do
		assert_refused 2 "is not a size" perf-cat --read-ahead "$size" in
	done
}

@test "perf record runs to its end behind a consumer that reads nothing, also if the tool starts late" {
	need_recorder --call-graph dwarf
	workload faults faults.c
	for delay in 0 0.3; do
		rm -f ended
		{
			perf record -q -B --no-bpf-event -e cpu-clock --call-graph dwarf -o - \
				sh -c 'timeout 0.7 ./faults 100000000; true'
			touch ended
		} | { sleep $delay && perf-cat; } | stall_until ended >out
		(($(stat -c %s out) > 3000000))
		perf-dump --check out
	done
}
