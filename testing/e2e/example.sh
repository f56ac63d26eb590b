#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The example driver, which allocates in a timer interrupt and frees from a workqueue.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

counter() {
	awk -v key="$1" '$1 == key { print $2 }' $POOLS/example/stats
}

is_above() {
	[ "$(counter "$1")" -gt "$2" ]
}

# The log since the driver was last loaded.
log() {
	dmesg | awk '/example.sh: loading/ { text = "" } { text = text $0 "\n" } END { print text }'
}

load() {
	echo "example.sh: loading" >/dev/kmsg
	insmod /modules/ptpool_example.ko
}

makes_its_pool() {
	load
	equal "$(ls $POOLS)" example
	equal "$(counter reserve)" 1048576
	equal "$(counter limit)" 8388608
}

# The interrupt adds heaps by itself, so the reserve is not needed.
receives_frames() {
	eventually is_above heap_maps 1
	eventually is_above in_use 0
	eventually is_above cached 0
	equal "$(counter reserve_lowest)" 1048560
	ptpoolctl check example
}

pins_the_module() {
	fails rmmod ptpool
}

unloads_cleanly() {
	equal "$(awk '/^fault_/ { sum += $2 } END { print sum }' $POOLS/example/stats)" 0
	rmmod ptpool_example
	equal "$(ls $POOLS)" ""
	log | grep 'ptpool_example: delivered [1-9][0-9]* frames, dropped [0-9]'
	equal "$(log | grep 'ptpool: example: ' | grep -v 'atomic allocation of')" ""
}

comes_and_goes() {
	for _ in 1 2 3; do
		load
		rmmod ptpool_example
		equal "$(log | grep 'live block')" ""
	done
	equal "$(ls $POOLS)" ""
}

check "loading makes a pool with a reserve and a limit" makes_its_pool
check "frames are allocated and freed, and the pool stays sound" receives_frames
check "ptpool cannot be unloaded under it" pins_the_module
check "unloading leaves no block, no pool and no report" unloads_cleanly
check "it can be unloaded as soon as it is loaded" comes_and_goes
finish
