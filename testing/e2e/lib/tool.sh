# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# For the tests of ptpoolctl. Source it after tap.sh.

# These tests are about a program, and starting one takes seconds on an instrumented kernel.
if [ -e /proc/lockdep ]; then
	skip "ptpoolctl" "it is tested on the stock kernels"
	finish
	exit
fi

# play LINES OPTION...: the lines are separated by semicolons.
play() {
	local lines="$1"

	shift
	echo "$lines" | tr ';' '\n' | ptpoolctl run "$@" -
}

# number KEY JSON: the first number with that key.
number() {
	echo "$2" | grep -o "\"$1\": [0-9]*" | sed 's/.* //; q'
}

# refused MESSAGE COMMAND...: it must exit with 1 and say so.
refused() {
	local message="$1" status=0 output

	shift
	output=$("$@" 2>&1) || status=$?
	contains "$output" "$message"
	equal $status 1
}
