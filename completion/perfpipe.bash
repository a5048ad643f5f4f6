# Bash completion for the perfpipe tools. It is installed under each tool's name.
# shellcheck shell=bash

_perfpipe_options() {
	"$1" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p'
}

_perfpipe() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=

	if [[ $before == --format ]]; then
		choices='pipe file'
	elif [[ $before == --state ]]; then
		choices='blocked preempted'
	elif [[ $before == --to && ${COMP_WORDS[0]} == *perf-export ]]; then
		choices='pprof firefox'
	elif [[ $word == -* ]]; then
		choices=$(_perfpipe_options "${COMP_WORDS[0]}")
	fi
	# With no choices, readline offers file names.
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _perfpipe "${BASH_SOURCE[0]##*/}"
