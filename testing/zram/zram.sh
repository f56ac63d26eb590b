#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Usage, in a guest of the newest kernel with little memory: zram.sh
# Linux's zram, on the example that puts zsmalloc's API on a pool.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"
# shellcheck source=testing/zram/device.sh
. "$HERE/device.sh"

# result NAME KEY: a figure from the last job.
result() {
	sed -n "s/^$1.* $2=\([0-9]*\).*/\1/p" "$TMP/result" | grep . || fail "no $2 for $1"
}

# at_most GOT LIMIT
at_most() {
	[ "$1" -le "$2" ] || fail "got $1, wanted at most $2"
}

runs_on_a_pool() {
	insmod ptpool_zram.ko
	echo 1M >$ZRAM/disksize
	test -d $POOLS/zram0
	echo 1 >$ZRAM/reset
	fails test -d $POOLS/zram0
}

keeps_data() {
	on_disk "$1" >"$TMP/result"
}

is_compact() {
	local used compressed

	used=$(result "$1" used)
	compressed=$(result "$1" compressed)
	at_most "$compressed" "$used"
	at_most "$used" $((compressed * 5 / 4 + 256 * 1024))
}

is_empty() {
	equal "$(result none used)" 0
}

keeps_data_in_a_race() {
	keeps_data race
	at_most 1 "$(result race compacted)"
}

serves_as_swap() {
	local mib

	start_swap
	mib=$(available 130)
	swap_job "$mib" >"$TMP/result"
	at_most $((mib * 1024 * 1024 / 5)) "$(result swap stored)"
	# These heaps were added from the emergency pages, and nothing has compacted them.
	is_compact swap
	equal "$(awk '{ print $1, $2 }' $ZRAM/io_stat)" "0 0"
	equal "$(cat $POOLS/zram0/check)" ok
	stop_swap
}

unloads_quietly() {
	rmmod ptpool_zram
	equal "$(dmesg | grep 'ptpool: .*zram')" ""
}

check "a device has a pool" runs_on_a_pool
check "a disk keeps its data through overwrites, discards and compaction" keeps_data disk
check "compaction gives memory back when half is left" is_compact half
check "and when a tenth is left" is_compact tenth
check "and all of it, with the handles, when nothing is left" is_empty
check "compaction is safe beside reads, writes and discards" keeps_data_in_a_race
check "a process that is larger than memory swaps, and keeps its data" serves_as_swap
check "no pool has reported a leak or a fault" unloads_quietly
finish
