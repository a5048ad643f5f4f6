#!/usr/bin/env bats
# The named fields, and the tables that perf-dump makes of them.

load lib/common

# rows ARGUMENT...: perf-dump's rows on one line, with | between them.
rows() {
	perf-dump "$@" | tr '\t' ' ' | paste -sd'|'
}

@test "a guest's samples are kernel or user too" {
	generate modes >in
	assert_equal "$(rows -F period,kernel,user in)" "1 1 0|2 0 1|3 0 0|4 1 0|5 0 1"
	emit out perf-filter --where user in
	assert_equal "$(rows -F period out)" "2|5"
	emit out perf-filter --strip kernel in
	refute_match '^[14]$' <(perf-dump -F period out)
}
