# shellcheck shell=bash
# Fails a test if a tool failed in it, also where the shell drops the status: in <(...), $(...), the
# background or another script. Status 0 and a closed pipe are good endings. A test allows others with:
#
#   assert_refused N, run -N   the status that the test asserts
#   MAY_FAIL=1 COMMAND         statuses 1 and 2; a crash still fails the test
#   UNWATCHED=1 COMMAND        anything. The tool keeps the process id, so this is for sending it signals
#
# A sanitizer's report fails the test in every case. The programs themselves are in $TOOL_DIR.

start_watching() {
	local name
	LEDGER=$BATS_TEST_TMPDIR.ledger
	TOOL_DIR=$(command -v perf-cat) || fail "the tools are not in PATH"
	export TOOL_DIR=${TOOL_DIR%/*}
	mkdir -p "$LEDGER/bin"
	for name in $TOOLS; do
		printf '#!/bin/sh\ntool=%q ledger=%q\n. %q\n' "$TOOL_DIR/$name" "$LEDGER" "$TESTS/lib/watch.sh" >"$LEDGER/bin/$name"
	done
	chmod +x "$LEDGER"/bin/*
	PATH=$LEDGER/bin:$PATH
	# Status 1 would pass for a tool's own refusal.
	export ASAN_OPTIONS=${ASAN_OPTIONS:-}:exitcode=99:log_path=$LEDGER/report
	export UBSAN_OPTIONS=${UBSAN_OPTIONS:-}:exitcode=99:print_stacktrace=1:print_summary=1:log_path=$LEDGER/report
}

has_ended() {
	[[ ! -s $1 || ! -e /proc/${1##*.} || $(<"$1") == *"ended with status"* ]]
}

assert_no_tool_failed() {
	local entry result=0
	for entry in "$LEDGER"/run.* "$LEDGER"/report.*; do
		# The shell does not wait for a command in <(...).
		[[ $entry == */report.* || ! ${BATS_TEST_COMPLETED:-} ]] || wait_until has_ended "$entry"
		[[ -s $entry ]] || continue
		echo "This failed, was killed or still runs (tests/lib/watch.bash says how to allow that):"
		head -n 40 "$entry"
		result=1
	done
	return $result
}

# allowing STATUS COMMAND...: for a caller that asserts the status itself.
allowing() {
	case $1 in
	0) "${@:2}" ;;
	1 | 2) MAY_FAIL=1 "${@:2}" ;;
	*) UNWATCHED=1 "${@:2}" ;;
	esac
}

eval "plain_$(declare -f run)"
run() {
	local asserted=0
	[[ $1 != -[0-9]* ]] || asserted=${1#-}
	allowing "$asserted" plain_run "$@"
}
