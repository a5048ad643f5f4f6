#!/usr/bin/env bats
# Files from simpleperf, hiperf, perf sched stats and perf inject.

load lib/common

# assert_perf_reads RECORDING SAMPLES: as a file and as a pipe, by every perf.
assert_perf_reads() {
	perf-cat "$1" -o file
	perf-dump --check file
	emit pipe perf-cat "$1"
	for reader in "${READERS[@]}"; do
		for recording in file pipe; do
			read_with "$reader" "$recording" report --stdio --no-children -g none -n -s comm >report 2>/dev/null
			assert_equal "$(awk '/^ +[0-9.]+%/ { sum += $2 } END { print sum }' report)" "$2"
		done
	done
}

@test "simpleperf's files give all their samples, in each of their forms" {
	generate simpleperf --expect >expected
	for form in "hidden=1 init_map=1" "tracing=old kallsyms=3000 split=0" tracing=none anonymous=1 \
		"init_map=1 kallsyms=3000 zstd=1"; do
		read -ra words <<<"$form"
		generate simpleperf "${words[@]}" --file >in
		assert_same expected <(perf-dump -F event,comm,dso in)
		assert_same expected <(perf-dump --salvage -F event,comm,dso < <(cat in))
	done
}

@test "perf reports on simpleperf's files once they have passed through" {
	need_perf
	for form in tracing=none hidden=1; do
		generate simpleperf "$form" --file >in
		assert_perf_reads in 20
	done
	assert_equal "$(script pipe | grep -c 'sched:sched_switch: prev_comm=app prev_pid=100')" 10
	refute_match 'last.ko' <(perf-dump pipe)
	assert_refused 1 "perf gives up at another recorder's own records" perf-dump --check in
}

@test "what has no place in perf's format is named" {
	generate simpleperf hidden=1 --file >in
	perf-cat in 2>said >out
	for told in "20 CALLCHAIN records" "1 UNWINDING_RESULT record" "1 DEBUG record" "maps of 2 kernel modules" \
		"(SIMPLEPERF_META_INFO, SIMPLEPERF_FILE)"; do
		grep -F "$told" said
	done
	assert_equal "$(wc -l <said)" 5
}

@test "a small module at address 0 stays, where the kernel's addresses are known" {
	generate module_at_zero >in
	perf-cat in | cmp - in
}

@test "the symbols in simpleperf's records become its feature, and stay in a copy of that" {
	for form in split=0 zstd=1 anonymous=1; do
		generate simpleperf kallsyms=3000 "$form" --file >in
		perf-cat in -o copy
		file-feature copy 128 --symbols >symbols
		assert_equal "$(wc -l <symbols)" 3002
		grep -Fx '[kernel.kallsyms] 0xffffffff81000100 0x100 kernel_function_1' symbols
		grep -E ' 0xffffffffc0000000 .* in_module$' symbols
		grep -Fx '/no/such/app 0x1008 0x20 main' symbols
	done
	perf-filter --strip cpu --compat copy -o second
	assert_same symbols <(file-feature second 128 --symbols)

	generate simpleperf file2=1 --file | perf-cat -o copy
	file-feature copy 132 --symbols | grep -Fx '[kernel.kallsyms] 0xffffffff81000100 0x100 kernel_function_1'
	file-feature copy 132 | grep -aF /old
}

@test "a merge keeps the embedded symbols of each input" {
	generate simpleperf kallsyms=3 --file >a
	generate simpleperf kallsyms=5 --file >b
	perf-cat a b -o merged
	file-feature merged 128 --symbols >symbols
	assert_equal "$(grep -c 'kernel_function_[04]$' symbols)" 3
}

@test "hiperf's samples get their call chains back, in perf's layout" {
	generate hiperf --file | perf-dump -F time,stack_size,dso >plain
	generate hiperf --expect >expected
	for form in server_pids=1 "dedup=1 trailers=1" "server_pids=1 dedup=1"; do
		read -ra words <<<"$form"
		generate hiperf "${words[@]}" --file >in
		perf-cat in -o copy
		for recording in in copy; do
			assert_same expected <(perf-dump -F tid,comm,ips "$recording")
		done
		assert_same plain <(perf-dump -F time,stack_size,dso copy)
	done
	run -0 perf-dump copy
	assert_line --partial 'arguments=[hiperf record -s dwarf -d 1]'
	assert_line --partial 'available=4 online=4'
	assert_line --partial HIPERF_SYMBOLS
	refute_line --partial addr=0xffffffffffffffff
	need_perf
	assert_perf_reads in 6
}

@test "a stack table that runs in a circle fills one record at most" {
	generate hiperf dedup=1 loop=1 --file >in
	emit out perf-cat in
	assert_samples out 6
}

@test "a file without events, from perf sched stats, keeps its records" {
	generate sched_stats --file >in
	perf-cat in -o copy
	for recording in in copy <(perf-cat in); do
		assert_equal "$(perf-dump "$recording" | grep -c '^SCHEDSTAT_CPU')" 2
	done
}

@test "a malformed feature or build-id table costs a note" {
	generate every_type --file >in
	python3 - <<-'END'
		data = open("in", "rb").read()
		entry = data.rindex(bytes(range(20))) - 12
		open("table", "wb").write(data[:entry + 6] + bytes(2) + data[entry + 8:])
		host = data.rindex(b"test-host")
		open("host", "wb").write(data[:host - 4] + b"\xff" + data[host - 3:])
	END
	for case in "table:build-id table" "host:feature HOSTNAME"; do
		assert_refused 0 "left out the ${case#*:}" perf-cat "${case%:*}"
		perf-dump --check refused.out
		assert_samples refused.out "$(samples_in in)"
	done
}

@test "real files of other recorders go through every tool" {
	need_time
	need_corpus
	need_perf
	while read -r name count _; do
		file=$PERF_CORPUS/other-recorders/$name
		assert_perf_reads "$file" "$count"
		perf-annotate-names "$file" | perf-synth-clock --start @1 | perf-synth-round | perf-filter --comms '*' >out
		assert_samples out "$count"
		perf-fold -e '#0' "$file" >folded
		[[ -s folded ]]
		for number in 128 132 192; do
			! file-feature "$file" "$number" >symbols 2>/dev/null || break
		done
		file-feature file "$number" | cmp - symbols
	done < <(tail -n +2 "$PERF_CORPUS/other-recorders/manifest.tsv")
}
