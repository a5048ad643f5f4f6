#!/usr/bin/env bats
# perf-filter --strip kernel and --strip kernel-frames.

load lib/common

# kernel_words PIPE BASE: counts the words that are addresses near BASE.
kernel_words() {
	od -An -v -tx8 -w8 "$1" | grep -c "^ 0*${2:2:-4}" || true
}

@test "no kernel address is left in frames, branches, data addresses or a guest's samples" {
	for base in 0xffffffff81000000 0xc1000000; do
		generate kernel_traces base="$base" | perf-filter --drop-records FEATURE >in
		(($(kernel_words in "$base") > 20))
		emit user perf-filter --strip kernel in
		emit frames perf-filter --strip kernel-frames in
		assert_equal "$(kernel_words user "$base") $(kernel_words frames "$base")" "0 0"
		assert_equal "$(perf-dump -F period,branches,weight user | xargs)" "1 2 77 16 2 77"
		assert_equal "$(perf-dump -F period,ip,user frames | xargs)" \
			"1 0x400010 1 2 0x400010 1 4 0x0 1 8 0x0 1 16 0x400000 1"
	done
	need_perf
	for reader in "${READERS[@]}"; do
		assert_regex "$(read_with "$reader" user script -F brstack | xargs -L1 | grep -m1 0x)" '^0x400001/0x400002/[^ ]* 0x400005/0x400006/[^ ]*$'
	done
}

@test "kernel-frames waits for the user frames that come later" {
	generate deferred | perf-filter --strip kernel-frames >out
	assert_same <(generate deferred --expect | awk '{ split($3, words, ";"); print words[4] ? words[4] : "0x0" }') \
		<(perf-dump --sorted -F ip out)
}

@test "kernel-frames keeps each sample's weight and user stack, with frame pointers and with DWARF" {
	need_recorder -e cpu-clock:k -g -m 512
	workload faults faults.c
	for kind in fp dwarf; do
		record in -e cpu-clock -F 4000 -m 512 --call-graph "$kind" ./faults 20000
		emit out perf-filter --strip kernel-frames in
		(($(perf-dump -F kernel in | grep -c 1) > 10))
		assert_same <(script in --no-inline -F tid,time,period,ip,sym,dso | grep -v '^ffff') \
			<(script out --no-inline -F tid,time,period,ip,sym,dso)
		run -0 read_with "${READERS[0]}" out report --stdio --no-children -g none -s sym
		refute_output --regexp '\[k\]|Warning'
		assert_regex "$(grep -m1 '%' <<<"$output")" touch_pages
	done
}
