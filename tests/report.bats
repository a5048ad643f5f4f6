#!/usr/bin/env bats
# What plain `perf report` shows of our output. tests/lib/report_oracle.py has the rules.

load lib/common

# headings RECORDING: the tables of the report, as "EVENTS WEIGHT".
headings() {
	read_with "$reader" "$1" report --stdio 2>/dev/null |
		sed -n "s/^# Samples: .* of events\{0,1\} '\(.*\)'/\1/p; s/^# Event count (approx.): //p" | paste -d' ' - -
}

@test "a group whose leader has no samples left is dissolved, and the others stay" {
	generate plain_groups >groups
	generate group >readings
	emit pipe perf-filter --tid 100 --invert groups
	emit file perf-filter -e page-faults,cycles,instructions --format file groups
	emit copied perf-cat --format file pipe
	emit members perf-filter -e instructions readings
	assert_refused 1 "perf report shows nothing for the group of cpu-clock" perf-dump --check <(generate plain_groups leader_samples=0)
	need_perf
	for reader in "${READERS[@]}"; do
		for recording in pipe file copied; do
			assert_regex "$(headings "$recording")" $'^page-faults 50\n.*cycles, instructions.* 5500$'
		done
		assert_equal "$(headings members)" "instructions $(generate group --expect | awk '{ sum += $5 } END { print sum }')"
	done
}

@test "the halves of a dissolved group show all their weight when merged" {
	need_perf
	generate plain_groups >in
	for format in pipe file; do
		perf-filter -e page-faults --format "$format" in >one
		perf-filter -e page-faults --invert --format "$format" in >two
		emit forward perf-cat one two
		emit backward perf-cat two one
		for reader in "${READERS[@]}"; do
			for recording in forward backward; do
				assert_equal "$(headings "$recording" | awk '{ sum += $NF } END { print sum }')" 5555
			done
		done
	done
}

@test "tracepoints without their fields are reported by function, under their names" {
	generate only_tracepoints >in
	emit pipe perf-filter --strip raw in
	emit file perf-filter --strip raw --format file in
	generate only_tracepoints raw=0 --file >bare
	assert_refused 1 "perf report crashes on tracepoints without their fields" perf-dump --check bare
	emit mended perf-filter --strip raw --drop-records EVENT_UPDATE --format file bare
	need_perf
	for reader in "${READERS[@]}"; do
		for recording in pipe file mended; do
			assert_equal "$(headings "$recording")" "sched:sched_switch 4"
			assert_same <(script in -F tid,time,event,ip) <(script "$recording" -F tid,time,event,ip)
		done
	done
}

@test "a file is reported as a table of branches only if it was recorded for that" {
	need_perf
	generate branch_records --file >branches
	generate branch_records call_graph=1 --file >lbr
	generate branch_records call_graph=1 marked=1 --file >spoilt
	generate branch_records marked=0 --file >unmarked
	assert_refused 1 "marked as a recording of branches" perf-dump --check spoilt
	perf-cat branches | perf-cat -o piped
	for recording in branches piped; do
		emit out perf-cat --format file "$recording"
		"${READERS[0]}" report --stdio -i out | grep "Source Symbol"
	done
	perf-cat lbr | perf-cat -o piped
	perf-filter --strip branches branches -o stripped
	perf-cat branches <(generate periodic samples=4) -o mixed
	for recording in lbr piped spoilt unmarked stripped mixed; do
		emit out perf-cat --format file "$recording"
		"${READERS[0]}" report --stdio -i out >shown
		grep -x "# Event count (approx.): 60" shown
	done
}

@test "each tool and option, on branches, LBR call graphs, groups and tracepoints" {
	need_perf
	need_time
	for scenario in branch_records "branch_records call_graph=1" plain_groups group only_tracepoints; do
		read -ra words <<<"$scenario"
		generate "${words[@]}" --file >"${scenario// /-}.data"
	done
	judge-reports ./*.data
}

@test "each tool and option, on a live recording with symbols and call graphs" {
	need_time
	need_recorder -g
	workload family family.c
	perf record -q --no-bpf-event -g -e '{page-faults/period=20/,minor-faults/period=30/}' -o in ./family
	judge-reports in
}
