#!/usr/bin/env bats

load lib/common

# The increase in each round of a recording with one counter.
increases() {
	perf-dump -F val "$@" | awk '{ print $1 - before; before = $1 }' | xargs
}

round_times() {
	perf-dump "$1" | sed -n 's/^STAT_ROUND final=. time=\([^ ]*\).*/\1/p' | xargs
}

# binned MILLISECONDS: sums "TIME EVENT PERIOD" lines per interval, as "INDEX EVENT SUM".
binned() {
	awk -v length_="$1" '{ if (NR == 1) first = $1; sums[int(($1 - first) / (length_ * 1e6)) " " $2] += $3 }
		END { for (key in sums) printf "%s %.0f\n", key, sums[key] }' | sort
}

reported() {
	stat_rows "$1" "$2" | awk '$1 != time { time = $1; index_++ } $2 { print index_ - 1, $NF, $2 }' | sort
}

@test "each sample lands in its own interval, idle ones are zero, and the last is partial" {
	generate at_times times=12,5,16,7,46,25,47,48 >in
	emit out perf-synth-round -I 10 in
	assert_equal "$(increases out)" "3 1 1 0 3"
	assert_equal "$(round_times out)" "0.010000000 0.020000000 0.030000000 0.040000000 0.043000000"
	perf-synth-round -I 10000us in | cmp - out
	perf-synth-round -I 0.01s in | cmp - out
	need_perf
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out | cut -d' ' -f2 | xargs)" "3 1 1 0 3"
	done
}

@test "without -I there is one final round" {
	emit out perf-synth-round <(generate periodic)
	assert_equal "$(increases out) $(perf-dump out | grep -c 'STAT_ROUND final=1')" "1000000 1"
}

@test "intervals are the sums of the samples, in both perfs, with insn per cycle" {
	need_perf
	for markers in 0 1; do
		settings=(tasks "events=cycles,instructions" samples=2000 cpus=4 dummy=1 markers="$markers")
		generate "${settings[@]}" >in
		emit out perf-synth-round -I 50 in
		for reader in "${READERS[@]}"; do
			assert_same <(generate "${settings[@]}" --expect | cut -f1,2,6 | binned 50) <(reported "$reader" out)
			run -0 read_with "$reader" out stat report
			assert_output --partial "insn per cycle"
			refute_output --partial dummy
			assert_same <(read_with "$reader" in report --stdio) <(read_with "$reader" out report --stdio)
		done
	done
}

@test "on a live recording the totals are perf report's, and the intervals perf script's" {
	need_recorder
	workload faults faults.c
	record in -D 1 -e page-faults/period=7/,minor-faults ./faults 100000
	emit totals perf-synth-round in
	perf-synth-round -I 10 in -o intervals
	for reader in "${READERS[@]}"; do
		assert_same <(report_totals in) <(stat_rows "$reader" totals | awk '{ print $2, $1 }' | sort)
		assert_same <(script in --ns -F time,event,period | awk '{ sub(/\./, "", $1); sub(/:$/, "", $3); print $1 + 0, $3, $2 }' OFMT=%.0f | binned 10) \
			<(reported "$reader" intervals)
	done
}

@test "--per-cpu counts each CPU apart" {
	need_perf
	emit out perf-synth-round --per-cpu <(generate tasks events=page-faults)
	for reader in "${READERS[@]}"; do
		assert_same <(generate tasks events=page-faults --expect | awk -F'\t' '{ sums[$5] += $6 } END { for (cpu = 0; cpu < 2; cpu++) print "CPU" cpu, sums[cpu], $2 }') \
			<(stat_rows "$reader" out)
	done
	assert_refused 1 "--sample-cpu" perf-synth-round --per-cpu <(generate periodic)
}

@test "--stat-only keeps the counts alone" {
	generate tasks >in
	emit out perf-synth-round -I 50 --stat-only in
	assert_samples out 0
	assert_equal "$(increases out)" "$(increases <(perf-synth-round -I 50 in))"
	need_perf
	perf-cat out -o file
	assert_same <(stat_rows "${READERS[0]}" out) <(stat_rows "${READERS[-1]}" file)
}

@test "tracepoints are counted under their names, wherever perf stat report can read them" {
	need_perf
	generate tracepoint >in
	perf-synth-round in -o file
	emit pipe perf-synth-round --stat-only in
	perf-synth-round --stat-only in -o counts
	emit repiped perf-cat counts
	for reader in "${READERS[@]}"; do
		for recording in file pipe repiped; do
			assert_equal "$(stat_rows "$reader" "$recording" | head -n 1)" "10 sched:sched_switch"
		done
	done
	assert_refused 0 "add --stat-only or -o FILE" perf-synth-round in
}

@test "readings give exact increases, and real times so that perf scales them" {
	for inherit in 0 1; do
		emit out perf-synth-round <(generate group share=2 inherit="$inherit")
		read -r cycles instructions < <(generate group --expect | awk '{ c += $4; i += $5 } END { print c, i }')
		assert_equal "$(perf-dump --json out | grep '"STAT"' | sed 's/.*"val"://; s/[^0-9]\{1,\}/ /g' | xargs)" \
			"$cycles 400000 200000 $instructions 400000 200000"
	done
	need_perf
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out | xargs)" "$((2 * cycles)) cycles $((2 * instructions)) instructions"
	done
	emit out perf-synth-round -I 500us <(generate group samples=3)
	assert_equal "$(stat_rows "${READERS[0]}" out | grep -c ' 0 ')" 4
}

@test "a READ record replaces its thread's periods" {
	emit out perf-synth-round --stat-only <(generate thread_reads)
	assert_equal "$(increases out)" 5456
}

@test "on a live stream a round is written as soon as the order allows" {
	mkfifo live
	perf-synth-round -I 10 <live >out 3>&- &
	exec 5>live
	generate at_times times=0,5,12,25,31,44 >&5
	wait_until bash -c '[[ $(perf-dump out 2>/dev/null | grep -c ^STAT_ROUND) == 2 ]]'
	exec 5>&-
	wait $!
	assert_equal "$(increases out)" "2 1 1 1 1"
}

@test "lost samples are reported" {
	assert_refused 0 "17 samples were lost while recording, beside the 1 here" perf-synth-round <(generate at_times lost=17)
}

@test "a wild timestamp makes one long interval, and misplaces no other sample" {
	generate at_times times=0,1,9000000000000,2,11,12,21,22,31,32 >in
	assert_refused 0 "is a timestamp wrong?" perf-synth-round -I 10 in
	assert_equal "$(increases refused.out)" "3 2 2 2 0 1"
	generate at_times times=0,1,9000000,9000001,9000011,9000012,9000021,9000022 >in
	assert_equal "$(increases <(perf-synth-round -I 10 in))" "2 0 2 2 2"
}

@test "a stat stream is re-binned, or summed up" {
	need_perf
	generate stat rounds=7 cpus=1 names=cycles >in
	emit longer perf-synth-round -I 300 in
	emit total perf-synth-round in
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" longer | xargs)" "0.300450000 6000 cycles 0.600900000 15000 cycles 0.701050000 7000 cycles"
		assert_equal "$(stat_rows "$reader" total)" "28000 cycles"
	done
	assert_refused 1 "shorter than the recording's own interval of 100 ms" perf-synth-round -I 50 in
	assert_refused 1 "has only totals" perf-synth-round -I 50 total
}

@test "so is one from perf stat record, and one whose last round is missing is closed" {
	emit out perf-synth-round -I 100 <(generate stat rounds=3 cpus=1 names=cycles unclosed=1)
	assert_equal "$(increases out)" "1000 2000 3000"
	need_recorder
	workload faults faults.c
	perf stat record -I 20 -e page-faults -o - ./faults 200000 2>/dev/null | cat >in
	perf-dump --check in
	emit out perf-synth-round -I 60 in
	assert_same <(perf-dump in | grep STAT_ROUND | tail -n 1) <(perf-dump out | grep STAT_ROUND | tail -n 1)
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out | awk '{ sum += $2 } END { print sum }')" "$(perf-dump -F val in | tail -n 1)"
	done
	(($(round_times out | wc -w) < $(round_times in | wc -w)))
}

@test "an interval needs times, and a sensible length" {
	assert_refused 1 "perf record -T" perf-synth-round -I 10 <(generate tasks parts="ip tid")
	assert_refused 2 "is not an interval" perf-synth-round -I 0
	assert_refused 2 "is not a time" perf-synth-round -I 5parsecs
}

@test "counts that perf repeats at the end are no missing round, and one that is missing is named" {
	generate stat repeat=1 >repeated
	generate stat unclosed=1 >unclosed
	generate stat >plain
	perf-dump --check repeated
	for tool in "perf-synth-round -I 400" "perf-filter -e cycles" "perf-cat plain"; do
		read -ra words <<<"$tool"
		"${words[@]}" repeated 2>said | cmp - <("${words[@]}" plain)
		assert_equal "$(cat said)" ""
		assert_refused 0 "missing" "${words[@]}" unclosed
	done
}
