# shellcheck shell=bash
# For tests that make binaries, and recordings of chosen addresses in them.

# library NAME SOURCE [FLAG]...: its addresses are also its offsets in the file.
library() {
	cc -shared -fPIC -O1 -x c -o "$1" - "${@:3}" <<<"$2"
}

# address_of FILE SYMBOL [MORE]: in hexadecimal, without 0x.
address_of() {
	printf '%x' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }') + ${3:-0}))
}

build_id_of() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

has_lines() {
	(($(wc -l <"$2") >= $1))
}

# feed_with_pause FIRST WHOLE LINES FILE COMMAND...: writes the stream WHOLE, which starts with the stream
# FIRST. In between it waits until FILE has that many lines, and runs the command.
feed_with_pause() {
	cat "$1"
	wait_until has_lines "$3" "$4"
	"${@:5}" >&2
	tail -c +$(($(wc -c <"$1") + 1)) "$2"
}
