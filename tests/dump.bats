#!/usr/bin/env bats

load lib/common

# json RECORDING EXPRESSION: prints a Python expression over the list `rows`.
json() {
	perf-dump --json "${@:3}" "$1" | python3 -c "import json, sys
rows = [json.loads(line) for line in sys.stdin]
def of(kind): return [row for row in rows if row['type'] == kind]
print($2)"
}

@test "each record type gets a line with its fields" {
	run -0 perf-dump <(generate every_type)
	refute_output --partial UNKNOWN
	assert_line --partial 'FEATURE feature=3 name=HOSTNAME hostname=test-host'
	assert_line 'ID_INDEX entries=[{id=11 idx=0 cpu=0 tid=100} {id=12 idx=1 cpu=1 tid=100}]'
	assert_line 'CPU_MAP mask=[0x3]'
	assert_line --partial 'EVENT_UPDATE event=cpu-clock kind=1 id=11 scale=0.5'
	assert_line --partial 'LOST event=cpu-clock id=11 lost=7 pid=100 tid=100 cpu=0 time=1000.000000000'
	assert_line --partial 'KSYMBOL event=cpu-clock addr=0xffffffffc0000000 len=64 kind=1 flags=0 name=bpf_prog_x'
	assert_line --partial 'FORK event=cpu-clock pid=101 ppid=100 tid=101 ptid=100 time=1000.000000050 cpu=0'
	assert_line 'SAMPLE event=cpu-clock pid=101 tid=101 cpu=0 time=1000.000000060 realtime=2023-11-14T22:13:20.000000060+00:00 period=5 ip=0x400001 id=11 kernel=0'
	run -0 perf-dump <(generate future)
	assert_line 'UNKNOWN number=200 size=16'
}

@test "--json has one object per record, with no key twice" {
	for scenario in every_type stat group tracepoint future deferred hardware_trace thread_reads; do
		generate "$scenario" >in
		assert_equal "$(json in 'len(rows)')" "$(perf-dump in | wc -l)"
		perf-dump --json in | python3 -c 'import json, sys
def unique(pairs): assert len(pairs) == len(dict(pairs)), pairs
for line in sys.stdin: json.loads(line, object_pairs_hook=unique)'
	done
	generate every_type >in
	assert_equal "$(json in "[of('SAMPLE')[0][key] for key in ('event', 'pid', 'time', 'period', 'ip')]")" \
		"['cpu-clock', 101, 1000000000060, 5, '0x400001']"
	assert_equal "$(json in rows -F tid,comm)" "[{'type': 'SAMPLE', 'tid': 101, 'comm': 'app'}]"
}

@test "counter readings have their event, CPU, val, ena and run" {
	run -0 perf-dump <(generate stat)
	assert_line 'STAT event=instructions id=11 cpu=1 thread=0 val=2001 ena=100000000 run=100000000'
	run -0 perf-dump -F event,cpu,val,ena,run <(generate stat)
	assert_line --index 3 $'instructions\t1\t2001\t100000000\t100000000'
	run -0 perf-dump -F type,event,tid,cpu,val,ena,run <(generate thread_reads)
	assert_output $'READ\tpage-faults\t101\t0\t3456\t90\t90'
	generate group share=2 samples=1 >in
	read -r _ _ cpu cycles instructions < <(generate group samples=1 --expect)
	assert_equal "$(perf-dump -F event,cpu,val,ena,run in | paste -s)" \
		"$(printf 'cycles\t%s\t%s\t2000\t1000\tinstructions\t%s\t%s\t2000\t1000' "$cpu" "$cycles" "$cpu" "$instructions")"
	assert_equal "$(json in "[(c['event'], c['val']) for c in of('SAMPLE')[0]['counters']]")" \
		"[('cycles', $cycles), ('instructions', $instructions)]"
}

@test "numbers of every length print exactly" {
	python3 -B - >expected <<-'PYTHON'
		import os, sys
		sys.path.insert(0, os.environ["TESTS"] + "/lib")
		import recording
		rec = recording.Recording()
		event = rec.event("e", parts="addr period")
		for value in {base**power + step for base in (10, 16) for power in range(20) for step in (-1, 0)} | {2**64 - 1}:
		    if value < 2**64:
		        rec.records.append(rec.sample_bytes(event, addr=value, period=value))
		        print(f"{value:#x}\t{value}")
		open("in", "wb").write(rec.pipe())
	PYTHON
	assert_same expected <(perf-dump -F addr,period in)
}

@test "threads and maps are as they were at each sample's time" {
	for seed in 1 2 3 4; do
		assert_same <(generate tasks seed="$seed" samples=2000 cpus=4 --expect) \
			<(perf-dump -F "$TASK_FIELDS" <(generate tasks seed="$seed" samples=2000 cpus=4) 2>/dev/null)
	done
}

@test "-F prints what perf script prints" {
	need_recorder
	workload family family.c
	record all -e page-faults -c 1 -T --sample-cpu ./family
	# perf 6.1 misnames PLT stubs.
	perf-filter -S '*@plt' --invert all >in
	assert_same <(script in --ns -F comm,pid,tid,cpu,time,period,ip,sym,dso |
		sed -E 's|/| |; s/\[0*([0-9]+)\]/\1/; s/\.([0-9]{9}):/\1/; s/ \((.*)\)$/ \1/') \
		<(perf-dump -F comm,pid,tid,cpu,time,period,ip,sym,dso in | sed 's/\t0x/\t/' | tr '\t' ' ')
}

@test "a field that the recording lacks is an error, and an unknown one a usage error" {
	generate tasks parts="ip tid time" >in
	assert_refused 1 "have no 'cpu'; \`perf record --sample-cpu\` adds it" perf-dump -F cpu in
	assert_refused 1 "have no 'callchain'" perf-dump -F callchain in
	assert_refused 1 "perf-synth-clock" perf-dump -F realtime in
	assert_refused 1 "no counter readings" perf-dump -F val in
	assert_refused 1 "perf record -e '{cycles,instructions}:S'" perf-dump -F ipc in
	assert_refused 1 "there are: raw.common_type" perf-dump -F raw.nothing <(generate tracepoint)
	assert_refused 2 "unknown field 'pdi'; the fields are type, event" perf-dump -F pdi in
}

@test "one that only some events have is a dash in the others" {
	run -0 perf-dump -F event,cpu,raw.prev_comm,raw.prev_prio <(generate tracepoint)
	assert_line --index 9 $'sched:sched_switch\t0\ttask\t-9'
	assert_line --index 10 $'cpu-clock\t-\t-\t-'
}

@test "IPC per sample, by attrs and not names, per counter and thread" {
	for inherit in 0 1; do
		assert_same <(generate group inherit="$inherit" --expect) \
			<(perf-dump -F time,tid,cpu,cyc_cnt,insn_cnt <(generate group inherit="$inherit"))
	done
	assert_equal "$(perf-dump -F cyc_cnt,insn_cnt,ipc <(generate hybrid) | uniq -c | xargs)" "6 100 200 2"
}

@test "IPC per round, and in the summary" {
	run -0 perf-dump <(generate stat cpus=1)
	assert_line 'STAT_ROUND final=0 time=0.200300000 insn_cnt=4000 cyc_cnt=2000 ipc=2'
	run -0 perf-dump --summary <(generate hybrid)
	assert_line 'IPC       2.00 instructions per cycle'
}

@test "--summary says what a recording is" {
	run -0 perf-dump --summary <(generate at_times times=0,1,2,3,4,5,1000,4000 lost=9 --file --zstd 1)
	assert_line 'origin    host test-host, Linux 6.1.0-test, x86_64, perf 6.1.0'
	assert_line 'format    file mode, compressed with zstd'
	assert_line 'time      4.000000000 s, from 1000.000000000 to 1004.000000000'
	assert_line --regexp '^lost +9 '
	assert_line --regexp '^ +8 +8  page-faults$'
	assert_line --regexp 'SAMPLE +8 +256'
	assert_line --regexp '^ +8 100.0% +100 +100  app$'
	assert_line --regexp '^ +0 \|# {13}# {44}#\|$'
	(($(perf-dump --summary <(generate crowd events=300 processes=3000) | wc -l) <= 45))
}

@test "--summary finds the busiest threads under their last names" {
	run -0 perf-dump --summary <(generate tasks samples=3000)
	read -r count tid < <(generate tasks samples=3000 --expect | cut -f4 | sort | uniq -c | sort -k1,1nr | head -n 1)
	assert_line --regexp "^ +$count .*% +[0-9]+ +$tid  [a-z]"
}

@test "--check is silent on a sound recording and names each flaw" {
	for scenario in tasks every_type stat group tracepoint deferred; do
		run -0 perf-dump --check <(generate "$scenario")
		assert_output ''
	done
	assert_refused 1 "broken time order" perf-dump --check <(generate flawed flaw=order)
	assert_refused 1 "unknown id 77" perf-dump --check <(generate flawed flaw=unknown-id)
	assert_refused 1 "EVENT_DESC is stale" perf-dump --check <(generate flawed flaw=stale-names)
	assert_refused 1 "GROUP_DESC is stale" perf-dump --check <(generate flawed flaw=stale-groups)
	assert_refused 1 "two events list the id 1" perf-dump --check <(generate flawed flaw=shared-id)
	assert_refused 1 "tracing data is missing" perf-dump --check <(generate tracepoint with_format=0)
	assert_refused 1 "no STAT_ROUND" perf-dump --check <(generate stat rounds=1 unclosed=1)
	assert_refused 1 "unknown type 200" perf-dump --check <(generate future)
	assert_refused 1 "truncated" perf-dump --check <(generate tasks | head -c 5001)
}
