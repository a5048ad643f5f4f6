#!/usr/bin/env bats
# The README, the man pages, --help and the completion agree with the tools.

load lib/common

completed_options() {
	bash -c 'source "$SOURCE/completion/perfpipe.bash"
		COMP_WORDS=("$1" --) COMP_CWORD=1
		_perfpipe
		printf "%s\n" "${COMPREPLY[@]}"' - "$1"
}

# Prints a file's examples, which start with "$ ", as a script.
examples_in() {
	sed 's/\\e/\\/g' "$1" | awk '/^ *\$ / { sub(/^ *\$ /, ""); inside = 1 } /^(\.|$)/ { inside = 0 } inside'
}

# Stand-ins for what the examples take for granted: other hosts, and hardware counters.
make_stand_ins() {
	mkdir bin
	printf '#!/bin/sh\nshift\nexec "$@"\n' >bin/ssh
	printf '#!/bin/bash\nexec %q "${@//cycles,instructions/cpu-clock,page-faults}"\n' "$(command -v perf)" >bin/perf
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
}

make_recordings() {
	workload app faults.c
	perf record -q -g --sample-cpu -o perf.data ./app 2000 100000
	perf record -q --call-graph dwarf -o dwarf.data ./app 2000 20000
	cp perf.data base-1.data
	cp perf.data new-1.data
	perf-fold --count perf.data | tee base-1.folded >new-1.folded
	record host1.data ./app
	record host2.data ./app
	generate group >ipc.data
	generate future >new.data
	generate tasks --unfinished >killed.data
}

@test "--help, the man page and the completion list the same options" {
	for tool in $TOOLS; do
		"$tool" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' | sort >helped
		assert_same helped <(completed_options "$tool" | sort)
		assert_same helped <(grep -E '^\.(It )?Fl' "$SOURCE/man/$tool.1" | grep -oE 'Fl -[a-z-]+' | sed 's/Fl /-/' | sort -u)
	done
}

@test "perfpipe-fields(7) lists every field" {
	run -2 perf-dump -F nothing
	assert_same <(echo "${lines[0]#*the fields are }" | sed 's/, /\n/g' | sort) \
		<(sed -n 's/^.It Cm //p' "$SOURCE/man/perfpipe-fields.7" | sed 's/ , /\n/g' | sort)
}

@test "every example in the README, the man pages and --help runs" {
	need_recorder -g
	need_command jq
	need_command parallel
	need_flamegraph
	make_stand_ins
	make_recordings
	for file in "$SOURCE/README" "$SOURCE"/man/*; do
		examples_in "$file" >script
		[[ -s script ]] || fail "$file has no example"
		bash -e -o pipefail -x script >out 2>err </dev/null || fail "$file: $(tail -n 5 err)"
		run -1 grep -iE 'failed to process|unexpected end|invalid' err
	done
	for tool in $TOOLS; do
		"$tool" --help | sed -n '/^Example:/{ n; p }' | bash -e -o pipefail >out 2>err || fail "$tool: $(cat err)"
	done
}
