#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl shell, the tutorial, and what happens only on a terminal.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

# Prints the session of the tutorial that has these options.
session() {
	awk -v command="\$ ptpoolctl shell --simulate $1" '
		/^```/ { inside = $0 == "```console"; next }
		inside && /^\$ / { wanted = $0 == command; next }
		inside && wanted' "$HERE/docs/tutorial.md"
}

# The pauses are longest around a free, which gives the pool's worker something to do.
slowly() {
	while read -r line; do
		case $line in
		free* | quit) sleep 1.2 ;;
		*) usleep 300000 ;;
		esac
		echo "$line"
		case $line in free*) sleep 2.2 ;; esac
	done
}

# tutorial TYPIST OPTION...
tutorial() {
	local typist="$1"

	shift
	session "$*" >"$TMP/printed"
	grep -q '^ptpool> ' "$TMP/printed"
	sed -n 's/^ptpool> //p' "$TMP/printed" | $typist | ptpoolctl shell "$@" >"$TMP/got"
	diff -u "$TMP/printed" "$TMP/got"
}
for typist in cat slowly; do
	check "the tutorial's classic session is true of the kernel, typed by $typist" \
		tutorial $typist --classic --heap-size 4K
	check "the tutorial's reserve session is true of the kernel, typed by $typist" \
		tutorial $typist --reserve 64K --limit 64K
done

worker() {
	# shellcheck disable=SC2094
	{
		printf '%s\n' "alloc a 100" "free a"
		eventually grep -q "to the cache" "$TMP/out"
		eventually grep -qx "heaps 0" $POOLS/idle/stats
		echo check
	} | ptpoolctl shell --name idle >"$TMP/out"
	contains "$(tail -n 4 "$TMP/out")" "meanwhile, the pool's worker ran"
	equal "$(tail -n 1 "$TMP/out")" "the pool is sound"
}
check "what the worker did is not put down to the next command" worker

mistakes() {
	printf '%s\n' "alloc a 2M" "alloc a 100" "write a 1" "realloc a 2M" wrong "verify a 1" \
		>"$TMP/script"
	fails ptpoolctl shell --limit 1M <"$TMP/script" >"$TMP/out" 2>"$TMP/errors"
	equal "$(cut -d ' ' -f 1 "$TMP/errors" | xargs)" "-:1: -:4: -:5:"
	equal "$(tail -n 1 "$TMP/out")" "100 bytes as expected"
}
check "a mistake in the shell changes nothing" mistakes

editing() {
	enter=$(printf '\r') previous=$(printf '\020') interrupt=$(printf '\003') end=$(printf '\004')
	export XDG_STATE_HOME="$TMP/state" TERM=dumb
	output=$(tool-terminal "ptpool> " "alloc kept 100$enter" "ptpool> " "free ke" \
		"free ke" "$interrupt" "ptpool> " "verify kept$enter" "ptpool> " "$end" \
		-- ptpoolctl shell)
	contains "$output" "100 bytes as expected"
	output=$(tool-terminal "ptpool> " "$previous$previous$enter" "from top" "" \
		"ptpool> " "quit$enter" -- ptpoolctl shell)
	contains "$output" "+ top"
}
check "Ctrl-C keeps the pool, and the history outlasts the shell" editing

progress() {
	printf '%s\n' "alloc a 1" "free a" >"$TMP/pair"
	slowly="until [ -e $TMP/seen ]; do cat $TMP/pair; usleep 100000; done | ptpoolctl run -"
	tool-terminal "live blocks" "$(printf '\r\004')" -- \
		sh -c "($slowly) & read -r _; touch $TMP/seen; wait" >"$TMP/out"
	grep -q "line [0-9]*, 0 live blocks" "$TMP/out"
}
check "a long replay shows progress on a terminal" progress

finish
