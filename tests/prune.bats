#!/usr/bin/env bats
# perf-filter --prune, and --time from the end.
# shellcheck disable=SC2034 # script() reads $reader.

load lib/common

SHOWN=comm,pid,tid,time,event,period,ip,sym,dso

@test "--prune leaves the threads and files of the kept samples, and no others" {
	generate build --file >in
	emit out perf-filter -c cc1 --prune in
	perf-dump out >listing
	refute_match -E 'unused|/no/as|/no/ld|comm=(as|ld) ' listing
	threads=$(perf-dump -F pid,tid out | tr '\t' '\n' | sort -u | wc -l)
	assert_equal "$(grep -c '^FORK ' listing)" "$threads"
	assert_equal "$(grep -c '^EXIT ' listing)" "$threads"
	assert_equal "$(grep '^BUILD_ID ' listing | grep -c '0202020202.*/no/cc1')" 1
}

@test "perf shows pruned samples as before, also where pids are used again" {
	need_perf
	for scenario in "build pids=3" "tasks samples=400" group deferred; do
		# shellcheck disable=SC2086
		generate $scenario >in
		emit kept perf-filter --where 'time % 3 != 1' --compat in
		emit pruned perf-filter --where 'time % 3 != 1' --compat --prune in
		for reader in "${READERS[@]}"; do
			assert_same <(script kept -F "$SHOWN") <(script pruned -F "$SHOWN")
		done
	done
}

@test "--prune keeps counts and losses" {
	generate stat >counts
	emit out perf-filter --prune counts
	perf-dump -F time,event,val counts >before
	perf-dump -F time,event,val out >after
	assert_same before after

	generate at_times times=1,2,3 lost=7 | perf-filter --prune | perf-dump >listing
	grep -q '^LOST ' listing
}

@test "--prune refuses a hardware trace" {
	generate hardware_trace >in
	assert_refused 1 "hardware trace cannot be pruned" perf-filter --prune in
}

@test "--prune changes no sample, for our tools or for perf" {
	split-properties prune
	need_perf
	split-properties prune perf
}

@test "--time counts from the end, alike in a file and in a pipe" {
	generate at_times times=0,10,20,30,40,50,60,70,80,90 >in
	while read -r expected span option; do
		emit from-file perf-filter --time "$span" ${option:+"$option"} in
		emit from-pipe perf-filter --time "$span" ${option:+"$option"} < <(cat in)
		for out in from-file from-pipe; do
			assert_equal "$(perf-dump --sorted -F time $out | cut -c6 | tr -d '\n')" "$expected"
		done
	done <<-END
		6789 -30ms,
		0123456789 -1000s,
		9 -0s,
		678 -35ms,-10ms
		01234567 ,-20ms
		2345 +20ms,-40ms
		012345 -30ms, --invert
		89 -10ms, --prune
	END
	assert_refused 2 "ends before it starts" perf-filter --time -1s,-2s in
}

@test "a tail stands alone, without the processes that ended before it" {
	need_perf
	generate build jobs=30 >in
	last=$(perf-dump --sorted -F time in | tail -n 1)
	emit expected perf-filter --time "$((last - 40000000))ns," in
	emit out perf-filter --time -40ms, < <(cat in)
	for reader in "${READERS[@]}"; do
		assert_same <(script expected -F "$SHOWN") <(script out -F "$SHOWN")
	done
	perf-dump out >listing
	refute_match 'pid=200 ' listing
}

@test "a tail keeps the weights of leader sampling, and counts have a tail too" {
	generate group >in
	emit out perf-filter --time -9ms, < <(cat in)
	perf-dump --sorted -F period in | tail -n 20 >expected
	perf-dump --sorted -F period out >weights
	assert_same expected weights

	generate stat | perf-filter --time -150ms, | perf-dump >listing
	assert_equal "$(grep -c ^STAT_ROUND listing)" 2
}

@test "of a pipe, only the tail is held" {
	need_plain_build
	ulimit -f 4000
	flood 2000000 | assert_memory_below 40000 perf-filter --read-ahead 0 --time -1ms,
}
