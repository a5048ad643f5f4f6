#!/usr/bin/env bats

load lib/common

@test "a killed recorder's file gives all its samples, compressed or not" {
	for zstd in 0 1 2; do
		generate tasks --unfinished --zstd "$zstd" >in
		emit out perf-cat --salvage in 2>said
		grep -F "recovered 300 samples" said
		assert_same <(generate tasks --expect) <(perf-dump -F "$TASK_FIELDS" out 2>/dev/null)
	done
}

@test "without its names and tracing data it is readable all the same" {
	need_perf
	generate tracepoint --unfinished >in
	emit pipe perf-cat --salvage in
	perf-cat --salvage in -o file
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_equal "$(read_with "$reader" "$recording" script | grep -c 'unknown:tracepoint_300')" 10
			assert_regex "$(report_totals "$recording")" 'tracepoint_300 10'
		done
	done
}

@test "perf record, killed with SIGKILL" {
	need_recorder
	workload faults faults.c
	for compression in --no-buildid-cache -z; do
		rm -f killed
		perf record -q -B --no-bpf-event "$compression" -m 16 -e page-faults -c 1 -o killed ./faults 400000 2000 3>&- &
		wait_until bash -c '(($(stat -c %s killed 2>/dev/null || echo 0) > 100000))'
		kill -KILL $!
		wait $! || true
		assert_refused 1 "data size field is 0" perf-cat killed
		emit out perf-cat --salvage killed
		assert_equal "$(script out -F tid | wc -l)" "$(count-samples killed)"
	done
}

@test "a recording cut at any offset gives exactly its whole samples" {
	properties cuts
}

@test "text between records, or inside one, costs no sample and invents none" {
	properties text
}

@test "text before the header is skipped" {
	generate tasks >whole
	{ echo "WARNING: Kernel address maps are restricted" && cat whole; } >in
	assert_refused 1 'offset 0: text inside the stream ("WARNING' perf-cat in
	perf-cat --salvage <(cat in) | cmp - whole
}

@test "a corrupt stretch costs only the records in it" {
	generate tasks parts="ip tid time id cpu period" >whole
	{ head -c 8000 whole && head -c 500 /dev/zero && tail -c +8501 whole; } >in
	emit out perf-cat --salvage in 2>said
	grep -E 'skipped [0-9]+ bytes: corrupt data' said
	(($(samples_in out) >= 289 && $(samples_in out) < 300))
}

@test "a record with an unknown id is skipped alone" {
	emit out perf-cat --salvage <(generate flawed flaw=unknown-id)
	assert_samples out 3
}

@test "a sound recording passes unchanged and unremarked" {
	for scenario in tasks every_type stat tracepoint hardware_trace future; do
		generate "$scenario" >in
		perf-cat --salvage in 2>said | cmp - in
		[[ ! -s said ]]
	done
}

@test "two joined recordings are not passed off as one" {
	generate tasks >in
	assert_refused 1 "a second recording starts here" perf-cat --salvage <(cat in in)
}
