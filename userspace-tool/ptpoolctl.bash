# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for ptpoolctl. Commands and options come from the tool's own help.

# _ptpoolctl_offer PREFIX: takes the choices from standard input, and never expands them.
_ptpoolctl_offer() {
	local choice

	while IFS= read -r choice; do
		printf -v choice %q "$choice"
		choice=${choice//\\,/,}
		[[ $choice != "$1"* ]] || COMPREPLY+=("$choice")
	done
}

_ptpoolctl_pools() {
	local folder

	for folder in "${PTPOOL_DEBUGFS:-/sys/kernel/debug/ptpool}"/*; do
		[[ ! -d $folder ]] || printf '%s\n' "${folder##*/}"
	done
}

_ptpoolctl() {
	local tool=${COMP_WORDS[0]} command=${COMP_WORDS[1]}
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help listed

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		_ptpoolctl_offer "$word" < <("$tool" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
			printf '%s\n' --help --version)
		return
	fi

	# Bash cuts --option=value into three words.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word != = ]] || word=
	help=$("$tool" "$command" --help 2>/dev/null)

	if [[ $previous == --state ]]; then
		listed=${word%"${word##*,}"}
		_ptpoolctl_offer "$word" < <(printf '%s\n' \
			"$listed"{used,cache,free,fast,unsorted,small,large,top,damaged})
	elif [[ $previous == --kmalloc ]]; then
		_ptpoolctl_offer "$word" < <(cut -d ' ' -f 1 /proc/modules 2>/dev/null)
	elif [[ $previous == -o || $previous == --output ]]; then
		compopt -o default
	elif [[ $previous == --from || $previous == --save ]]; then
		compopt -o dirnames
	elif [[ $previous == --* && $help == *" $previous"[=\ ][A-Z]* ]]; then
		return
	elif [[ $word == -* ]]; then
		_ptpoolctl_offer "$word" < <(sed -n 's/^ *\(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
	elif [[ $command == run ]]; then
		compopt -o default
	elif [[ $command == diff ]]; then
		compopt -o dirnames
	elif [[ $help == *"[POOL]"* ]]; then
		_ptpoolctl_offer "$word" < <(_ptpoolctl_pools)
	fi
}

complete -F _ptpoolctl ptpoolctl
