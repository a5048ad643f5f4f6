#!/usr/bin/env bats
# What every tool promises: options, terminals, signals and write errors.

load lib/common

# Each tool that writes a recording, with what it needs to accept `stream`.
WRITERS=(perf-cat perf-annotate-names "perf-filter --every 1" perf-synth-round "perf-synth-clock --this-boot" perf-unwind)

stream() {
	generate tasks parts="ip tid time id cpu period callchain regs stack"
}

@test "--help has an example, --version a version, and a bad option is status 2" {
	for tool in $TOOLS; do
		run -0 "$tool" --help
		assert_line --regexp "^  .*$tool "
		run -0 "$tool" -V
		assert_output --regexp "^$tool \(perfpipe\) [0-9]"
		assert_refused 2 "$tool: unknown or ambiguous option '--nonsense'" "$tool" --nonsense
		assert_refused 2 "needs an argument" "$tool" -i
	done
	assert_refused 2 "more than one input" perf-dump a b
	assert_refused 2 "neither pipe nor file" perf-cat --format tape
	assert_refused 2 "from 0 to 22" perf-cat -z23
}

@test "an operand, -i, - and stdin are the same input" {
	generate tasks >in
	perf-cat in | cmp - in
	perf-cat -i in | cmp - in
	perf-cat - <in | cmp - in
	perf-cat -i - -o - <in | cmp - in
}

@test "a write error is status 1 in every tool" {
	stream >in
	for tool in "${WRITERS[@]}" perf-dump perf-fold "perf-cat --help"; do
		assert_refused 1 "stdout: No space left on device" bash -c "$tool in >/dev/full"
	done
	assert_refused 1 "stdout: Bad file descriptor" bash -c "perf-cat in >&-"
}

@test "a closed pipe ends it quietly, also where SIGPIPE is ignored" {
	flood 200000 >in
	for tool in perf-cat perf-dump; do
		for trap in - "''"; do
			run -0 bash -c "trap $trap PIPE; $tool in | head -c 1 >/dev/null; echo \${PIPESTATUS[0]}"
			assert_output 141
		done
	done
}

@test "no recording goes to or comes from a terminal" {
	generate tasks >in
	for tool in "${WRITERS[@]}"; do
		run -2 on-terminal bash -c "$tool in"
		assert_output --partial "will not write a recording to a terminal"
		refute_output --partial PERFILE
	done
	run -2 on-terminal perf-dump
	assert_output --partial "the input is a terminal"
}

@test "long work on a file shows progress on a terminal, and only there" {
	flood 400000 >in
	slowly='perf-cat in | (sleep 1.2; cat >/dev/null)'
	run -0 on-terminal bash -c "$slowly"
	assert_output --regexp 'perf-cat: [0-9]+% of 22 MB'
	run -0 bash -c "$slowly"
	assert_output ''
}

@test "output is flushed whenever the input would block" {
	stream >in
	mkfifo live
	for tool in "${WRITERS[@]}"; do
		rm -f out
		bash -c "exec $tool" <live >out 2>/dev/null 3>&- &
		exec 5>live
		cat in >&5
		wait_until bash -c '(($(MAY_FAIL=1 perf-dump -F type out 2>/dev/null | wc -l) >= 200))'
		exec 5>&-
		wait $!
	done
}

@test "Ctrl-C on a live pipeline keeps every sample" {
	need_recorder
	workload faults faults.c
	UNWATCHED=1 run -0 interrupt original 100000 bash -c \
		'perf record -q -B -m 16 -e cpu-clock -o - ./faults 100000000 | tee -i original | perf-annotate-names | perf-cat >out'
	perf-dump --check out
	(($(samples_in original) > 100))
	assert_same <(script original -F tid,time,ip) <(script out -F tid,time,ip)
}

@test "names from a recording stay text" {
	generate named names=$'evil\e[31m\n"\xff\xe2\x80\xae' comm=$'a\tb;c\r' >in
	for command in perf-dump "perf-dump --summary" "perf-dump -F event,comm" perf-fold "perf-filter -e none"; do
		MAY_FAIL=1 bash -c "$command in" >out 2>&1 || true
		grep -qE 'evil|a\\tb' out
		refute_match -P '[\x00-\x08\x0b-\x1f\x7f-\xff]' out
	done
	assert_equal "$(perf-dump -F event,comm in)" 'evil\x1b[31m\n"\xff\xe2\x80\xae'$'\t''a\tb;c\x0d'
	perf-dump --json in | python3 -c 'import json, sys
rows = [json.loads(line.decode("utf-8")) for line in sys.stdin.buffer]
assert rows[0]["event"] == "evil\x1b[31m\n\"\ufffd\u202e", rows[0]'
}

@test "a path from a recording is opened only if it is a regular file" {
	mkfifo trap
	generate named symbol_file="$PWD/trap" >in
	run -0 timeout 10 perf-dump -F sym in
	assert_line '[unknown]'
}
