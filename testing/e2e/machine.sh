#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What an administrator sees of a driver's pool, and what happens if the driver forgets it.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

CLIENT=/sys/module/ptpool_client/parameters

counter() {
	awk -v key="$1" '$1 == key { print $2 }' $POOLS/client/stats
}

meminfo_mib() {
	echo 1 >/proc/sys/vm/stat_refresh
	awk -v key="$1:" '$1 == key { print int($2 / 1024) }' /proc/meminfo
}

# is_near LINE MIB: others allocate too, and a debug kernel keeps records of our blocks.
is_near() {
	local off=$(($(meminfo_mib "$1") - $2))

	[ ${off#-} -le 8 ]
}

# counts_in LINE COMMAND [PARAMETER]
counts_in() {
	insmod /modules/ptpool_client.ko "${3-heap_mib=0}"
	trap 'rmmod ptpool_client' EXIT
	before=$(meminfo_mib "$1")
	echo 32 >"$CLIENT/$2"
	eventually is_near "$1" $((before + 32))
	echo 0 >$CLIENT/free_all
	eventually is_near "$1" "$before"
}

is_in_the_log() {
	dmesg | grep "$1"
}

oom_report_names_it() {
	insmod /modules/ptpool_client.ko
	trap 'rmmod ptpool_client' EXIT
	echo 8 >$CLIENT/hold
	sleep 1000 &
	echo 1000 >/proc/$!/oom_score_adj
	echo f >/proc/sysrq-trigger
	fails wait $!
	mapped=$(($(counter mapped) >> 10))
	is_in_the_log "ptpool: out of memory: ${mapped}kB mapped in 1 pool$"
	is_in_the_log "ptpool: client: mapped:${mapped}kB used:8[0-9][0-9][0-9]kB$"
}

recording_of_a_compaction_plays() {
	insmod /modules/ptpool_client.ko
	trap 'rmmod ptpool_client' EXIT
	ptpoolctl record client --output "$TMP/recording" 2>"$TMP/log" &
	eventually grep -q "recording pool client" "$TMP/log"
	echo 4 >$CLIENT/hold
	echo 0 >$CLIENT/compact
	kill -TERM $!
	wait $!
	grep -q '^realloc ' "$TMP/recording"
	ptpoolctl run --json --no-confirm "$TMP/recording" >"$TMP/played"
	contains "$(cat "$TMP/played")" '"live_blocks": 16,'
}

# Its tick is pending, and its shrinker is registered.
forgotten_pool_is_reported() {
	insmod /modules/ptpool_client.ko forget=1
	echo 1 >$CLIENT/hold
	rmmod ptpool_client ptpool
	is_in_the_log "ptpool: client: never destroyed by its driver"
	echo 2 >/proc/sys/vm/drop_caches
	sleep 2
	fails grep '\[ptpool\]' /proc/vmallocinfo
	insmod /modules/ptpool.ko
}

line=SUnreclaim
[ "$(uname -r | awk -F . '{ print $1 * 100 + $2 }')" -lt 703 ] || line=VmallocUsed
check "heaps count as $line" counts_in $line hold
check "so do those that an interrupt adds" counts_in $line hold_in_interrupts
if [ -e /proc/lockdep ]; then
	skip "huge pages, and a recording" "they are tested on the stock kernels"
else
	check "heaps of huge pages count as VmallocUsed" counts_in VmallocUsed hold heap_mib=2
	check "a recording of ptpool_relocate() plays" recording_of_a_compaction_plays
fi
if [ -e /proc/sysrq-trigger ]; then
	check "the OOM report names the pool" oom_report_names_it
else
	skip "the OOM report" "the kernel has no SysRq"
fi
check "a forgotten pool is reported at rmmod, and nothing of it runs on" forgotten_pool_is_reported
finish
