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

@test "samples between stray records are kept, and those that are skipped are counted" {
	generate strays >in
	emit out perf-cat --salvage in
	assert_samples out 20
	generate strays isolated=1 >in
	emit out perf-cat --salvage in 2>said
	grep -F "with at least $((20 - $(samples_in out))) samples in them" said
}

@test "a stream from a run that did not end well is unfinished, until it is salvaged" {
	for format in "" --file; do
		generate tasks ${format:+"$format"} >whole
		{ cat whole && printf '\377cut'; } >in
		assert_refused 1 "unfinished: the command that wrote it failed" perf-cat < <(cat in)
		assert_unfinished refused.out
		assert_samples refused.out 300
		emit out perf-cat --salvage in 2>said
		grep -F "recovered 300 samples; skipped 0 bytes" said
		perf-cat whole | cmp - out
	done
}

@test "a file that shrinks to a record's end while it is read is truncated" {
	for format in pipe file; do
		flood 100000 | perf-cat --format "$format" -o in
		# The reader is held up by its output, far before the place of the cut.
		MAY_FAIL=1 perf-dump -F tid,time in 2>said | {
			read -r
			python3 -c 'import os, struct
data = open("in", "rb").read()
at = 16 if data[8] == 16 else struct.unpack_from("<Q", data, 40)[0]
while at < len(data) * 0.9:
    at += struct.unpack_from("<H", data, at + 6)[0]
os.truncate("in", at)'
			cat >/dev/null
		} && fail "it ended well"
		grep -F "the file shrank while it was read" said
	done
}

@test "the file that perf record --switch-output is writing takes its header from a finished one" {
	need_recorder
	workload faults faults.c
	# shellcheck disable=SC2016
	perf record -q -B --no-bpf-event --switch-output=signal -m 16 -e page-faults:u -c 1 -o live -- bash -c '
		# perf ignores the signal until it is ready.
		for ((try = 0; try < 1500; try++)); do
			compgen -G "live.2*" >/dev/null && break
			((try % 50)) || kill -USR2 $PPID
			sleep 0.02
		done
		until (($(stat -c %s live) > 100000)); do ./faults 3000; done
		mkdir kept && cp live live.2* kept'
	assert_refused 1 "its header is zeros): perf record --switch-output" perf-cat kept/live
	emit out perf-cat --salvage kept/live
	(($(script out -F event,ip,sym | grep -c 'page-faults:u: .* touch_pages') > 500))

	# A finished file of another run has other ids, and may have other events.
	rm kept/live.2*
	perf record -q -B --no-bpf-event -e cpu-clock:u -c 100000 -o kept/live.2000010100000000 true
	assert_refused 1 "only a finished file of the same --switch-output run" perf-cat --salvage kept/live
}
