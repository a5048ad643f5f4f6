#!/usr/bin/env bats

load lib/common

first_date() {
	perf-synth-clock --start "$1" in | perf-dump --sorted -F realtime | sed -n 1p
}

# A stream that is stamped with this clock once the pipeline is running.
live_stream() {
	generate live host="$(uname -n)" release="$(uname -r)" "${@:2}" \
		now="$(python3 -c "import time; print(time.clock_gettime_ns($1))")"
}

assert_dated_now() {
	local age=$(($(date +%s) - $(date -d "$(perf-dump -F realtime "$1")" +%s)))
	((age >= 0 && age < 30))
}

@test "--start dates the earliest sample, in each spelling" {
	generate at_times times=7,3,9,8 >in
	for date in 2024-02-29T12:00:00.25Z "2024-02-29 12:00:00.25" "2024-02-29T13:30:00,25+01:30" "2024-02-29 07:00:00.250 -0500" \
		" 2024/02/29 12:00:00.25 UTC" 20240229T120000.25z @1709208000.25; do
		assert_equal "$(first_date "$date")" 2024-02-29T12:00:00.250000000+00:00
	done
	assert_equal "$(TZ=XST-5:30 first_date '2024-02-29 12:00')" 2024-02-29T12:00:00.000000000+05:30
	perf-synth-clock --start @5 <(cat in) | cmp - <(perf-synth-clock --start @5 in)
}

@test "a date that is wrong or ambiguous is refused" {
	for date in 01/02/2024 2023-02-29 "2024-02-01 25:00" yesterday "2024-02-01 10:00 EST"; do
		assert_refused 2 "is not a date like" perf-synth-clock --start "$date"
	done
	export TZ=CET-1CEST,M3.5.0,M10.5.0/3
	assert_refused 2 "occurs twice" perf-synth-clock --start "2024-10-27 02:30"
	assert_refused 2 "occurs never" perf-synth-clock --start "2024-03-31 02:30"
}

@test "perf script shows the date, from a pipe and from a file" {
	need_perf
	generate at_times times=7,3 >in
	emit pipe perf-synth-clock --start 2024-02-29T12:00:00Z in
	perf-cat pipe -o file
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_equal "$(read_with "$reader" "$recording" script -F tod | xargs)" "2024-02-29 12:00:00.000000 2024-02-29 12:00:00.004000"
		done
	done
}

@test "existing clock data is kept, unless --start is given" {
	generate tasks wall=1700000000000000000 >in
	perf-synth-clock in | cmp - in
	perf-synth-clock --this-boot in | cmp - in
	assert_equal "$(first_date @0.5)" 1970-01-01T00:00:00.500000000+00:00
}

@test "it does not guess" {
	live_stream 1 clockid=1 >saved
	sleep 0.2
	assert_refused 1 "a saved recording is not live; give --this-boot" perf-synth-clock saved
	assert_refused 1 "not evidently live" perf-synth-clock <(cat saved)
	assert_refused 1 "from another host or kernel" perf-synth-clock <(generate tasks)
	[[ ! -s refused.out ]]
	emit out perf-synth-clock --this-boot saved
	assert_dated_now out
	assert_refused 1 "cannot be dated" perf-synth-clock --this-boot <(generate stat)
	generate tasks "parts=ip tid period" >untimed
	assert_refused 1 "no samples with times" perf-synth-clock --this-boot untimed
}

@test "a program finds its own page fault within 10 microseconds of when it saw it" {
	need_recorder
	workload witness witness.c
	for clock in --no-buildid-cache --clockid=mono; do
		perf record -q -B --no-bpf-event "$clock" -e page-faults -c 1 -d -o - ./witness notes |
			perf-filter --drop-records FEATURE | perf-synth-clock >out
		read -r address before after <notes
		stamp=$(date +%s%N -d "$(script out --ns -F tod,addr | grep " $address$" | cut -d' ' -f1,2)")
		((stamp >= before - 10000 && stamp <= after + 10000))
		assert_equal "$(date +%s%N -d "$(perf-dump -F addr,realtime out | grep "^0x$address" | cut -f2)")" "$stamp"
	done
}

@test "where it may not open an event it uses the clockid or TIME_CONV, or says what to do" {
	workload without-events without_events.c
	live_stream 4 clockid=4 | ./without-events perf-synth-clock >out
	assert_dated_now out
	assert_refused 1 'record with `-k mono`' ./without-events perf-synth-clock <(live_stream 1)
	[[ $(uname -m) == x86_64 ]] || skip "the cycle counter is read for x86-64 here"
	generate live host=h release=r time_conv=1 now="$(./without-events)" >in
	./without-events perf-synth-clock --this-boot in >out
	# At a cycle per nanosecond, the sample is seconds old at the most.
	assert_dated_now out
}

@test "after a step of the wall clock, earlier samples keep their dates and later ones move" {
	need_recorder
	need_plain_build
	workload faults faults.c
	workload step.so step_clock.c -shared -fPIC
	perf record -q -B --no-bpf-event -e cpu-clock -m 4 -o - \
		sh -c './faults 2000 100000; sleep 0.2; touch stepped; sleep 0.2; cp faults later; ./later 2000 100000' |
		LD_PRELOAD=$PWD/step.so perf-synth-clock >pipe
	perf-dump --check pipe
	perf-cat pipe -o file
	for recording in pipe file; do
		for pair in faults:0 later:1; do
			script "$recording" -c "${pair%:*}" -F tod | sed -n '1p; $p' | date +%s -f - |
				awk -v now="$(date +%s)" '{ print int(($1 - now + 1800) / 3600) }' >hours
			assert_equal "$(xargs <hours)" "${pair#*:} ${pair#*:}"
		done
	done
}
