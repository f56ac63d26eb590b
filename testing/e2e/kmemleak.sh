#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# To kmemleak, each live block is an object, and a freed one is nothing.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

KMEMLEAK=/sys/kernel/debug/kmemleak

if [ ! -e $KMEMLEAK ]; then
	skip "kmemleak" "the kernel has none"
	finish
	exit
fi

reports_of_size() {
	grep -c "(size $1):" "$TMP/leaks"
}

# Of eight. A stale word on some stack can hide one or two.
most_are_reported() {
	[ "$(reports_of_size "$1")" -ge 6 ] || fail "$(reports_of_size "$1") of 8 were reported"
}

# An object is reported once it is five seconds old and two scans have seen it unchanged.
insmod /modules/ptpool_leaks.ko
sleep 5
echo scan >$KMEMLEAK
echo scan >$KMEMLEAK
cat $KMEMLEAK >"$TMP/leaks"
rmmod ptpool_leaks

check "a leaked block is reported" most_are_reported 776
check "so is an object that only a freed block pointed to" most_are_reported 2048
check "one that a live block points to is not" equal "$(reports_of_size 512)" 0
finish
