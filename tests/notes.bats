#!/usr/bin/env bats
# Notes of one kind do not flood stderr.

load lib/common

@test "the first five notes of a kind are shown, and the rest are counted" {
	generate tasks | head -c 9001 >short
	for number in {1..9}; do
		cp short "piece$number"
	done
	perf-cat --salvage piece{1..9} 2>said >out
	assert_equal "$(grep -c '^perf-cat: piece[1-9]: .*truncated' said)" 5
	grep '^perf-cat: 4 more notes like this one: piece[1-9]: .*truncated' said
	perf-cat --salvage piece{1..6} 2>said >out
	assert_equal "$(grep -c '^perf-cat: piece[1-9]: .*truncated' said)" 6
	perf-cat --salvage piece1 piece1 2>said >out
	assert_equal "$(grep -c truncated said)" 1
}

@test "every tool that adds samples up says how many were lost" {
	generate at_times times=1,2,3 lost=7 | tee other >in
	for command in perf-fold "perf-export -o out.pb.gz" "perf-export -o out.json" perf-synth-round; do
		assert_refused 0 "7 samples were lost while recording, beside the 3 here" bash -c "$command in"
	done
	perf-compare other --to in | grep -F 'Lost: up to 70.0% of a base run'
}
