#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl record.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

INSTANCES=/sys/kernel/tracing/instances

# start [BUFFER]: opens and records the pool "source", which plays what is written to descriptor 3.
start() {
	rm -f "$TMP/feed" "$TMP/log"
	mkfifo "$TMP/feed"
	ptpoolctl run --name source --limit 8M --reserve 256K --explain "$TMP/feed" >"$TMP/played" &
	player=$!
	exec 3>"$TMP/feed"
	printf '%s\n' "alloc early 100" "alloc older 100" "check" >&3
	eventually grep -q "^check" "$TMP/played"
	ptpoolctl record source --output "$TMP/recording" --json --buffer "${1:-64K}" \
		>"$TMP/counts" 2>"$TMP/log" 3>&- &
	recorder=$!
	eventually grep -q "recording pool source" "$TMP/log"
}

# Ends the workload. The recorder then sees the pool go.
stop() {
	exec 3>&-
	wait "$recorder"
	equal "$(ls $INSTANCES)" ""
}

calls() {
	start
	play 'alloc stranger 100' >/dev/null 3>&-
	printf '%s\n' "free early" "alloc a 100 align=64" "cpu 2" "alloc b 2000 atomic" \
		"realloc a 5000" "realloc older 300" "cpu 1" "free b" "alloc huge 9M" >&3
	stop
	equal "$(grep -v '^#' "$TMP/recording" | tr '\n' ';')" "format 1;cpu 0;alloc 1 100 align=64;\
cpu 2;alloc 2 2000 atomic;realloc 1 5000;alloc 3 300;cpu 1;free 2;"
	contains "$(cat "$TMP/counts")" \
		'"lost_events": 0, "failed_requests": 1, "unknown_blocks": 2, "in_use_before": 224'
	json=$(ptpoolctl run --json "$TMP/recording")
	contains "$json" '"in_use_before": 224, "failed_requests": 1'
	[ "$(number recommended_limit "$json")" -gt $((9 << 20)) ]
}
check "a recording has the pool's calls, with CPU, alignment and context" calls

across_cpus() {
	start
	awk 'BEGIN { for (i = 1; i <= 150; i++)
		printf "cpu 3\nalloc %d 20000\ncpu 0\nfree %d\n", i, i }' >"$TMP/workload"
	cat "$TMP/workload" >&3
	stop
	grep -v '^[#f][ o]' "$TMP/recording" | diff "$TMP/workload" -
}
check "the calls of different CPUs stay in order" across_cpus

overflow() {
	start 4K
	kill -STOP $recorder
	awk 'BEGIN { for (i = 0; i < 1000; i++) print "alloc a 50\nfree a" }' >&3
	exec 3>&-
	wait "$player"
	kill -CONT $recorder
	stop
	counts=$(cat "$TMP/counts")
	[ "$(number lost_events "$counts")" -gt 0 ]
	# The end of each of the pool's two heaps is an event too.
	equal $(($(number lost_events "$counts") + $(number operations "$counts"))) 2002
	contains "$(cat "$TMP/log")" "events lost; try a larger --buffer"
	ptpoolctl run "$TMP/recording"
}
check "lost events are counted" overflow

driver() {
	insmod /modules/ptpool_example.ko
	ptpoolctl record example >"$TMP/driver" &
	eventually grep -q "^free" "$TMP/driver"
	kill $!
	wait $!
	equal "$(ls $INSTANCES)" ""
	contains "$(tail -n 1 "$TMP/driver")" "no events lost"
	json=$(ptpoolctl run --json "$TMP/driver")
	[ "$(number recommended_reserve "$json")" -gt 0 ]
	ptpoolctl run --reserve "$(number recommended_reserve "$json")" \
		--limit "$(number recommended_limit "$json")" "$TMP/driver"
}
check "a driver's traffic, ended by a signal, plays with what is recommended" driver

full_disk() {
	refused "No space left" ptpoolctl record example --buffer 4K --output /dev/full
	equal "$(ls $INSTANCES)" ""
}
check "a recording that cannot be written is a failure, and leaves no instance" full_disk

finish
