#!/usr/bin/env bats
# perf-compare: its statistics on seeded runs, what it makes of names, and when its gate may pass.

load lib/common

# gate STATUS [OPTION]...: compares base? with new?, and leaves "NAME VERDICT [REMARK]..." for each
# function that has more to say than "unclear" in $findings.
gate() {
	assert_refused "$1" '' perf-compare --json --fail-above 10% "${@:2}" base? --to new?
	findings=$(jq -r '.functions[] | [.name, .verdict] + [to_entries[] | select(.value == true).key]
		| select(.[1:] != ["unclear"]) | join(" ")' refused.out)
}

assert_json() {
	jq -e "$1" refused.out >/dev/null || fail "this is not so: $1, in: $(cat refused.out)"
}

# runs PREFIX COUNT...: a run for each count.
runs() {
	local count number=0
	for count in "${@:2}"; do
		echo "app;work $count" >"$1$number"
		number=$((number + 1))
	done
}

@test "p and the interval are those of Welch's test" {
	runs base 1000000 1100000 1210000
	runs new 2000000 2200000 2420000
	gate 3
	# In logarithms each side is three steps of log 1.1. Tables give 4.604095 for t(0.995, 4).
	assert_json '(4.604095 * (1.1 | log) * (2 / 3 | sqrt) | exp) as $factor | .total
		| [.change - 1, .low + 1 - 2 / $factor, .high + 1 - 2 * $factor, .detectable + 1 - $factor] | map(fabs) | max < 1e-5'

	runs new 1300000 1310000 1500000 1290000 1330000 1340000
	gate 1
	python3 - "$(jq .total.p refused.out)" <<-'END'
		import math, statistics, sys
		sides = [[math.log(count * 1e4) for count in side] for side in ([100, 110, 121], [130, 131, 150, 129, 133, 134])]
		a, b = (statistics.variance(side) / len(side) for side in sides)
		t = (statistics.mean(sides[1]) - statistics.mean(sides[0])) / math.sqrt(a + b)
		n = (a + b) ** 2 / (a * a / 2 + b * b / 5)
		area = sum((1 + ((i + 0.5) * t / 1e4) ** 2 / n) ** -((n + 1) / 2) for i in range(10000)) * t / 1e4
		p = 1 - 2 * area * math.gamma((n + 1) / 2) / math.gamma(n / 2) / math.sqrt(n * math.pi)
		assert abs(float(sys.argv[1]) / p - 1) < 1e-4, p
	END
}

@test "runs that happen to agree are trusted no more than counting allows" {
	runs base 100 100 100 100 100
	runs new 115 115 115 115 115
	gate 1
	assert_json '.total.verdict == "unclear" and .total.p > 0.05'
	runs base 10000 10000 10000 10000 10000
	runs new 11500 11500 11500 11500 11500
	gate 3
}

@test "equal builds pass, and 20% in a function with a 5% share is caught and named first" {
	simulate-runs a --runs 400 --others 630 'app;main;step;parse 1000'
	simulate-runs b --runs 200 --others 630 'app;main;step;parse 1200'
	for round in '' $(seq 19); do
		perf-compare --fail-above 10% "a$round"? --to "a$((20 + round))"? >/dev/null
		run -3 perf-compare --fail-above 10% "a$round"? --to "b$round"?
		assert_regex "${lines[2]}" ' slower +parse$'
	done
}

@test "it is found on a machine whose speed varies more than the function changed" {
	simulate-runs base --speed 0.08 --others 630 'app;main;parse 1000'
	simulate-runs new --speed 0.08 --others 630 'app;main;parse 1200'
	gate 3
	assert_equal "$findings" 'parse slower'
}

@test "the cause comes before the callers that inherit from it" {
	simulate-runs base 'app;main;load;read;parse 2000' 'app;main;load;read 200' 'app;main;load 500'
	simulate-runs new 'app;main;load;read;parse 4000' 'app;main;load;read 200' 'app;main;load 500'
	gate 3
	assert_equal "$findings" 'parse slower
read slower inherited
load slower inherited
app slower inherited
main slower inherited'
	assert_equal "$stderr" 'perf-compare: parse is slower by more than 10%'
}

@test "a function that calls its helpers more often is itself the cause" {
	simulate-runs base --others 600 'app;main;walk;helper'{1..20}' 50'
	simulate-runs new --others 600 'app;main;walk;helper'{1..20}' 70'
	gate 3
	assert_equal "${findings%%$'\n'*}" 'walk slower'
}

@test "a slowdown of everything fails the gate, though no share changes" {
	simulate-runs base
	simulate-runs new --scale 1.2
	gate 3
	assert_json '.total | .verdict == "slower" and .low < 0.2 and 0.2 < .high'
	assert_equal "$stderr" 'perf-compare: the total is slower by more than 10%'
}

@test "a function is not slower because others are faster" {
	simulate-runs base 'app;main;parse 3000'
	simulate-runs new --others 150 'app;main;parse 3000'
	gate 0
	refute_match -w slower <(echo "$findings")
	simulate-runs base --others 0 'app;parse 3000' 'app;sort 9000'
	simulate-runs new --others 0 'app;parse 3000' 'app;sort 4000'
	gate 0
	assert_equal "$findings" $'sort faster\napp faster inherited'
}

@test "a slowdown below the threshold, or of a tiny part of the total, passes" {
	simulate-runs base --scale 100 'app;main;parse 3000' 'app;main;tiny 100'
	simulate-runs new --scale 100 'app;main;parse 3210' 'app;main;tiny 125'
	gate 0
	assert_equal "${findings%%$'\n'*}" 'parse slower'
	refute_match tiny <(echo "$findings")
	gate 3 --fail-above 5%
	run -0 perf-compare base? --to new?
}

@test "a change of inlining is no slowdown, either way" {
	local outlined inlined cases=(
		'app;main;f 1000|app;main;f;g 1000' 'app;main;f 2000'
		# g calls h, and is still called from elsewhere.
		'app;main;f 1000|app;main;f;g 1000|app;main;f;g;h 900|app;main;f;h 300|app;main;e;g 500|app;main;e;g;h 400'
		'app;main;f 2000|app;main;f;h 1200|app;main;e;g 500|app;main;e;g;h 400'
		# g has no frame pointer, so its samples skip f.
		'app;main;f 1000|app;main;g 1000' 'app;main;f 2000'
		'app;main;f 1000|app;main;f;g 300|app;main;f;g;k 700' 'app;main;f 2000'
		# g has many callers.
		"$(printf '%s|' 'app;main;f'{1..8}{' 100',';g 250'})" "$(printf '%s|' 'app;main;f'{1..8}' 350')"
	)
	for ((i = 0; i < ${#cases[@]}; i += 2)); do
		IFS='|' read -ra outlined <<<"${cases[i]}"
		IFS='|' read -ra inlined <<<"${cases[i + 1]}"
		simulate-runs x "${outlined[@]}"
		simulate-runs y "${inlined[@]}"
		for sides in 'x? --to y?' 'y? --to x?'; do
			# shellcheck disable=SC2086
			perf-compare --fail-above 10% $sides >report || fail "$(cat report)"
			grep -E 'unclear \(moved\) +g$' report
			refute_match -E '  (slower|faster) ' report
		done
	done
}

@test "nor is it without call stacks, where the builds have different names too" {
	simulate-runs base --others 0 'old;f 1000' 'old;g 1000' 'old;rest'{1..9}' 1000'
	simulate-runs new --others 0 'app;f 2000' 'app;rest'{1..9}' 1000'
	gate 0
	assert_equal "$(sort <<<"$findings")" $'f unclear moved\ng unclear vanished moved'
}

@test "made-up callers, as without frame pointers, do not hide a slowdown" {
	simulate-runs base 'app;hot 1000' 'app;cold 500'
	simulate-runs new 'app;hot 1300' 'app;junk;cold 500'
	gate 3
	assert_equal "${findings%%$'\n'*}" 'hot slower'
	simulate-runs new 'app;hot 1300' 'app;cold 500'
	echo 'app;junk 2000' >>base3
	gate 3
	assert_equal "${findings%%$'\n'*}" 'hot slower'
}

@test "nor are they a cause" {
	simulate-runs base 'app;[unknown];cold 500' 'app;cold 2500'
	simulate-runs new 'app;[unknown];cold 2500' 'app;cold 500'
	gate 0
	grep -q '"cold"' refused.out
	assert_equal "$findings" ''
}

@test "a renamed function is shown and passes; one that adds cost fails, and so does one beside a rename" {
	simulate-runs base 'app;main;step 500' 'app;main;step;old 1000' 'app;main;step;hot 2000'
	simulate-runs new 'app;main;step 500' 'app;main;step;young 1000' 'app;main;step;hot 2000'
	gate 0
	assert_equal "$(sort <<<"$findings")" $'old unclear vanished moved\nyoung unclear new moved'
	simulate-runs new 'app;main;step 500' 'app;main;step;young 1000' 'app;main;step;hot 2400'
	gate 3
	assert_equal "${findings%%$'\n'*}" 'hot slower'
	simulate-runs new 'app;main;step 500' 'app;main;step;young 1600' 'app;main;step;hot 2000'
	gate 3
	assert_equal "${findings%%$'\n'*}" 'young slower new moved'
	simulate-runs new 'app;main;step 500' 'app;main;step;old 1000' 'app;main;step;hot 2000' 'app;main;step;extra 400'
	gate 3
	assert_equal "${findings%%$'\n'*}" 'extra slower new'
	assert_equal "$stderr" 'perf-compare: extra is a new cost'
}

# change STATUS BASE NEW: gates two programs, each given as "STACK MEAN|STACK MEAN..." under main.
change() {
	local stacks
	IFS='|' read -ra stacks <<<"$2"
	simulate-runs base --others 600 "${stacks[@]/#/app;main;}"
	IFS='|' read -ra stacks <<<"$3"
	simulate-runs new --others 600 "${stacks[@]/#/app;main;}"
	gate "$1"
}

@test "only what can have moved is excused, and the rest is tested" {
	change 3 'parse 2000|audit 1200' 'parse 4000'
	assert_equal "${findings%%$'\n'*}" 'parse slower moved'
	assert_json '.functions[0].self | .low < 0.25 and 0.25 < .high and .high < 0.35'
	change 3 'parse 1000' 'parse2 1300'
	assert_equal "$stderr" 'perf-compare: parse2 is slower by more than 10%'
	change 3 'parse 1000|parse;audit 600' 'parse 2000'
	# What vanished is not used twice.
	change 3 'old 1000|hot 1000' 'young 1000|hot 1300'
	assert_equal "$stderr" 'perf-compare: hot is slower by more than 10%'
	# A part that was split off is judged together with what remains.
	change 0 'f 3000' 'f 2400|f;g 750'
	change 3 'f 3000' 'f 2400|f;g 1300'
}

@test "a total is slower only as far as self costs under it grew" {
	change 0 'lookup 500|hash 1000' 'lookup 500|lookup;hash 1000'
	assert_equal "$findings" 'lookup unclear moved'
	change 0 'load 500|[truncated];fill;hash 900|load;fill;hash 100' 'load 500|[truncated];fill;hash 100|load;fill;hash 900'
	change 0 'old;copy 600|save;copy 10000' 'young;copy 600|save;copy 10000'
	change 0 "walk 50|$(printf '%s|' h{1..100}' 8')" "walk 50|$(printf '%s|' 'walk;h'{1..100}' 8')"
	change 3 'load;copy 1000|save;copy 10000' 'load;copy 1300|save;copy 10000'
	assert_equal "${findings%%$'\n'*}" 'load slower'
	change 3 'load;copy 500|copy 500|save;copy 10000' 'load;copy 1400|save;copy 10000'
	assert_equal "${findings%%$'\n'*}" 'load slower moved'
}

@test "what compilers and profilers append to a name does not part a function" {
	printf '%s 1\n' f f.cold f.cold.2 f.constprop.0.isra.1 f.part.3.lto_priv.0 f.llvm.123456 'f (.llvm.99)' f+0x1c 'f_[k]' \
		'g(int) [clone .isra.0] [clone .cold]' 'g(int)' a::b::h0123456789abcdef a::b \
		'py::run:/srv/v1/job.py' 'py::run:/srv/v2/job.py' 'JS:*go /a/x.js:10:3' 'JS:*go /b/x.js:12:3' 0x7f12 '[unknown]' \
		f@GLIBC_2.2.5 f@@V1 f@plt main.func1 v.2 'operator/(int)' net/http.part2 a::hash .cold >run
	run -0 perf-compare --folded run --to run
	assert_output '.cold 1 1
JS:go x.js 2 2
[unknown] 2 2
a::b 2 2
a::hash 1 1
f 11 11
f@plt 1 1
g(int) 2 2
main.func1 1 1
net/http.part2 1 1
operator/(int) 1 1
py::run:job.py 2 2
v.2 1 1'
}

@test "nor do a script's line and tier, and code without symbols is known in each spelling" {
	# shellcheck disable=SC2016
	printf '%s 1\n' 'f (a/b.py:10)' 'f (b.py:12)' 'f (/srv/b.py:3)' 'g - lib/c.rb:4' 'g - c.rb:5' Main.run:7 Main.run \
		JS:{^,'*','~',+}'h node:path:1:2' 'LazyCompile:*h node:path:3:4' JS::Call Function::call 'x::1' 'op(a/b)' \
		'app`0x401000' 'app!0x401001' /usr/bin/app 'app`main' /usr/lib/libz.so.1 libz.so.1+0x10 '0x7f12 (libz.so.1)' '??' >run
	run -0 perf-compare --folded run --to run
	# shellcheck disable=SC2016
	assert_output 'Function::call 1 1
JS::Call 1 1
JS:h node:path 5 5
Main.run 2 2
[app] 3 3
[libz.so.1] 3 3
[unknown] 1 1
app`main 1 1
f (b.py) 3 3
g - c.rb 2 2
op(a/b) 1 1
x::1 1 1'
}

@test "the gate does not pass on too few runs or samples, and says what it takes" {
	simulate-runs base --runs 1
	simulate-runs new --runs 1
	assert_refused 1 "record at least five a side" perf-compare --fail-above 10% base0 --to new0
	grep -F 'Smallest change that could be found: none' refused.out
	run -0 perf-compare base0 --to new0

	simulate-runs base --runs 3 --others 5
	simulate-runs new --runs 3 --others 5
	gate 1
	assert_regex "$stderr" 'too few or too short to show a change of 10%; it takes about [0-9]+ runs a side'

	simulate-runs base --runs 3 --speed 0 --others 630 'app;main;parse 1000'
	simulate-runs new --runs 3 --speed 0 --others 630 'app;main;parse 1200'
	gate 1
	assert_regex "$stderr" 'would miss even [0-9]+% in a function with a 5% share; it takes about [45] runs'

	simulate-runs base --speed 0.3 'app;main;hot 5000'
	simulate-runs new --speed 0.3 --scale 1.15 'app;main;hot 5000'
	gate 1
	assert_regex "$stderr" 'vary so much that the total may be [0-9]+% slower'
}

@test "nor when one function looks far slower, and varies too much to tell" {
	# collect PREFIX PERCENT: runs with a function that varies by a factor of three.
	collect() {
		local count number=0
		simulate-runs "$1" --others 600
		for count in 600 1500 800 1300 500 1700 700 1200 900 1000; do
			echo "app;main;gc $((count * $2 / 100))" >>"$1$number"
			number=$((number + 1))
		done
	}
	collect base 100
	collect new 160
	gate 1
	assert_regex "$stderr" 'gc looks 60% slower, but varies too much to tell'
	collect new 100
	run -0 perf-compare --fail-above 10% base? --to new?
	assert_line --regexp '^Smallest change.* typical function with a 5% share, but 1[0-9]{2}\.[0-9]% of gc\.$'
	# It is too small to matter.
	collect base 20
	collect new 32
	gate 0
}

@test "nor when much has no symbols, or was lost" {
	simulate-runs base 'app;[app] 5000'
	simulate-runs new 'app;[app] 5000'
	gate 1
	assert_regex "$stderr" 'base[0-9] has 3[0-9]% of its cost in code without symbols'
	gate 0 --max-unnamed 40%

	rm base? new?
	for number in 1 2 3; do
		generate periodic samples=3000 | tee base$number >new$number
	done
	gate 1
	assert_regex "$stderr" 'base1 has 100% of its cost in code without symbols'
	gate 0 --max-unnamed 100% --fail-above 30%
	generate at_times times=1,2,3,4 lost=4 | tee other >lossy
	assert_refused 1 "lossy lost 50% of its samples" perf-compare --fail-above 10% --max-unnamed 100% lossy --to other
}

@test "nor when a run was salvaged, unless only text was in the way" {
	local options=(--salvage --max-unnamed 100% --fail-above 30%)
	for number in 1 2 3; do
		generate periodic samples=3000 | tee base$number >new$number
	done
	{ echo 'a warning' && head -c 16 base2 && echo 'and another' && tail -c +17 base2; } >new2
	gate 0 "${options[@]}"
	for number in 1 2 3; do
		head -c $(($(stat -c %s base1) / 2 | 1)) base1 >new$number
	done
	gate 1 "${options[@]}"
	assert_json '.gate | .subject == "new1" and (.reason | startswith("is damaged"))'
	run -0 perf-compare --salvage base? --to new?
}

@test "a recording counts as its folded stacks do, also from a pipe, compressed, and beside text" {
	for seed in 1 2 3; do
		generate tasks seed=$seed events=cpu-clock,page-faults --zstd $((seed % 2)) >in$seed
		perf-fold -e page-faults --count in$seed >text$seed
	done
	perf-compare --json text1 text2 --to text2 text3 >expected
	perf-compare --json -e page-faults text1 in2 --to - <(cat text3) < <(cat in2) >mixed
	assert_same expected mixed
	perf-fold -e page-faults in3 >weighed
	perf-compare --folded -e page-faults in3 --to in3 >both
	assert_same <(sed 's/ [0-9]*$/&&/' weighed | sort) <(sort both)
	run -0 --separate-stderr perf-compare -e cpu-clock in1 --to in2
	assert_line --index 0 --regexp '^Total: unclear.* ms of cpu-clock per run.$'
}

@test "waits are measured, so a few a run are enough" {
	# waits PREFIX MILLISECONDS [OPTION]...
	waits() {
		for number in 1 2 3 4 5; do
			generate switching clock=1 "story=out:1 in:$((1 + $2 + number))" | perf-synth-wait "${@:3}" >"$1$number"
		done
	}
	waits base 1000
	waits new 1000
	gate 0 -e off-cpu --max-unnamed 100%
	waits new 1150
	gate 3 -e off-cpu --max-unnamed 100%
	assert_json '.base.samples == 1 and (.total | .low > 0.14 and .high < 0.16)'
	waits base 10000 --wall
	waits new 13000 --wall
	gate 3 -e wall-clock --max-unnamed 100%
}

@test "--root and --short-names shape folded stacks as they do a recording's" {
	printf '%s\n' 'app;main;run<int>(long);step 5' 'app;main;other;run<char>() 3' 'app;main;other 9' >text
	run -0 perf-compare --folded --root run --short-names text --to text
	assert_output $'app;run 3 3\napp;run;step 5 5'
	need_recorder -g
	workload faults faults.c
	record in -e page-faults:u -c 1 -g ./faults 500
	perf-fold --count in >text
	perf-compare --folded --root work text --to in >out
	assert_same <(perf-fold --count --root work in | sed 's/ [0-9]*$/&&/' | sort) <(sort out)
}

@test "a planted slowdown in a real program is found, and runs that were not interleaved are pointed out" {
	need_recorder -g -m 512
	workload faults faults.c
	for side in base:2048 new:4096; do
		for number in 1 2 3 4 5; do
			record "${side%:*}$number" -e page-faults:u -c 1 -m 512 -g ./faults "${side#*:}"
		done
	done
	gate 3
	assert_equal "${findings%%$'\n'*}" 'touch_pages slower'
	assert_json '.in_blocks and .unit == "events" and (.functions[0].self.change - 1 | fabs) < 0.02'
}

@test "folded text reads the same however it was saved" {
	printf 'app;main;a b 12\napp;main;é 3\napp;main 1500\n' >clean
	perf-compare --folded clean --to clean >expected
	sed 's/$/\r/' clean >crlf
	tr '\n' '\r' <clean >cr
	{ printf '\xef\xbb\xbf' && cat crlf; } >marked
	{ printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE crlf; } >utf16
	printf '# run 1\n\n  app; main ;a b\t5 \n\t\napp;main;é 3.0\napp;main;a b  7\napp;idle 0\napp;main 1.5e3' >typed
	for saved in crlf cr marked utf16 typed; do
		perf-compare --folded clean --to $saved >out
		assert_same expected out
	done
	# Longer than what is read at once.
	seq -f 'app;é%g 1' 40000 | sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16 >long
	assert_equal "$(perf-compare --folded long --to long | grep -c '^app;é[0-9]* 1 1$')" 40000
}

@test "text that is not folded stacks is refused, with its line" {
	echo 'app;main 5' >good
	for line in 'app;main' 'app;main 1,200' 'app;main -3' 'app;main 0x10' 'app;main 1e400' 'app;main 5 7'; do
		printf 'app;main 5\r\n\r\n%s\r\n' "$line" >bad
		assert_refused 1 "bad: line 3: it ends with" perf-compare good --to bad
	done
	: >empty
	assert_refused 1 "empty has no samples" perf-compare good --to empty
	assert_refused 1 "line 1: it is longer than 16 MB" bash -c "yes | tr -d '\n' | perf-compare good --to -"
}

@test "runs that cannot be compared are refused, and no report is left" {
	generate tasks >clock
	generate tasks events=page-faults >faults
	generate tasks events=cpu-clock,page-faults >both
	perf-fold clock >periods
	head -c 9001 clock >short
	assert_refused 1 "clock has samples of cpu-clock, but faults of page-faults" perf-compare clock --to faults -o report
	assert_refused 1 "both: several events have samples" perf-compare clock --to both -o report
	assert_refused 1 "must come from perf-fold --count" perf-compare periods --to clock -o report
	assert_refused 1 "perf-compare: short: " perf-compare clock --to short -o report
	assert_refused 1 "absent: No such file" perf-compare clock --to absent -o report
	[[ ! -e report ]]
	assert_refused 2 "is the input" perf-compare clock --to periods -o periods
	assert_refused 2 "./clock is named twice" perf-compare clock ./clock --to faults
	assert_refused 2 "clock is named twice" perf-compare --fail-above 10% clock faults --to clock
	assert_refused 2 "then --to" perf-compare clock faults
	assert_refused 2 "then --to" perf-compare clock --to
	assert_refused 2 "not a percentage" perf-compare --fail-above 0.1 clock --to clock
	assert_refused 1 "No space left on device" bash -c 'perf-compare clock --to clock >/dev/full'
}

@test "pipes may be written in any order" {
	mkfifo base{1..4} new{1..4}
	for name in {new,base}{4..1}; do
		echo 'app;main 5' >"$name"
	done 3>&- &
	run -0 timeout 60 perf-compare --folded base? --to new?
	assert_output 'app;main 20 20'
}

@test "the report is written also when the gate fails, and names stay text in each format" {
	local name=$'<b>`x`|*y*"\e[31m\xff'
	simulate-runs base "app;$name 2000"
	simulate-runs new "app;$name 4000"
	assert_refused 3 'is slower' perf-compare --fail-above 10% --markdown --top 1 base? --to new? -o report
	run -0 cat report
	assert_line --index 0 --regexp '^\*\*Total: slower.\*\* \+[0-9.]+% \(\+[0-9.]+% to \+[0-9.]+%\)'
	# shellcheck disable=SC2016
	assert_line --index 3 --partial '| self | slower | `<b>\x60x\x60\x7c*y*"\x1b[31m\xff` |'
	assert_line --index 4 'Not shown: 1 slower, 0 faster, 32 unclear.'
	for format in --top=9 --json --folded; do
		perf-compare "$format" base? --to new? >out
		grep -F '<b>`x`|' out
		refute_match -P '[\x00-\x08\x0b-\x1f\x7f-\xff]' out
	done
}

@test "--folded draws as a differential flame graph, with the base scaled to as many runs" {
	runs base 10 20 30 40
	runs new 50 60
	perf-compare --folded base? --to new? >out
	assert_equal "$(<out)" 'app;work 50 110'
	assert_refused 1 'Smallest change that could be found: ' perf-compare --folded --fail-above 10% base? --to new?
	need_flamegraph
	flamegraph.pl out | grep -F '<title>work (110 samples, 100.00%; +54.55%)</title>'
}

# recipe HEADING: the code under it in perfpipe-recipes(7).
recipe() {
	sed -n "/^\.Ss $1/,/^\.Ed/p" "$SOURCE/man/perfpipe-recipes.7" | sed '1,/^\.Bd/d; $d; s/^\$ //; s/\\e/\\/g'
}

@test "the manual's CI job passes equal builds, and fails a slower or a stripped one" {
	need_time
	need_recorder -g -m 512
	mkdir base new
	workload faults faults.c
	strip -o stripped faults
	# Page faults do not vary with the machine's load. The rest keeps the job short.
	recipe 'Fail a CI job if' | sed 's/cpu-clock -F 10000/page-faults:u -c 1 -m 512 -B --no-bpf-event/; s/1 2 3 4 5/1 2 3/' >job
	printf '#!/bin/sh\nexec ./faults 6000\n' | tee base/app >new/app
	chmod +x ./*/app
	bash job
	grep -F '**Passed:**' report.md
	sed -i 's/6000/9000/' new/app
	assert_refused 3 'touch_pages is slower' bash job
	grep -F '**Failed:**' report.md
	sed -i 's/faults 9000/stripped 6000/' new/app
	sed -i 's/in 1 2 3;/in 1;/' job
	assert_refused 1 'in code without symbols' bash job
}

@test "its malloc gate fails without symbols, or without samples" {
	need_recorder -g
	workload faults faults.c
	record perf.data -e page-faults:u -c 1 -g ./faults 20000
	recipe 'Fail it if malloc' >job
	bash job
	mv faults gone
	run -1 bash job
	generate no_records >perf.data
	run -1 bash job
}
