#!/usr/bin/env bats
# -o destroys nothing, and an input that changes is noticed.

load lib/common
load lib/background

# Runs a command without root's right to ignore permissions.
unprivileged() {
	if ((EUID)); then "$@"; else setpriv --bounding-set=-dac_override,-chown,-fowner -- "$@"; fi
}

clean_up() {
	[[ ! -d $BATS_TEST_TMPDIR/locked ]] || chmod u+w "$BATS_TEST_TMPDIR/locked"
}

@test "damage that comes through a pipe replaces no file" {
	generate tasks >data
	cp data copy
	assert_refused 1 "data is left as it was; the new output is kept as data.partial" \
		bash -c 'head -c 9001 data | perf-cat -o data'
	cmp data copy
	assert_refused 1 "new has only a part" bash -c 'head -c 9001 data | perf-cat -o new'
	cmp new data.partial
	perf-dump --check new
	assert_refused 1 "copy is left as it was" bash -c 'head -c 9001 data | perf-dump -o copy'
	cmp data copy
}

@test "a refusal leaves nothing behind" {
	generate tasks >in
	assert_refused 1 "no event matches" perf-filter -e nothing in -o out
	assert_refused 1 "no event matches" perf-fold -e nothing in -o out
	assert_refused 1 "the input is empty" perf-cat -o out </dev/null
	assert_refused 1 "missing/out: No such file" perf-cat in -o missing/out
	assert_files in
}

@test "a FILE.old that the output may have been cut from is not lost" {
	generate tasks >data
	cp data copy
	perf-cat data | perf-filter -C 0 -o data
	run -0 bash -o pipefail -c 'perf-cat data.old | perf-filter -C 1 -o data'
	assert_output --partial "kept as data.old.2"
	cmp data.old.2 copy
	rm data.old.2
	cp copy data.old
	generate tasks samples=5 first_id=50 | perf-cat -o data
	assert_files copy data data.old
}

@test "a recording without samples does not push another out of FILE.old" {
	generate tasks >data
	cp data copy
	generate tasks samples=0 >nothing
	for next in nothing nothing copy; do
		perf-cat "$next" | perf-cat -o data
		cmp data.old copy
	done
	head -c -20 nothing >data
	cp data damaged
	perf-cat copy | perf-cat -o data
	cmp data.old damaged
}

@test "a recording that is replaced from a pipe is kept as FILE.old" {
	generate tasks >data
	cp data copy
	perf-filter -C 0 data | perf-cat -o data
	cmp data.old copy
	(($(samples_in data) < 300))
	perf-cat copy | perf-fold -o copy
	cmp copy.old data.old
	rm ./*.old
	perf-cat data | perf-fold -o copy
	perf-cat data -o data
	assert_files copy data
}

@test "a link to an open descriptor is written through" {
	generate tasks >in
	perf-fold in >folded
	ln -s /dev/stdout link
	echo first >log
	for name in /dev/stdout /dev/fd/1 /proc/self/fd/1 link; do
		perf-fold in -o $name >>log
	done
	assert_same <(echo first && cat folded folded folded folded) log
	{
		perf-fold in -o link
		echo last
	} >log
	assert_same <(cat folded && echo last) log
	exec 7>gone
	exec 8<gone
	rm gone
	perf-cat in -o link >&7
	cmp in - <&8
	[[ -L link ]]
	assert_files folded in link log
}

@test "a dangling link is followed, and a loop of links is refused" {
	generate tasks >in
	mkdir far
	ln -s far/next link
	ln -s end far/next
	perf-cat in -o link
	[[ -L link && -L far/next ]]
	assert_samples far/end 300
	ln -s loop loop
	assert_refused 1 "loop: Too many levels" perf-cat in -o loop
}

@test "a name of the greatest length works" {
	name=$(printf 'n%.0s' {1..255})
	generate tasks | perf-cat -o "$name"
	assert_samples "$name" 300
}

@test "a replaced file keeps its owner and mode, and a write-protected one is refused" {
	generate tasks >in
	cp in out
	chmod 646 out
	((EUID)) || chown 1:2 out
	before=$(stat -c '%u %g %a' out)
	for runner in env unprivileged; do
		$runner perf-filter -C 0 in -o out
		assert_equal "$(stat -c '%u %g %a' out)" "$before"
		assert_same <(perf-filter -C 0 in | perf-dump -F time) <(perf-dump -F time out)
	done
	chmod a-w in
	assert_refused 1 "in: the file is write-protected" perf-cat out -o in
	assert_samples in 300
	assert_files in out
}

@test "a writable file in a read-only directory is replaced, and the old one kept in TMPDIR" {
	mkdir locked tmp
	generate tasks | tee copy >locked/data
	chmod a-w locked
	export TMPDIR=$PWD/tmp
	perf-filter -C 0 locked/data | unprivileged perf-cat -o locked/data 2>said
	assert_same <(perf-filter -C 0 copy | perf-dump -F time) <(perf-dump -F time locked/data)
	grep "kept as $TMPDIR/data.old" said
	cmp copy tmp/data.old
	assert_equal "$(ls tmp)" data.old
	MAY_FAIL=1 assert_refused 1 "locked/new: Permission denied" unprivileged perf-cat copy -o locked/new
}

@test "a file that is a mount point is replaced" {
	touch real point
	unshare -rm mount --bind real point 2>/dev/null || skip "there are no mount namespaces"
	generate tasks | tee in >real
	unshare -rm sh -c 'mount --bind real point && perf-filter -C 0 point | perf-cat -o point'
	assert_same <(perf-filter -C 0 in | perf-dump -F time) <(perf-dump -F time real)
	cmp in point.old
	assert_files in point point.old real
}

@test "no part of an input directory is written" {
	mkdir dir
	generate tasks >dir/data
	touch dir/data.0
	ln -s dir/data.0 link
	cksum dir/* >before
	for tool in perf-fold perf-cat; do
		for name in dir/data dir/data.0 dir/data.7 link; do
			assert_refused 2 "part of the input directory" $tool dir -o $name
		done
		assert_refused 2 "the output is the input" bash -c "$tool dir >>dir/data.0"
	done
	assert_same before <(cksum dir/*)
	perf-fold dir -o dir/folded
}

@test "a file that is still being written is not replaced by its own first part" {
	generate tasks >in
	exec 7>data
	cat in >&7
	assert_refused 1 "data: the file is still being written" perf-cat data -o data 7>&-
	cmp in data
	perf-cat data -o snapshot
	exec 7>&-
	perf-cat data -o data
}

@test "after status 0, overwriting the input does not change what a slow consumer gets" {
	flood 200000 >original
	cp original in
	start_stalled perf-cat in
	head -c $(($(stat -c %s in) - 200000)) <&6 >out
	assert_ends_with 0
	head -c "$(stat -c %s in)" /dev/zero 1<>in
	cat <&6 >>out
	cmp original out
}

@test "a filter that drops the end of its input waits until its pages are read, and notices a change" {
	flood 200000 >in
	perf-filter --time +0,+60ms in >expected
	start_stalled perf-filter --time +0,+60ms in
	head -c $(($(stat -c %s expected) - 200000)) <&6 >out
	wait_until is_stalled
	printf x | dd of=in bs=1 seek=3300000 conv=notrunc status=none
	cat <&6 >>out
	assert_ends_with 1
	grep "in: the file was changed while it was read" said
}

@test "a recording that is replaced by text is kept as FILE.old" {
	generate tasks | tee other copy >data
	perf-fold other -o data
	cmp data.old copy
	perf-export other -o out.pb.gz
	perf-export other -o out.pb.gz
	perf-fold other -o data
	cmp data.old copy
	assert_files copy data data.old other out.pb.gz
}

@test "a selection that keeps nothing does not replace its input" {
	generate tasks | tee copy >data
	run -1 allowing 1 perf-filter -c mistyped data -o data
	assert_output --partial "no sample was kept, so the input is not replaced"
	cmp data copy
	perf-filter -c mistyped data -o copy
	assert_samples copy 0
	assert_files copy data
}
