#!/usr/bin/env bats

load lib/common

what_samples_are() {
	for recording; do
		perf-dump -F event,period,comm,dso "$recording" 2>/dev/null
	done | sort
}

@test "the halves of a recording give back the original" {
	generate tasks samples=2000 cpus=4 events=cpu-clock,page-faults >in
	for option in --comms=gc --cpu=1 --event=page-faults '--time=+0.5s,'; do
		perf-filter "$option" in >one
		perf-filter "$option" --invert in -z -o two
		emit out perf-cat one two
		assert_same <(perf-dump --sorted in | grep -E '^(SAMPLE|COMM|MMAP|FORK|EXIT)' | sed 's/ id=[0-9]*//') \
			<(perf-dump out | grep -E '^(SAMPLE|COMM|MMAP|FORK|EXIT)' | sed 's/ id=[0-9]*//')
	done
}

@test "so do those of a live recording and of a group, to perf" {
	need_recorder -g
	workload family family.c
	record live -e page-faults -c 1 -g --sample-cpu ./family
	generate group >group
	for pair in live:--comms=worker-1 group:--tid=101; do
		perf-filter "${pair#*:}" "${pair%:*}" >one
		perf-filter "${pair#*:}" --invert "${pair%:*}" >two
		emit out perf-cat one two
		for reader in "${READERS[@]}"; do
			assert_same <(read_with "$reader" "${pair%:*}" script --no-inline) <(read_with "$reader" out script --no-inline)
		done
	done
}

@test "separate runs give the sum of their reports, whatever their layouts" {
	need_recorder -g
	workload family family.c
	record one -e page-faults -c 1 ./family
	perf record -q --no-bpf-event -e page-faults -c 3 -g -d -o two ./family
	record three -e minor-faults,page-faults --sample-cpu -z ./family
	emit pipe perf-cat one two three
	perf-cat three two one -o file
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_same <(for part in one two three; do report_totals "$part"; done |
				awk '{ sums[$1] += $2 } END { for (event in sums) print event, sums[event] }' | sort) <(report_totals "$recording")
			assert_same <(for part in one two three; do script "$part" -G -F comm,tid,time,period,event,ip,sym,dso; done | sort) \
				<(script "$recording" -G -F comm,tid,time,period,event,ip,sym,dso | sort)
		done
	done
}

@test "other hosts get new pids where pids collide" {
	generate tasks seed=1 host=a >a
	generate tasks seed=2 host=b comm=other parts="ip tid time" >b
	generate tasks seed=3 host=c pid=5000 >c
	emit out perf-cat a b c
	assert_same <(what_samples_are a b c) <(what_samples_are out)
	assert_equal "$(perf-dump -F tid out | sort -u | wc -l)" "$(for part in a b c; do perf-dump -F tid "$part" | sort -u; done | wc -l)"
	perf-dump -F pid out | grep -cx 5000
	perf-dump -F time out | sort -c -n
	need_perf
	assert_same <(for part in a b c; do script "$part" -G -F comm,time,ip,dso; done | sort) <(script out -G -F comm,time,ip,dso | sort)
}

@test "one boot keeps its pids, and a later run's names do not reach back" {
	generate tasks samples=20 >earlier
	generate tasks samples=20 comm=renamed first_id=50 start=2000000000000 >later
	emit out perf-cat later earlier
	assert_same <(cat <(perf-dump -F pid,comm,dso earlier) <(perf-dump -F pid,comm,dso later)) <(perf-dump -F pid,comm,dso out)
}

@test "the pids inside tracepoints change with the rest" {
	emit out perf-cat <(generate tracepoint host=a) <(generate tracepoint host=b)
	assert_equal "$(perf-dump -F tid,raw.prev_pid,raw.common_pid out | awk '$1 == $2 && $1 == $3' | sort -u | wc -l)" 20
}

@test "hosts that all have clock data are aligned by it" {
	generate tasks samples=50 host=a wall=1700000000020000000 >a
	generate tasks samples=50 seed=2 host=b start=5000000 wall=1700000000000000000 >b
	emit out perf-cat a b
	assert_same <(cat <(perf-dump -F realtime a) <(perf-dump -F realtime b) | sort) <(perf-dump -F realtime out)
	emit out perf-cat a <(generate tasks host=c)
	assert_refused 1 "no clock data" perf-dump -F realtime out
}

@test "another boot's kernel, modules and generated code keep their meaning" {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 t schedule' 'ffffffff81000200 T _etext' >symbols
	generate kernel_code >a
	generate kernel_code host=b base=0xffffffff92000000 module=0xffffffffc0002000 other=btrfs >b
	emit out perf-cat a b
	assert_same <(what_samples_are a b) <(what_samples_are out)
	assert_equal "$(perf-dump --kallsyms symbols -F sym,callchain out | grep -c $'schedule\tschedule')" 2
	need_perf
	for reader in "${READERS[@]}"; do
		assert_same <(for part in a b; do script "$part" --kallsyms symbols -G -F ip,sym,dso; done | cut -d' ' -f2- | sort) \
			<(script out --kallsyms symbols -G -F ip,sym,dso | cut -d' ' -f2- | sort)
	done
}

@test "stat streams add up, round by round" {
	need_perf
	emit out perf-cat <(generate stat rounds=2 cpus=1) <(generate stat rounds=3 cpus=1 names=cycles,cache-references)
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out | grep -v counted | cut -d' ' -f2- | xargs)" \
			"2000 cycles 2000 instructions 2000 cache-references 4000 cycles 4000 instructions 4000 cache-references 3000 cycles 6000 cache-references"
	done
}

@test "what cannot be merged is refused, with the way out" {
	generate tasks >here
	generate tasks release=5.4.0 >older
	assert_refused 1 "different kernels (builds of '6.1.0-test' and '5.4.0')" perf-cat here older
	assert_regex "$stderr" "perf-filter --strip kernel"
	emit out perf-cat <(perf-filter --strip kernel here) <(perf-filter --strip kernel older)
	assert_refused 1 "different architectures (x86_64 and aarch64)" perf-cat here <(generate tasks arch=aarch64)
	assert_refused 1 "sched:sched_switch clashes" perf-cat <(generate tracepoint) <(generate tracepoint field=other)
	assert_refused 1 "sched:sched_switch clashes" perf-cat <(generate tracepoint) <(generate tracepoint number=301)
	assert_refused 1 "perf inject --itrace" perf-cat here <(generate hardware_trace)
	assert_refused 1 "different thread or CPU maps" perf-cat <(generate stat cpus=1) <(generate stat cpus=2)
	assert_refused 1 "perf-synth-round -I" perf-cat <(generate stat) <(generate stat interval=50)
	assert_refused 1 "cannot be merged with samples" perf-cat here <(generate stat)
	generate kernel_code build_id=one >one
	generate kernel_code build_id=two host=b >two
	assert_refused 1 "different builds of /no/such/app" perf-cat one two
	[[ ! -s refused.out ]]
	emit out perf-cat one <(perf-annotate-names --path /no/such/app=/no/such/app-2 two)
}

@test "a damaged or empty input is named, and the rest is merged" {
	generate tasks >whole
	generate tasks host=b | head -c -3 >short
	assert_refused 1 "short: offset" perf-cat whole short /dev/null
	assert_regex "$stderr" "/dev/null: offset 0: the input is empty"
	assert_unfinished refused.out
	assert_samples refused.out 600
}

@test "one writer may fill its FIFOs in any order" {
	flood 200000 >large
	mkfifo one two
	{ cat large >two && cat large >one; } 3>&- &
	timeout 60 perf-cat one two >out
	assert_samples out 200000
}

@test "500 inputs" {
	generate tasks samples=10 host=host-000 >template
	for number in $(seq 100 599); do
		sed "s/host-000/host-$number/" template >"part-$number"
	done
	(ulimit -Sn 256 && perf-cat part-* -o out)
	perf-dump --check out
	assert_same <(what_samples_are template | uniq -c | awk '{ $1 *= 500; print }') <(what_samples_are out | uniq -c | awk '{ $1 = $1; print }')
}
