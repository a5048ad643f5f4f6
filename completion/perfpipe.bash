# Bash completion for the perfpipe tools. It is installed under each tool's name.
# shellcheck shell=bash

_perfpipe_options() {
	local symbols='--symfs --kallsyms' writer='--format --compression-level --compat'

	case $1 in
	perf-annotate-names) echo "--rename --prefix --suffix --unit --scale --comm --path --rules --build-ids $writer" ;;
	perf-cat) echo "$writer" ;;
	perf-dump) echo "--fields --json --sorted --summary --check $symbols" ;;
	perf-filter)
		echo "--pid --tid --cpu --comms --dsos --symbols --event --time --where --invert"
		echo "--every --strip --max-stack --drop-records $symbols $writer"
		;;
	perf-fold) echo "--event --count --pid-frames --tid-frames $symbols" ;;
	perf-synth-clock) echo "--start --this-boot $writer" ;;
	perf-synth-round) echo "--interval-print --per-cpu --stat-only $writer" ;;
	perf-unwind) echo "$symbols $writer" ;;
	esac
	echo --input --output --salvage --help --version
}

_perfpipe() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=

	if [[ $before == --format ]]; then
		choices='pipe file'
	elif [[ $word == -* ]]; then
		choices=$(_perfpipe_options "${COMP_WORDS[0]##*/}")
	fi
	# With no choices, readline offers file names.
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _perfpipe perf-annotate-names perf-cat perf-dump perf-filter perf-fold \
	perf-synth-clock perf-synth-round perf-unwind
