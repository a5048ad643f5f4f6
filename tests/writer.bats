#!/usr/bin/env bats
# -o, --format, -z and --compat, which every tool that writes a recording has.

load lib/common

header_size() {
	echo $(($(od -An -tu8 -j8 -N8 "$1")))
}

@test "-o makes a private file, and may name the input" {
	generate tasks | perf-cat -o data
	perf-filter -C 0 data -o data
	assert_equal "$(stat -c %a data) $(header_size data) $(ls -A)" "600 104 data"
	assert_same <(generate tasks --expect | awk -F'\t' '$5 == 0 { print $1 }') <(perf-dump --sorted -F time data)
}

@test "--format overrides, also where the output cannot seek" {
	generate tasks >in
	perf-cat --format pipe in -o pipe
	cmp pipe in
	perf-cat in -o file
	perf-cat --format file in | cmp - file
}

@test "a FIFO and a device are written to, and a link is followed" {
	generate tasks >in
	mkfifo fifo
	perf-cat in -o fifo 3>&- &
	cmp fifo in
	perf-cat in -o /dev/null
	touch target
	ln -s target link
	perf-cat in -o link
	[[ -p fifo && -c /dev/null && -L link ]]
	assert_samples target 300
}

@test "a damaged input is not replaced, nor is any input by text or by appending" {
	generate tasks | head -c 9000 >data
	cp data copy
	assert_refused 1 "data is left as it was" perf-cat data -o data
	assert_refused 1 "data is left as it was" bash -c 'perf-cat -o data <data'
	assert_refused 2 "would be replaced by text" perf-fold data -o data
	assert_refused 2 "the output is the input" bash -c 'perf-cat data >>data'
	cmp data copy
	assert_refused 1 "truncated" perf-cat data -o other
	perf-dump --check other
}

@test "a full disk or a refusal leaves the old file untouched" {
	flood 100000 >in
	echo old >out
	assert_refused 1 "out: File too large" bash -c 'ulimit -f 100; perf-cat in -o out'
	assert_refused 1 "no event matches" perf-filter -e nothing in -o out
	assert_equal "$(cat out)" old
}

@test "a recording without records is a finished file" {
	generate no_records | perf-cat -o out
	assert_equal "$(header_size out) $(perf-dump out | grep -c '^ATTR')" "104 1"
	# The data is one FINISHED_ROUND, since a size of 0 would say that the recorder was killed.
	assert_equal $(($(od -An -tu8 -j48 -N8 out))) 8
	perf-dump --check out
}

@test "perf reads what -z writes, even of samples that do not compress" {
	need_perf
	generate tasks samples=3000 parts="ip tid time id cpu period raw stack" >in
	for level in "" 19; do
		perf-cat -z"$level" in >pipe
		perf-cat -z"$level" in -o file
		(($(wc -c <pipe) < $(wc -c <in)))
		perf-cat pipe | cmp - in
		for reader in "${READERS[@]}"; do
			for recording in pipe file; do
				assert_same <(read_with "$reader" in script -F tid,time,ip) <(read_with "$reader" "$recording" script -F tid,time,ip)
			done
		done
	done
}

@test "perf reads -z output that is several zstd frames long" {
	need_perf
	flood 70000 >in
	perf-cat -z in >pipe
	perf-cat -z in -o file
	(($(grep -oaP '\x28\xb5\x2f\xfd' pipe | wc -l) >= 3))
	perf-cat pipe | cmp - in
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_same <(read_with "$reader" in script -G -F tid,time --ns) \
				<(read_with "$reader" "$recording" script -G -F tid,time --ns)
		done
	done
}

@test "-z0 is no compression" {
	generate tasks >in
	perf-cat -z -z0 in | cmp - in
}

@test "what fails on pipe data works on our file" {
	need_recorder -e sched:sched_switch
	workload family family.c
	record pipe -k mono -e sched:sched_switch,sched:sched_wakeup,sched:sched_process_fork -e page-faults/period=1/ ./family
	perf-annotate-names --build-ids pipe -o file
	for reader in "${READERS[@]}"; do
		run -0 "$reader" sched timehist -i file
		assert_output --partial "wait time"
		run -0 "$reader" diff file file
		assert_output --partial fault_here
		run -0 "$reader" buildid-list -i file
		assert_line --regexp "^[0-9a-f]{40} $PWD/family$"
		run -0 "$reader" report --stdio --time 10%/1 -i file
		assert_output --partial "time slices: 10%/1"
		"$reader" data convert --force --to-json out.json -i file
		assert_equal "$(grep -c '"timestamp"' out.json)" "$(samples_in pipe)"
		run -0 "$reader" script -F tod,tid -i file
		assert_line --regexp "$(date +%Y)-"
	done
}

@test "perf stat report reads our file" {
	need_perf
	generate stat rounds=1 interval=0 | perf-cat -o file
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" file)" $'2001 cycles\n4001 instructions'
	done
}

@test "file to pipe to file loses nothing that perf shows" {
	need_recorder -g
	workload family family.c
	perf record -q --no-bpf-event -k mono -g -e '{page-faults,cpu-clock}' -o original ./family
	perf-cat original | perf-cat -o copy
	shown() {
		perf report --header -I --stdio -i "$1" | grep -vE '^# (captured on|data offset|data size|feat offset|missing features)'
		perf buildid-list -i "$1"
		perf evlist -v -i "$1"
	}
	assert_same <(shown original) <(shown copy)
}

@test "the time range of a file is that of the samples that are left" {
	generate tasks --file | perf-filter --time +100ms,+200ms -o out
	range=$(perf-dump --sorted -F time out | sed -n '1s/^/first=/p; $s/^/last=/p' | paste -sd' ')
	perf-dump out | grep -F "SAMPLE_TIME $range"
}

@test "--compat drops what perf 6.1 does not know, says so, and keeps every sample" {
	generate future >in
	perf-cat --compat in >pipe 2>said
	perf-cat --compat in -o file
	for dropped in "attr fields of cycles" "feature 33 (E_MACHINE)" "feature 40" "type 84 (BPF_METADATA)" "type 85" "type 200"; do
		grep -F "$dropped" said
	done
	assert_equal "$(perf-dump -F branches,weight pipe | paste -sd' ')" $'2\t40 2\t41 2\t42 2\t43 2\t44'
	need_perf
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			perf-dump --check "$recording"
			run -0 read_with "$reader" "$recording" report --stdio --no-branch-stack
			assert_line "# Samples: 5  of event 'cycles'"
		done
	done
}

@test "--compat folds deferred call chains into their samples, in valid rounds" {
	emit out perf-cat --compat <(generate deferred)
	assert_same <(generate deferred --expect) <(perf-dump --sorted -F time,tid,ips out)
	refute_match CALLCHAIN_DEFERRED <(perf-dump out)
	need_perf
	assert_equal "$(script out -F ip | grep -cE '^(400)?100 ')" 43
}

@test "--compat quiets perf 6.1 about a later stat configuration" {
	run -0 perf-dump <(generate stat cache_level=1 | perf-cat --compat)
	assert_line 'STAT_CONFIG terms=[{tag=0 value=1} {tag=1 value=100} {tag=2 value=1}]'
}

@test "a perf stat file with a tracepoint, which perf cannot read, is told and made readable" {
	need_recorder -e sched:sched_process_exec
	perf stat record -e sched:sched_process_exec -o in sh -c 'exec true' 2>/dev/null
	assert_refused 1 "tracing data is missing" perf-dump --check in
	emit pipe perf-cat in
	perf-cat pipe -o file
	perf-cat in in -o twice
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" pipe)" "2 sched:sched_process_exec"
		assert_equal "$(stat_rows "$reader" file)" "2 sched:sched_process_exec"
		assert_equal "$(stat_rows "$reader" twice)" "4 sched:sched_process_exec"
	done
}
