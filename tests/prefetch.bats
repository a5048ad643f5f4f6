#!/usr/bin/env bats
# Large files, which a second thread reads ahead.

load lib/common

@test "a large file gives what a pipe gives, whatever falls on a block's edge" {
	flood 500000 >in
	perf-cat in -o file
	perf-dump -F tid,time,ip < <(cat in) >expected
	assert_equal "$(wc -l <expected)" 500000
	for input in in file; do
		perf-dump -F tid,time,ip "$input" | cmp - expected
	done
	perf-cat in >copy
	perf-cat < <(cat in) | cmp - copy
}

@test "a large file that is cut while it is read gives the samples before the cut, and an error" {
	flood 500000 >in
	head -c 11000001 in >short
	MAY_FAIL=1 perf-dump -F time short >expected 2>/dev/null && fail "it ended well"
	# The tool is held up by its output, with its thread at work far before the cut.
	MAY_FAIL=1 perf-dump -F time in 2>said | {
		dd bs=1000 count=1400 iflag=fullblock status=none
		truncate -s 11000001 in
		cat
	} >out && fail "it ended well"
	grep -F "the file shrank while it was read" said
	cmp out expected
}

@test "salvage finds the same in a large file as in a pipe" {
	flood 500000 >in
	for at in 3000000 3145720 9000000; do
		head -c 70000 /dev/zero | dd of=in bs=70000 seek="$at" oflag=seek_bytes conv=notrunc status=none
	done
	perf-cat --salvage in >out 2>said
	grep -F "recovered 49" said
	perf-cat --salvage < <(cat in) 2>/dev/null | cmp - out
}
