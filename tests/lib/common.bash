# shellcheck shell=bash
# What every test file loads. The tools are taken from PATH, where `make check` puts them first.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SOURCE=$(dirname "$TESTS")
PATH=$TESTS/lib:$PATH
export TESTS SOURCE LC_ALL=C TZ=UTC PERF_PAGER=cat
[[ ${PYTHONPYCACHEPREFIX:-} ]] || export PYTHONDONTWRITEBYTECODE=1
TOOLS=$(basename -s .c "$SOURCE"/src/cmd/perf-*.c | xargs)
export TOOLS
# The columns of `generate tasks --expect`.
export TASK_FIELDS=time,event,pid,tid,cpu,period,comm,dso

# shellcheck source=watch.bash
source "$TESTS/lib/watch.bash"

# perf keeps a cache and a configuration in HOME.
setup() {
	set -o pipefail
	export HOME=$BATS_TEST_TMPDIR.home CURRENT_TEST=$BATS_TEST_DESCRIPTION
	mkdir "$HOME"
	start_watching
	cd "$BATS_TEST_TMPDIR" || return
}

# A test file that has something to undo defines clean_up, and leaves setup and teardown alone.
teardown() {
	! declare -F clean_up >/dev/null || clean_up
	assert_no_tool_failed
}

need_perf() {
	read -ra READERS <<<"${PERF_READERS:-$(perf --version &>/dev/null && echo perf)}"
	((${#READERS[@]})) || skip "there is no perf; set PERF_READERS"
}

# need_recorder [ARGUMENT]...: an ordinary user may lack tracepoints, kernel frames or large buffers.
need_recorder() {
	need_perf
	perf record -q -B -e page-faults "$@" -o - true &>/dev/null || skip "perf may not record ${*:-here}"
}

need_corpus() {
	[[ -f ${PERF_CORPUS:-}/manifest.tsv ]] || skip "PERF_CORPUS is not set"
}

# For a test that takes over about five seconds.
need_time() {
	[[ ${SLOW_TESTS:-} ]] || skip "this is slow; set SLOW_TESTS=1"
}

need_command() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_plain_build() {
	! grep -q asan <(ldd "$TOOL_DIR/perf-cat") || skip "the sanitizers change how memory is used"
}

# Prints the name and sample count of each corpus file whose row matches the pattern.
corpus() {
	awk -F'\t' -v wanted="${1:-.}" 'NR > 1 && $0 ~ wanted { print $1, $2 }' "$PERF_CORPUS/manifest.tsv"
}

# workload NAME SOURCE [FLAG]...: builds tests/workloads/SOURCE as ./NAME.
workload() {
	local compiler=cc
	[[ $2 != *.cc ]] || compiler=c++
	need_command "$compiler"
	"$compiler" -O1 -fno-omit-frame-pointer -pthread -o "$1" "$TESTS/workloads/$2" "${@:3}"
}

# record FILE ARGUMENT...: a pipe-mode recording.
record() {
	perf record -q -B --no-bpf-event -o - "${@:2}" >"$1"
}

# read_with PERF RECORDING SUBCOMMAND...: by name, perf misreads pipe mode with payloads.
read_with() {
	if (($(od -An -tu1 -j8 -N1 "$2") == 16)); then
		"$1" "${@:3}" -i - < <(cat "$2")
	else
		"$1" "${@:3}" -i "$2"
	fi
}

# script RECORDING ARGUMENT...: perf script without its padding, by $reader or else the first.
script() {
	read_with "${reader:-${READERS[0]}}" "$1" script "${@:2}" 2>/dev/null | awk '{ $1 = $1; print }'
}

# Prints "EVENT TOTAL" for each event that has samples, as perf report adds them up.
report_totals() {
	local apart=()
	# Where there is no group, --no-group makes perf 6.1 crash on one pipe in a hundred.
	! grep -qa anon_group "$1" || apart=(--no-group)
	read_with "${reader:-${READERS[0]}}" "$1" report --stdio "${apart[@]}" --no-children -g none -s comm --itrace=e 2>/dev/null |
		sed -n "s/^# Samples: .* of events\{0,1\} '\(.*\)'/\1/p; s/^# Event count (approx.): //p" |
		paste -d' ' - - | awk '$NF' | sort
}

# stat_rows PERF RECORDING: the rows of perf stat report, without its comments and separators.
stat_rows() {
	read_with "$1" "$2" stat report 2>&1 | sed 's/ *#.*//; s/([0-9.]*%)//' | tr -d , |
		awk 'NF > 1 && !/Performance counter|seconds|missing HEADER_NRCPUS|HEADER_CPU_DOMAIN_INFO/ { $1 = $1; print }'
}

# emit FILE COMMAND...: the command must succeed, and write a recording that passes the check.
emit() {
	"${@:2}" >"$1"
	[[ -s $1 ]] || fail "'${*:2}' wrote nothing"
	perf-dump --check "$1"
}

# The stream must end with the mark of a run that did not end well. This takes the mark off.
assert_unfinished() {
	cmp <(tail -c 4 "$1") <(printf '\377cut')
	truncate -s -4 "$1"
}

samples_in() {
	perf-dump -F type "$1" | wc -l
}

assert_samples() {
	assert_equal "$(samples_in "$1")" "$2"
}

# The two must be equal, and not empty.
assert_same() {
	local expected actual
	expected=$(cat "$1")
	actual=$(cat "$2")
	[[ $expected ]] || fail "there is nothing to compare"
	[[ $expected == "$actual" ]] || fail "$(diff <(echo "$expected") <(echo "$actual") | head -n 20)"
}

assert_same_bytes() {
	[[ -s $1 ]] || fail "there is nothing to compare"
	cmp "$1" "$2"
}

# refute_match GREP-ARGUMENT... FILE: the file has text, and none of it matches.
refute_match() {
	local text found=0
	text=$(tr -d '\0' <"${!#}")
	[[ $text ]] || fail "there is nothing to search"
	grep -a -m 5 "${@:1:$#-1}" <<<"$text" || found=$?
	((found == 1)) || fail "this should not match: ${*:1:$#-1}"
}

# assert_refused STATUS TEXT COMMAND...: it ends with that status, and says TEXT on stderr.
assert_refused() {
	status=0
	allowing "$1" "${@:3}" >refused.out 2>refused.err || status=$?
	stderr=$(cat refused.err)
	[[ $status == "$1" && $stderr == *"$2"* ]] || fail "'${*:3}' gave status $status and: $stderr"
}

# Prints the most memory, in kilobytes, that the command used. Its output goes nowhere.
peak_kilobytes() {
	/usr/bin/time -f %M -o peak "$@" >/dev/null || return
	tail -n 1 peak
}

# assert_memory_below KILOBYTES COMMAND...: the command must also succeed, and print something.
assert_memory_below() {
	/usr/bin/time -f %M -o peak "${@:2}" | wc -c >printed
	(($(<printed))) || fail "'${*:2}' printed nothing"
	(($(<peak) < $1)) || fail "'${*:2}' took $(<peak) kB"
}

# Waits, for ten seconds at most, until the command succeeds.
wait_until() {
	local _
	for _ in $(seq 500); do
		"$@" && return
		sleep 0.02
	done
	fail "this never came true: $*"
}

# Debian has flamegraph.pl in libdevel-nytprof-perl.
need_flamegraph() {
	PATH=$PATH:/usr/share/perl5/Devel/NYTProf
	need_command flamegraph.pl
}
