#!/usr/bin/env bats
# perf-filter --prune, and --time from the end.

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
