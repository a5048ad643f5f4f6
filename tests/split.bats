#!/usr/bin/env bats
# perf-split on saved recordings. flight-recorder.bats has it on live ones.

load lib/common
load lib/background

# Prints the fields of the samples of all the files, one file after another.
rows() {
	local file
	for file in "${@:2}"; do
		perf-dump --sorted -F "$1" "$file" || return
	done
}

@test "the pieces, and their merge, have the samples of the whole" {
	split-properties split
}

@test "perf shows each piece, and their merge, as it shows the whole" {
	need_perf
	split-properties split perf
}

@test "-I cuts on a grid from the first sample, and skips what is empty" {
	generate at_times times=5,9,14,15,24,61,64,65 >in
	run -0 perf-split -I 10 -o p in
	assert_output "$(printf 'p.%08d\n' 1 2 3 4)"
	assert_equal "$(for piece in p.*; do samples_in "$piece"; done | xargs)" "3 2 2 1"
}

@test "--size fills pieces up to the size, compressed or not" {
	generate build jobs=400 samples=20 >in
	for option in -z0 -z; do
		perf-split --size 64k "$option" -o "p$option" in >names
		(($(wc -l <names) > 1))
		for piece in $(head -n -1 names); do
			size=$(stat -c %s "$piece")
			((size <= 65536 && size > 50000)) || fail "$piece has $size bytes"
		done
	done
	assert_refused 1 "--size must be at least" perf-split --size 1k -o small in
	assert_equal "$(echo small*)" "small*"
}

@test "leader sampling keeps its weights in each piece, and in their merge" {
	need_perf
	generate group >in
	report_totals in >whole
	for way in "-I 70ms" "--by tid" "--by cpu" "--by event"; do
		rm -f p.*
		# shellcheck disable=SC2086
		perf-split $way -o p in >/dev/null
		for piece in p.*; do
			script "$piece" -F time,tid,event,period
		done | sort >pieces
		assert_same pieces <(script in -F time,tid,event,period | sort)
		emit merged perf-cat p.*
		assert_same whole <(report_totals merged)
	done
	assert_same <(grep instructions whole) <(report_totals p.instructions)
	read_with "${READERS[0]}" p.instructions report --stdio >report
	grep -q '%.*app' report
}

@test "a piece of a real recording has perf's symbols and DWARF stacks" {
	need_recorder --call-graph dwarf
	workload app faults.c
	record in -e page-faults -c 20 --call-graph dwarf,2048 sh -c './app 600; ./app 600'
	script in --no-inline -F comm,tid,time,ip,sym,dso | sort >whole
	grep -q touch_pages whole
	for way in "--size 100k" "--by tid"; do
		rm -f p.*
		# shellcheck disable=SC2086
		(($(perf-split $way -o p in | wc -l) > 1))
		for piece in p.*; do
			script "$piece" --no-inline -F comm,tid,time,ip,sym,dso
		done | sort >pieces
		assert_same whole pieces
	done
}

@test "each piece has the build ids of its binaries, and the cgroups of its samples" {
	generate build --file | perf-cat -o in
	perf-split --by comm -o p in
	perf-dump p.as >listing
	assert_equal "$(sed -n 's/^BUILD_ID.*filename=\([^ ]*\).*/\1/p' listing)" /no/as

	generate cgroups >in
	perf-split -I 2ms -o q in
	perf-dump q.00000002 >listing
	assert_equal "$(grep -oE '^(CGROUP|NAMESPACES)|path=[^ ]*' listing | xargs)" "NAMESPACES CGROUP path=/second"
}

@test "a name from the recording stays in the folder, and takes no other's place" {
	mkdir out
	echo mine >out/p.notes
	ln -s ../elsewhere out/p.link
	generate thread_names names='../up,a/b,a%2Fb,a b,x,x.partial,notes,link,' >in
	run -0 perf-split --by comm -o out/p in
	assert_output "$(printf 'out/p.%s\n' %2E%2E%2Fup a%2Fb a%252Fb a%20b x x%2Epartial notes+2 link+2 %)"
	assert_equal "$(<out/p.notes)" mine
	assert_files in out
}

@test "a second run replaces no piece" {
	generate at_times times=0,10,20 >in
	perf-split -I 10 -o p in
	mv p.00000003 p.00000003.gz
	run -0 perf-split -I 10 -o p in
	assert_output "$(printf 'p.%08d\n' 4 5 6)"

	touch q.99999998
	perf-split -I 10 -o q in >names
	perf-split -I 10 -o q in >>names
	sort -cu names
	assert_equal "$(wc -l <names)" 6
}

@test "thousands of keys take few descriptors and little memory" {
	generate many_threads threads=3000 turns=20 >in
	mkdir out
	(
		ulimit -n 32
		/usr/bin/time -f %M -o peak perf-split --by tid -o out/p in >names
	)
	assert_equal "$(wc -l <names)" 3000
	assert_equal "$(rows tid,comm out/p.3100 | uniq -c | xargs)" "20 3100 :3100"
	need_plain_build
	(($(<peak) < 30000)) || fail "it took $(<peak) kB"
}

@test "damage is reported, and what came before it is in the pieces" {
	generate tasks >whole
	head -c 20000 whole >in
	allowing 1 perf-cat in >rescued 2>/dev/null || true
	assert_unfinished rescued
	for way in "-I 50ms" "--by tid"; do
		rm -f p.*
		# shellcheck disable=SC2086
		assert_refused 1 "in: " perf-split $way -o p in
		mapfile -t names <refused.out
		rows time,comm "${names[@]}" | sort >pieces
		rows time,comm rescued | sort >expected
		assert_same expected pieces
	done
}

@test "what cannot be split is refused, with the reason" {
	generate hardware_trace >trace
	generate stat >counts
	generate at_times >in
	assert_refused 1 "hardware trace cannot be split, since" perf-split -I 1s -o p trace
	assert_refused 1 "counts has no samples" perf-split -I 1s -o p counts
	assert_refused 1 "--sample-cpu" perf-split --by cpu -o p in
	assert_refused 1 "nowhere/p: No such file" perf-split --by pid -o nowhere/p in
	assert_refused 2 "say how to split" perf-split -o p in
	assert_refused 2 "give -o PREFIX" perf-split -I 1s in
	assert_refused 2 "does not go with" perf-split --by pid --keep 3 -o p in
	assert_refused 2 "none of pid" perf-split --by dso -o p in
	assert_files counts in trace
}

@test "every corpus file is refused for a stated reason, or comes back whole" {
	need_corpus
	need_time
	fields=time,event,tid,period,comm,dso
	while read -r name _; do
		allowing 1 perf-dump -F "$fields" --sorted "$PERF_CORPUS/$name" 2>/dev/null | sort >whole || continue
		[[ -s whole ]] || continue
		for way in "--size 400k" "--by comm"; do
			rm -f p.*
			# shellcheck disable=SC2086
			if ! allowing 1 perf-split $way -o p "$PERF_CORPUS/$name" >names 2>said; then
				grep -qE 'hardware trace|counts|at least' said || fail "$name: $(<said)"
				continue
			fi
			rows "$fields" p.* 2>/dev/null | sort | cmp - whole || fail "$name $way"
			perf-cat p.* >merged
			rows "$fields" merged 2>/dev/null | sort | cmp - whole || fail "$name $way, merged"
		done
	done < <(corpus)
}

@test "pieces keep their dates after the wall clock was set" {
	need_perf
	generate clock_step >in
	for way in "-I 2s" "--by tid"; do
		rm -f p.*
		# shellcheck disable=SC2086
		perf-split $way -o p in >/dev/null
		rows realtime p.* >ours
		rows realtime in >expected
		assert_same expected ours
		assert_equal "$(for piece in p.*; do script "$piece" -F tod; done | cut -c12-19 | xargs)" \
			"12:00:00 12:00:01 12:00:02 13:00:03 13:00:04 13:00:05"
		perf-cat p.* | perf-dump -F pid | uniq >pids
		assert_equal "$(<pids)" 100
	done
}

@test "a sample keeps the call chain that came after the cut, and a child its parent's generated code" {
	generate deferred >in
	perf-split -I 1ns -o p in >/dev/null
	rows time,callchain p.* >pieces
	rows time,callchain in >whole
	assert_same whole pieces

	need_perf
	generate inherited_code >in
	perf-split --by pid -o q in >/dev/null
	assert_equal "$(script q.200 -F ip,dso)" "700008 (/tmp/perf-100.map)"
}

# What perf report gives as lost in each file, on one line.
lost_in() {
	local file
	for file; do
		perf report -i "$file" --stdio 2>/dev/null | sed -n 's/^# Total Lost Samples: //p'
	done | xargs
}

@test "a piece has its own lost samples, and the merge has them all" {
	need_perf
	generate shared_losses | perf-cat -o in
	perf-split -I 1s -o time in
	perf-split --by tid -o thread in
	assert_equal "$(lost_in in time.* thread.*)" "44 3 41 4 41"
	perf-cat time.* -o times
	perf-cat thread.* -o threads
	perf-split -I 1s -o again times
	assert_equal "$(lost_in times threads again.*)" "44 44 3 41"
}

@test "the tail that perf-filter keeps has its own lost samples too" {
	need_perf
	generate shared_losses | perf-cat -o in
	perf-filter --time -500ms, in -o saved
	perf-cat in | perf-filter --time -500ms, -o piped
	assert_equal "$(lost_in saved piped)" "41 41"
}

@test "a kernel map that comes after the first samples gets into each piece" {
	generate described_at_the_end sweeps=4 >in
	perf-split --by pid -o piece in
	perf-filter --prune in -o pruned
	for recording in in piece.700 pruned; do
		assert_equal "$(perf-dump -F dso "$recording" | tail -n 1)" '[kernel.kallsyms]'
	done
}

@test "a thread's total count is left out of pieces that have only some of its samples" {
	generate thread_reads >in
	run -0 perf-split -I 3ns -o p in
	assert_output --partial "left out the threads' total counts"
	assert_equal "$(perf-synth-round --stat-only p.00000002 | perf-dump -F val)" 2000
	perf-split --by tid -o t in
	assert_equal "$(perf-synth-round --stat-only t.101 | perf-dump -F val)" 3456
}

@test "two runs with one prefix replace none of each other's pieces" {
	generate at_times times="$(seq -s, 1500)" >in
	perf-split -I 1ms -o p in >first 3>&- &
	perf-split -I 1ms -o p in >second
	wait $!
	assert_equal "$(sort -u first second | wc -l)" 3000
}

@test "pieces do not become parts of an input directory" {
	mkdir dir
	generate tasks --file >dir/data
	assert_refused 1 "would be part of the input directory" perf-split -I 1s -o dir/data dir
}

@test "every piece is written though nobody takes the names" {
	generate at_times times=5,15,25 >in
	mkfifo names
	# shellcheck disable=SC2094
	exec {both}<>names {unread}>names {both}<&-
	exec {full}>/dev/full
	for fd in "$unread" "$full"; do
		rm -f p.*
		# shellcheck disable=SC2016
		run -1 bash -c 'perf-split -I 10 -o p in >&"$1"' - "$fd"
		assert_output --regexp '^perf-split: stdout: .* from p.00000001 on are not printed$'
		assert_equal "$(rows period p.* | xargs)" "1 1 1"
	done
}

@test "a failure to write says how many pieces are missing" {
	generate many_threads threads=20 turns=400 >in
	run -1 bash -c 'ulimit -f 8; perf-split --by tid -o p in'
	assert_output --partial "4 of the 20 pieces could not be begun"
}
