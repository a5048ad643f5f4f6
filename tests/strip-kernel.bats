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

@test "nor is one left among the user's frames and registers, or in the list of BPF programs" {
	generate stray_kernel_addresses >in
	assert_equal "$(od -An -v -tx1 in | xargs | grep -o '81 ff ff ff ff\|ed 5e ed 5e' | wc -l)" 10
	emit out perf-filter --strip kernel-frames in
	assert_equal "$(od -An -v -tx1 out | xargs | grep -o '81 ff ff ff ff\|ed 5e ed 5e' | wc -l)" 0
	assert_equal "$(perf-dump -F ip,depth out | xargs)" "0x400000 2 0x0 1"
	need_perf
	for reader in "${READERS[@]}"; do
		assert_equal "$(script out -G -F ip | xargs)" "400000 0"
	done
}

@test "a merged recording loses its sources' kernel addresses, and still knows those sources" {
	generate tasks samples=20 >a
	generate tasks samples=30 first_id=50 pid=500 >b
	perf-cat a b -o merged
	for name in merged a; do
		perf-filter --strip kernel-frames $name -o $name.user
	done
	refute_regex "$(od -An -v -tx1 merged.user | xargs)" '81 ff ff ff ff'
	perf-cat merged.user a.user -o again
	assert_samples again 50
}

@test "the kernel's functions leave the symbols that simpleperf and hiperf embed, and the user's stay" {
	for scenario in simpleperf "simpleperf file2=1" "hiperf symbols=1"; do
		# shellcheck disable=SC2086
		generate $scenario --file | perf-cat -o in
		grep -aq kernel_function in
		perf-filter --strip kernel-frames in -o out
		refute_match -E 'kernel_function|in_module' out
		if [[ $scenario = *file2* ]]; then
			file-feature out 132 | grep -aF /old
		else
			perf-dump -F sym out | grep -x main
		fi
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
		assert_same <(script in --no-inline -F tid,time,period,ip,sym,dso | grep -vE '^[89a-f][0-9a-f]{15} ') \
			<(script out --no-inline -F tid,time,period,ip,sym,dso)
		run -0 read_with "${READERS[0]}" out report --stdio --no-children -g none -s sym
		refute_output --regexp '\[k\]|Warning'
		assert_regex "$(grep -m1 '%' <<<"$output")" touch_pages
	done
}

@test "registers of an unknown layout are not cleared together with what they hide" {
	generate registers_of_a_later_perf >in
	assert_refused 1 "layout from a later perf" perf-filter --strip kernel-frames in
}
