#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl run, and the commands that look at the pool which it holds.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

EXAMPLES=/work/examples

# example NAME [OPERATION OUTCOME]...: runs the command in the example's own first lines.
example() {
	local name="$1"

	shift
	(cd $EXAMPLES/.. && sh -c "$(sed -n 's/^# ptpoolctl/ptpoolctl/p' "$EXAMPLES/$name.txt")") \
		>"$TMP/explained"
	while [ $# -gt 0 ]; do
		contains "$(grep "^$1 " "$TMP/explained")" "$2"
		shift 2
	done
}

check "the demo shows what it says" example demo \
	"alloc frame" "from top, split, new heap" "alloc label" "from a fastbin" \
	"free queue" "to the unsorted bin" "alloc head" "binmap, split" \
	"alloc body" "last remainder, split" "realloc body" "grown into the next chunk" \
	"fast 0x50" "count=1" "small 0x1a0" "count=1"
check "split-top shows what it says" example split-top \
	"alloc scratch" "+0x810(0x3010)" "free scratch" "into top" \
	"alloc log" "+0x810(0x2d0)" "realloc log" "grown into top"
check "split-large-bin shows what it says" example split-large-bin \
	"alloc first" "+0x3250(0x18b0)" "alloc first" "best fit, split" \
	"alloc second" "best fit, exhausted"
check "split-binmap shows what it says" example split-binmap \
	"alloc first" "+0x0(0x100)" "alloc first" "binmap, split" "alloc second" "binmap, exhausted"
check "split-last-remainder shows what it says" example split-last-remainder \
	"alloc node2" "+0x1b0(0xb0)" "alloc node3" "last remainder, split" "small 0x110" "count=1"
check "consolidate shows what it says" example consolidate \
	"free d" "to a fastbin" "alloc page" "fastbins consolidated" "alloc joined" "+0x0(0x140)"

cross_cpu() {
	example cross-cpu-free "free header" "to the cache" "alloc reply" "from the cache" \
		"verify packet" "as expected" "cache 0xd0 cpu=1" "count=1"
	equal "$(awk '/^alloc next/ { print $4 }' "$TMP/explained")" \
		"$(awk '/^alloc packet/ { print $4 }' "$TMP/explained")"
}
check "cross-cpu-free shows what it says" cross_cpu

offsets_alone() {
	equal "$(play 'alloc A 0;## hello;dump;alloc b 24;realloc a 100;free b' \
		--classic --offsets --explain --dump 2>"$TMP/notes" | xargs)" "A 0x0 b 0x20 a 0x40"
	contains "$(cat "$TMP/notes")" "fast 0x20"
	refused "-:2: 'b' is in a second heap" \
		play 'alloc a 100K;alloc b 100K' --classic --heap-size 128K --offsets
}
check "--offsets prints nothing else, and needs one heap" offsets_alone

summary() {
	json=$(play 'alloc a 1000;alloc b 24;realloc a 3000;free a' --classic --heap-size 1M \
		--json --dump)
	equal "$(number peak_requested "$json") $(number peak_mapped "$json")" "3024 1048576"
	contains "$json" '"kind": "unsorted"'
}
check "--json prints the summary" summary

late_failure() {
	awk 'BEGIN { for (i = 0; i < 1500; i++) print "alloc", i, 16
		print "alloc big 2M\nalloc more 16\nwrong" }' >"$TMP/late"
	fails ptpoolctl run --limit 1M --offsets "$TMP/late" >"$TMP/out" 2>"$TMP/error"
	equal "$(cat "$TMP/error")" \
		"$TMP/late:1501: cannot get 2097152 bytes for 'big': the pool's limit is reached"
	equal "$(wc -l <"$TMP/out")" 1500
}
check "a failure inside a batch names its line" late_failure

contents() {
	refused "-:11: byte 10 of 'a' is 0x00, not 0x07" play 'alloc a 70K;alloc pin 16;write a
		realloc a 200K;verify a;write a 7;realloc a 10;verify a 7;realloc a 50;verify a;verify a 7'
}
check "contents survive a realloc, and verify can fail" contents

relocation() {
	awk 'BEGIN { for (i = 0; i < 600; i++) print "alloc", i, "2000\nwrite", i
		for (i = 0; i < 600; i++) if (i % 20) print "free", i, i % 3 ? "" : "rcu"
		print "wait 1\ntrim\nrelocate\ntrim\ncheck"
		for (i = 0; i < 600; i += 20) print "verify", i }' >"$TMP/sparse"
	json=$(ptpoolctl run --json --no-confirm "$TMP/sparse")
	[ "$(number peak_mapped "$json")" -gt $((1 << 20)) ]
	[ "$(number mapped "$json")" -le $((256 << 10)) ]
}
check "frees after RCU, a wait and a relocation give memory back, and keep contents" relocation

reset() {
	json=$(play 'alloc a 600K;write a 7;alloc b 16;free b rcu;reset;alloc a 600K;verify a 0;check' \
		--limit 1M --json)
	equal "$(number live_blocks "$json")" 1
}
check "a reset frees every block" reset

# Bursts of atomic requests on all CPUs, among blocks that may sleep.
bursts() {
	awk 'BEGIN { srand(7)
		for (i = 0; i < 2000; i++) {
			if (i % 250 == 0) print "cpu", i / 250 % 4
			id = int(rand() * 150); size = int(rand() * rand() * rand() * 100000)
			kind = id % 3 ? "atomic" : ""
			if (!live[id]) print "alloc", id, size, id % 10 ? "" : "align=4K", kind
			else if (i % 4) print "free", id
			else print "realloc", id, size, kind
			live[id] = !live[id] || i % 4 == 0
		} }'
}

recommendation() {
	bursts >"$TMP/bursts"
	refused "no room for this atomic request" \
		ptpoolctl run --simulate --fail-atomic-pages --reserve 0 "$TMP/bursts"
	json=$(ptpoolctl run --json "$TMP/bursts")
	equal "$(number atomic_retried "$json")" 0
	contains "$json" '"confirmed": true'
	set -- --reserve "$(number recommended_reserve "$json")" \
		--limit "$(number recommended_limit "$json")" --no-confirm "$TMP/bursts"
	ptpoolctl run "$@"
	ptpoolctl run --simulate --fail-atomic-pages "$@"
}
check "the recommended reserve and limit carry the workload" recommendation

echo 'alloc a 100;alloc b 5000;alloc c 100;alloc d 100;free b;free c' | tr ';' '\n' >"$TMP/held"
ptpoolctl run --classic --heap-size 64K --max-fast 160 --track --name held --hold "$TMP/held" \
	>/dev/null 2>"$TMP/holding" &
holder=$!

views() {
	eventually grep -q "holding pool held$" "$TMP/holding"
	contains "$(ptpoolctl list | xargs)" "held 64.0K 256 0 63.7K 64.0K - 0 0 classic,track"
	equal "$(number max_fast "$(ptpoolctl stats --json)")" 160
	contains "$(ptpoolctl arenas held --json)" '"size": 65536, "empty": false'
	equal "$(ptpoolctl bins held)" "$(grep -v '^# end$' $POOLS/held/bins)"
	contains "$(ptpoolctl chunks --state free --max-size 8K)" "2 chunks, 5152 bytes"
	contains "$(ptpoolctl map)" "64.0K in 1 heap: 256 used, 0 cached, 63.7K free in 3 chunks"
	contains "$(ptpoolctl leaks)" "bytes in 2 blocks"
	equal "$(ptpoolctl check)" ok
}
check "every view reads a held pool" views

kill $holder
wait $holder
check "a signal ends --hold and its pool" equal "$? $(ls $POOLS)" "0 "

advice() {
	refused "no permission to open /dev/ptpool; run as root" \
		su nobody -c "ptpoolctl run $EXAMPLES/demo.txt"
	refused "no permission to read /sys/kernel/debug; run as root" su nobody -c "ptpoolctl list"
	refused "mount -t debugfs" unshare -m sh -c "umount /sys/kernel/debug && ptpoolctl list"
	rmmod ptpool
	refused "modprobe ptpool" ptpoolctl list
	refused "modprobe ptpool" ptpoolctl run $EXAMPLES/demo.txt
	contains "$(su nobody -c "ptpoolctl run --simulate $EXAMPLES/demo.txt")" "confirmed "
}
check "without permission, debugfs or the module, the message says what to do" advice

finish
