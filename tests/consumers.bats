#!/usr/bin/env bats
# Details of our output that only some versions of perf, or other programs, depend on.

load lib/common

@test "no end marker is added to the features, since each one upsets some perf" {
	generate tasks --file >in
	refute_match '^FEATURE feature=32' <(perf-cat in | perf-dump)
	refute_match '^FEATURE feature=3[2-9]' <(generate future | perf-cat --compat | perf-dump)
	need_perf
	for reader in "${READERS[@]}"; do
		perf-cat in | "$reader" report --stdio -i - >shown 2>&1
		grep -F "# Samples: 300 " shown
		refute_match -i invalid shown
	done
}

@test "the attrs that we write to a pipe are as large as perf 6.3 takes them to be" {
	generate tasks events=cpu-clock,page-faults size=128 >pipe
	generate tasks events=cpu-clock,page-faults size=128 --file >file
	perf-cat pipe | cmp - pipe
	perf-dump file | grep '^ATTR.* size=128 '
	perf-cat file >converted
	perf-annotate-names pipe >edited
	perf-cat --compat pipe >compatible
	for recording in converted edited compatible; do
		assert_equal $(($(od -An -tu4 -j28 -N4 "$recording"))) 136
	done
	need_perf
	for reader in "${READERS[@]}"; do
		for recording in converted edited compatible; do
			assert_same <(script file -G -F time,event) <(script "$recording" -G -F time,event)
		done
	done
}

@test "a BUILD_ID has room for its path in whole words, as perf_to_profile and AutoFDO demand" {
	generate every_type --file >in
	for prefix in /a /ab /abc /abcd /abcde /abcdef /abcdefg /abcdefgh; do
		perf-annotate-names --path "/no=$prefix" in | tee -a renamed | perf-cat --format file | perf-cat >>converted
	done
	for recordings in renamed converted; do
		python3 - "$recordings" <<-'PYTHON'
			import re, sys
			data = open(sys.argv[1], "rb").read()
			found = re.findall(rb"(?s)\x43\0\0\0..(..)\xff{4}.{24}(/a[^\0]*\0)", data)
			assert len(found) == 8, found
			for size, path in found:
			    assert int.from_bytes(size, "little") >= 36 + (len(path) + 7) // 8 * 8, path
		PYTHON
	done
}

@test "--compat gives perf 6.1 its own number for a later perf's stat aggregation" {
	# perf 6.1 has 0 for none, 2 for socket, 4 for core, 5 for thread and 7 for node.
	while read -r expected settings; do
		read -ra words <<<"$settings"
		generate later_stat "${words[@]}" | perf-cat --compat | perf-dump | grep -F "terms=[{tag=0 value=$expected}"
	done <<-'CASES'
		2 aggregation=2
		0 aggregation=4 version=6.6.1
		4 aggregation=5 version=6.5.13
		4 aggregation=5 version=6.8.12
		0 aggregation=5 version=6.12.1
		0 aggregation=5
		5 aggregation=6 any_cpu=1
		4 aggregation=6
		5 aggregation=7 any_cpu=1
		7 aggregation=8
		7 aggregation=9
	CASES
}

@test "no id is lost where the larger attr leaves no room for it" {
	generate group ids=8174 samples=20 --file >in
	emit out perf-cat in
	assert_equal "$(perf-dump out | grep -c '^ATTR.*ids=\[[0-9]*\]$')" 2
}

@test "the compression feature of a file that is not compressed is left out, since perf 7.2 refuses it" {
	generate later_stat unused_compression=1 --file >in
	refute_match COMPRESSED <(perf-cat in | perf-dump)
	perf-cat in -o out
	assert_equal $(($(od -An -tu8 -j72 -N8 out) >> 27 & 1)) 0
}
