#!/usr/bin/env bats

load lib/common

# selects AWK-CONDITION OPTION...: the options keep just the rows of `expected` that meet it.
selects() {
	emit kept perf-filter "${@:2}" in 2>/dev/null
	emit rest perf-filter "${@:2}" --invert in 2>/dev/null
	assert_same <(awk -F'\t' "$1" expected) <(perf-dump -F "$TASK_FIELDS" kept 2>/dev/null)
	assert_same <(awk -F'\t' "!($1)" expected) <(perf-dump -F "$TASK_FIELDS" rest 2>/dev/null)
}

make_tasks() {
	local settings=(tasks samples=1500 cpus=4 "events=cpu-clock,page-faults" wall=1700000000000000000)
	generate "${settings[@]}" >in
	generate "${settings[@]}" --expect >expected
}

period_total() {
	perf-dump -F period "$1" | awk '{ sum += $1 } END { print sum }'
}

@test "each selector, and its inverse" {
	make_tasks
	selects '$3 == 100' --pid 100
	selects '$4 == 101 || $4 == 104' --tid '101, 104'
	selects '$5 != 1' -C 0,2-3
	selects '$7 ~ /^worker/ || $7 == "io thread"' -c 'worker*,io thread'
	selects '$8 == "/no/lib1.so" || $8 == "/no/lib2.so" || $8 ~ /kernel/' --dsos 'lib1.so,/no/lib2.so,[kernel.kallsyms]'
	selects '$2 == "page-faults"' -e 'page*'
	selects '$2 == "cpu-clock" && $5 == 0 && $7 == "gc"' -e '#0' -C 0 -c gc
}

@test "--time takes seconds, offsets, dates, percentages and several spans" {
	make_tasks
	first=$(head -n 1 expected | cut -f1)
	last=$(tail -n 1 expected | cut -f1)
	tenth=$(sed -n 10p expected | cut -f1)
	selects "\$1 <= $tenth" --time ",${tenth:0:4}.${tenth:4}"
	selects "\$1 >= $tenth" --time "${tenth:0:4}.${tenth:4},"
	selects '$1 <= 1000100000000 || $1 >= 1001000000000' --time '1000,1000.1 1001,'
	selects "\$1 >= $first + 100000000 && \$1 <= $first + 1000000000" --time +100ms,+1s
	selects '$1 >= 1000500000000 && $1 <= 1001000000000' --time '2023-11-14 22:13:20.5,2023-11-14T23:13:21+01:00'
	selects '$1 >= 1000500000000' --time @1700000000.5,
	selects "\$1 >= $first + ($last - $first) / 10 && \$1 < $first + ($last - $first) / 5" --time 10%/2
	selects "\$1 >= $first + ($last - $first) / 2" --time 50%-100%
	perf-filter --time +100ms,+1s <(cat in) | cmp - <(perf-filter --time +100ms,+1s in)
	assert_refused 1 "needs a file" perf-filter --time 10%/2 <(cat in)
	assert_refused 1 "needs clock data" perf-filter --time 2023-11-14, <(generate tasks)
	assert_refused 2 "ends before it starts" perf-filter --time 5,4 in
	assert_refused 2 "is not a time" perf-filter --time 1,soon in
}

@test "a list in a file is the same with CRLF, a byte-order mark, blank lines or spaces" {
	make_tasks
	printf '\xef\xbb\xbf gc \r\n\r\n\tio thread\r\n' >names
	selects '$7 == "gc" || $7 == "io thread" || $7 == "app"' -c file://names,app
	printf '101\n\n1o2\n' >numbers
	assert_refused 2 "numbers:3: '1o2' is not a whole number" perf-filter --tid file://numbers in
	assert_refused 2 "the list is empty" perf-filter -c file:///dev/null in
}

@test "each option that perf has too gives what perf script gives" {
	need_recorder -g
	workload family family.c
	perf record -q -B --no-bpf-event -o in -e page-faults -c 1 -g -T --sample-cpu ./family
	read -r pid tid time < <(script in --ns -G -F pid,tid,time | sed -n '900{ s|/| |; s/://; p }')
	libc=$(grep -m1 /libc <(perf-dump -F dso in))
	address=$(perf-dump -F sym,ip in | awk '$1 == "fault_here" { print $2 }' | sed -n 1p)
	for option in "--pid=$pid" "--tid=$tid" "--cpu=$(perf-dump -F cpu in | sed -n 1p)" --comms=worker-1,execed,family \
		--dsos=family "--dsos=$libc" --symbols=fault_here "--symbols=$address" "--time=$time," "--time=,$time"; do
		emit out perf-filter "$option" --format file in
		for reader in "${READERS[@]}"; do
			assert_same <(read_with "$reader" in script --no-inline "$option") <(read_with "$reader" out script --no-inline)
		done
	done
}

@test "--where reads call chains, tracepoint fields, dates and IPC" {
	make_tasks
	selects '$8 !~ /kernel/ && $6 * 2 > 5000' --where '!kernel' --where 'period * 2 > 5000'
	selects '$1 > 1001000000000' --where 'realtime > "2023-11-14T22:13:21Z"'
	run -0 perf-dump -F tid <(generate tracepoint | perf-filter --where 'raw.prev_pid in (101, 102) || raw.prev_prio < -8 && raw.reason == "idle"')
	assert_output $'101\n102\n109'
	assert_same <(generate group --expect | awk '$5 < $4 { print $1 }') <(generate group | perf-filter --where 'ipc < 1' | perf-dump -F time)
	need_recorder -g
	workload family family.c
	record in -e page-faults -c 1 -g ./family
	emit out perf-filter --where 'callchain has "wor?" && sym == "fault_here" && comm ~ "worker*"' in
	assert_samples out 400
}

@test "a comparison with a field that an event lacks is false" {
	generate tracepoint >in
	assert_samples <(perf-filter --where 'raw.prev_pid != 0' in) 10
	assert_samples <(perf-filter --where '!(raw.prev_pid > 0)' in) 1
	assert_refused 1 "have no 'addr'" perf-filter --where 'addr > 0' in
}

@test "a bad expression is shown with its position" {
	assert_refused 2 $'at position 12: unknown field \'cmm\'' perf-filter --where 'pid > 1 && cmm == "x"'
	assert_regex "$stderr" $'\n  pid > 1 && cmm == "x"\n {13}\\^\n'
	assert_refused 2 "at position 5: write == to compare" perf-filter --where 'pid = 1'
	assert_refused 2 "at position 9: expected ')'" perf-filter --where '(pid > 1'
	assert_refused 2 "at position 6: text cannot be compared with a number" perf-filter --where 'comm < 1'
	assert_refused 2 "at position 11: this field is a list" perf-filter --where 'callchain == "x"'
	assert_refused 2 "does not fit in 64 bits" perf-filter --where 'ip == 18446744073709551616'
	assert_refused 2 "do not chain" perf-filter --where '1 < pid < 5'
	assert_refused 2 "levels deep, which is the limit" perf-filter --where "$(printf '(%.0s' {1..20000})"
	assert_refused 2 "levels deep, which is the limit" perf-filter --where "$(printf 'pid+%.0s' {1..20000})1"
}

@test "a group's kept samples weigh what they did, and its halves add up" {
	for inherit in 0 1; do
		generate group inherit="$inherit" >in
		emit out perf-filter --tid 101 in
		assert_same <(generate group --expect | awk '$2 == 101') <(perf-dump -F time,tid,cpu,cyc_cnt,insn_cnt out)
	done
	need_perf
	generate group >in
	emit kept perf-filter -e instructions --tid 101 in
	emit rest perf-filter -e instructions --tid 101 --invert in
	for reader in "${READERS[@]}"; do
		assert_same <(script in --ns -F tid,time,period,event | grep '^101 .*instructions') <(script kept --ns -F tid,time,period,event)
		assert_same <(script in --ns -F tid,time,period,event | grep -v '^101 .*instructions') <(script rest --ns -F tid,time,period,event)
	done
}

@test "a kept sample keeps its deferred chain, and a dropped one's goes" {
	generate deferred >in
	emit out perf-filter --tid 101 in
	assert_equal "$(perf-dump out | grep -c ^CALLCHAIN_DEFERRED)" 9
	assert_same <(generate deferred --expect | awk '$2 == 101') <(perf-cat --compat out | perf-dump --sorted -F time,tid,ips)
	assert_samples <(perf-filter --where 'depth == 4' in) 43
}

@test "--every is repeatable, and unbiased for a periodic load with a fixed period" {
	generate periodic >in
	emit out perf-filter --every 10 in
	perf-filter --every 10 <(perf-cat -z in) | cmp - out
	assert_samples out 2000
	assert_equal "$(period_total out)" "$(period_total in)"
	assert_equal "$(perf-dump -F ip out | sort | uniq -c | awk '$1 > 150 && $1 < 250' | wc -l)" 10
	need_perf
	assert_equal "$(report_totals out)" "cpu-clock 1000000"
}

@test "--every scales periods and counter readings" {
	for scenario in "tasks events=cpu-clock,page-faults" group; do
		read -ra words <<<"$scenario"
		generate "${words[@]}" samples=3000 >in
		emit out perf-filter --every 4 in
		refute_match -vxFf <(perf-dump -F time,event,period in | awk '{ print $1, $2, $3 * 4 }') <(perf-dump -F time,event,period out | tr '\t' ' ')
		((($(period_total out) - $(period_total in)) * 20 / $(period_total in) == 0))
	done
}

@test "--strip removes fields and leaves the others as they were" {
	generate tasks parts="identifier ip tid time addr cpu period callchain raw branches regs stack weight data_src" >in
	emit out perf-filter --strip stack,regs,raw --strip branches,cpu,callchain in
	assert_equal "$(perf-dump out | grep -o 'sample_type=[^ ]*')" sample_type=0x1c10f
	assert_same <(perf-dump -F time,comm,addr,weight,data_src in) <(perf-dump -F time,comm,addr,weight,data_src out)
	assert_refused 2 "'time' cannot be stripped" perf-filter --strip time in
	need_perf
	assert_same <(script in -G -F comm,tid,time,ip,dso) <(script out -F comm,tid,time,ip,dso)
	generate tracepoint | perf-filter --strip raw >out
	for reader in "${READERS[@]}"; do
		assert_equal "$(read_with "$reader" out script | wc -l)" 11
	done
}

@test "a field whose removal would mix the events up is not removed" {
	generate ids_in_place_by_chance >in
	assert_refused 1 "could no longer be told apart" perf-filter --strip addr in
	assert_refused 1 "could no longer be told apart" perf-scrub in
}

@test "a field that passes for an id is damage, and is not written as the id" {
	assert_refused 1 "unknown id" perf-filter --strip cpu <(generate time_that_looks_like_an_id)
}

@test "--strip kernel leaves no kernel address" {
	generate tasks | perf-filter --strip kernel >out
	assert_samples out "$(generate tasks --expect | grep -vc kernel)"
	refute_match 0xffffffff8 <(perf-dump out)
}

@test "--max-stack keeps the frames that perf script --max-stack shows" {
	need_recorder -g -m 256
	workload faults faults.c
	for kind in fp dwarf; do
		record all -e page-faults -c 20 -m 256 --call-graph "$kind" ./faults 2000
		# Elsewhere perf's unwinder sometimes gives up sooner than ours.
		perf-filter --symbols touch_pages all >in
		emit out perf-filter --max-stack 3 in
		assert_same <(script in --no-inline -F tid,time,ip,sym | awk '/:$/ { depth = -1 } ++depth <= 3 || !NF') \
			<(script out --no-inline -F tid,time,ip,sym)
	done
}

@test "--drop-records drops what it may" {
	generate every_type >in
	emit out perf-filter --drop-records ksymbol,PERF_RECORD_TEXT_POKE,69,FEATURE in
	assert_equal "$(comm -23 <(perf-dump in | cut -d' ' -f1 | sort -u) <(perf-dump out | cut -d' ' -f1 | sort -u) | xargs)" \
		"FEATURE ID_INDEX KSYMBOL TEXT_POKE"
	assert_equal "$(perf-dump -F event out)" cpu-clock
	assert_refused 2 "cannot do without MMAP2" perf-filter --drop-records MMAP2 in
	assert_refused 2 "is no record type" perf-filter --drop-records NOPE in
	assert_refused 1 "cannot do without CPU_MAP" perf-filter --drop-records CPU_MAP <(generate stat)
	assert_refused 1 "cannot do without AUX" perf-filter --drop-records AUX <(generate hardware_trace)
}

@test "a hardware trace is not passed on as though it were filtered" {
	generate hardware_trace >in
	assert_refused 1 "a hardware trace cannot be filtered" perf-filter --tid 100 in
	[[ ! -s refused.out ]]
	emit out perf-filter --tid 100 --drop-records AUXTRACE in
	assert_samples out 2
	(($(wc -c <out) < 5000))
}

@test "in a stat stream, what remains keeps its values" {
	need_perf
	generate stat >in
	emit out perf-filter --time 0.25,0.45 -e instructions -C 1 in
	emit rest perf-filter --time 0.25,0.55 --invert in
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out)" $'0.300450000 6001 instructions\n0.400600000 8001 instructions'
		assert_equal "$(stat_rows "$reader" rest | grep cycles | cut -d' ' -f2 | xargs)" "2001 4001 12001"
	done
	assert_refused 1 "only --time, --event and --cpu" perf-filter --pid 1 in
	assert_refused 1 "does not count them apart" perf-filter -C 0 <(generate stat cpus=0)
}

@test "rounds beside samples are selected with them, or left out when they would lie" {
	generate tasks events=cpu-clock,page-faults | perf-synth-round -I 100 >in
	emit out perf-filter -e page-faults in
	assert_equal "$(perf-dump -F event,val out | tail -n 1)" "page-faults	$(period_total out)"
	emit out perf-filter -c gc in 2>said
	grep "left out the counter rounds" said
	refute_match ^STAT <(perf-dump out)
}

@test "an event that matches nothing is an error; no matching sample is not" {
	generate tasks >in
	assert_refused 1 "the events are: cpu-clock" perf-filter -e cycles in
	assert_refused 2 "needs a selection" perf-filter --invert in
	assert_refused 0 "no sample was kept" perf-filter --pid 1 in
}

@test "a thread's total count stays only if whole threads are selected" {
	generate thread_reads >in
	total() {
		perf-filter "$@" in | perf-synth-round --stat-only | perf-dump -F val
	}
	assert_equal "$(total --tid 101)" 3456
	assert_equal "$(total -e page-faults --where 'pid == 100')" 5456
	assert_equal "$(total --time +3ns,)" 2000
	assert_equal "$(total --time +0,+2ns --invert --tid 101)" 3000
	run -0 perf-filter --time +3ns, in -o out
	assert_output --partial "left out the threads' total counts"
}
