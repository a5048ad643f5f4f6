#!/usr/bin/env bats
# perf-split on a stream that is still being written.

load lib/common
load lib/background

has_lines() {
	(($(wc -l <"$1") >= $2))
}

# Cuts a stream after its second marker, into `first` and `rest`.
cut_in_two() {
	generate at_times times="$1" >whole
	generate at_times times="$(cut -d, -f1-4 <<<"$1")" >first
	tail -c +$(($(stat -c %s first) + 1)) whole >rest
}

@test "--keep removes only what this run wrote" {
	cut_in_two 0,10000,20000,30000,40000,50000,60000,70000
	echo earlier >p.00000007
	TO=names start_live perf-split -I 10s --keep 3 -o p
	send first
	wait_until has_lines names 1
	echo mine >p.00000008
	cat rest >&5
	exec 5>&-
	assert_ends_with 0
	assert_equal "$(wc -l <names)" 8
	assert_equal "$(echo p.*)" "$(printf 'p.%08d\n' 7 8 13 14 15 | xargs)"
}

@test "a piece is closed when its time is up, though nothing more comes" {
	cut_in_two 0,1,2,3,4,9000
	TO=names start_live perf-split -I 100ms -o p
	send first
	wait_until has_lines names 1
	assert_samples p.00000001 4
	cat rest >&5
	exec 5>&-
	assert_ends_with 0
	# The late sample has the name and the map that went to the first piece.
	assert_equal "$(perf-dump -F comm,dso p.00000002 | xargs)" "app /no/such/app"
	assert_samples p.00000003 1
}

@test "SIGUSR1 closes the piece at once, and the stream goes on" {
	cut_in_two 0,1,2,3,4,5
	TO=names start_live perf-split -I 1000s -o p
	send first
	kill -USR1 "$pid"
	wait_until has_lines names 1
	assert_samples p.00000001 4
	cat rest >&5
	exec 5>&-
	assert_ends_with 0
	assert_samples p.00000002 2
}

@test "a request to stop completes the last piece" {
	cut_in_two 0,1,2,3,4,5
	TO=names start_live perf-split -I 1000s -o p
	send first
	kill -TERM "$pid"
	cat rest >&5
	exec 5>&-
	assert_ends_with SIGTERM
	assert_equal "$(<names)" p.00000001
	assert_samples p.00000001 6
}

@test "live pieces have the date, and the build id that each binary had when it ran" {
	need_recorder
	need_command readelf
	workload old faults.c -Wl,--build-id
	workload new faults.c -Wl,--build-id -O0
	cp old app
	today=$(date +%F)
	perf record -q --no-buffering -e page-faults -c 50 -o - sh -c '
		./app 2000
		for _ in $(seq 100); do grep -aq "$1" p.*[0-9] 2>/dev/null && break; sleep 0.1; done
		sleep 0.6; cp new next; mv next app; ./app 2000' - "$PWD/app" | perf-split -I 200ms -o p >names
	for piece in $(<names); do
		[[ $(script "$piece" -F tod | head -n 1) =~ ^($today|$(date +%F)) ]] || fail "$piece has no date"
		perf buildid-list -i "$piece" | awk -v path="$PWD/app" '$2 == path { print $1 }'
	done | uniq >ids
	assert_same ids <(readelf -n old new | awk '/Build ID/ { print $3 }')
}

@test "a saved stream gets no date of today" {
	need_recorder
	record in -e page-faults true
	sleep 0.2
	perf-split -I 1s -o p < <(cat in)
	perf-dump p.00000001 >listing
	refute_match CLOCK_DATA listing
}

@test "memory stays flat while processes come and go" {
	need_plain_build
	need_time
	for jobs in 3000 15000; do
		generate build jobs=$jobs pids=100000 samples=1 >in
		# Reading ahead takes a fixed amount more, but only of the larger input.
		peak_kilobytes perf-split --read-ahead 0 -I 1s --keep 2 -o p < <(cat in) >"peak-$jobs"
	done
	(($(<peak-15000) < $(<peak-3000) + 1000)) || fail "it grew from $(<peak-3000) to $(<peak-15000) kB"
}
