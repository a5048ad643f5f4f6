#!/usr/bin/env bats
# Stated limits, and growth below them.

load lib/common

CHAIN='perf-annotate-names | perf-synth-clock --start @1 | perf-filter --comms "*" | perf-synth-round -I 1s | perf-cat -z'

in_little_memory() {
	(ulimit -v 262144 && exec timeout 10 "$@")
}

@test "input past a limit, or that claims too much, is refused quickly and in little memory" {
	need_plain_build
	while read -r what message; do
		generate oversized what="$what" --file >in
		assert_refused 1 "$message" in_little_memory perf-cat in
	done <<-'CASES'
		events more than 16384 events, which is the limit
		ids more than 1048576 ids, which is the limit
		tracing is over the limit
		payload is over the limit
		chain a SAMPLE is shorter than its fields say
		threads a THREAD_MAP is shorter than its fields say
		window inside the compressed data
	CASES
	assert_refused 1 "more than 16384 events" in_little_memory perf-cat <(generate oversized what=events)
	generate oversized what=list --file >in
	assert_refused 0 "left out the feature CMDLINE" in_little_memory perf-cat in
}

@test "many processes, threads, CPUs, events and maps" {
	for crowd in processes=30000:30002 threads=10000:10002 "cpus=512 events=30:15360" events=300:600 maps=50000:50002; do
		read -ra words <<<"${crowd%:*}"
		generate crowd "${words[@]}" >in
		timeout 20 bash -o pipefail -c "<in $CHAIN" >out
		perf-dump --check out
		assert_samples out "${crowd#*:}"
		timeout 20 perf-dump -F dso out >binaries
		refute_match unknown binaries
	done
}

@test "memory does not grow with the stream, nor with the processes that have ended" {
	need_plain_build
	flood 3000000 >long
	for tool in perf-cat perf-annotate-names "perf-dump -F tid,time" "perf-filter --tid 100" \
		"perf-synth-round -I 100" "perf-synth-clock --start @1"; do
		read -ra words <<<"$tool"
		assert_memory_below 8000 "${words[@]}" < <(cat long)
		assert_memory_below 8000 "${words[@]}" long
	done
	assert_memory_below 24000 perf-fold long
	assert_memory_below 24000 perf-dump --summary long
	generate crowd processes=60000 >crowd
	assert_memory_below 14000 perf-filter -c job1 crowd
}

@test "without any FINISHED_ROUND, time order takes bounded memory and is still right" {
	flood 4000000 --no-markers >in
	perf-dump --sorted -F time in | cmp - <(seq 1000000000000 1000 1003999999000)
	need_plain_build
	assert_memory_below 80000 perf-filter -c app in
	assert_refused 1 "set TMPDIR to another directory" env TMPDIR=/no/such perf-filter -c app in
}

@test "what a pipe has brought is kept when TMPDIR gives out" {
	flood 2000000 >in
	assert_refused 1 "File too large" bash -o pipefail -c \
		'(ulimit -f 3000; cat in | perf-filter --time -1000s,) | perf-cat --salvage -o tail'
	perf-dump -F time tail | sed -n 1,1000000p | cmp - <(seq 1000000000000 1000 1000999999000)
	assert_refused 1 "File too large" bash -c 'ulimit -f 3000; cat in | perf-synth-round --per-thread --stat-only -o counts'
	(($(perf-dump -F val counts | head -n 1) > 30000))
}

@test "a stream over 4 GiB" {
	run -0 bash -o pipefail -c "flood 540000 --frames 1000 | perf-cat | perf-filter --time +0.1s, | perf-dump --summary"
	assert_line --regexp 'SAMPLE +440000 +3541120000'
	assert_refused 1 "offset 434592" bash -c "{ flood 540000 --frames 1000; echo oops; } | perf-dump --check"
}
