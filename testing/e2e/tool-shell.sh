#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl shell, the tutorial, and what happens only on a terminal.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

# Prints the session of the tutorial that starts with this command.
session() {
	awk -v command="# $1" '/^```/ { inside = $0 == "```console"; next }
		inside && /^# ptpoolctl / { wanted = $0 == command; next }
		inside && wanted' "$HERE/docs/tutorial.md"
}

tutorial() {
	session "$*" >"$TMP/printed"
	grep -q '^ptpool> ' "$TMP/printed"
	sed -n 's/^ptpool> //p' "$TMP/printed" | "$@" >"$TMP/got"
	diff -u "$TMP/printed" "$TMP/got"
}
check "the tutorial's classic session is true" tutorial ptpoolctl shell --classic --heap-size 4K
check "the tutorial's default session is true" tutorial ptpoolctl shell
check "the tutorial's reserve session is true" tutorial ptpoolctl shell --reserve 64K --limit 64K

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
