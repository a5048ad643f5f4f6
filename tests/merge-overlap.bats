#!/usr/bin/env bats
# A sample that was taken once is written once, however the inputs overlap or were merged before.

load lib/common

rows() {
	perf-dump --sorted -F time,event,pid,tid,period,ip,comm,dso "$1"
}

record_types() {
	perf-dump "$1" | cut -d' ' -f1 | grep -v FINISHED_ | sort | uniq -c
}

@test "merging is associative, and overlap changes nothing" {
	merge-properties
}

@test "pieces that overlap, and the same file twice, give the original" {
	generate tasks samples=1000 cpus=4 events=cpu-clock,page-faults >in
	perf-filter --time 0%-60% in >early
	perf-filter --time 40%-100% in -z -o late
	for inputs in "early late" "in in" "late in early late"; do
		read -ra names <<<"$inputs"
		emit out perf-cat "${names[@]}"
		assert_same <(rows in) <(rows out)
		assert_same <(record_types in | grep -E 'COMM|MMAP|FORK|EXIT') <(record_types out | grep -E 'COMM|MMAP|FORK|EXIT')
	done
}

@test "merging a folder into itself again adds only what is new" {
	mkdir d
	generate tasks host=a wall=1700000000000000000 parts="ip tid time period" >d/a.data
	generate tasks host=a seed=2 first_id=50 start=2000000000000 wall=1700001000000000000 >d/b.data
	generate tasks host=b seed=3 wall=1700000000500000000 kernel=0xffffffff92000000 >d/c.data
	perf-cat d/*.data -o d/all.data
	cp d/all.data first
	for _ in 1 2; do
		perf-cat d/*.data -o d/all.data
		assert_same <(rows first) <(rows d/all.data)
		assert_same <(record_types first) <(record_types d/all.data)
	done
	rm d/c.data
	generate tasks host=c seed=4 wall=1600000000000000000 >d/e.data
	perf-cat d/*.data -o d/all.data
	assert_samples d/all.data 1200
}

@test "real recordings of a daemon keep its pid in any grouping, and perf counts each sample once" {
	need_recorder
	bash -c 'while ((SECONDS < 30)); do :; done' 3>&- &
	daemon=$!
	for run in 1 2 3 4; do
		perf record -q -B --no-bpf-event -e cpu-clock -F 2000 -p "$daemon" -o "$run" sleep 0.1 3>&- &
		recorders+=($!)
	done
	wait "${recorders[@]}"
	kill "$daemon"
	perf-cat 1 2 -o left
	perf-cat 3 4 >right
	emit out perf-cat left right 2 3
	assert_equal "$(perf-dump -F pid out | sort -u)" "$daemon"
	for reader in "${READERS[@]}"; do
		assert_same <(for run in 1 2 3 4; do script "$run" --ns -F comm,tid,time,period,ip,sym,dso; done | sort) \
			<(script out --ns -F comm,tid,time,period,ip,sym,dso | sort)
		assert_equal "$(read_with "$reader" left report --stdio --header 2>&1 | grep -c '^# perf version : [0-9][!-~]*$')" 1
	done
}

@test "the files of perf record --switch-output are one recording" {
	need_recorder
	# Each file's header has the free memory of its own moment, so the program takes more and more.
	perf record -q -B --no-bpf-event -e cpu-clock -F 1000 -o part --switch-output python3 -c '
import os, signal, time
held = []
for _ in range(3):
    held.append(b"x" * 30_000_000)
    os.kill(os.getppid(), signal.SIGUSR2)
    time.sleep(0.1)'
	parts=(part.*)
	((${#parts[@]} >= 3))
	perf-cat "${parts[@]:1}" -o later
	emit out perf-cat "${parts[0]}" later "${parts[1]}"
	for reader in "${READERS[@]}"; do
		assert_same <(for part in part.*; do script "$part" --ns -F comm,pid,time,period,ip,sym,dso; done | sort) \
			<(script out --ns -F comm,pid,time,period,ip,sym,dso | sort)
	done
}

@test "names that follow the samples without a time reach as far back as they did, and no further" {
	need_perf
	generate tasks start=900000000000 pid=700 samples=20 >earlier
	for sweeps in 1 4; do
		generate described_at_the_end sweeps="$sweeps" >late
		emit out perf-cat earlier late
		assert_same <(script earlier -G -F comm,tid,time && script late -F comm,tid,time) <(script out -G -F comm,tid,time)
	done
}

@test "pieces of a hiperf recording, whose names and maps have no times, give the whole" {
	generate hiperf --file >in
	perf-split --by pid -o piece in >/dev/null
	emit out perf-cat piece.* in
	assert_same <(rows in) <(rows out)
	sed 's/Wed Dec  6/Thu Dec  7/' in >another
	emit out perf-cat in another
	assert_samples out 12
}

@test "counters that samples read keep their weights, whichever way the pieces overlap" {
	for inherit in 0 1; do
		generate group inherit="$inherit" >in
		for pair in '--time=0%-60% --time=40%-100%' '--event=cycles --event=instructions' '--tid=100,101 --tid=101,102' \
			'--cpu=0 --cpu=1' '--every=7 --time=+0,'; do
			perf-filter "${pair% *}" in >one
			perf-filter "${pair#* }" in >two
			emit out perf-cat one two
			assert_same <(perf-dump --sorted -F time,event,period,val,ena,run in) <(perf-dump -F time,event,period,val,ena,run out)
		done
	done
	generate thread_reads >in
	emit out perf-cat in in
	assert_equal "$(perf-synth-round --stat-only out | perf-dump -F val | tail -n 1)" 5456
}

@test "pieces that tell again of their threads and maps give the whole" {
	for restated in timed untimed; do
		generate split_by_cpu restated="$restated" >whole
		generate split_by_cpu restated="$restated" cpu=0 >zero
		generate split_by_cpu restated="$restated" cpu=1 >one
		emit "$restated" perf-cat one zero
		assert_same <(rows whole) <(rows "$restated")
	done
	need_perf
	for reader in "${READERS[@]}"; do
		for merged in timed untimed; do
			assert_same <(script whole -F comm,tid,time,event,period,ip,dso) <(script "$merged" -F comm,tid,time,event,period,ip,dso)
		done
	done
}

@test "of two copies of a sample, the one that says more is kept" {
	generate tasks >in
	for option in --strip=cpu --strip=callchain --max-stack=2 --every=5; do
		perf-filter "$option" in >less
		emit out perf-cat less in
		assert_same <(perf-dump --sorted -F time,cpu,period,ips in) <(perf-dump -F time,cpu,period,ips out)
	done
}

@test "samples that only look alike all stay" {
	generate coarse_clock >in
	perf-filter --where 'addr == 1 || addr == 8' in >one
	perf-filter --where 'addr != 1' in >two
	emit out perf-cat one two
	assert_same <(perf-dump -F time,addr in | sort) <(perf-dump -F time,addr out | sort)
	generate coarse_clock flags=exclude_guest >only_samples_timed
	emit out perf-cat only_samples_timed only_samples_timed
	assert_samples out 18
	generate tasks >here
	for other in host=other first_id=50 kernel=0xffffffff92000000 comm=other; do
		emit out perf-cat here <(generate tasks "$other")
		assert_samples out 600
	done
	generate tasks parts="ip tid period" >untimed
	emit out perf-cat untimed untimed
	assert_samples out 600
}

@test "pieces whose events were renamed stay apart, with their pids" {
	generate tasks >in
	perf-filter --time 0%-50% in | perf-annotate-names --prefix before- >one
	perf-filter --time 0%-50% --invert in | perf-annotate-names --prefix after- >two
	emit out perf-cat one two two
	assert_same <(rows one && rows two) <(rows out)
}

@test "a sample that came too late is written once as well" {
	generate at_times times=10,20,30,40,50,60,70,80,15,90,100,110 >late
	generate at_times times=10,15,20,30,40,50,60,70,80,90,100,110 >orderly
	for other in late orderly; do
		perf-cat late "$other" >out
		assert_samples out 12
	done
}

@test "pieces with many maps at their start take no quadratic time" {
	generate many_maps maps=40000 samples=40000 >in
	(ulimit -t 3 && perf-cat in in >out)
	assert_same <(record_types in) <(record_types out | grep -v EVENT_UPDATE)
}

@test "the list of recordings in a stored merge is read" {
	generate merged_before >in
	emit out perf-cat in in
	assert_equal "$(perf-dump -F time,pid out | xargs)" "1000000000000 100 1000000000500 4194404"
}

@test "a group is whole again when its pieces meet, and hides no member while its leader's is missing" {
	need_recorder
	workload faults faults.c
	record in -e '{minor-faults,page-faults}' -c 10 ./faults 2000
	perf-filter -e minor-faults in >leader
	perf-filter -e page-faults in >member
	perf-cat member -o member.data
	tables() {
		read_with "${READERS[0]}" "$1" report --stdio | grep -E '^# (Samples|Event count)'
	}
	emit whole perf-cat member.data leader
	assert_same <(tables in) <(tables whole)
	emit twice perf-cat member member
	assert_same <(tables member) <(tables twice)
}

@test "a recording is known again when it was cut short, or went through perf inject" {
	need_recorder
	perf record -q -B --no-bpf-event -e page-faults -c 1 -o whole true
	perf inject -i whole -o injected
	read -r start size < <(od -An -tu8 -j40 -N16 whole)
	head -c $((start + size - 500)) whole >stump
	perf-cat --salvage stump -o salvaged
	perf-annotate-names --rename '*=page-faults' whole -o named
	perf inject -i whole -o - >piped
	emit out perf-cat whole injected piped
	assert_same <(rows whole) <(rows out)
	record other -e page-faults -c 1 true
	emit expected perf-cat named other
	emit earlier perf-cat salvaged other
	for inputs in "salvaged named other" "named salvaged other" "earlier named"; do
		read -ra names <<<"$inputs"
		emit out perf-cat "${names[@]}"
		assert_same <(rows expected) <(rows out)
	done
}

@test "pieces of one recording that cannot be matched are told of" {
	generate tasks >in
	perf-filter --strip kernel in -o user
	run -0 perf-cat in user -o out
	assert_output --partial "a sample that is in two of them is kept twice"
	run -0 perf-cat in in -o out
	assert_output ''
}

@test "the list that a merge stores keeps its bytes, so that later releases know stored merges" {
	generate tasks seed=1 host=a >a
	generate tasks seed=2 host=b wall=1700000000000000000 >b
	perf-cat a b >out
	run -0 python3 -c 'import zlib; data = open("out", "rb").read(); print(zlib.crc32(data[data.index(b"merged1"):][:192]))'
	assert_output 3361180814
}
