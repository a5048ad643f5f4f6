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
