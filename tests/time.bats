#!/usr/bin/env bats
# Clock steps, off-CPU samples and call chains that come late.
# shellcheck disable=SC2034 # the helpers read $reader

load lib/common

waits_in() {
	perf-filter -e offcpu-time "$1" | perf-dump --sorted -F pid,tid,period,ips
}

@test "off-CPU totals are no part of the time span" {
	generate off_cpu packed=0 --file >in
	run -0 perf-dump --summary in
	assert_line --regexp '^time +9\.0+ s'
	emit out perf-filter --time 50%-100% in
	assert_samples out 5
	emit out perf-filter --time +5s, in
	assert_samples out 5
	emit out perf-filter --invert --time +5s, in
	assert_samples out 7
}

@test "a merge that aligns clocks leaves off-CPU totals last" {
	generate off_cpu packed=0 >a
	generate off_cpu packed=0 host=other boot=500 >b
	emit out perf-cat a b
	run -0 perf-dump --sorted -F event out
	assert_equal "$(tail -n 4 <<<"$output" | grep -c offcpu-time)" 4
	run -0 perf-dump --summary out
	assert_line --regexp '^time +509\.0+ s'
}

@test "a packed off-CPU sample has its real thread, weight and stack" {
	generate off_cpu --expect >expected
	for form in "" --file --big-endian "--zstd 2" tid_first=1; do
		# shellcheck disable=SC2086
		generate off_cpu $form >in
		waits_in in >actual
		assert_same expected actual
	done
	run -0 --separate-stderr perf-fold -e offcpu-time in
	assert_line --regexp '^sleeper;[^;]*;[^;]* 2000000000$'
	emit out perf-filter --comms sleeper --where 'user && period > 1s' in
	assert_samples out 1
}

@test "every perf reports on packed off-CPU samples that have passed through" {
	need_perf
	generate off_cpu >in
	emit piped perf-cat --compat in
	perf-cat in -o file
	for reader in "${READERS[@]}"; do
		for out in piped file; do
			run -0 report_totals "$out"
			assert_line "offcpu-time 2000010001"
			run -0 script "$out" -G -F comm,tid,period
			assert_line "sleeper 101 2000000000"
		done
	done
}

@test "an off-CPU sample that is cut short is told of, and blames no thread" {
	generate off_cpu cut=1 >in
	run -0 --separate-stderr perf-dump -F event,tid,period in
	assert_line $'offcpu-time\t-1\t0'
	assert_regex "$stderr" "cut short"
}
