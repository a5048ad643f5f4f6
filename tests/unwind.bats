#!/usr/bin/env bats

load lib/common

LEAN=(-O2 -fomit-frame-pointer)

# unwinds_like_perf COMMAND...
unwinds_like_perf() {
	record in -e cpu-clock -F 4000 -m 2048 --call-graph dwarf "$@"
	emit out perf-unwind in
	read_with "${READERS[0]}" in script --no-inline --ns -F tid,time,ip,sym,dso >theirs
	read_with "${READERS[0]}" out script --no-inline --ns -F tid,time,ip,sym,dso >ours
	compare-stacks theirs ours
	assert_equal "$(perf-dump -F stack_size out | sort -u)" 0
}

# address_in BINARY SYMBOL: where stack_copy maps it.
address_in() {
	echo $((0x400000 + 0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')))
}

# return_from BINARY FUNCTION: the address after its first call, given the tools' prefix.
return_from() {
	echo $((0x400000 + 0x$("${3}objdump" -d --disassemble="$2" "$1" | awk 'called { print $1; exit } /\t(bl|call)[ \t]/ { called = 1 }' | tr -d :)))
}

frames_of() {
	generate stack_copy "$@" | perf-unwind | perf-dump -F callchain
}

@test "recursion, threads, callbacks, signal handlers, dlopen, the vdso and fork" {
	need_recorder -g -m 2048
	workload deep deep.c "${LEAN[@]}"
	unwinds_like_perf ./deep 1500
	run -0 perf-fold out
	assert_line --regexp '^deep;_start;.*main;work;.*on_signal;recurse.*;spin'
	assert_line --regexp 'work;sort_numbers;.*compare'
	assert_line --regexp 'work;.*clock_gettime.*;(\[vdso\]|__vdso_clock_gettime)'
	(($(wc -c <in) > 25 * $(wc -c <out)))
}

@test "C++" {
	need_recorder -g -m 2048
	workload shapes shapes.cc "${LEAN[@]}"
	unwinds_like_perf ./shapes
}

@test "a stripped distribution binary, after an exec" {
	need_recorder -g -m 2048
	seq 1000000 >numbers
	unwinds_like_perf sh -c 'sort -R -o /dev/null -S 50M --parallel=1 --random-source=numbers numbers & sleep 0.5; kill $!'
}

@test "code with only .debug_frame, or only a frame pointer" {
	need_recorder -g -m 2048
	for flags in "-g -fomit-frame-pointer" "-O0 -fno-omit-frame-pointer"; do
		read -ra words <<<"$flags"
		workload faults faults.c -fno-asynchronous-unwind-tables -fno-unwind-tables "${words[@]}"
		record in -e page-faults:u -c 1 -m 2048 --call-graph dwarf ./faults 256 20000
		run -0 perf-fold --count <(perf-unwind in)
		assert_line --regexp '^faults;_start;.*;main;work;descend;descend;touch_pages 64$'
	done
}

@test "a compressed .debug_frame, as Go writes it, unwinds and leaves the inlined functions readable" {
	need_recorder -g -m 2048
	workload plain faults.c -g -fno-asynchronous-unwind-tables -fno-unwind-tables "${LEAN[@]}"
	cp plain faults
	record in -e page-faults:u -c 1 -m 2048 --call-graph dwarf ./faults 256
	fields() { perf-dump --symfs / -F callchain,srcline in 2>&1; }
	fields >expected
	grep -q 'touch_pages.*descend.*main.*faults.c:[0-9]' expected
	for kind in zlib zlib-gnu zstd; do
		[[ $kind != zstd ]] || objcopy --help | grep -q zstd || continue
		objcopy --compress-debug-sections=$kind plain faults
		fields | diff expected -
	done
}

@test "a return address in data, as after Go has switched stacks, is no frame" {
	[[ $(uname -m) == x86_64 ]] || skip "it needs an x86-64 compiler"
	echo 'void leaf(void) {}' | cc -O2 -shared -nostdlib -o leaf.so -x c -
	assert_equal "$(frames_of binary="$PWD/leaf.so" registers="pc:$(address_in leaf.so leaf),sp:0x7000" stack=0x7100,0)" leaf
}

@test "a stack copy that ends early gives the frames that it holds" {
	need_recorder -g -m 2048
	workload faults faults.c "${LEAN[@]}"
	record in -e page-faults:u -c 1 -m 512 --call-graph dwarf,64 ./faults 2048
	emit out perf-unwind in 2>said
	run -0 --separate-stderr perf-fold --count out
	assert_line --regexp '^faults;\[truncated\];descend;(descend;)*touch_pages '
	cut=$(awk '/truncated/ { sum += $NF } END { print sum }' <<<"$output")
	grep -E "^perf-unwind: $cut of [0-9]+ call stacks are truncated.*--call-graph dwarf,65528" said
	[[ $stderr == *"$cut of $(samples_in in) call stacks are truncated"* ]]
	assert_same <(perf-fold in) <(perf-fold out)
	assert_same <(perf-fold in) <(perf-filter --strip stack,regs out | perf-fold)
	for reader in "${READERS[@]}"; do
		assert_same <(read_with "$reader" out script --no-inline -F ip | grep -c .) <(perf-dump --no-inline -F depth out | awk '{ sum += $1 } END { print sum }')
	done
}

@test "a whole stack is not called truncated" {
	need_recorder -g -m 2048
	workload faults faults.c "${LEAN[@]}"
	record all -e page-faults:u -c 8 -m 2048 --call-graph dwarf ./faults 1024 20000
	perf-filter -S touch_pages all | perf-fold >out 2>said
	refute_match -F truncated out
	[[ ! -s said ]]
}

@test "a sample whose binary is gone keeps its stack, for a later run" {
	need_recorder -g -m 2048
	workload faults faults.c "${LEAN[@]}"
	record in -e page-faults:u -c 8 -m 2048 --call-graph dwarf ./faults 1024 20000
	perf-unwind in >expected
	mkdir elsewhere
	mv faults elsewhere/
	emit partly perf-unwind in 2>said
	kept=$(perf-dump -F stack_size partly | grep -vcx 0)
	grep -x "perf-unwind: $kept samples keep their raw stack: cannot unwind through $PWD/faults" said
	((kept >= 100 && kept < $(samples_in in)))
	mv elsewhere/faults .
	assert_same <(perf-dump --sorted -F time,ips expected) <(perf-unwind partly | perf-dump --sorted -F time,ips)
}

@test "arm64, with a leaf, signed return addresses, a PLT stub and a signal frame" {
	need_command aarch64-linux-gnu-gcc
	printf '%s\n' .text 'before_restorer: nop' 'restorer: mov x8, #139' 'svc #0' >restorer.s
	aarch64-linux-gnu-gcc -O1 -shared -fPIC -nostdlib -mbranch-protection=pac-ret -o arm.so "$TESTS/workloads/frames.c" restorer.s
	leaf=$(address_in arm.so innermost)
	in_middle=$(return_from arm.so middle aarch64-linux-gnu-)
	in_outermost=$(return_from arm.so outermost aarch64-linux-gnu-)
	stub=$((0x400000 + 0x$(aarch64-linux-gnu-objdump -d arm.so | sed -n 's/ <innermost@plt>:$//p')))
	frames="0,$((in_outermost | 0x2a << 48)),0,0,0,0"
	sample=(binary="$PWD/arm.so" arch=aarch64)

	assert_equal "$(frames_of "${sample[@]}" registers="pc:$leaf,lr:$in_middle,sp:0x7000" stack="$frames")" "innermost;middle;outermost"
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$stub,lr:$in_middle,sp:0x7000" stack="$frames")" "innermost@plt;middle;outermost"
	# With 39-bit addresses, as on Android, the signature starts lower.
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$leaf,lr:$((in_middle | 0x5555 << 39)),sp:0x7000" stack="$frames")" "innermost;middle;outermost"
	# A chain of frame pointers lacks a leaf's caller. In any other function, x30 is stale.
	printf '%x %x %x\n' $((leaf - 0x400000)) $((in_middle - 0x400000 | 0x2a << 48)) $((in_outermost - 0x400000)) \
		$((in_middle - 0x400000)) $((in_middle - 0x400000)) $((in_outermost - 0x400000)) >stacks
	assert_equal "$(generate in_code "${sample[@]}" stacks=stacks kind=lr | perf-dump -F callchain | xargs)" \
		"innermost;middle;outermost middle;outermost"
	# The interrupted x30, sp and pc lie 69 words into the signal frame.
	context="$(printf '0,%.0s' {1..69})$in_middle,$((0x7000 + 72 * 8)),$leaf"
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$leaf,lr:$(address_in arm.so restorer),sp:0x7000" stack="$context,$frames")" \
		"innermost;before_restorer;innermost;middle;outermost"
}

@test "loops and wild pointers end the chain" {
	[[ $(uname -m) == x86_64 ]] || skip "the stacks here are for x86-64"
	cc -O0 -shared -fPIC -nostdlib -fno-asynchronous-unwind-tables -o bare.so "$TESTS/workloads/frames.c"
	back=$(return_from bare.so middle "")
	sample=(binary="$PWD/bare.so")
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$back,sp:0x7000,fp:0x7000" stack="0x7000,$back")" "middle;middle"
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$back,sp:0x7000,fp:0xfffffffffffffff8" stack="1,2")" "middle"
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$back,sp:0x7000,fp:0x7000" stack="0x7010,0xdead0000")" "middle"
	assert_equal "$(frames_of "${sample[@]}" registers="pc:$(address_in bare.so innermost),sp:0x7000,fp:0" stack="$back")" "innermost;middle"
}

@test "another architecture is refused by name, and so is a recording without stacks" {
	assert_refused 1 "cannot unwind riscv64 stacks" perf-unwind <(generate stack_copy arch=riscv64)
	assert_refused 1 "--call-graph dwarf" perf-unwind <(generate tasks)
}
