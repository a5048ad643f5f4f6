#!/usr/bin/env bats
# How long binaries are kept, and what happens when their files change or our resources run out.

load lib/common
load lib/binaries

# A library whose two functions, and their names and unwind rules, lie far apart in the file.
wide_library() {
	library "$1" "int $2(void) { return 1; } __asm__(\".text; .skip 300000\"); int $3(void) { return 2; }" \
		-fno-toplevel-reorder "${@:4}"
}

@test "memory does not grow with processes that had anonymous code or a path of their own" {
	need_plain_build
	generate passing processes=30000 >anonymous
	generate passing processes=30000 path='/no/such/directory/with/a/long/name/{}/app' >paths
	for recording in anonymous paths; do
		assert_memory_below 14000 perf-dump -F sym "$recording" 2>said
		assert_memory_below 8000 perf-annotate-names --build-ids "$recording" 2>said
	done
	assert_equal "$(wc -l <said)" 6
}

@test "memory does not grow with the build ids that come in mid-stream" {
	need_plain_build
	generate passing processes=50000 path='/no/such/directory/with/a/long/name/{}/app' announced=1 >in
	assert_memory_below 16000 perf-dump -F sym in 2>said
}

@test "one build under many paths is loaded once" {
	need_plain_build
	awk 'BEGIN { for (i = 0; i < 40000; i++) printf ".type f%d, %%function\nf%d: nop\n", i, i }' >many.s
	cc -shared -o many.so many.s
	for number in $(seq 0 59); do cp many.so "copy$number"; done
	generate passing processes=60 alive=1 path="$PWD/copy{}" offset="0x$(address_of many.so f777)" >in
	assert_equal "$(perf-dump -F sym in | uniq -c | xargs)" "60 f777"
	assert_memory_below 14000 perf-dump -F sym in
}

@test "more live binaries than descriptors are all read, and those of ended processes are let go" {
	library one.so 'int only(void) { return 1; }' -Wl,--build-id=none -nostdlib -Wl,-z,noseparate-code
	python3 -c 'import shutil; [shutil.copy("one.so", f"copy{n}") for n in range(5000)]'
	generate passing processes=300 alive=1 path="$PWD/copy{}" offset="0x$(address_of one.so only)" >alive
	assert_equal "$(ulimit -n 64 && perf-dump -F sym alive | uniq -c | xargs)" "300 only"
	need_plain_build
	generate passing processes=5000 path="$PWD/copy{}" offset="0x$(address_of one.so only)" >ended
	assert_memory_below 26000 perf-dump -F sym ended
}

@test "a build finds the debug file that lies beside only one of its paths" {
	mkdir bare full
	library full/lib.so 'static int hidden(void) { return 1; } void *keep = hidden;'
	at=$(address_of full/lib.so hidden)
	objcopy --only-keep-debug full/lib.so full/lib.debug
	objcopy --strip-all --add-gnu-debuglink=full/lib.debug full/lib.so
	cp full/lib.so bare/
	for first in bare full; do
		generate visits at="$PWD/$first/lib.so:$at,$PWD/full/lib.so:$at" >in
		assert_equal "$(perf-dump -F sym in | tail -n 1)" hidden
	done
}

@test "a binary that is overwritten or truncated while a tool runs keeps its names and lines" {
	wide_library other.so stranger intruder
	for change in "cp other.so lib.so" "truncate -s 0 lib.so" "rm lib.so"; do
		wide_library lib.so first second -g
		generate visits at="$PWD/lib.so:$(address_of lib.so first)" >start
		generate visits at="$PWD/lib.so:$(address_of lib.so first),$PWD/lib.so:$(address_of lib.so second)" >whole
		: >names
		# shellcheck disable=SC2094
		feed_with_pause start whole 1 names sh -c "$change" | perf-dump -F sym,srcline >names
		assert_equal "$(sed 's/\t.*:/:/' names | xargs)" "first:1 second:1"
	done
}

@test "a binary that changes before its unwind rules are read is not unwound by the new ones" {
	[[ $(uname -m) == x86_64 ]] || skip "the stack is one of x86-64"
	wide_library other.so stranger intruder
	for change in "cp other.so lib.so" "truncate -s 0 lib.so"; do
		wide_library lib.so first second
		generate late_stack binary="$PWD/lib.so" offset="0x$(address_of lib.so second)" stacks=0 >start
		generate late_stack binary="$PWD/lib.so" offset="0x$(address_of lib.so second)" >whole
		assert_equal "$(perf-dump -F callchain whole | xargs)" "second second;second"
		: >names
		# shellcheck disable=SC2094
		feed_with_pause start whole 1 names sh -c "$change" | perf-dump -F callchain >names 2>said
		assert_equal "$(xargs <names)" "second second"
		grep -q 'lib.so changed while it was in use' said
	done
}

@test "a program that is overwritten between two runs is not named after the other" {
	need_recorder
	echo 'static __attribute__((noinline)) void NAME(void) { for (volatile int i = 0; i < 20000000; i++); }
		int main(void) { NAME(); return 0; }' >spin.c
	cc -O1 -DNAME=former -o app spin.c
	cc -O1 -DNAME=latter -o other spin.c
	record in -e cpu-clock:u sh -c './app; sleep 0.05; cp other app; sleep 0.05; ./app'
	perf-dump -F dso,sym in 2>said | grep "^$PWD/app" | cut -f2 | grep -E 'former|latter|unknown' | uniq >names
	assert_equal "$(head -n 2 names | xargs)" "[unknown] latter"
	grep -q 'app is not the recorded binary (it was written after it was mapped)' said
}

@test "judging a file's time opens no perf event" {
	need_recorder
	need_plain_build
	need_command strace
	strace -o calls true || skip "strace may not trace here"
	workload family family.c
	record in -e page-faults:u -c 1 ./family
	strace -f -o calls "$TOOL_DIR/perf-dump" -F sym in >names
	assert_equal "$(grep -c '^fault_here$' names)" 1500
	refute_match perf_event_open calls
}

@test "a shortage of memory or descriptors is an error, and is not taken for a missing binary" {
	need_plain_build
	library lib.so 'int only(void) { return 1; }'
	generate stack_copy binary="$PWD/lib.so" registers="pc:$((0x400000 + 0x$(address_of lib.so only))),sp:4096" stack=1,2 >in
	# The least limit that is enough to read a recording leaves nothing for its binary.
	for limit in {4..20}; do
		prlimit -n"$limit" "$TOOL_DIR/perf-dump" -F dso in 3>&- 4>&- && break
	done
	assert_refused 1 "out of file descriptors" prlimit -n"$limit" "$TOOL_DIR/perf-dump" -F sym in 3>&- 4>&-
	truncate -s 1G lib.so
	for tool in perf-unwind perf-fold; do
		assert_refused 1 "out of memory" bash -c "ulimit -v 400000; $tool in"
	done
}
