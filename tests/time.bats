#!/usr/bin/env bats
# Clock steps, off-CPU samples and call chains that come late.
# shellcheck disable=SC2034 # the helpers read $reader

load lib/common

waits_in() {
	perf-filter -e offcpu-time "$1" | perf-dump --sorted -F pid,tid,period,ips
}

@test "--time, realtime and --summary agree on the dates around a clock step" {
	generate clock_step >piped
	perf-cat piped -o file
	for in in piped file; do
		run -0 perf-dump --sorted -F realtime "$in"
		assert_equal "$(cut -c 12-19 <<<"$output" | xargs)" "12:00:00 12:00:01 12:00:02 13:00:03 13:00:04 13:00:05"
		run -0 perf-dump --summary "$in"
		assert_line --regexp '^started +2023-11-15T12:00:00'
		emit by_time perf-filter --time '2023-11-15 13:00:00,' "$in"
		emit by_field perf-filter --where 'realtime >= "2023-11-15 13:00:00"' "$in"
		assert_samples by_time 3
		cmp by_time by_field
		emit out perf-filter --time '+1s,2023-11-15 13:00:03' "$in"
		assert_samples out 3
	done
}

@test "a date that comes twice, since the clock was set back, selects both moments" {
	generate clock_step step=-3 >in
	emit out perf-filter --time '2023-11-15 12:00:01,2023-11-15 12:00:01' in
	run -0 perf-dump -F time out
	assert_output $'1001000000000\n1004000000000'
}

@test "a time of day without a date is refused with the form that works" {
	generate clock_step >in
	assert_refused 2 "needs its date in front" perf-filter --time 12:00:01, in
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

# feed_live RECORDING COMMAND...: the pipe stays open until end_live. The output is in `out`.
feed_live() {
	mkfifo live
	"${@:2}" <live >out 2>err 3>&- &
	consumer=$!
	exec 5>live
	cat "$1" >&5
}

end_live() {
	exec 5>&-
	wait "$consumer"
}

has_lines() {
	(($(wc -l <out) >= $1))
}

@test "a sleeping thread's deferred chain is awaited in a file, however late" {
	generate late_chain >in
	emit out perf-cat --compat in
	run -0 --separate-stderr perf-dump --sorted -F tid,depth out
	assert_line --index 0 $'101\t2'
}

@test "a missing deferred chain holds up a live pipe only for a moment" {
	generate late_chain comes=0 >in
	feed_live in perf-dump -F tid,depth
	wait_until has_lines 45
	end_live
	assert_equal "$(head -n 2 out | xargs)" "101 1 100 2"
	assert_equal "$(wc -l <out)" 51
	assert_regex "$(cat err)" "1 samples have only kernel frames"
}

@test "a deferred chain is given up once its thread has left the kernel" {
	generate late_chain comes=0 runs_on=1 >in
	emit out perf-cat --compat in
	# Had the first sample waited until the end, all would be in one last sweep.
	run -0 perf-dump out
	(($(awk '/^SAMPLE/ { n++ } /^FINISHED_ROUND/ { swept = n } END { print swept }' <<<"$output") > 45))
}

@test "--time T,0 runs to the end, as in perf" {
	generate clock_step >in
	emit out perf-filter --time 1004,0 in
	assert_samples out 2
}
