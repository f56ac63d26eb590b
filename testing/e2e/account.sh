#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# PTPOOL_ACCOUNT: who pays for a pool's heaps, and what happens at the cgroup's limit.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

CGROUPS=/sys/fs/cgroup
FAIL_PAGES=/sys/kernel/debug/fail_page_alloc
CLIENT=/sys/module/ptpool_client/parameters

# within CGROUP COMMAND
within() {
	sh -c "echo \$\$ >$CGROUPS/$1/cgroup.procs && $2"
}

counter() {
	awk -v key="$1" '$1 == key { print $2 }' $POOLS/client/stats
}

charged_mib() {
	echo $(($(cat "$CGROUPS/$1/memory.current") >> 20))
}

# The kernel charges ahead for each CPU, and the shell costs something too.
is_uncharged() {
	[ "$(charged_mib "$1")" -lt 4 ]
}

expect_charged() {
	[ "$(charged_mib "$1")" -ge "$2" ] || fail "$1 is charged $(charged_mib "$1") MiB, not $2"
}

expect_no_oom_kill() {
	equal "$(grep '^oom_kill ' $CGROUPS/owner/memory.events)" "oom_kill 0"
}

# set_up MEMORY.MAX [PARAMETER]: the cgroup "owner" makes the pool.
set_up() {
	tear_down
	mkdir $CGROUPS/owner $CGROUPS/other
	within owner "insmod /modules/ptpool_client.ko account=1 ${2-}"
	echo "$1" >$CGROUPS/owner/memory.max
}

tear_down() {
	fail_runs_of_pages 0
	[ ! -d $CLIENT ] || rmmod ptpool_client
	for cgroup in owner other; do
		[ ! -d $CGROUPS/$cgroup ] || eventually rmdir $CGROUPS/$cgroup
	done
}

charges_nobody_by_default() {
	set_up max account=0
	within owner "echo 16 >$CLIENT/hold"
	eventually is_uncharged owner
}

# charges_the_creator COMMAND [PARAMETER]
charges_the_creator() {
	set_up max "${2-}"
	within other "echo 12 >$CLIENT/$1"
	expect_charged owner 12
	eventually is_uncharged other
	rmmod ptpool_client
	eventually is_uncharged owner
}

# stops_at_the_limit COMMAND [PARAMETER]
stops_at_the_limit() {
	set_up 16M "${2-}"
	fails within other "echo 32 >$CLIENT/$1"
	[ "$(counter peak_mapped)" -ge $((14 << 20)) ] || fail "mapped only $(counter peak_mapped)"
	[ "$(counter peak_mapped)" -le $((16 << 20)) ] || fail "mapped $(counter peak_mapped)"
	expect_no_oom_kill
	echo 0 >$CLIENT/free_all
	echo 4 >"$CLIENT/$1"
	ptpoolctl check client
}

# fail_runs_of_pages PERCENT: as in fragmented memory, where the kernel can inject that.
fail_runs_of_pages() {
	[ -d $FAIL_PAGES ] || return 0
	echo 3 >$FAIL_PAGES/min-order
	echo N >$FAIL_PAGES/ignore-gfp-highmem
	echo 0 >$FAIL_PAGES/verbose
	echo -1 >$FAIL_PAGES/times
	echo "$1" >$FAIL_PAGES/probability
}

# The kernel counts a "high" event whenever it holds up a task for this cgroup's sake. It does so
# only in a charge that may sleep, and a heap makes few of those while it gets runs of pages.
worker_is_not_throttled() {
	set_up max heap_mib=5
	echo 4M >$CGROUPS/owner/memory.high
	fail_runs_of_pages 100
	within other "echo 16 >$CLIENT/hold_atomically"
	expect_charged owner 16
	equal "$(grep '^high ' $CGROUPS/owner/memory.events)" "high 0"
}

keeps_its_reserve_after_a_failure() {
	set_up 16M
	echo 2 >$CLIENT/set_reserve
	before="$(counter reserve) $(counter mapped)"
	fails sh -c "echo 32 >$CLIENT/set_reserve"
	equal "$(counter reserve) $(counter mapped)" "$before"
	expect_no_oom_kill
}

# gives_back_before_an_oom_kill COMMAND
gives_back_before_an_oom_kill() {
	set_up 64M
	echo 48 >"$CLIENT/$1"
	within owner "echo 48 >$CLIENT/free_all_and_charge"
	expect_no_oom_kill
}

outlives_its_cgroup() {
	set_up max
	echo 4 >$CLIENT/hold
	eventually rmdir $CGROUPS/owner
	echo 4 >$CLIENT/hold
	echo 4 >$CLIENT/hold_atomically
	ptpoolctl check client
}

echo +memory >$CGROUPS/cgroup.subtree_control
check "a pool without the flag is charged to nobody" charges_nobody_by_default
check "the creator pays for heaps that another task maps" charges_the_creator hold
check "the creator pays for a block with a heap of its own" charges_the_creator hold_as_one
check "the creator pays for heaps that an interrupt adds" charges_the_creator hold_in_interrupts
check "the creator pays for heaps that the worker maps" charges_the_creator hold_atomically heap_mib=5
check "the creator pays for the reserve" charges_the_creator set_reserve
check "a sleeping caller fails at memory.max, and nobody is killed" stops_at_the_limit hold
check "so does an interrupt" stops_at_the_limit hold_in_interrupts
check "so does the worker" stops_at_the_limit hold_atomically heap_mib=5
check "memory.high does not hold up the worker that all pools share" worker_is_not_throttled
check "a reserve above memory.max is refused and changes nothing" keeps_its_reserve_after_a_failure
check "empty heaps go back before an OOM kill" gives_back_before_an_oom_kill hold
check "a freed large block goes back before an OOM kill" gives_back_before_an_oom_kill hold_as_one
check "a pool goes on working when its cgroup is removed" outlives_its_cgroup
tear_down
finish
