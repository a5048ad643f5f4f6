#!/usr/bin/env bats

load lib/common

names_in() {
	perf-dump "$1" | sed -n 's/^ATTR event="\{0,1\}\(.*[^"]\)"\{0,1\} pmu=.*/\1/p' | paste -sd'|'
}

renamed() {
	generate named names="$1" | perf-annotate-names "${@:2}" >out
	perf-dump --check out
	names_in out
}

@test "missing names are derived, and sent as updates" {
	emit out perf-annotate-names <(generate unnamed)
	assert_same <(generate unnamed --expect) <(perf-dump --json out | python3 -c 'import json, sys
for row in map(json.loads, sys.stdin):
    if row["type"] == "EVENT_UPDATE": print(row["name"])')
}

# Survives: it holds the names that the test above expects against perf, and runs no tool.
@test "they are spelled as perf spells them" {
	need_perf
	for reader in "${READERS[@]}"; do
		assert_same <(generate unnamed --expect | head -n 10) \
			<(generate unnamed | "$reader" script -i - -F event | sed 's/^ *//; s/: *$//' | head -n 10)
	done
}

@test "existing names are kept, and a second run changes nothing" {
	for scenario in unnamed "named names=one|two" stat "tasks --file" late_event; do
		read -ra words <<<"$scenario"
		generate "${words[@]}" >in
		emit once perf-annotate-names in
		assert_same_bytes once <(perf-annotate-names once)
		assert_same <(names_in in) <(names_in once)
		assert_equal "$(perf-dump once | grep -c '^EVENT_UPDATE.* name=')" "$(perf-dump once | grep -c '^ATTR')"
	done
}

@test "OLD is a name, a glob or an index" {
	assert_equal "$(renamed 'a|b1|b2|c' --rename a=x --rename 'b*=y' --rename '#3=z')" 'x|y|y|z'
	assert_equal "$(renamed 'a|b' --rename a=b --rename b=a)" 'b|a'
	assert_equal "$(renamed 'cycles:Pu|cpu_core/cycles/|sched:sched_wakeup' --rename cycles=c)" 'c|c|sched:sched_wakeup'
	assert_equal "$(renamed 'cycles|cycles:u' --rename cycles=c)" 'c|cycles:u'
	assert_equal "$(renamed 'a|b' --suffix ' (ci)' --prefix run1/ --rename a=x)" 'run1/x (ci)|run1/b (ci)'
}

@test "names with = in them work on both sides" {
	assert_equal "$(renamed 'cpu/event=0x3c/' --rename 'cpu/event=0x3c/=cycles')" cycles
	assert_equal "$(renamed 'cycles' --rename 'cycles=cpu/event=0x3c/')" 'cpu/event=0x3c/'
	assert_equal "$(renamed 'cpu/event=0x3c,umask=1/u' --rename 'cpu/*=0x3c*/u=cpu/a=b/')" 'cpu/a=b/'
	assert_equal "$(renamed 'load:ldlat=64' --rename 'load:ldlat=64=slow')" slow
}

@test "a rule that matches no event lists the ones there are" {
	generate named names='one|two' >in
	assert_refused 1 "no event matches 'three'; the events are: one, two" perf-annotate-names --rename three=x in
	[[ ! -s refused.out ]]
	assert_refused 1 "no event matches '#2'" perf-annotate-names --unit '#2=x' in
	assert_refused 2 "rename needs OLD=NEW" perf-annotate-names --rename one in
	assert_refused 2 "write a decimal point" perf-annotate-names --scale one=0,5 in
}

@test "the main pipeline: a new name shows in report, its header and script" {
	need_recorder
	workload faults faults.c
	record in -e cpu-clock ./faults 40000
	emit out perf-annotate-names --rename cpu-clock=on-cpu <in
	for reader in "${READERS[@]}"; do
		run -0 read_with "$reader" out report --header --stdio
		assert_line --partial "of event 'on-cpu'"
		assert_line --partial "event : name = on-cpu,"
		assert_equal "$(read_with "$reader" out script -F event | sort -u | tr -d ' ')" on-cpu:
	done
}

@test "names, units and scales show in perf stat report" {
	need_perf
	generate stat rounds=1 interval=0 >in
	emit pipe perf-annotate-names --rename cycles=work --unit work=kilo --scale cycles=0.001 in
	perf-cat pipe -o file
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_equal "$(stat_rows "$reader" "$recording")" $'2.00 kilo work\n4001 instructions'
		done
	done
}

@test "a rules file gives the same result however it was saved" {
	generate named names='a|b|c' >in
	perf-annotate-names --rename a=x --rename '#1=y z' --rename c=w --prefix 'p ' --unit x=ms --scale x=2 --comm app=job in -o expected
	printf '%s\n' '# comment' 'rename a=x' '#1=y z' '--rename=c=w' 'prefix "p "' 'unit x=ms' '--scale x=2' 'comm app=job' >clean
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' clean; } >windows
	sed 's/^/\n  /; s/$/ \t/; s/a=x/a = x/; s/x=ms/x =\tms/' clean >spaced
	tr '\n' '\r' <clean | head -c -1 >unterminated
	for rules in clean windows spaced unterminated; do
		perf-annotate-names --rules "$rules" in -o out
		cmp out expected
	done
	iconv -t utf-16 clean >wide
	assert_refused 2 "save it as UTF-8" perf-annotate-names --rules wide in
	printf '\nrenaem a b\n' >typo
	assert_refused 2 "typo:2: 'renaem a b' is not a rule" perf-annotate-names --rules typo in
}

@test "--comm renames threads, and --path whole leading components" {
	generate tasks >in
	emit out perf-annotate-names --comm 'worker-*=a rather long pool name' --path /no/such/=/host/root --path /no/lib=/wrong in 2>said
	assert_same <(generate tasks --expect | sed 's/\tworker-.\t/\ta rather long pool name\t/; s|/no/such|/host/root|') \
		<(perf-dump -F "$TASK_FIELDS" out 2>/dev/null)
	assert_equal "$(cat said)" "perf-annotate-names: no path started with '/no/lib'"
	perf-dump <(generate every_type | perf-annotate-names --path /no=/yes) | grep 'BUILD_ID.*filename=/yes/such/app'
}

@test "a profile finds its binaries after --path" {
	need_recorder
	mkdir inside outside
	workload inside/family family.c
	record in -e page-faults -c 1 inside/family
	cp inside/family outside/
	rm -r inside
	emit out perf-annotate-names --path "$PWD/inside=$PWD/outside" --build-ids in
	assert_equal "$(script out -F ip,sym | grep -c fault_here)" 1500
	assert_equal "$(perf-dump -F sym out | grep -c fault_here)" 1500
	perf-dump out | grep "^BUILD_ID.* filename=$PWD/outside/family"
}

@test "--build-ids adds those of the kernel and the binaries, once" {
	need_recorder
	workload family family.c -Wl,--build-id=0x0123456789abcdef
	record in -e page-faults -c 1 ./family
	emit out perf-annotate-names --build-ids in
	perf-annotate-names --build-ids out | cmp - out
	perf-cat out -o file
	run -0 perf buildid-list -i file
	assert_line --regexp "^0123456789abcdef +$PWD/family$"
	assert_line --regexp '^[0-9a-f]{40} .*/libc\.so'
	! grep -q kernel.kallsyms <(perf-dump in) || assert_line "$(perf buildid-list -k) [kernel.kallsyms]"
	assert_same <(script in -F tid,ip,sym,dso) <(script out -F tid,ip,sym,dso)
}

@test "--build-ids does not vouch for a file that has changed" {
	need_recorder
	workload other faults.c
	for change in "cp other new && mv new family" "sleep 0.05 && cp other family"; do
		rm -f family
		workload family family.c
		record in -e page-faults ./family
		bash -c "$change"
		emit out perf-annotate-names --build-ids in 2>said
		grep "family is not the recorded binary" said
		refute_match 'BUILD_ID.*/family' <(perf-dump out)
	done
}
