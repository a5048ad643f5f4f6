#!/usr/bin/env bats
# perf-export, as Go's pprof and the Firefox Profiler's loader read it. tools/install-viewers has both.

load lib/common

# It is given files only, and Go may fetch nothing, so no server is asked.
export GOTOOLCHAIN=local GOPROXY=off DEBUGINFOD_URLS=
[[ ! -d ${PERF_VIEWERS:-} ]] || export PATH=$PERF_VIEWERS/bin:$PATH GOCACHE=$PERF_VIEWERS/go-cache

pprof() {
	go tool pprof -symbolize=local "$@"
}

# These two print "SELF TOTAL NAME" for each function. The first frame of a folded stack is none.
fold_totals() {
	perf-fold "$@" | awk '{
		weight = $NF; sub(/ [0-9]+$/, ""); depth = split($0, frames, ";"); delete seen
		self[frames[depth]] += weight
		for (i = 2; i <= depth; i++) if (!seen[frames[i]]++) total[frames[i]] += weight
	} END { for (name in total) printf "%.0f %.0f %s\n", self[name], total[name], name }' | sort
}

pprof_totals() {
	pprof -top -nodefraction=0 -nodecount=100000 -unit=ns "$@" |
		sed -nE 's/ \((partial-)?inline\)$//; s/^ *([0-9]+)(ns)? +[^ ]+% +[^ ]+% +([0-9]+)(ns)? +[^ ]+% +/\1 \3 /p' | sort
}

# Prints each sample of a Firefox profile as "TID MILLISECONDS WEIGHT outer;...;inner".
firefox_samples() {
	jq -r '.shared as $s
		| def names: ($s.stackTable.prefixOffset[.] as $up | if $up > 0 then . - $up | names else empty end),
			$s.stringArray[$s.funcTable.name[$s.frameTable.func[$s.stackTable.frame[.]]]];
		.threads[] | .tid as $tid | .samples
		| foreach ([.stack, .timeDeltas, .weight] | transpose[]) as $row (0; . + $row[1];
			"\($tid) \(. * 1e6 | round) \($row[2]) \([$row[0] | names] | join(";"))")' "$1"
}

# A C++ program with templates and inlined functions, whose binary is then removed.
record_shapes() {
	need_recorder -g
	workload shapes shapes.cc -O2 -g
	record in -e cpu-clock -F 10000 -g ./shapes
	fold_totals in >expected
	perf-export in -o "$1"
	rm shapes
}

# Two samples in inlined functions of nested.c.
generate_nested() {
	workload nested nested.c -O2 -g -shared -fPIC
	printf '%s\n' "$(nm nested | awk '/ storing$/ { print $1 }')"{,} >stacks
	strip -N storing nested
	generate in_code binary="$PWD/nested" stacks=stacks >in
}

line_of() {
	grep -n -m 1 -F "$1" "$TESTS/workloads/nested.c" | cut -d: -f1
}

@test "pprof shows perf-fold's totals, without the binary" {
	need_time
	need_command go
	record_shapes out.pb.gz
	pprof_totals out.pb.gz 2>complaints >shown
	assert_same expected shown
	[[ ! -s complaints ]]
}

@test "so does the Firefox Profiler" {
	need_time
	need_command profiler-cli
	record_shapes out.json.gz
	firefox-totals out.json.gz 1e6 >shown
	assert_same expected shown
}

@test "the loader finds a track per thread, the weights of a count, and the date" {
	need_command profiler-cli
	generate tasks samples=60 events=page-faults wall=1700000000000000000 >in
	generate tasks samples=60 events=page-faults --expect >rows
	perf-export in -o out.json
	firefox-totals out.json >shown
	assert_same <(fold_totals in) shown
	assert_same <(cut -f 3,4 rows | sort -u) <(jq -r '.threads[] | "\(.pid)\t\(.tid)"' loader.threads.json | sort)
	assert_equal "$(jq '.startTime | floor' loader.meta.json)" $((1700000000000 + ($(head -n 1 rows | cut -f 1) - 10 ** 12) / 10 ** 6))
}

@test "pprof has a count of samples, and then each event in its own unit" {
	need_command go
	generate tasks events=cpu-clock,page-faults dummy=1 wall=1700000000000000000 >in
	perf-export --to pprof in >out
	run -0 pprof -raw out
	assert_line 'samples/count cpu-clock/nanoseconds[dflt] page-faults/count'
	assert_line --partial 'Time: 2023-11-14 22:13:20.'
	for event in cpu-clock page-faults; do
		assert_same <(fold_totals -e $event in) <(pprof_totals -sample_index=$event out | grep -v '^0 0 ')
	done
	perf-export -e page-faults in -o out.pprof
	assert_same <(fold_totals -e page-faults --count in) <(pprof_totals -sample_index=samples out.pprof)
}

@test "a sample that reads a group counts once, and a hybrid CPU's variants are one event" {
	need_command go
	generate group >in
	perf-export in -o out.pb.gz
	assert_equal "$(pprof_totals -sample_index=samples out.pb.gz)" '200 200 [app]'
	assert_same <(fold_totals -e instructions in) <(pprof_totals -sample_index=instructions out.pb.gz)
	generate hybrid | perf-export -e 'counter?1' -o out.pb.gz
	assert_equal "$(pprof_totals out.pb.gz)" '1200 1200 [app]'
}

@test "pprof's labels tell threads apart" {
	need_command go
	generate tasks >in
	perf-export in -o out.pb.gz
	perf-filter -c 'io thread' in >named
	perf-filter --tid 100 in >first
	assert_same <(fold_totals named) <(pprof_totals -tagfocus='thread=io thread' out.pb.gz)
	assert_same <(fold_totals first) <(pprof_totals -tagfocus=tid=100 out.pb.gz)
}

@test "pprof gets inlined functions in one location, with lines, first lines and the build id" {
	need_command go
	generate_nested
	perf-export in -o out.pb.gz
	run -0 pprof -raw out.pb.gz
	assert_line --regexp "^ +1: 0x[0-9a-f]+ M=1 store .*/nested.c:$(line_of storing:)(:0)? s=$(line_of 'void store')"
	assert_line --regexp "^ +twice .*/nested.c:$(line_of 'store(2')(:0)? s=$(line_of 'void twice')"
	assert_line --regexp "^ +serve .*/nested.c:$(line_of 'twice(value')(:0)? s=$(line_of 'void serve')"
	assert_line --regexp "^1: .* $PWD/nested $(readelf -n nested | awk '/Build ID/ { print $3 }') \[FN\]\[FL\]\[LN\]\[IN\]"
}

@test "so does Firefox, with the depth of each and the symbol that they are in" {
	generate_nested
	perf-export in -o out.json
	run -0 jq -r '.shared as $s | $s.frameTable | [.func, .inlineDepth, .line, .nativeSymbol] | transpose[]
		| "\($s.stringArray[$s.funcTable.name[.[0]]]) \(.[1]) \(.[2]) \($s.stringArray[$s.nativeSymbols.name[.[3]]])"' out.json
	assert_output "serve 0 $(line_of 'twice(value') serve
twice 1 $(line_of 'store(2') serve
store 2 $(line_of storing:) serve"
}

@test "pprof names the profile after the program or, if that has no samples, its busiest library" {
	need_command go
	generate tasks >in
	perf-export in -o out.pb.gz
	run -0 pprof -top out.pb.gz
	assert_line 'File: app'
	generate tasks comm=libapp.so | perf-export -o out.pb.gz
	run -0 pprof -top out.pb.gz
	assert_line 'File: libapp.so'
}

@test "the options for stacks are perf-fold's" {
	generate_nested
	for option in --no-inline --root=twice --count; do
		perf-export "$option" --to firefox in >out
		assert_same <(perf-fold "$option" in | sed 's/^app;//; s/ 2$//') <(firefox_samples out | cut -d' ' -f4 | uniq)
	done
}

@test "Go takes a profile for profile-guided optimisation" {
	need_command go
	go tool -n preprofile &>/dev/null || skip "this Go is older than 1.23"
	need_recorder -g
	go build -o spin "$TESTS/workloads/spin.go"
	record in -e cpu-clock -g ./spin
	perf-export in -o default.pgo
	run -0 go tool preprofile -i default.pgo
	# step has no frame pointer, so its samples skip mix.
	assert_output --regexp $'main.main\nmain.(mix|step)\n3 [0-9]+'
}

@test "a Firefox track has each sample's time and weight, in order" {
	generate tasks events=page-faults >in
	perf-export --to firefox in >out
	assert_same <(generate tasks events=page-faults --expect | awk -F'\t' 'NR == 1 { first = $1 } { print $4, $1 - first, $6 }' | sort -s -k1,1) \
		<(firefox_samples out | cut -d' ' -f1-3 | sort -s -k1,1)
	run -0 jq -r '.meta.categories as $names | .shared as $s | $s.frameTable | [.func, .category] | transpose[]
		| "\($s.stringArray[$s.funcTable.name[.[0]]]) \($names[.[1]].name)"' out
	assert_line '[app] User'
	assert_line '[kernel.kallsyms] Kernel'
}

@test "each event has Firefox tracks of its own, and totals without a time stay within the profile" {
	generate off_cpu >in
	perf-export in -o out.json
	jq -e '[.threads[].tid] | length == (unique | length)' out.json
	jq -e '[.threads[].samples.timeDeltas | add] | max < 1e4' out.json
	assert_equal "$(jq '[.threads[] | select(.name | endswith("(offcpu-time)")) | .samples.weight[]] | add * 1e6 | round' out.json)" \
		"$(perf-fold -e offcpu-time in | awk '{ sum += $NF } END { printf "%.0f", sum }')"
}

@test "a long Firefox track waits on disk, and is put in order though its thread changed CPUs" {
	flood 500000 --one-thread >in
	perf-export --count --to firefox in >out
	assert_equal "$(jq -c '.threads[].samples | [.length, (.stack | length), (.weight | add), (.timeDeltas[1:] | [length, min, max])]' out)" \
		'[500000,500000,500000,[499999,0.001,0.001]]'
	need_plain_build
	flood 1500000 --one-thread >longer
	assert_memory_below $(($(peak_kilobytes perf-export --to firefox in) + 8000)) perf-export --to firefox longer
}

@test "the format and the compression follow the name, unless --to is given" {
	generate tasks >in
	perf-export --to firefox in >plain
	perf-export --to pprof in >packed
	for name in a.json b.JSON.gz; do
		perf-export in -o $name
		gzip -dcf $name | cmp - plain
	done
	gzip -t b.JSON.gz packed
	cmp a.json plain
	perf-export --to pprof in -o c.json
	cmp c.json packed
	assert_refused 2 "choose a format" perf-export in -o out.gz
	assert_refused 2 "neither pprof nor firefox" perf-export --to svg in
	run -2 on-terminal perf-export --to pprof in
	assert_output --partial "will not write compressed data to a terminal"
}

@test "what cannot be exported is an error, and replaces nothing" {
	echo precious >out.json
	generate no_records >empty
	generate tasks >in
	assert_refused 1 "there are no samples to export" perf-export empty -o out.json
	assert_refused 1 "no event matches 'cycles'" perf-export -e cycles in -o out.json
	head -c 9001 in >short
	assert_refused 1 "short: " perf-export short -o out.json
	assert_equal "$(<out.json)" precious
	for format in pprof firefox; do
		assert_refused 1 "No space left on device" bash -c "perf-export --to $format in >/dev/full"
	done
}

@test "names stay text" {
	generate named names=$'evil\e\xff' comm=$'a"\\\n\xff' symbol_file='/no/x"' >in
	perf-export --to firefox in | python3 -c 'import json, sys
profile = json.loads(sys.stdin.buffer.read().decode("utf-8"))
assert profile["threads"][0]["name"] == "a\"\\\n\ufffd" and profile["libs"][0]["path"] == "/no/x\""'
	perf-export --to pprof in | gzip -d | grep -aF 'evil\x1b\xff'
}

@test "every recording of the corpus that folds exports with the same total" {
	need_time
	need_corpus
	while read -r name _; do
		MAY_FAIL=1 perf-fold --count "$PERF_CORPUS/$name" >folded 2>/dev/null && [[ -s folded ]] || continue
		perf-export --to pprof "$PERF_CORPUS/$name" 2>/dev/null | gzip -t
		perf-export --count --to firefox "$PERF_CORPUS/$name" >out 2>/dev/null
		assert_equal "$name $(jq '[.threads[].samples.weight[]] | add' out)" "$name $(awk '{ sum += $NF } END { print sum }' folded)"
	done < <(corpus)
}
