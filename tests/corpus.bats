#!/usr/bin/env bats
# Real recordings from other machines and other versions of perf.

load lib/common

# These two are damaged as they were published.
DAMAGED='kitscript-unfinished|lpd-sleep.compressed2.pipe'

for_each_file() {
	local name count
	need_corpus
	while read -r name count; do
		echo "$name"
		"$1" "$PERF_CORPUS/$name" "$count" </dev/null
	done < <(corpus "${2:-.}")
}

# A check passes over a file that perf cannot read, so it calls this for each one that it did compare.
compared() {
	echo "$1" >>compared
}

assert_most_were_compared() {
	(($(sort -u compared | wc -l) * 4 > $(corpus . | wc -l) * 3)) || fail "too few files were compared"
}

# perf makes two samples of each record that reads a group of two.
perf_count() {
	read_with "$1" "$2" script -G -F tid --itrace=e 2>/dev/null | grep -vc 'trace error' || true
}

passes_through() {
	for tool in perf-cat perf-annotate-names; do
		status=0
		MAY_FAIL=1 "$tool" "$1" >out 2>/dev/null || status=$?
		assert_equal "$status" "$([[ $1 =~ $DAMAGED ]] && echo 1 || echo 0)"
		((status == 0)) || assert_unfinished out
		perf-dump --check out
		assert_samples out "$2"
	done
	perf-dump --json out | python3 -c 'import json, sys; [json.loads(line) for line in sys.stdin.buffer]'
	perf-dump --summary out >/dev/null
}

@test "each file passes through with its samples" {
	for_each_file passes_through
}

# In pipe mode perf leaves out a tracepoint's dso column, and for an empty LBR it prints
# whatever lies after the record, so those two files are compared as files only.
prints_the_same() {
	local outputs=(pipe file named) reader output
	[[ ! $1 =~ flg-offcpu|gcc-lbr ]] || outputs=(file)
	[[ ! $1 =~ piped.intel_pt ]] || outputs=(pipe)
	perf-cat --salvage "$1" >pipe 2>/dev/null
	perf-annotate-names pipe >named
	perf-cat pipe -o file
	for reader in "${READERS[@]}"; do
		read_with "$reader" "$1" script --no-inline >expected 2>/dev/null || continue
		[[ -s expected ]] || continue
		for output in "${outputs[@]}"; do
			read_with "$reader" "$output" script --no-inline 2>/dev/null | cmp - expected
		done
		compared "$1"
	done
}

@test "perf script prints the same for the output as for the original" {
	need_perf
	for_each_file prints_the_same
	assert_most_were_compared
}

# perf report and perf script make different samples of a hardware trace.
@test "plain perf report shows each file as before, or all that is left of it" {
	need_perf
	need_corpus
	need_time
	mapfile -t files < <(corpus . | cut -d' ' -f1 | grep -vE "$DAMAGED|intel_pt")
	judge-reports --some 4 "${files[@]/#/$PERF_CORPUS/}"
}

is_read_by_all() {
	local expected=$2 reader recording
	[[ $1 != *perfformatlost* ]] || expected=$((2 * $2))
	perf-cat --compat --salvage "$1" >pipe 2>/dev/null
	perf-cat --compat --salvage "$1" -o file 2>/dev/null
	for reader in "${READERS[@]}"; do
		for recording in pipe file; do
			assert_equal "$(perf_count "$reader" "$recording")" "$expected"
			run read_with "$reader" "$recording" report --stdio --no-inline -s comm -g none
			refute_output --regexp 'failed to process|incompatible|wrong feature'
		done
	done
}

@test "after --compat --salvage every perf reads every file, as a pipe and as a file" {
	need_perf
	for_each_file is_read_by_all
}

totals_agree() {
	[[ $2 != 0 && $1 != *intel_pt* ]] || return 0
	perf-cat --compat --salvage "$1" 2>/dev/null | perf-filter --strip branches,callchain,stack | perf-annotate-names -o plain
	emit counts perf-synth-round --stat-only plain 2>/dev/null
	assert_same <(report_totals plain | awk '{ print $NF }' | sort) <(perf-dump -F val counts | grep -vx 0 | sort)
	assert_equal "$(stat_rows "${READERS[-1]}" counts | grep -vc Warning)" "$(perf-dump -F val counts | wc -l)"
}

@test "counter totals are the event counts of perf report" {
	need_perf
	for_each_file totals_agree
}

selects_like_perf() {
	local pid comm dso option
	[[ $2 != 0 && ! $1 =~ intel_pt|true.v2 ]] || return 0
	perf-cat --compat --salvage "$1" -o in 2>/dev/null
	IFS=$'\t' read -r pid comm dso < <(perf-dump -F pid,comm,dso in | grep -v 'unknown\]$' | sed -n "$((($2 + 3) / 4))p") || return 0
	for option in "--pid=$pid" "--comms=$comm" "--dsos=$dso" --time=10%/1,10%/5; do
		perf-filter "$option" in -o out
		assert_same <(script in -G -F comm,tid,time,event,ip,dso "$option") <(script out -G -F comm,tid,time,event,ip,dso)
	done
	compared "$1"
}

@test "perf-filter selects what perf script selects" {
	need_perf
	for_each_file selects_like_perf
	assert_most_were_compared
}

@test "IPC per sample is the periods that perf prints" {
	need_corpus
	need_perf
	file=$PERF_CORPUS/hotspot-perfformatlost.data
	assert_same <(perf-cat "$file" | "${READERS[-1]}" script -i - -G -F period 2>/dev/null | xargs -n 2) \
		<(perf-dump -F cyc_cnt,insn_cnt "$file" | tr '\t' ' ')
}

@test "LBR call stacks fold as perf script shows them" {
	need_corpus
	need_perf
	perf-filter --where '!kernel && branches > 0' "$PERF_CORPUS/covlizer-x86_64-6.12.data" -o in
	assert_same <(read_with "${READERS[0]}" in script --no-inline -F comm,period,ip,sym,dso 2>/dev/null | fold-script) \
		<(perf-fold in 2>/dev/null)
}

@test "the cycles of both kinds of core fold together" {
	need_corpus
	assert_equal "$(perf-fold --count "$PERF_CORPUS/flg-oncpu-x86_64-6.17.data" 2>/dev/null | awk '{ sum += $NF } END { print sum }')" 67
}
