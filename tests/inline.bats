#!/usr/bin/env bats
# Inlined functions, source lines, and the options that shape call stacks.

load lib/common

# Each test gets a HOME of its own.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

# build_with COMPILER FLAG...: a C++ library of two units that share much code, as ./a.
build_with() {
	need_command "$1"
	need_command llvm-symbolizer
	for unit in int long; do
		cat >$unit.cc <<-END
			#include <bits/stl_algobase.h>
			#include <bits/stl_heap.h>
			void arrange($unit *all, char *text, int n) {
				std::make_heap(text, text + n);
				std::sort_heap(all, std::lower_bound(all, all + n, n));
			}
		END
	done
	"$@" -O2 -fPIC -c int.cc long.cc
	"$@" -O2 -shared -o a int.o long.o
}

# Builds nested.so, and a stack in it: in store(), and called from the very end of caller().
build_nested() {
	cc -O1 -g -shared -fPIC -nostdlib -fno-semantic-interposition -fno-toplevel-reorder -falign-functions=1 \
		-o nested.so "$TESTS/workloads/nested.c" "$@"
	nm nested.so | awk '$3 == "storing" { ip = $1 } $3 == "never_called" { back = $1 } END { print ip, back }' >stacks
	strip --keep-section='.debug*' -N storing -o nested.so nested.so
	generate in_code binary="$PWD/nested.so" stacks=stacks >in
}

# Makes the recording `in`, with a sample in each function that is named on stdin.
sample_functions() {
	awk '{ print ".type \"" $0 "\", %function\n\"" $0 "\": nop\n.size \"" $0 "\", . - \"" $0 "\"" }' >names.s
	cc -shared -nostdlib -o names.so names.s
	nm -n names.so | awk '$2 == "t" { print $1 }' >stacks
	generate in_code binary="$PWD/names.so" stacks=stacks >in
}

@test "inlined functions and lines are llvm-symbolizer's: gcc" {
	for flags in "-g -flto" -gdwarf-2 "-gdwarf-4 -gz=zlib-gnu -fuse-ld=gold" "-g -gdwarf64 -gz"; do
		read -ra words <<<"$flags"
		build_with g++ "${words[@]}"
		compare-inlined a
	done
}

@test "clang, which writes no index of addresses" {
	for version in 4 5; do
		build_with clang++ -gdwarf-$version -ffunction-sections
		compare-inlined a
	done
}

@test "Rust" {
	need_command llvm-symbolizer
	rustc --version || skip "there is no rustc"
	rustc -O -g -o a "$TESTS/workloads/words.rs"
	compare-inlined a
}

@test "a distribution's library, whose debug file is separate and compressed" {
	need_command llvm-symbolizer
	libc=$(cc -print-file-name=libc.so.6)
	id=$(readelf -n "$libc" | awk '/Build ID/ { print $3 }')
	[[ -f /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug ]] || skip "libc6-dbg is not installed"
	compare-inlined "$libc"
}

# reads_split_dwarf COMPILER VERSION [PACKER]: llvm-symbolizer misses some, so it gets a plain build.
reads_split_dwarf() {
	rm -f a.dwp
	build_with "$1" "-gdwarf-$2"
	mv a plain
	build_with "$1" "-gdwarf-$2" -gsplit-dwarf
	compare-inlined a plain
	[[ $3 ]] || return 0
	"$3" -o a.dwp ./*.dwo
	rm ./*.dwo
	compare-inlined a plain
}

@test "gcc's split DWARF, in .dwo files and in a .dwp file" {
	reads_split_dwarf g++ 4 dwp
	reads_split_dwarf g++ 5
}

@test "clang's split DWARF" {
	reads_split_dwarf clang++ 4 llvm-dwp
	reads_split_dwarf clang++ 5 llvm-dwp
}

@test "what dwz has moved to a shared file, and sections that zstd compressed" {
	need_command dwz
	build_with g++ -g
	for option in --no-import-optimize --dwarf-5; do
		cp a one
		cp a two
		dwz $option -m shared -M shared one two
		compare-inlined one a
	done
	rm shared
	run -0 --separate-stderr perf-dump --symfs / -F callchain sampled
	[[ $stderr == *"shared is missing, or is from another build" ]]
	objcopy --compress-debug-sections=zstd a one || skip "objcopy lacks zstd"
	compare-inlined one a
}

@test "a .dwo file that is missing, a FIFO or from another build gets a note" {
	build_nested -gsplit-dwarf
	dwo=$(echo ./*.dwo)
	assert_equal "$(perf-dump -F srcfunc in)" store
	cc -g -gsplit-dwarf -c -o other.o "$TESTS/workloads/frames.c"
	for change in "mv other.dwo" rm mkfifo; do
		$change "$dwo"
		run -0 --separate-stderr perf-dump -F srcfunc in
		assert_output serve
		[[ $stderr == *"${dwo#./} is missing, or is from another build" ]]
	done
}

@test "damaged debug information gets a note, and the symbol table still serves" {
	build_nested
	objcopy --dump-section .debug_info=info nested.so
	head -c 50 info >short
	objcopy --update-section .debug_info=short nested.so
	run -0 --separate-stderr perf-fold --symfs / in
	assert_output "app;caller;serve 1"
	[[ $stderr == *"its section .debug_info is damaged"* ]]
}

@test "a caller is named by its call, and not by what follows that" {
	build_nested
	assert_equal "$(perf-fold in)" "app;caller;hand_over;serve;twice;store 1"
	assert_equal "$(perf-fold --no-inline in)" "app;caller;serve 1"
}

@test "branch records have inlined functions too" {
	build_nested
	read -r ip back <stacks
	printf '%s %x\n' "$ip" $((0x$back - 4)) >calls
	assert_equal "$(generate in_code binary="$PWD/nested.so" stacks=calls kind=lbr | perf-fold)" \
		"app;caller;hand_over;serve;twice;store 1"
}

@test "sym stays the outer function, srcfunc and srcline are the innermost, and callchain has both" {
	build_nested
	assert_equal "$(perf-dump -F sym,srcfunc,srcline,depth,callchain in)" \
		"serve	store	$TESTS/workloads/nested.c:8	5	store;twice;serve;hand_over;caller"
	assert_equal "$(perf-dump --no-inline -F depth,callchain in)" "2	serve;caller"
	assert_samples <(perf-filter --where 'callchain has "twice" && srcline == "nested.c:8"' in) 1
	assert_samples <(perf-filter --no-inline --where 'callchain has "twice"' in) 0
	strip --strip-debug nested.so
	assert_equal "$(perf-dump --symfs / -F srcfunc,srcline in)" "serve	[unknown]"
}

@test "--root starts stacks at a function, inlined or not, and leaves out those without it" {
	build_nested
	cut -d' ' -f2 stacks | cat stacks - >both
	generate in_code binary="$PWD/nested.so" stacks=both >in
	assert_equal "$(perf-fold --root serve in)" "app;serve;twice;store 1"
	assert_equal "$(perf-fold --root 'hand*' in)" "app;hand_over;serve;twice;store 1"
	assert_equal "$(perf-fold --root '[ts][wt]*' in)" "app;twice;store 1"
	assert_refused 1 "no call stack has a function named 'main'" perf-fold --root main in
}

@test "--short-names drops lists, and keeps the brackets that are part of a name" {
	cat >pairs <<-'END'
		std::map<int, std::less<int> >::operator[] = std::map::operator[]
		std::operator<< <std::char_traits<char> > = std::operator<<
		std::operator< <char> = std::operator<
		A<(1>2), &B::operator> >::operator() = A::operator()
		A<int>::operator-> = A::operator->
		A::operator<=> = A::operator<=>
		(anonymous namespace)::f<(anonymous namespace)::T> = (anonymous namespace)::f
		A::f(int (*)(char)) const::{lambda(int)#1}::operator() = A::f::{lambda#1}::operator()
		name[abi:cxx11]<int> = name[abi:cxx11]
		<alloc::vec::Vec<T,A> as core::ops::Index<I>>::index = <alloc::vec::Vec as core::ops::Index>::index
		core::ptr::drop_in_place::<fn(u8) -> u8> = core::ptr::drop_in_place
		core::slice::<impl [T]>::sort = core::slice::<impl [T]>::sort
		main.(*Server).Run = main.(*Server).Run
		py::<module>:/app.py = py::<module>:/app.py
		cut<short = cut<short
	END
	sed 's/ = .*//' pairs | sample_functions
	assert_same <(sed 's/.* = \(.*\)/app;\1 1/' pairs | sort) <(perf-fold --short-names in)
}

@test "--short-names joins instances of a template, and --root takes their short name" {
	printf '%s\n' _Z1fIiEvv _Z1fIlEvv _Z1gv | sample_functions
	assert_equal "$(perf-fold --short-names in | xargs)" "app;f 2 app;g 1"
	assert_equal "$(perf-fold --root f in | xargs)" "app;f<int> 1 app;f<long> 1"
}

@test "filters take a function's short name" {
	printf '%s\n' _Z1fIiEvv _Z1fIlEvv _Z2ffv | sample_functions
	for test in -Sf '--where=sym == "f"' '--where=srcfunc in ("f")' '--where=callchain has "f"'; do
		assert_equal "$(perf-filter "$test" in | perf-dump -F sym | xargs)" "f<int> f<long>"
	done
	assert_equal "$(perf-filter -S 'f<int>' in | perf-dump -F sym)" "f<int>"
	assert_equal "$(perf-filter --where 'sym != "f"' in | perf-dump -F sym)" ff
}

@test "a library's symbol version is no part of the short name" {
	printf '%s\n' f_at_V1.2 f_at__at_V2 g_at_plt h_at_Scope/file | sample_functions
	for name in $(nm names.so | awk '/_at_/ { print $3 }'); do
		objcopy --redefine-sym "$name=${name//_at_/@}" names.so
	done
	assert_equal "$(perf-fold --symfs / --short-names in | xargs)" "app;f 2 app;g@plt 1 app;h@Scope/file 1"
	assert_equal "$(perf-fold --symfs / --root f in | xargs)" "app;f@@V2 1 app;f@V1.2 1"
}

@test "a signal handler's caller is the code that it returns to" {
	printf '%s\n' nop '.type __restore_rt, %function' '__restore_rt: nop' '.size __restore_rt, . - __restore_rt' \
		'.type handler, %function' 'handler: nop' '.size handler, . - handler' >signal.s
	cc -shared -nostdlib -o signal.so signal.s
	nm -rn signal.so | awk '$2 == "t" { print $1 }' | xargs >stacks
	assert_equal "$(generate in_code binary="$PWD/signal.so" stacks=stacks | perf-fold)" "app;__restore_rt;handler 1"
}

@test "call chains that are as long as the kernel allows are counted" {
	build_nested
	for length in 126 127 127 128; do
		seq "$length" | xargs
	done >stacks
	run -0 --separate-stderr perf-fold <(generate in_code binary="$PWD/nested.so" stacks=stacks)
	[[ $stderr == *"2 of 4 call stacks are at the kernel's limit"* ]]
}

@test "a chain that reaches that limit by running through data asks for another way to record" {
	build_nested
	echo "$(seq 126 | xargs) 7654321000" >stacks
	run -0 --separate-stderr perf-fold <(generate in_code binary="$PWD/nested.so" stacks=stacks)
	[[ $stderr == *"1 of 1 call stacks have wrong callers"*"--call-graph dwarf"* && $stderr != *sysctl* ]]
}

@test "a big-endian binary" {
	need_command aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -mbig-endian -O1 -g -gz -shared -fPIC -nostdlib -o big.so "$TESTS/workloads/nested.c"
	aarch64-linux-gnu-nm big.so | awk '$3 == "storing" { print $1 }' >stacks
	assert_equal "$(generate in_code binary="$PWD/big.so" stacks=stacks | perf-dump -F srcfunc,srcline)" \
		"store	$TESTS/workloads/nested.c:8"
}

@test "a kernel's inlined functions come from its vmlinux, wherever it was loaded" {
	build_nested -Wl,--build-id -Wl,--defsym=_text=serve
	mv nested.so vmlinux
	read -r ip back <stacks
	text=0x$(nm vmlinux | awk '$3 == "serve" { print $1 }')
	printf '%x %x\n' $((0x$ip - text)) $((0x$back - text)) >stacks
	generate in_code stacks=stacks kind=kernel build_id="x$(readelf -n vmlinux | awk '/Build ID/ { print $3 }')" >in
	assert_equal "$(perf-fold in)" "app;caller;hand_over;serve;twice;store 1"
}

@test "a kernel function that was interrupted at its first byte is not taken for its padding" {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T __pfx_work' 'ffffffff81000110 T work' \
		'ffffffff81000200 T asm_common_interrupt' 'ffffffff81000300 T last' >symbols
	echo '204 110' >stacks
	generate in_code stacks=stacks kind=kernel build_id=x1234 >in
	assert_equal "$(perf-fold --kallsyms symbols in)" "app;work;asm_common_interrupt 1"
}

@test "samples that wait for the kernel's symbols or for decompression get the same stacks" {
	need_recorder -g -m 2048
	workload faults faults.c -g
	# More than fit into the backlog.
	record in -e page-faults -c 1 -m 2048 -g ./faults 250000
	assert_same <(perf-dump -F callchain in | sort | uniq -c | awk '!/unknown/ {
			depth = split($2, frames, ";")
			line = frames[depth]
			while (--depth) line = line ";" frames[depth]
			print line, $1
		}' | sort) <(perf-fold --count in | cut -d';' -f2- | grep -vF '[' |
		awk '{ sums[$1] += $2 } END { for (line in sums) print line, sums[line] }' | sort)
}
