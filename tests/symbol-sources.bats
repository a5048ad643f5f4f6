#!/usr/bin/env bats
# The less usual places that symbols come from, and code that must stay without a name.

load lib/common
load lib/binaries

clean_up() {
	[[ ! ${sleeper:-} ]] || kill "$sleeper"
}

# names_at FILE ADDRESS...: in hexadecimal.
names_at() {
	local places=("${@:2}")
	generate visits at="$(IFS=,; echo "${places[*]/#/$PWD/$1:}")" | perf-dump -F sym | xargs
}

stripped_library() {
	library full.so 'static int hidden(void) { return 1; } void *keep = hidden; int shown(void) { return 2; }'
	strip -o lib.so full.so
	HIDDEN=$(address_of full.so hidden)
}

@test "a symbol without a size ends with its function, or before the next" {
	cat >code.s <<-'S'
		.text
		.globl with_frame, without_frame
		.type with_frame, %function
		with_frame: .cfi_startproc; .skip 16; .cfi_endproc
		padding: .skip 16
		first: .cfi_startproc; .skip 16; .cfi_endproc
		.type without_frame, %function
		without_frame: .skip 16
		second: .cfi_startproc; .skip 16; .cfi_endproc
	S
	cc -shared -nostdlib -Wl,--eh-frame-hdr -o full.so code.s
	strip -o lib.so full.so
	local places=()
	for name in with_frame padding first without_frame second; do
		places+=("$(address_of full.so $name 8)")
	done
	assert_equal "$(names_at lib.so "${places[@]}")" "with_frame [unknown] [unknown] without_frame [unknown]"
	assert_equal "$(names_at full.so "${places[@]}")" "with_frame padding first without_frame second"
}

@test "MiniDebugInfo adds to the exported symbols" {
	need_command xz
	stripped_library
	objcopy --only-keep-debug full.so mini
	objcopy --strip-all --keep-symbol=hidden mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz lib.so
	assert_equal "$(names_at lib.so "$HIDDEN" "$(address_of full.so shown)")" "hidden shown"
}

@test "debuginfod's cache has the debug file, and the binary too" {
	stripped_library
	id=$(build_id_of lib.so)
	unset XDG_CACHE_HOME DEBUGINFOD_CACHE_PATH
	assert_equal "$(names_at lib.so "$HIDDEN")" "[unknown]"
	mkdir -p "$HOME/.cache/debuginfod_client/$id"
	objcopy --only-keep-debug full.so "$HOME/.cache/debuginfod_client/$id/debuginfo"
	assert_equal "$(names_at lib.so "$HIDDEN")" hidden
	mv "$HOME/.cache/debuginfod_client" cache
	cp lib.so "cache/$id/executable"
	generate one_map path=/no/such/lib.so build_id="id:$id" at="0x$HIDDEN" >in
	assert_equal "$(DEBUGINFOD_CACHE_PATH=$PWD/cache perf-dump -F sym in)" hidden
}

@test "a module may be compressed" {
	cc -c -x c -o plain.o - <<<'int in_module(void) { return 1; }'
	ld -r --build-id -o xfs.ko plain.o
	for packer in xz:xz gzip:gz zstd:zst; do
		need_command "${packer%:*}"
		"${packer%:*}" -c xfs.ko >"xfs.ko.${packer#*:}"
		generate kernel_files module="$PWD/xfs.ko.${packer#*:}" module_id="id:$(build_id_of xfs.ko)" >in
		assert_equal "$(perf-dump -F sym in 2>said | tail -n 1)" in_module
		truncate -s 100 "xfs.ko.${packer#*:}"
		assert_equal "$(perf-dump -F sym in 2>said | tail -n 1)" "[unknown]"
	done
}

@test "vmlinux is found in its usual places, if its build id is the recorded one" {
	printf '%s\n' .text '.globl _text' '_text: .skip 16' '.type schedule, %function' 'schedule: .skip 16' >kernel.s
	cc -static -nostdlib -Wl,--build-id,-e,_text -o kernel kernel.s
	generate kernel_files kernel_id="id:$(build_id_of kernel)" offset=20 release=9.9 >in
	generate kernel_files kernel_id=id:0123 offset=20 release=9.9 >other
	for place in boot/vmlinux-9.9 usr/lib/debug/boot/vmlinux-9.9 usr/lib/debug/lib/modules/9.9/vmlinux \
		lib/modules/9.9/build/vmlinux boot/vmlinux; do
		install -D kernel "root/$place"
		assert_equal "$(perf-dump -F sym --symfs root in | xargs)" "schedule [unknown]"
		assert_equal "$(perf-dump -F sym --symfs root other 2>said | xargs)" "[unknown] [unknown]"
		rm -r root
	done
	mv kernel vmlinux
	assert_equal "$(perf-dump -F sym in | xargs)" "schedule [unknown]"
}

@test "the kallsyms in a recording's kcore_dir, or in perf's cache, names the kernel and its modules" {
	mkdir -p recording/kcore_dir
	generate kernel_files kernel_id=id:012345 offset=20 --file >recording/data
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000010 t schedule' $'ffffffffc0000000 t xfs_read\t[xfs]' \
		>recording/kcore_dir/kallsyms
	assert_equal "$(perf-dump -F sym recording | xargs)" "schedule xfs_read"
	mkdir -p "$HOME/.debug/.build-id/01"
	mv recording/kcore_dir "$HOME/.debug/.build-id/01/2345"
	assert_equal "$(perf-dump -F sym recording | xargs)" "schedule xfs_read"
}

@test "the running kernel's names are perf's, from /proc/kallsyms and from the cache alike" {
	need_recorder -e cpu-clock:k
	perf record -q --no-bpf-event -e cpu-clock:k -F 10000 -o in dd if=/dev/zero of=/dev/null count=100000 2>/dev/null
	script in -F ip,sym | cut -d' ' -f2 >expected
	grep -qv unknown expected || skip "the kernel hides its addresses"
	assert_same expected <(perf-dump --sorted -F sym in)
	rm -r "$HOME/.debug"
	assert_same expected <(perf-dump --sorted -F sym in)
}

@test "a pipe, which has no build id for the running kernel, gets perf's cache too" {
	need_recorder -e cpu-clock:k
	record in -e cpu-clock:k -F 10000 dd if=/dev/zero of=/dev/null count=100000 2>/dev/null
	perf-dump -F sym in >expected
	grep -qv unknown expected || skip "the kernel hides its addresses"
	id=$(perf buildid-list -k)
	mkdir -p "$HOME/.debug/.build-id/${id:0:2}/${id:2}"
	sed -E 's/ ([tTW]) ([^_])/ \1 CACHED\2/' /proc/kallsyms >"$HOME/.debug/.build-id/${id:0:2}/${id:2}/kallsyms"
	perf-dump -F sym in | grep -c ^CACHED >/dev/null
}

# shellcheck disable=SC2016
@test "OCaml's names are demangled" {
	library lib.so 'int camlShop__total_81(void) { return 1; } int caml_alloc(void) { return 2; }
		int plus(void) __asm__("camlVec__$2b$2b_7"); int plus(void) { return 3; }'
	local places=()
	for name in camlShop__total_81 caml_alloc 'camlVec__$2b$2b_7'; do
		places+=("$(address_of lib.so "$name")")
	done
	assert_equal "$(names_at lib.so "${places[@]}")" "Shop.total_81 caml_alloc Vec.++_7"
}

@test "a static program's stubs are named after their indirect functions" {
	cc -static -O1 -x c -o app - <<-'C'
		static int fast(void) { return 1; }
		static void *pick_a_variant_for_the_cpu(void) { return fast; }
		static void *pick_another(void) { return fast; }
		static int one(void) __attribute__((ifunc("pick_a_variant_for_the_cpu")));
		static int two(void) __attribute__((ifunc("pick_another")));
		int main(void) { volatile int first = one(); return two() + first; }
	C
	local places=()
	for target in $(objdump -d --disassemble=main app | awk '/\t(call|bl) / { print $(NF - 1) }'); do
		places+=("$(printf %x $((0x$target - 0x400000)))")
	done
	assert_equal "$(names_at app "${places[@]}")" "one@plt two@plt"
}

@test "a 32-bit process does not get the names of our vdso" {
	spread=$(seq -s, 1024 64 8000)
	generate one_map path='[vdso]' release="$(uname -r)" at="$spread" | perf-dump -F sym >names
	grep -q clock_gettime names || skip "this vdso has no clock_gettime"
	generate one_map path='[vdso]' release="$(uname -r)" at="$spread" start=0xf7f00000 >in
	assert_equal "$(perf-dump -F sym in 2>said | sort -u)" "[unknown]"
	grep -q 'the process was a 32-bit one' said
}

@test "a file in another mount namespace is read through its process" {
	need_recorder
	unshare -rm true || skip "there are no mount namespaces for this user"
	mkdir inside
	cc -O1 -x c -o app - <<<'int main(void) { for (;;) ; }'
	unshare -rm sh -c 'mount -t tmpfs none inside && cp app inside/ && exec inside/app' 3>&- &
	sleeper=$!
	wait_until grep -q inside/app "/proc/$sleeper/maps"
	record in -e cpu-clock:u -p "$sleeper" -- sleep 0.2
	assert_equal "$(perf-dump -F sym in | sort -u)" main
}

@test "perf-annotate-names --build-ids reads under --symfs" {
	mkdir -p root/no/such
	library root/no/such/lib.so 'int only(void) { return 1; }'
	generate one_map path=/no/such/lib.so inode=1 >in
	emit out perf-annotate-names --build-ids --symfs root in
	perf-dump out | grep "^BUILD_ID.*$(build_id_of root/no/such/lib.so).* filename=/no/such/lib.so"
	assert_refused 2 "only for --build-ids" perf-annotate-names --symfs root in
}

@test "the symbols that simpleperf and hiperf embed name the samples" {
	for setting in feature=128 old=1 jit=1 feature=132 feature=192; do
		generate device $setting --file >in
		assert_equal "$(perf-dump -F sym in 2>&1 | xargs)" "schedule x::draw [unknown]"
	done
}

@test "-S takes a C++ name with or without its parameters" {
	library lib.so '#define NAMED(name, mangled) int name(void) __asm__(mangled); int name(void) { return __LINE__; }
		NAMED(a, "_ZN1x4drawEPKc")
		NAMED(b, "_ZN1x4drawEPKci")
		NAMED(c, "_ZNK1x4sizeEv")'
	for name in _ZN1x4drawEPKc _ZN1x4drawEPKci _ZNK1x4sizeEv; do
		at+=${at:+,}$PWD/lib.so:$(address_of lib.so $name)
	done
	generate visits at="$at" >in
	assert_equal "$(perf-filter -S x::draw in | perf-dump -F signature)" $'x::draw(char const*)\nx::draw(char const*, int)'
	assert_equal "$(perf-filter -S 'x::draw(char const*)' in | perf-dump -F signature)" 'x::draw(char const*)'
	assert_equal "$(perf-filter -S 'x::draw(char const*, int),x::size() const' in | perf-dump -F sym | xargs)" "x::draw x::size"
}
