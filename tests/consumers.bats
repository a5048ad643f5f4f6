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
