#!/usr/bin/env bats

load lib/common

folded_by_perf() {
	read_with "${READERS[0]}" "$1" script --no-inline -F comm,period,ip,sym,dso 2>/dev/null | fold-script
}

@test "frame-pointer stacks and weights are those of perf script" {
	need_recorder -g
	workload family family.c
	record all -e page-faults -c 1 -g ./family
	# perf 6.1 misnames PLT stubs. Every perf misnames a caller that ends in its call, as _start does.
	perf-filter -S '*@plt' --invert all | perf-filter --where 'callchain has "main"' >live
	generate tasks samples=1000 kernel=0 >generated
	for recording in live generated; do
		assert_same <(folded_by_perf "$recording") <(perf-fold --no-inline "$recording" 2>/dev/null)
	done
}

@test "so are DWARF stacks, with or without perf-unwind" {
	need_recorder -g -m 2048
	workload faults faults.c -O2 -fomit-frame-pointer
	record in -e page-faults:u -c 8 -m 2048 --call-graph dwarf ./faults 4096 20000
	assert_same <(folded_by_perf in | grep touch_pages) <(perf-fold --no-inline in | grep touch_pages)
	assert_same <(perf-fold in) <(perf-unwind in | perf-fold)
}

@test "a sample without a chain is one frame, which shows its binary if it has no symbol" {
	run -0 --separate-stderr perf-fold <(generate periodic samples=30)
	assert_output 'app;[app] 1500'
	run -0 --separate-stderr perf-fold --count <(generate periodic samples=30)
	assert_output 'app;[app] 30'
}

@test "--pid-frames and --tid-frames split" {
	generate group >in
	assert_same <(generate group --expect | awk '{ sums[$2] += $5 } END { for (tid in sums) print (tid == 100 ? "app" : ":" tid) "-100/" tid ";[app]", sums[tid] }' | sort) \
		<(perf-fold -e instructions --tid-frames in)
	assert_same <(generate tasks --expect | awk -F'\t' '{ print $7 "-" $3 }' | sort -u) \
		<(perf-fold --pid-frames <(generate tasks) | cut -d';' -f1 | sort -u)
}

@test "events are never added together" {
	generate tasks events=cpu-clock,page-faults dummy=1 >in
	assert_refused 1 "choose one with -e: cpu-clock (#1), page-faults (#2)" perf-fold in
	[[ ! -s refused.out ]]
	assert_refused 1 "choose one with -e" perf-fold -e '*' in
	assert_refused 1 "no event matches 'cycles'" perf-fold -e cycles in
	assert_same <(perf-fold -e page-faults in) <(perf-filter -e page-faults in | perf-fold)
}

@test "but one event's variants on a hybrid CPU are one" {
	assert_equal "$(perf-fold -e 'counter?1' <(generate hybrid))" 'app;[app] 1200'
}

@test "no name breaks a line's structure" {
	run -0 --separate-stderr perf-fold <(generate named comm=$'a;b\nc' symbol_file="/no/x;y")
	assert_output 'a:b\nc;[x:y] 1'
}

@test "deferred user frames are part of the stack" {
	run -0 --separate-stderr perf-fold <(generate deferred)
	assert_line 'app;[app];[app];[app];[kernel.kallsyms] 15'
}

@test "the output renders as a flame graph" {
	need_flamegraph
	generate tasks | perf-fold --count 2>/dev/null | flamegraph.pl >flame.svg 2>complaints
	grep -F '<title>all (300 samples, 100%)</title>' flame.svg
	grep -F '<title>io thread (' flame.svg
	[[ ! -s complaints ]]
}
