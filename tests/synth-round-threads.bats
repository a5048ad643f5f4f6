#!/usr/bin/env bats
# perf-synth-round: threads that move between CPUs, and --per-thread.

load lib/common

# The totals, scaled as perf scales them.
counts() {
	perf-synth-round --stat-only "$@" | perf-dump -F period | xargs
}

# Prints "ROUND TID EVENT INCREASE" for each count that is not 0.
thread_counts() {
	perf-dump -F time,tid,event,period "$1" | awk '$1 != time { time = $1; round++ } $4 { print round - 1, $2, $3, $4 }' | sort
}

@test "a thread that moves between CPUs counts once, and real multiplexing is still scaled" {
	for settings in "how=samples share=1" "how=samples share=2 listed=threads" "how=samples kind=1" \
		"whole_cpus=1 share=2" "whole_cpus=1 share=2 listed=threads" "how=exit share=1" "how=exit share=4"; do
		read -ra words <<<"$settings"
		generate hopping "${words[@]}" >in
		assert_equal "$settings: $(counts in)" "$settings: 10000"
		assert_equal "$settings: $(counts --per-cpu in)" "$settings: 5000 5000"
	done
	need_perf
	emit out perf-synth-round in
	for reader in "${READERS[@]}"; do
		assert_equal "$(stat_rows "$reader" out)" "10000 cycles"
	done
}

@test "a real thread that moves between CPUs has the page faults that it made" {
	need_recorder -s
	(($(nproc) > 1)) || skip "there is only one CPU"
	workload hop hop.c
	perf record -q -B --no-bpf-event -s -e page-faults -c 100 -o exits ./hop thread
	perf record -q -B --no-bpf-event --running-time -e '{page-faults,minor-faults}:S' -c 100 -o samples ./hop
	for recording in exits samples; do
		read -r faults _ < <(counts "$recording")
		((faults > 9000 && faults < 10500 + 100 * $(nproc))) || fail "$recording: $faults for 10000"
	done
}

@test "--per-thread gives each thread's sums, all on one time axis" {
	settings=(tasks "events=cycles,instructions" samples=600 cpus=4)
	generate "${settings[@]}" >in
	generate "${settings[@]}" --expect >expected
	emit out perf-synth-round --per-thread -I 100 --stat-only in
	assert_same <(awk -F'\t' 'NR == 1 { first = $1 } { sums[int(($1 - first) / 1e8) " " $4 " " $2] += $6 }
		END { for (key in sums) print key, sums[key] }' expected | sort) <(thread_counts out)
	assert_equal "$(perf-dump -F time,val out | cut -f1 | uniq -c | awk '{ print $1 }' | sort -u)" \
		$((2 * $(cut -f4 expected | sort -u | wc -l)))
	perf-synth-round --per-thread -I 100 --stat-only < <(cat in) | cmp - out
	emit longer perf-synth-round --per-thread -I 200 out
	assert_same <(thread_counts longer) <(perf-synth-round --per-thread -I 200 --stat-only in | thread_counts -)
}

@test "perf stat report names the threads of --per-thread, for a recording of its own version" {
	need_recorder
	workload family family.c
	for reader in "${READERS[@]}"; do
		"$reader" record -q -B --no-bpf-event -e page-faults -c 1 -o - ./family >in
		emit out perf-synth-round --per-thread in
		assert_same <(perf-dump --sorted -F tid,comm in | awk '{ name[$1] = $2; faults[$1]++ }
			END { for (tid in name) print name[tid] "-" tid, faults[tid], "page-faults" }' | sort) <(stat_rows "$reader" out | sort)
		assert_same <(stat_rows "$reader" out | sort) <(perf-cat --compat out >old && stat_rows "${READERS[0]}" old | sort)
		assert_same <(report_totals in) <(report_totals out)
	done
}

@test "threads past the most that perf takes are added up as one" {
	generate crowd threads=3000 >in
	assert_refused 0 "added up as [others]" perf-synth-round --per-thread --stat-only in
	perf-dump --check refused.out
	assert_equal "$(perf-dump -F val refused.out | awk '{ sum += $1 } END { print NR, sum, $1 }')" "2729 3002 273"
}

@test "--per-thread needs threads, and does not go with --per-cpu" {
	assert_refused 2 "not both" perf-synth-round --per-thread --per-cpu
	assert_refused 1 "needs the samples' threads" perf-synth-round --per-thread <(generate tasks parts="ip time")
	assert_refused 1 "are not per thread" perf-synth-round --per-thread <(generate tasks | perf-synth-round)
}

@test "many pauses are all shown as idle intervals" {
	generate at_times times="$(seq -s, 0 90 1170)" >in
	perf-synth-round -I 1us --stat-only in 2>said | wc -c >size
	assert_equal "$(cat said)" ""
	(($(cat size) > 1170000 * 100))
}
