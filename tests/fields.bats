#!/usr/bin/env bats
# The named fields, and the tables that perf-dump makes of them.

load lib/common

# rows ARGUMENT...: perf-dump's rows on one line, with | between them.
rows() {
	perf-dump "$@" | tr '\t' ' ' | paste -sd'|'
}

@test "a guest's samples are kernel or user too" {
	generate modes >in
	assert_equal "$(rows -F period,kernel,user in)" "1 1 0|2 0 1|3 0 0|4 1 0|5 0 1"
	emit out perf-filter --where user in
	assert_equal "$(rows -F period out)" "2|5"
	emit out perf-filter --strip kernel in
	refute_match '^[14]$' <(perf-dump -F period out)
}

@test "a tracepoint's arrays can be indexed" {
	for order in "" --big-endian; do
		generate arrays $order >in
		assert_equal "$(rows -F 'raw.args[0],raw.args[1],raw.deltas[0],raw.ids[1]' in)" \
			"0 1099511627776 0 -|1 1099511627777 -1 -|2 1099511627778 -2 51"
	done
	emit out perf-filter --where 'raw.args[0] == 2 || raw.deltas[1] == 1' in
	assert_equal "$(rows -F 'raw.args[0]' out)" "1|2"
	assert_refused 1 "args has 3 elements" perf-dump -F 'raw.args[3]' in
	assert_refused 1 "common_pid is not an array" perf-dump -F 'raw.common_pid[0]' in
	assert_refused 2 "an index is a number" perf-filter --where 'raw.args[-1] == 1' in
	assert_refused 2 "only a tracepoint's array" perf-dump -F 'pid[0]' in
}

@test "a system call's arguments are those that perf script prints" {
	need_recorder -e raw_syscalls:sys_enter
	record in -e raw_syscalls:sys_enter ls /
	script in -F trace | sed -E 's/NR ([0-9]+) \(([0-9a-f]+), [0-9a-f]+, ([0-9a-f]+),.*/\1 \2 \3/' >expected
	perf-dump --sorted -F 'raw.id,raw.args[0],raw.args[2]' in | xargs printf '%d %x %x\n' >actual
	assert_same expected actual
}

@test "a series of tests of one field means what its terms do" {
	generate modes >in
	kept() { perf-filter --where "$1" in | rows -F period; }
	assert_equal "$(kept 'period == 1 || kernel && period == 2 || period > 4 || tid == 3 || period in (3)')" "1|3|5"
	assert_equal "$(kept 'period != 1 && tid != 2 && period != 4 && user')" "2|5"
	assert_equal "$(kept 'period != 1 || period != 2')" "1|2|3|4|5"
	assert_equal "$(kept '(period == 1 || period == 2) && period == 2 || period == 4')" "2|4"
	assert_equal "$(kept "$(seq -f 'period == %.0f ||' 4 2000) 0")" "4|5"
	generate awkward_names >in
	emit out perf-filter --where 'comm == "+1" || comm ~ "pl*" || comm == "a*" || comm == "-1"' in
	assert_equal "$(rows -F comm out)" "plain|+1|-1"
}

@test "JSON has each time as an exact string too" {
	generate long_uptime >in
	run -0 perf-dump --json in
	assert_line --partial '"time":18014398509481985,"time_ns":"18014398509481985",'
	run -0 perf-dump --json -F time_ns,tid in
	assert_output '{"type":"SAMPLE","time_ns":"18014398509481985","tid":100}'
}

@test "off-CPU totals have no time" {
	generate off_cpu packed=0 >in
	assert_equal "$(perf-dump -F time,realtime,period in | tail -n 1)" $'-\t-\t5001'
	emit out perf-filter --where 'time > 1008s' in
	assert_samples out 1
}

@test "a counter's row has its round's time, and its thread" {
	generate thread_counts >in
	assert_equal "$(rows -F time,tid,comm,event,val,period in | cut -d'|' -f1,8-)" \
		"100000000 701 app cycles 100 100|200000000 702 app instructions 600 400"
	assert_equal "$(rows -F time,tid,cyc_cnt,insn_cnt,ipc in)" \
		"100000000 701 100 100 1|100000000 702 100 200 2|200000000 701 200 200 1|200000000 702 200 400 2"
	assert_equal "$(rows -F time,ipc in)" "100000000 1.5|200000000 1.5"
	assert_refused 1 "add the field val" perf-dump -F time in
	assert_refused 1 "counts have no 'ip'" perf-dump -F ip,val in
}

@test "counts after the last round have no time, and perf's repeat of them no row" {
	generate stat rounds=2 cpus=1 names=cycles unclosed=1 >in
	assert_equal "$(rows -F time,period in)" "100150000 1000|- 2000"
	generate stat rounds=2 cpus=1 names=cycles repeat=1 >in
	assert_equal "$(rows -F time,period in)" "100150000 1000|200300000 2000"
}

@test "rounds beside samples have their times" {
	generate clock_step | perf-synth-round -I 2000 >in
	assert_equal "$(rows -F time,period,val in | cut -d'|' -f1,2)" "2000000000 2 2|4000000000 2 4"
}

@test "the rows of perf stat record -I are those of perf stat report" {
	need_recorder
	workload app faults.c
	perf stat record -I 20 -e page-faults -o in ./app 20000 100000 2>/dev/null
	stat_rows "${READERS[0]}" in | awk '$2 + 0 { sub(/\./, "", $1); print $1 + 0, $2 }' >expected
	perf-dump -F time,period in | awk '$2 { print $1 + 0, $2 }' >actual
	assert_same expected actual
}

# Prints the CSV on stdin as Python reads it.
read_csv() {
	python3 -c 'import csv, sys; print(*("/".join(row) for row in csv.reader(sys.stdin, strict=True)), sep="|")'
}

@test "--csv has a header, quotes what it must, and starts no formula" {
	generate awkward_names >in
	assert_equal "$(perf-dump --csv -F comm,period in | read_csv)" \
		"comm/period|plain/1|a,b/1|say \"hi\"/1|'=1+1/1|'+1/1|'-1/1|'@SUM(A1)/1|' =1/1|\\t=1/1|a\\nb/1"
	generate tracepoint >in
	assert_equal "$(perf-dump --csv -F raw.prev_prio,cpu in | tail -n 2 | xargs)" "-9,0 ,"
	assert_equal "$(perf-dump --csv -F raw.prev_prio in | tail -n 2 | read_csv)" "-9|"
	assert_refused 2 "--csv needs -F" perf-dump --csv in
	assert_refused 2 "choose one" perf-dump --csv --json -F pid in
}

@test "--csv has the cells of the table with tabs" {
	generate deferred | perf-cat --compat >in
	perf-dump -F time,ips,callchain,ip in | tr '\t' / | paste -sd'|' >expected
	perf-dump --csv -F time,ips,callchain,ip in | tail -n +2 | read_csv >actual
	assert_same expected actual
}

@test "--summary adds a command's processes up, by weight" {
	generate build_like >in
	run -0 --separate-stderr perf-dump --summary in
	assert_line --regexp '^ share command +share binary +share function, by cpu-clock$'
	assert_line --regexp '^ 90\.0% cc1 +90\.0% cc1 +100\.0% \[unknown\]$'
	assert_line --regexp '^ 10\.0% make +10\.0% \[unknown\]$'
	assert_line --regexp "FINISHED_ROUND +$(perf-dump in | grep -c ^FINISHED_ROUND) "
}

@test "--summary's busiest command, binary and function are perf report's" {
	need_recorder
	workload app faults.c
	record in -e page-faults -c 1 ./app 2000 1000
	for key in comm dso sym; do
		read_with "${READERS[0]}" in report --stdio -s "$key" 2>/dev/null | awk '/^ / && !seen++ { print $1 + 0, $NF }'
	done >expected
	perf-dump --summary in | awk 'header { for (i = 1; i < 6; i += 2) print $i + 0, $(i + 1) } { header = /share command/ }' >actual
	run -0 awk '{ print $2 == $4 && ($1 - $3) ^ 2 < 0.01 }' <(paste expected actual)
	assert_output $'1\n1\n1'
}
