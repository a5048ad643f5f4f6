#!/usr/bin/env bats
# Run by `make installcheck`, which sets PATH, MANPATH and COMPLETIONS.

load ../lib/common

@test "perf finds the tools as its own commands" {
	need_perf
	generate tasks | perf annotate-names --rename cpu-clock=on-cpu | perf filter -c gc >out
	assert_regex "$(report_totals out)" '^on-cpu [0-9]+$'
}

@test "each tool has its man page and its completion" {
	need_command man
	for tool in $TOOLS; do
		[[ $(man -w "$tool") == "$MANPATH/man1/$tool.1" ]]
		[[ $COMPLETIONS == no ]] || bash -c "source '$COMPLETIONS/$tool' && complete -p $tool"
	done
	man -w 7 perfpipe
}
