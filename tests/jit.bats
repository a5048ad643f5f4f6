#!/usr/bin/env bats
# Code that a program generates or moves while it runs.

load lib/common
load lib/binaries

MAP=root/tmp/perf-5000007.map

clean_up() {
	[[ ! ${runner:-} ]] || kill -KILL "$runner"
	[[ ! -f made ]] || xargs rm -f <made
}

write_map() {
	mkdir -p root/tmp
	printf '%s\n' "$@" >$MAP
}

# write_jitdump ENTRIES [KEYWORDS]: as Python.
write_jitdump() {
	PYTHONPATH=$TESTS/lib python3 -c "from scenarios.jit import write_jitdump; write_jitdump('jit-7.dump', $1, ${2:-})"
}

need_jit() {
	need_recorder
	[[ $(uname -m) == x86_64 ]] || skip "the workload generates x86-64 code"
	workload jit jit.c "$@"
}

@test "where a map's lines overlap the later wins, and a note says so" {
	generate jit_code at=0x104@1 >in
	while read -r lines; do
		IFS=, read -ra lines <<<"$lines"
		write_map "${lines[@]}"
		assert_equal "$(perf-dump -F sym --symfs root in 2>said)" live
		grep -q "addresses were reused" said
	done <<-'CASES'
		10100 20 dead_with_a_longer_name,10100 20 live
		10102 20 dead,10100 40 live
		10100 8 dead,10000 100000 live
		10000 100000 dead,10100 8 live
	CASES
	write_map "10100 20 live" "10100 2 elsewhere" "10100 20 live"
	assert_equal "$(perf-dump -F sym --symfs root in 2>&1)" live
}

@test "a forked process's own map comes before its parent's, and need not exist" {
	generate forked_jit >in
	write_map "10000 10 before_fork" "10100 10 in_parent"
	assert_equal "$(perf-dump -F sym --symfs root in 2>&1 | xargs)" "before_fork before_fork in_parent in_parent in_parent"
	echo "10100 10 in_child" >root/tmp/perf-5000008.map
	assert_equal "$(perf-dump -F sym --symfs root in 2>&1 | xargs)" "before_fork before_fork in_parent in_child in_parent"
	assert_equal "$(perf-fold --symfs root in | sed 's/.*;//' | sort | xargs)" "before_fork 1 before_fork 1 in_child 1 in_parent 2"
}

@test "a map may have a byte order mark, CRLF, blank lines, junk and no last newline" {
	mkdir -p root/tmp
	printf '\xef\xbb\xbf10000 10 one two\r\n\r\nno numbers\r\n10020\r\n  0x10010\t0X10  three ' >$MAP
	assert_equal "$(generate jit_code at=0@1,0x1f@2,0x20@3 | perf-dump -F sym --symfs root)" $'one two\nthree\n[unknown]'
}

@test "a map with very many lines for the same addresses is read in linear time" {
	write_map
	awk 'BEGIN { for (i = 0; i < 500000; i++) printf "%x 40 f%d\n", 65536 + i % 4 * 64, i }' >$MAP
	generate jit_code at="$(seq -s, -f '%.0f@1' 0 255)" >in
	assert_equal "$(timeout 10 perf-dump -F sym --symfs root in 2>said | uniq | xargs)" "f499996 f499997 f499998 f499999"
}

@test "a map is followed as it grows, and when it is written anew" {
	generate jit_code at=0@1 >start
	generate jit_code at=0@1,0x100@2 >whole
	for change in "echo 10100 10 second >>$MAP" "printf '%s\n' '10100 10 second' '10000 10 first' >$MAP"; do
		write_map "10000 10 first"
		: >names
		# shellcheck disable=SC2094
		feed_with_pause start whole 1 names sh -c "$change" | perf-dump -F sym --symfs root >names
		assert_equal "$(xargs <names)" "first second"
	done
}

@test "a missing map is noted, and a foreign recording does not get this host's" {
	pid=$((5000000 + $$))
	generate jit_code pid=$pid here=1 >ours
	generate jit_code pid=$pid >foreign
	assert_equal "$(perf-dump -F sym ours 2>said)" "[unknown]"
	grep -q "generated code has no names: /tmp/perf-$pid.map is missing" said
	echo "/tmp/perf-$pid.map" >made
	echo "10000 10 local" >"/tmp/perf-$pid.map"
	assert_equal "$(perf-dump -F sym ours)" local
	assert_equal "$(perf-dump -F sym foreign 2>said)" "[unknown]"
	grep -q "from another system.*--symfs" said
}

@test "--path leads to a map, but only to one that is there" {
	write_map "10000 10 moved"
	mv $MAP root/perf-1.map
	for memory in //anon '/memfd:code (deleted)'; do
		generate jit_code path="$memory" >in
		emit out perf-annotate-names --path "/tmp/perf-5000007.map=$PWD/root/perf-1.map" in
		assert_equal "$(perf-dump -F sym out)" moved
		emit out perf-annotate-names --path /tmp=/no/such in
		assert_same <(perf-dump -F dso in) <(perf-dump -F dso out)
	done
}

@test "a jitdump file names a reused or moved address by the sample's time" {
	entries='[(10, 0, 16, "early"), (30, 0, 16, "late"), (50, 0x20, 16, 0), (60, 0x100, 300000, "large"), (70, 0, 8, "last")]'
	samples=4@5,4@20,4@30,4@25,0x24@40,0x24@50,0x30000@60,4@80,12@80
	expected="[unknown] early late early [unknown] late large last late"
	generate jit_code at=$samples dump="$PWD/jit-7.dump" >monotonic
	for order in '<' '>'; do
		write_jitdump "$entries" "order='$order'"
		assert_equal "$(perf-dump -F sym monotonic | xargs)" "$expected"
	done
	write_jitdump "$entries" start=777
	generate jit_code at=$samples dump="$PWD/jit-7.dump" clockid=-1 >other-clock
	assert_equal "$(perf-dump -F sym other-clock | xargs)" "$expected"
}

@test "a jitdump file that is cut, damaged or missing gives what it can" {
	generate jit_code at=0@50,0x20@50 dump="$PWD/jit-7.dump" >in
	write_jitdump '[(10, 0, 16, "whole"), (20, 0x20, 16, "cut")]'
	truncate -s -18 jit-7.dump
	assert_equal "$(perf-dump -F sym in | xargs)" "whole [unknown]"
	truncate -s 118 jit-7.dump
	truncate -s 200 jit-7.dump
	assert_equal "$(perf-dump -F sym in 2>said | xargs)" "whole [unknown]"
	grep -q "jit-7.dump is damaged" said
	rm jit-7.dump
	perf-dump -F sym in 2>said
	grep -q "jit-7.dump is missing" said
}

@test "a real jitdump, read directly or through perf inject --jit" {
	need_jit -DJITDUMP
	for clock in --clockid=mono --period; do
		record in -e cpu-clock:u $clock ./jit
		assert_equal "$(perf-dump --sorted -F sym in | grep -Ex 'early|late' | uniq | xargs)" "early late"
	done
	perf record -q -B --no-bpf-event -e cpu-clock:u -k mono -o file ./jit
	for reader in "${READERS[@]}"; do
		"$reader" inject --jit -i file -o injected 2>/dev/null || continue
		perf-cat injected >piped
		for recording in injected piped; do
			perf-dump --sorted -F dso,sym $recording >names
			assert_equal "$(grep jitted- names | cut -f2 | uniq | xargs)" "early late"
		done
	done
	[[ -e piped ]] || skip "no perf here has inject --jit"
}

@test "code in a memfd is named and unwound like anonymous code" {
	need_jit
	record in -e cpu-clock:u -F 500 --call-graph dwarf,1024 ./jit memfd 2>made
	perf-fold in 2>said >folded
	grep -q ';main;late ' folded
}

@test "a map that an earlier process with the pid has left is not used" {
	need_jit
	awk '{ exit $1 < 25 }' /proc/uptime || skip "the machine has only just started"
	record in -e cpu-clock:u -k mono ./jit 2>made
	touch -d '20 seconds ago' "$(<made)"
	perf-dump -F sym in >names 2>said
	refute_match -x late names
	grep -q "is that of an earlier process" said
}

@test "a live process with pids and a /tmp of its own" {
	need_jit
	unshare -rmpf true || skip "there are no namespaces for this user"
	exec {program}<jit
	unshare -rmpf --kill-child sh -c "mount -t tmpfs none /tmp && exec /dev/fd/$program forever" >inner 3>&- &
	runner=$!
	wait_until grep -q perf-1.map inner
	record in -e cpu-clock:u -p "$(pgrep -P "$runner")" -- sleep 0.2
	assert_equal "$(perf-dump -F sym in | tail -n 1)" early
}

@test "a program's code keeps its names on anonymous pages, but an unloaded library's does not" {
	library code.so 'int moved(void) { return 1; }'
	offset=0x$(address_of code.so moved)
	((offset >> 12 == 1)) || skip "this linker does not put code on the second page"
	for setting in covered=program:moved earlier=1:moved 'covered=library:[unknown]'; do
		generate covered_text binary="$PWD/code.so" offset="$offset" "${setting%:*}" >in
		assert_equal "$(perf-dump -F sym in 2>said)" "${setting#*:}"
	done
}
