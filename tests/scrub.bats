#!/usr/bin/env bats

load lib/common

# Every string that may stay, as perf-scrub(1) lists them.
PUBLIC='^(PERFILE2|Dtracing0\.5|scrubbed|/scrubbed/binary|thread|event|module|ksymbol|//anon|kernel\.kallsyms|_s?text|anon_group|x86_64|aarch64|Joules)$'

refute_bytes() {
	python3 -c 'import sys; data = open(sys.argv[1], "rb").read()
assert len(data) > 100
found = [word for word in sys.argv[2:] if (bytes.fromhex(word[2:])[::-1] if word[:2] == "0x" else word.encode()) in data]
sys.exit(f"found: {found}" if found else 0)' "$@"
}

# The rows of perf report with each name replaced by its weight, since only that tells them apart.
shape() {
	read_with "$reader" "$1" report --stdio --no-children --no-branch-stack --no-group --itrace=e -g none -F sample,period,"$2" 2>/dev/null |
		awk '/^ +[0-9]/ { print $1, $2 }' | sort
}

@test "no secret is left, wherever it was planted" {
	for mode in "" --file --big-endian "--zstd 1"; do
		# shellcheck disable=SC2086
		generate secrets $mode >in
		perf-scrub in >pipe
		perf-scrub in -o file
		for out in pipe file; do
			perf-dump --check $out
			assert_samples $out 5
			refute_bytes $out SeCr CrEt rCeS vendor 0x55aa55aa 0x7faa55aa 0xffffffffab60 0xffffffffc0aa 0xffffffffc0bb
		done
	done
}

@test "addresses keep their offsets within each binary, and perf sees the same binaries" {
	need_perf
	generate secrets | perf-scrub -o out
	for reader in "${READERS[@]}"; do
		run -0 script out -F ip,dso
		# One perf prints addresses, and another offsets.
		assert_equal "$(grep -m1 -A6 ksymbol <<<"$output" | sed -E 's/^[0-9a-f]*([0-9a-f]{4}) /\1 /; s/^0*//' | xargs)" \
			"4 (ksymbol1) 20 ([module1]) 1234 ([kernel.kallsyms]) 10 ([vdso]) 1010 (/tmp/perf-100.map) 1040 (/scrubbed/binary2) 3123 (/scrubbed/binary1)"
	done
}

@test "samples keep their binary where its map does not say that it is code" {
	generate code_without_protection | perf-scrub -o out
	refute_bytes out SeCr
	assert_equal "$(perf-dump -F dso out | xargs)" '[kernel.kallsyms] [module1] /scrubbed/binary1 /scrubbed/binary2'
	need_perf
	for reader in "${READERS[@]}"; do
		run -0 read_with "$reader" out report --stdio -s dso
		refute_output --regexp 'unknown|Warning'
	done
}

@test "small numbers stay in the usual tracepoints, and nothing in others" {
	generate secrets | perf-scrub >out
	run -0 perf-dump -F event,raw.prev_pid,raw.next_pid,raw.prev_state,raw.prev_comm out
	assert_equal "$(tail -n 2 <<<"$output" | xargs)" 'sched:sched_switch 100 101 0 event3 - - - -'
}

@test "times that are dates no longer are, and keep their distances" {
	generate secrets start=1700000000000000000 | perf-scrub >out
	assert_equal "$(perf-dump -F time out | xargs)" "$(seq 100000000000100 100000000000104 | xargs)"
	refute_match 'time=1700' <(perf-dump out)
}

@test "--keep leaves paths with their build ids, and thread names; --map lists the rest in private" {
	generate secrets --file >in
	install -m 644 /dev/null names
	run -0 --separate-stderr perf-scrub --keep 'libvendor.*' --keep 'vendor-*' --map names in -o out
	assert_regex "$stderr" 'these remain: /opt/libvendor.so, vendor-io'
	refute_bytes out SeCr
	grep -F "vendor's own build" out
	assert_equal "$(perf-dump -F comm out | sort -u | xargs)" 'thread1 vendor-io'
	assert_equal "$(stat -c %a names)" 600
	grep -Fx $'/scrubbed/binary1\t/SeCrEt/app' names
	grep -Fx $'thread1\tSeCrEt' names
	refute_match vendor names
}

@test "the notes name a kernel that is kept, and each glob that keeps nothing" {
	generate secrets --file >in
	run -0 --separate-stderr perf-scrub --keep '[kernel.kallsyms]' --keep 'libvendor.so,app' in -o out
	assert_regex "$stderr" "these remain: \[kernel.kallsyms\].perf-scrub: --keep 'libvendor.so,app' matched nothing$"
}

@test "the map takes the place of no recording" {
	generate secrets --file >in
	cp in original
	assert_refused 1 "is the input or the output" perf-scrub --map in in -o out
	assert_refused 1 "is the input or the output" perf-scrub --map ./new in -o new
	assert_refused 1 "is the input or the output" perf-scrub --map /dev/stdout in
	cmp in original
	assert_samples new 5
}

@test "a live recording loses its environment, arguments and paths, and a kept binary still resolves" {
	need_recorder -m 2048 -e sched:sched_process_exec -g
	mkdir SeCrEt
	workload SeCrEt/SeCrEt faults.c -O2 -fomit-frame-pointer
	ln SeCrEt/SeCrEt app
	for program in SeCrEt/SeCrEt ./app; do
		KEY=SeCrEt record in -e page-faults/period=16/u,sched:sched_process_exec -m 2048 -d --call-graph dwarf \
			env DEPLOY_KEY=SeCrEt $program 2048 20000
		perf-scrub --keep "$PWD/app" in -o out
		refute_bytes out SeCr "$(uname -r)" libc.so
	done
	perf-cat in -o file
	for reader in "${READERS[@]}"; do
		assert_same <(script file -G -F event,ip,sym | grep -o touch_pages | uniq -c) <(script out -G -F event,ip,sym | grep -o touch_pages | uniq -c)
	done
	assert_same <(perf-fold --no-inline -e 'page-faults*' in | grep -o ';main;.*touch_pages .*') \
		<(perf-fold --no-inline -e 'page-faults*' out | grep -o ';main;.*touch_pages .*')
}

@test "a stack that leads through a missing binary keeps the frames up to there" {
	need_recorder -m 2048
	workload app faults.c -O2 -fomit-frame-pointer
	record in -e page-faults/period=16/u -m 2048 --call-graph dwarf ./app 2048 20000
	mkdir -p "root$PWD"
	cp app "root$PWD"
	run -0 --separate-stderr perf-scrub --symfs root --keep app in -o out
	assert_regex "$stderr" 'call chains end early: cannot unwind through .*libc'
	perf-fold --no-inline out | grep ';main;.*touch_pages'
}

@test "perf report has the same samples, weights and shape" {
	need_perf
	for scenario in "tasks seed=1" "tasks seed=2 events=cpu-clock,page-faults dummy=1" group kernel_code deferred; do
		# shellcheck disable=SC2086
		generate $scenario | perf-cat --compat -o in
		perf-scrub in -o out
		for reader in "${READERS[@]}"; do
			assert_same <(shape in comm,dso) <(shape out comm,dso)
		done
	done
	generate stat >in
	assert_same <(stat_rows "${READERS[0]}" in) <(perf-scrub in >out && stat_rows "${READERS[0]}" out)
}

@test "on the corpus, perf report keeps its shape and no other string is left" {
	need_time
	need_corpus
	need_perf
	reader=${READERS[-1]}
	while read -r name samples; do
		perf-cat --salvage --compat "$PERF_CORPUS/$name" -o in 2>/dev/null
		perf-scrub in -o out 2>notes
		perf-dump --check out
		((samples == 0)) || assert_same <(shape in comm,dso) <(shape out comm,dso) || fail "$name differs"
		# Names of events and tracepoints are the same words that this project's source has.
		comm -12 <(grep -aoE '[A-Za-z_/.][A-Za-z0-9_/.]{5,}' in | sort -u) <(grep -aoE '[A-Za-z_/.][A-Za-z0-9_/.]{5,}' out | sort -u) |
			grep -vE "$PUBLIC" | grep -E '[a-z]{5}' >shared || true
		while read -r word; do
			grep -qF -- "$word" "$SOURCE"/src/rewrite/scrub/*.c "$SOURCE"/src/format/{event_name,tracing_data}.c || fail "$name keeps '$word'"
		done <shared
	done < <(corpus)
}
