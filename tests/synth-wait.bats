#!/usr/bin/env bats

load lib/common

SWITCHES=(-e context-switches/period=1/ --switch-events)

# Prints "MILLISECONDS ADDRESS" for each wait that perf script sees in the story of `switching`.
waits_in() {
	generate switching "story=$1" "${@:2}" >in
	emit out perf-synth-wait in ${STATE:+--state "$STATE"} 2>notes
	script out -G -F event,period,ip | awk '$2 == "off-cpu:" { printf "%g %s,", $1 / 1e6, $3 }'
}

# Prints "TID MILLISECONDS," for each sample of the event, which perf-synth-wait adds to stdin.
spans_of() {
	perf-synth-wait "${@:2}" 2>notes | perf-filter -e "$1" 2>/dev/null | perf-dump -F tid,period |
		awk '{ printf "%s %g,", $1, $2 / 1e6 }'
}

# The two files have "NAME NUMBER" lines. Each of the second is within so many percent in the first.
assert_close() {
	awk -v percent="$1" 'NR == FNR { got[$1] = $2; next }
		{ seen++; off = 100 * (got[$1] - $2) / $2; if (off > percent || off < -percent) { print $0, got[$1]; bad = 1 } }
		END { exit bad || !seen }' "$2" "$3"
}

by_function() {
	awk '{ for (i = split($1, frames, ";"); i; i--) total[frames[i]] += $NF } END { for (f in total) printf "%s %.0f\n", f, total[f] }'
}

# What plain perf report gives each function, with what it calls. It does that only for a file.
reported() {
	"$1" report -i "$2" --stdio "${@:4}" 2>/dev/null |
		awk -v event="'$3'" '/^# Samples/ { on = $NF == event } on && /^# Event count/ { all = $NF }
			on && /^ +[0-9.]+% +[0-9.]+%/ { printf "%s %.0f\n", $NF, $1 * all / 100 }'
}

@test "known sleeps and lock waits get their length, in perf report as in perf-fold" {
	need_recorder "${SWITCHES[@]}" -g
	workload waits waits.c
	for graph in fp dwarf; do
		record in "${SWITCHES[@]}" --call-graph $graph -m 256 ./waits 2>timed
		perf-synth-wait in -o out
		grep -v work timed >expected
		perf-fold -e off-cpu out | by_function >folded
		assert_close 2 folded expected
		for reader in "${READERS[@]}"; do
			reported "$reader" out off-cpu >report
			assert_close 2 report expected
		done
	done
}

@test "--wall accounts for a thread's whole life" {
	need_recorder "${SWITCHES[@]}" -g
	workload waits waits.c
	perf record -q -B -N --no-bpf-event -e cpu-clock/period=250000/ "${SWITCHES[@]}" -g -o in ./waits 2>expected
	perf-synth-wait --wall in -o out
	perf-fold -e wall-clock out | by_function >folded
	reported "${READERS[0]}" out wall-clock >report
	# A virtual machine may hold a clock's ticks back, which only the work feels.
	for file in folded report; do
		assert_close 2 $file <(grep -v work expected)
		assert_close 15 $file <(grep work expected)
	done
	script in --show-task-events -G -F tid,time --ns |
		awk '/COMM exec/ { tid = $1; start = $2 } /EXIT/ && $1 == tid { printf "%s %.0f\n", tid, ($2 - start) * 1e9 }' >life
	perf-filter -e wall-clock out | perf-dump -F tid,period |
		awk '{ total[$1] += $2 } END { for (tid in total) printf "%s %.0f\n", tid, total[tid] }' >totals
	assert_close 4 totals life
}

# Prints each thread's milliseconds of wall-clock, and how many of them have no caller.
wall_totals() {
	perf-synth-wait --wall "$1" 2>notes | perf-filter -e wall-clock | perf-dump -F tid,period,ips |
		awk '{ all[$1] += $2; bare[$1] += $2 * ($3 !~ /0x400040/) }
			END { for (tid in all) print tid, all[tid] / 1e6, bare[tid] / 1e6 }' | sort | xargs
}

@test "--wall counts running time once, from whichever clocks cover it" {
	for clocks in "cpu-clock task-clock" "cpu-clock:u cpu-clock:k" "cpu-clock:u task-clock" "task-clock cpu-clock:kn"; do
		assert_equal "$(wall_totals <(generate clocked "events=$clocks cs"))" '100 100 0'
		assert_equal "$(<notes)" ''
	done
	# It takes a sample to learn of the richer clock, and eight to give up on one.
	assert_equal "$(wall_totals <(generate clocked 'events=cpu-clock:n task-clock cs'))" '100 100 2'
	assert_equal "$(wall_totals <(generate clocked 'events=cpu-clock:h task-clock cs'))" '100 93 0'
	assert_equal "$(wall_totals <(generate clocked 'events=cpu-clock:k cs'))" '100 60 0'
	assert_regex "$(<notes)" 'cpu-clock:k does not sample user code'
}

@test "each recording in a merge gives its own running time and stacks" {
	generate clocked >first
	generate clocked 'events=task-clock cs:k' pid=200 start=30 >second
	assert_equal "$(wall_totals <(perf-cat first second))" '100 100 0 200 100 0'
	assert_equal "$(<notes)" ''
}

@test "a switch that two events sample is one wait, with the richer stack" {
	for events in "cs:n cs" "cs cs:n"; do
		assert_equal "$(wall_totals <(generate clocked "events=cpu-clock $events"))" '100 100 0'
	done
	for twice in 0 1; do
		generate scheduler twice=$twice | perf-synth-wait 2>notes | perf-filter -e off-cpu | perf-dump -F tid,period,ips >$twice
		assert_equal "$(<notes)" ''
	done
	assert_same 0 1
}

@test "--syscalls times each call, and keeps its number" {
	need_recorder -e raw_syscalls:sys_enter,raw_syscalls:sys_exit -g
	workload waits waits.c
	record in -e raw_syscalls:sys_enter,raw_syscalls:sys_exit -g ./waits 2>timed
	grep -v work timed >expected
	perf-synth-wait --syscalls in -o out
	perf-fold -e syscall-time out | by_function >folded
	assert_close 2 folded expected
	reported "${READERS[0]}" out syscall-time -s sym >report
	assert_close 2 report expected
	perf-filter -e syscall-time --where 'callchain has "nap"' out | perf-dump -F raw.id >numbers
	assert_equal "$(uniq -c numbers | awk '{ print $1, $2 }')" "3 $(cc -E -P - <<<$'#include <sys/syscall.h>\nSYS_nanosleep' | tail -n 1)"
}

@test "--syscalls pairs the tracepoints of single calls, and leaves an entry without its exit alone" {
	events=syscalls:sys_enter_nanosleep,syscalls:sys_exit_nanosleep,syscalls:sys_enter_futex,syscalls:sys_enter_write,syscalls:sys_exit_write
	need_recorder -e $events -g
	workload waits waits.c
	record in -e $events -g ./waits 2>timed
	perf-synth-wait --syscalls in | perf-fold -e syscall-time | by_function >folded
	assert_close 2 folded <(grep nap timed)
	refute_match wait_for_lock folded
}

@test "a thread that calls exec goes on under the leader's tid" {
	story='enter:1 enter:2:1:101 leave:3 exit:4 exec:5:1 leave:9:1 tick:300'
	assert_equal "$(generate switching calls=1 "story=$story" | spans_of syscall-time --syscalls)" '100 2,101 3,100 4,'
	# The old leader leaves its CPU for good under the tid that it got in exchange.
	story='out:1:1:101 in:2:1:101 exit:4 bare:5:0:101 exec:6:1 out:7:1 in:9:1 tick:300'
	assert_equal "$(generate switching "story=$story" | spans_of off-cpu)" '101 1,100 2,'
}

@test "system-wide sched_switch gives each wait, and the totals of perf sched timehist" {
	need_perf
	for seed in 1 2; do
		generate scheduler seed=$seed --file >in
		generate scheduler seed=$seed --expect >truth
		for state in blocked preempted; do
			perf-synth-wait --state $state in -o out
			assert_same <(awk -v state=$state '$2 == state { print $1, $3 }' truth) \
				<(script out -G -F event,tid,period | awk '$3 == "off-cpu:" { print $1, $2 }')
		done
		perf-synth-wait in | perf-filter -e off-cpu | perf-dump -F tid,period >ours
		"${READERS[0]}" sched timehist -i in --no-call-graph 2>/dev/null |
			sed -n 's/.*\[\(1[0-9][0-9]\)\(\/100\)\{0,1\}\] *\([0-9]*\)\.\([0-9]*\) .*/\1 \3\4000/p' >theirs
		sum='{ total[$1] += $2 } END { for (tid in total) printf "%s %.0f\n", tid, total[tid] }'
		assert_same <(awk "$sum" theirs | sort) <(awk "$sum" ours | sort)
	done
}

@test "each wait has the stack from when it began, whatever the layout, and the input stays" {
	need_perf
	for parts in "ip tid time id cpu period callchain" "ip tid time callchain" "identifier ip tid time addr" "ip tid time addr id"; do
		for mode in --file --big-endian; do
			assert_equal "$(waits_in 'out:1 in:5:1 preempt:7:1 in:8 bare:9 in:19' "parts=$parts" $mode)" '4 400001,1 400007,10 0,'
			assert_regex "$(<notes)" '1 of 3 waits have no stack'
			perf-cat out -o file
			for reader in "${READERS[@]}"; do
				assert_equal "$(report_totals file | xargs)" 'context-switches 2 off-cpu 15000000'
			done
		done
	done
}

@test "a sole event keeps the samples and records whose id it does not list" {
	generate switching stray_id=13 | perf-synth-wait >out
	assert_equal "$(perf-dump -F event out | sort | uniq -c | xargs)" '2 context-switches 1 off-cpu'
}

@test "--state chooses" {
	need_perf
	assert_equal "$(STATE=blocked waits_in 'out:1 in:5 preempt:7 in:8')" '4 400001,'
	assert_equal "$(STATE=preempted waits_in 'out:1 in:5 preempt:7 in:8')" '1 400007,'
}

@test "a wait that is open at the end counts until then, unless the thread has exited" {
	need_perf
	assert_equal "$(waits_in 'out:1 tick:901')" '900 400001,'
	assert_equal "$(waits_in 'out:1 in:2 exit:3 bare:4 tick:901')" '1 400001,'
}

@test "lost records make up no wait" {
	need_perf
	# The return was lost; then the return and the next departure; then those, and it is told late.
	assert_equal "$(waits_in 'out:1 out:50 in:52')" '2 400032,'
	assert_equal "$(waits_in 'out:1 in:2 out:3 lost:90 in:91 out:92 in:95')" '1 400001,3 40005c,'
	assert_regex "$(<notes)" 'left out 1 waits .* 2 records were lost'
	for parts in "ip tid time cpu" "ip tid time id"; do
		assert_equal "$(waits_in 'out:1 in:2 out:3 in:80:1 out:81:1 lost:90 in:91 out:92 in:95' "parts=$parts")" '1 400001,3 40005c,'
	done
	assert_equal "$(waits_in 'out:1 in:2 out:3 tick:900 untold:0')" '1 400001,'
}

@test "a wait lasts no longer than the capture in which it began" {
	generate switching calls=1 'story=enter:1 out:2 tick:10' run=1 >early
	generate switching calls=1 'story=in:500 leave:501 enter:502 out:503 in:506 leave:507' run=2 >late
	generate switching calls=1 'story=tick:900' run=3 >other
	perf-cat early late >forward
	perf-cat late early >backward
	for merged in forward backward; do
		assert_equal "$(spans_of off-cpu $merged)" '100 8,100 3,'
		assert_equal "$(spans_of syscall-time --syscalls --state blocked $merged)" '100 9,100 5,'
	done
	assert_equal "$(perf-cat early other | spans_of off-cpu)" '100 8,'
}

@test "a pause in the recording makes up no wait" {
	paused() {
		generate switching comm=perf-exec calls=1 "options=$1" "story=exec:1 $2" "${@:3}"
	}
	story='out:2 in:402 out:900 in:1400 out:1500 in:1900'
	for options in "-D 0-1000,1300-2000" "-gD0-1000,1300-2000" "--delay 0-1000,1300-2000 app" "--delay=0-1000,1300-2000"; do
		assert_equal "$(paused "$options" "$story" | spans_of off-cpu)" '100 400,100 400,'
		assert_regex "$(<notes)" 'left out 1 waits that may span a pause'
	done
	for options in "-D 0-2000" "-D 0-1000,1600-2000" "-- app -D 0-1000,1300-2000"; do
		assert_equal "$(paused "$options" "$story" | spans_of off-cpu)" '100 400,100 500,100 400,'
	done
	# A dummy event stays on, and the tracepoints do not.
	paused "-D 5-1000,1300-2000" 'enter:899 out:900 in:1400 leave:1401 enter:1402 leave:1404' tracker=1 >in
	assert_equal "$(spans_of off-cpu in)" '100 500,'
	assert_equal "$(spans_of syscall-time --syscalls in)" '100 2,'
	# The recording ends in the pause.
	assert_equal "$(paused "-D 0-1000,9000-9500" 'out:2 in:5 out:900 tick:3000' | spans_of off-cpu)" '100 3,'
	# A process that perf attached to may have been silent for most of the first range.
	assert_equal "$(generate switching "options=-D 0-1000,1300-2000" 'story=out:1 in:401 out:402 in:405' | spans_of off-cpu)" '100 3,'
	assert_equal "$(paused "--control fifo:ctl" 'out:2 in:5' | spans_of off-cpu)" '100 3,'
	assert_regex "$(<notes)" 'does not show whether `perf record --control` paused it'
}

@test "two captures of a thread count its time once where they overlap" {
	generate clocked >first
	generate clocked 'events=cpu-clock cs' first_id=7 >beside
	generate clocked 'events=task-clock cs' start=500 >later
	assert_equal "$(wall_totals <(perf-cat first beside))" '100 100 0'
	assert_equal "$(<notes)" ''
	assert_equal "$(wall_totals <(perf-cat first later))" '100 200 0'
}

@test "perf-filter finds the long ones" {
	generate switching 'story=out:1 in:5 out:7 in:27' | perf-synth-wait | perf-filter -e off-cpu --where 'period > 10ms' >long
	run -0 perf-dump -F period long
	assert_output 20000000
}

@test "a recording that lacks something is refused, with the command that records it" {
	assert_refused 1 "perf record -e context-switches/period=1/ --switch-events -g" perf-synth-wait <(generate tasks)
	assert_refused 1 "--switch-events" perf-synth-wait <(generate scheduler traced=100)
	assert_refused 1 "record without -C" perf-synth-wait <(generate scheduler recorded_cpus=1)
	assert_refused 1 "perf record -e cpu-clock -e context-switches" perf-synth-wait --wall <(generate switching)
	assert_refused 1 "perf record -e raw_syscalls:sys_enter" perf-synth-wait --syscalls <(generate switching)
	generate switching | perf-synth-wait >once
	assert_refused 1 "has an event called off-cpu already" perf-synth-wait once
	assert_refused 2 "neither blocked nor preempted" perf-synth-wait --state asleep once
}

@test "a message names the true cause" {
	assert_refused 1 "raw_syscalls:sys_enter has only some of its hits; record without -F and -c" \
		perf-synth-wait --syscalls <(generate switching calls=1 call_period=7)
	assert_refused 1 "sched:sched_switch has only some of its hits" perf-synth-wait <(generate scheduler period=7)
	generate switching calls=1 "parts=ip tid id" >untimed
	assert_refused 1 "perf record -T" perf-synth-wait untimed
	assert_refused 1 "perf record -T" perf-synth-wait --syscalls untimed
	assert_equal "$(generate switching calls=1 'story=enter:1 enter:5 leave:7' | spans_of syscall-time --syscalls)" '100 2,'
	assert_equal "$(<notes)" 'perf-synth-wait: left out 1 system calls whose end is not in the recording, as after a filter or a pause'
}

@test "a thread that was asleep when perf attached waits from the start" {
	need_perf
	lengths() {
		generate switching "story=$1" "${@:2}" | perf-synth-wait | perf-filter -e off-cpu | perf-dump -F tid,period | xargs
	}
	assert_equal "$(lengths 'tick:1 in:5')" '100 4000000'
	assert_equal "$(lengths 'tick:1 in:5 tick:21' others=1 clock=1)" '100 4000000 101 20000000'
	# Without a clock's samples, it may as well have run.
	assert_equal "$(waits_in 'out:1 in:5 tick:21' others=1)" '4 400001,'
	assert_regex "$(<notes)" 'left out 1 of the threads.* add `-e cpu-clock`'
	assert_equal "$(waits_in '' clock=1)" ''
	assert_regex "$(<notes)" 'no thread ran during the recording'
}

@test "a hang at the end of a live recording counts until the recorder stops" {
	need_recorder
	sleep 30 3>&- &
	hung=$!
	perf record -q -B --no-bpf-event "${SWITCHES[@]}" -p $hung -o - -- sh -c "kill -STOP $hung; sleep 2" |
		tee saved | perf-synth-wait -o live
	kill -KILL $hung
	longest=$(perf-filter -e off-cpu live | perf-dump -F period | sort -n | tail -n 1)
	((longest > 1500000000 && longest < 10000000000))
	run -0 perf-synth-wait saved -o out
	assert_output --partial "the recording ends as one of the waits begins"
}
