# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# TAP for the scripts that run in a guest. Source it, call check for each test, end with finish.

HERE=$(realpath "$(dirname "$0")")
PATH=$HERE/bin:$PATH
POOLS=/sys/kernel/debug/ptpool
TMP=$(mktemp -d)

tap_count=0
tap_failed=0

# attempt COMMAND...: runs it in a subshell under "set -e", and keeps its output.
# Do not call it in an "if" or before "||", where the shell would ignore "set -e".
attempt() {
	(
		set -e
		"$@"
	) >"$TMP/tap.log" 2>&1
}

# report_result NAME STATUS: the output of the last attempt is shown only if it failed.
report_result() {
	tap_count=$((tap_count + 1))
	if [ "$2" = 0 ]; then
		echo "ok $tap_count - $1"
	else
		tap_failed=1
		awk 'NR <= 60 { print "# " $0 }' "$TMP/tap.log"
		echo "not ok $tap_count - $1"
	fi
}

# check NAME COMMAND...
check() {
	local name="$1"

	shift
	attempt "$@"
	report_result "$name" $?
}

# skip NAME REASON
skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - $1 # SKIP $2"
}

# Comes last, so that its status is the script's.
finish() {
	echo "1..$tap_count"
	rm -rf "$TMP"
	[ $tap_failed = 0 ]
}

# The rest is for use inside a check, which they end with a reason.

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

# equal GOT WANTED
equal() {
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# contains TEXT PART
contains() {
	case $1 in
	*"$2"*) ;;
	*) fail "no '$2' in: $1" ;;
	esac
}

# fails COMMAND...: "set -e" takes no notice of "! COMMAND".
fails() {
	if "$@"; then
		fail "should have failed: $*"
	fi
}

# eventually COMMAND...: tries until it succeeds, for 30 seconds or more.
eventually() {
	local tries=600

	until "$@"; do
		tries=$((tries - 1))
		[ $tries -gt 0 ] || fail "never came true: $*"
		usleep 50000
	done
}
