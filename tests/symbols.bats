#!/usr/bin/env bats
# Where symbols come from, and when they are refused.

load lib/common

own_symbols() {
	perf-dump -F sym "$@" | grep -c '^fault_here$' || true
}

@test "PIE, fixed and static programs, and .dynsym alone" {
	need_recorder
	for flags in "-pie -fPIE" -no-pie -static; do
		read -ra words <<<"$flags"
		workload family family.c "${words[@]}"
		record in -e page-faults:u -c 1 ./family
		assert_equal "$(own_symbols in)" 1500
		perf-filter -S '*@plt,[unknown]' --invert in >named
		assert_same <(script named -F ip,sym | cut -d' ' -f2) <(perf-dump -F sym named)
	done
	workload exported shapes.cc -rdynamic -s
	record in -e cpu-clock:u ./exported
	perf-dump -F sym in | grep -c '^shapes::Grid<long, 500>::area$'
}

@test "a separate debug file, by its link, with or without a build id" {
	need_recorder
	for id in sha1 none; do
		workload family family.c -Wl,--build-id="$id"
		objcopy --only-keep-debug family family.debug
		objcopy --strip-all --add-gnu-debuglink=family.debug family
		record in -e page-faults:u -c 1 ./family
		assert_equal "$(own_symbols in)" 1500
		workload family.debug family.c -O0
		assert_equal "$(own_symbols in)" 0
	done
}

@test "perf's build-id cache and --symfs stand in for a binary that is gone" {
	need_recorder
	workload family family.c
	perf record -q --no-bpf-event -e page-faults:u -c 1 -o in ./family
	mkdir -p "root$PWD"
	mv family "root$PWD/"
	assert_equal "$(own_symbols in)" 1500
	rm -r "$HOME/.debug"
	assert_equal "$(own_symbols in 2>said)" 0
	assert_equal "$(grep -c 'family is missing' said)" 1
	assert_equal "$(own_symbols --symfs root in)" 1500
}

@test "another binary at the same path gives no symbols, and is named once" {
	need_recorder
	workload family family.c
	record by-inode -e page-faults:u -c 1 ./family
	perf-annotate-names --build-ids by-inode >by-build-id
	workload new family.c -O0
	mv new family
	for recording in by-inode by-build-id; do
		assert_equal "$(perf-dump -F dso,sym "$recording" 2>said | grep /family | cut -f2 | sort -u)" '[unknown]'
		assert_equal "$(grep -c 'family is not the recorded binary' said)" 1
	done
}

@test "--kallsyms is moved to where the recorded kernel was; another kernel has no symbols" {
	printf '%s\r\n' 'ffffffff81000000 T _text' 'ffffffff81000100 t schedule' 'ffffffff81000200 T _etext' \
		$'ffffffffc0000000 t xfs_read\t[xfs]' $'ffffffffc0002000 t btrfs_read\t[btrfs]' >symbols
	run -0 --separate-stderr perf-dump -F sym --kallsyms symbols <(generate kernel_code)
	assert_output $'schedule\nxfs_read\n[unknown]\nbpf_ext4\n[unknown]'
	run -0 --separate-stderr perf-dump -F sym,symoff --kallsyms symbols <(generate kernel_code base=0xffffffff92000000)
	assert_line --index 0 $'schedule\t0x10'
	assert_line --index 1 $'[unknown]\t-'
	run -0 --separate-stderr perf-dump -F sym <(generate kernel_code)
	assert_line --index 0 '[unknown]'
	assert_regex "$stderr" 'no symbols for the recorded kernel: it is not the running one'
}

@test "generated code is named by its map file" {
	map=/tmp/perf-$((5000000 + $$)).map
	printf '400000 10 Lcom/x;.run int\n0x400010 10 other\n' >"$map"
	generate named symbol_file="$map" >in
	run -0 perf-dump -F sym --symfs / in
	folded=$(perf-fold --symfs / in)
	rm "$map"
	assert_output 'Lcom/x;.run int'
	assert_equal "$folded" 'app;Lcom/x:.run int 1'
}

@test "C++ and Rust names are demangled, and a PLT stub is named" {
	cat >names.c <<-'C'
		int elsewhere(void);
		#define NAMED(name, mangled) int name(void) __asm__(mangled); int name(void) { return elsewhere() + __LINE__; }
		NAMED(a, "_ZN3geo5Shape4areaEi")
		NAMED(b, "_ZN4core3fmt5write17h0123456789abcdefE")
		NAMED(c, "_RNvCs1234_7mycrate3run")
	C
	cc -shared -fPIC -o names.so names.c
	for address in $(objdump -d names.so | sed -n 's/^0*\([0-9a-f]*\) <\(_[ZR].*\|elsewhere@plt\)>:/\1/p'); do
		generate stack_copy binary="$PWD/names.so" registers="pc:$((0x400000 + 0x$address))" | perf-dump -F sym
	done >found
	assert_equal "$(paste -sd' ' found)" "elsewhere@plt geo::Shape::area core::fmt::write mycrate::run"
}
