#!/usr/bin/env bats
# What the shared reader takes, and what it says about the rest.

load lib/common

@test "every format gives the same samples" {
	generate tasks --expect >expected
	for format in "" --file; do
		for order in "" --big-endian; do
			for zstd in 0 1 2; do
				generate tasks ${format:+"$format"} ${order:+"$order"} --zstd "$zstd" >in
				emit out perf-cat in
				assert_same expected <(perf-dump -F "$TASK_FIELDS" out 2>/dev/null)
			done
		done
	done
}

@test "a plain pipe stream comes out byte for byte" {
	for scenario in tasks every_type stat deferred tracepoint hardware_trace late_event future; do
		generate "$scenario" >in
		perf-cat <in | cmp - in
	done
}

@test "so does one from this machine's perf" {
	need_recorder -e sched:sched_process_exec
	for reader in "${READERS[@]}"; do
		"$reader" record -q --no-bpf-event -g -e '{cpu-clock,page-faults}' -e sched:sched_process_exec -o - true >in
		perf-cat <in | cmp - in
	done
}

@test "a big-endian recording becomes exactly the little-endian one" {
	for scenario in every_type stat group thread_reads deferred "shuffled seed="{1,2,3,4,5,6,7,8}; do
		read -ra words <<<"$scenario"
		generate "${words[@]}" --big-endian | perf-cat >out
		assert_same_bytes out <(generate "${words[@]}" | perf-cat)
		generate "${words[@]}" --big-endian --file | perf-cat >out
		assert_same_bytes out <(generate "${words[@]}" --file | perf-cat)
	done
}

@test "big-endian tracepoint fields are read in their own order" {
	run -0 perf-dump -F raw.prev_pid,raw.prev_prio,raw.reason <(generate tracepoint --big-endian)
	assert_line $'103\t-3\tidle'
}

@test "input that arrives a byte at a time" {
	for format in "" --file; do
		generate tracepoint --zstd 2 ${format:+"$format"} >in
		python3 -c 'import os, time
for byte in open("in", "rb").read():
    os.write(1, bytes([byte]))
    time.sleep(0.00002)' | perf-cat >out
		assert_same_bytes out <(perf-cat in)
	done
}

@test "attrs of any size; a pipe gets at least 136 bytes, and a file no zeros past 128" {
	need_perf
	for size in 72 96 128 136 176; do
		generate tasks size="$size" samples=20 --file >in
		emit pipe perf-cat in
		perf-cat pipe -o file
		assert_regex "$(perf-dump pipe | head -n 1)" " size=$((size > 136 ? size : 136)) "
		assert_regex "$(od -An -tu8 -j16 -N8 file)" ' 144$'
		for reader in "${READERS[@]}"; do
			assert_equal "$(read_with "$reader" file script -G -F tid | wc -l)" 20
		done
	done
}

@test "records of odd sizes are padded" {
	generate flawed flaw=odd-sizes >in
	emit out perf-cat in
	assert_equal "$(($(wc -c <out) - $(wc -c <in)))" 7
	assert_samples out 4
}

@test "a large payload passes in little memory, and a cut one not at all" {
	generate hardware_trace payload=30000000 >in
	perf-cat < <(cat in) | cmp - in
	assert_refused 1 "truncated inside a record's payload" perf-cat < <(head -c 20000000 in)
	assert_unfinished refused.out
	perf-dump --check refused.out
	assert_samples refused.out 1
	need_plain_build
	assert_memory_below 8000 perf-cat < <(cat in)
}

@test "a file on a pipe keeps its names, groups, build ids and tracing data" {
	run -0 perf-dump <(generate every_type --file | perf-cat)
	assert_line --partial 'BUILD_ID machine=-1 build_id=000102030405060708090a0b0c0d0e0f10111213 filename=/no/such/app'
	assert_line --regexp '^EVENT_UPDATE .*name=cpu-clock'
	run -0 perf-dump <(generate group --file | perf-cat)
	assert_line --partial 'leader=0 members=2'
	need_perf
	generate tracepoint --file | perf-cat >pipe
	for reader in "${READERS[@]}"; do
		run -0 read_with "$reader" pipe script
		assert_line --partial 'sched:sched_switch: prev_comm=task prev_pid=109'
	done
}

@test "an event that is described late reaches a pipe and a file" {
	generate late_event >in
	perf-cat in -o file
	for recording in in file; do
		assert_equal "$(perf-dump -F event,period "$recording")" $'cpu-clock\t1\nlate-one\t2'
	done
	assert_equal "$(perf-annotate-names --prefix x- in | perf-dump -F event)" $'x-cpu-clock\nx-late-one'
}

@test "each kind of damage has its own message, and what came before it is written" {
	generate tasks >whole
	generate tasks --file >whole.data
	size=$(wc -c <whole)

	assert_refused 1 "offset $size: text inside the stream (\"hello\\n\"); was stderr sent here too, with 2>&1?" \
		perf-cat < <(cat whole && echo hello)
	assert_unfinished refused.out
	cmp refused.out whole
	assert_refused 1 "offset $size: a second recording starts here" perf-cat < <(cat whole whole)
	assert_unfinished refused.out
	cmp refused.out whole
	assert_refused 1 "offset $size: corrupt data" perf-cat < <(cat whole && head -c 64 /dev/zero)
	assert_unfinished refused.out
	cmp refused.out whole
	assert_refused 1 "stdin: offset $((size - 8)): truncated inside a record" perf-cat < <(head -c -3 whole)
	assert_unfinished refused.out
	assert_samples refused.out 300
	assert_refused 1 "data size field is 0" perf-cat <(generate tasks --unfinished)
	assert_unfinished refused.out
	assert_samples refused.out 300
	assert_refused 1 "header features after the records are incomplete" perf-cat <(head -c -10 whole.data)
	assert_unfinished refused.out
	assert_samples refused.out 300
	assert_refused 1 "the file ends inside its records" perf-cat <(head -c 9000 whole.data)
	assert_unfinished refused.out
	perf-dump --check refused.out
	assert_refused 1 "unknown id 77" perf-cat <(generate flawed flaw=unknown-id)
	assert_unfinished refused.out
	assert_samples refused.out 2
	assert_equal "$(wc -l <refused.err)" 1
	assert_regex "$stderr" '^perf-cat: .*--salvage'
}

@test "what is no recording is called that, and nothing is written" {
	assert_refused 1 "the input is empty" perf-cat </dev/null
	assert_refused 1 'not a perf recording: it starts with text ("Permission denied' perf-cat <<<"Permission denied"
	assert_refused 1 "pipe it through zcat" perf-cat < <(generate tasks | gzip)
	assert_refused 1 "a directory with no file named data" perf-cat .
	assert_refused 1 "missing: No such file" perf-cat missing
	assert_refused 1 "cannot be told apart" perf-cat -o out <(generate flawed flaw=no-ids)
	[[ ! -s refused.out && ! -e out ]]
}

@test "stale descriptors are repaired, not believed" {
	run -0 --separate-stderr perf-dump -F event <(generate flawed flaw=stale-names)
	assert_output $'cpu-clock\npage-faults\ncpu-clock\npage-faults'
	assert_regex "$stderr" "repaired: EVENT_DESC is stale"
	emit out perf-cat <(generate flawed flaw=stale-groups)
	emit out perf-cat <(generate tracepoint with_format=0)
}

@test "events that are described after their records, as with --overwrite" {
	need_recorder -m 512
	workload faults faults.c
	for mode in --overwrite "--tail-synthesize -z"; do
		read -ra words <<<"$mode"
		record in "${words[@]}" -e page-faults:u -c 1 -m 512 ./faults 1280
		assert_refused 1 "described after their records" perf-dump --check in
		emit out perf-cat <(cat in)
		assert_equal "$(script out -F ip,sym | grep -c touch_pages)" 1280
	done
}

@test "a --threads directory comes out whole and in time order" {
	need_recorder -m 1024
	workload faults faults.c
	for compression in --no-buildid-cache -z; do
		rm -rf directory
		# perf loses the end of a last write that compresses to over 64 KB.
		perf record -q -B --no-bpf-event --threads "$compression" -e page-faults -c 1 -m 1024 -o directory ./faults 6000
		emit out perf-cat directory
		perf-dump -F time out | sort -c -n
		assert_same <(perf script -i directory --ns -F tid,time,ip,sym | awk '{ $1 = $1; print }' | sort) \
			<(script out --ns -F tid,time,ip,sym | sort)
	done
	assert_refused 1 "name that directory" perf-cat directory/data
}

@test "an event with more ids than a pipe can list keeps its weights" {
	generate group ids=9000 --file >in
	perf-cat in -o file
	emit pipe perf-cat in
	assert_equal "$(perf-dump pipe | grep -c '^ATTR.*ids=\[[0-9]*\]$')" 2
	for recording in file pipe; do
		assert_same <(generate group ids=9000 --expect) <(perf-dump -F time,tid,cpu,cyc_cnt,insn_cnt "$recording")
	done
	need_perf
	assert_same <(script in -F time,event,period) <(script pipe -F time,event,period)
}

@test "events that contradict each other are refused, and what came before stays valid" {
	assert_refused 1 "cannot be told apart" perf-cat <(generate contradiction what=no-fields)
	for case in "stolen-id:lists an earlier one's id" "moved-id:cannot be told apart"; do
		assert_refused 1 "${case#*:}" perf-cat --salvage <(generate contradiction what="${case%%:*}")
		assert_unfinished refused.out
		perf-dump --check refused.out
		assert_samples refused.out 1
	done
}

@test "a malformed tracepoint format costs only its own fields" {
	for line in 'char [' '];' 'int x;\toffset:60000;\tsize:4;' '__data_loc char[] x;\toffset:8;\tsize:4;' \
		'int x;\toffset:0;\tsize:99999999999999999999;'; do
		printf -v text 'name: sched_switch\nID: {number}\n\tfield:int sound;\toffset:24;\tsize:4;\n\tfield:%b' "$line"
		generate tracepoint text="$text" >in
		assert_same <(seq 100 109) <(perf-dump --json in | grep -oP '"raw.sound":\K\d+')
	done
}
