#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Usage, in a guest: soak.sh SECONDS [SEED]
# Each round loads the modules, disturbs ptpool_soak in every way at once, and unloads them.
# The guest runner judges the kernel's log and has kmemleak scan at the end.

case ${1-} in
'' | 0* | *[!0-9]*)
	echo "usage: soak.sh SECONDS [SEED]" >&2
	exit 2
	;;
esac

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

LONGEST_ROUND=60
# The soak goes on for this many rounds more if an ingredient has yet to happen.
EXTRA_ROUNDS=10

DEBUG=/sys/kernel/debug
TRACING=/sys/kernel/tracing
SHRINK_EVENT=$TRACING/events/vmscan/mm_shrink_slab_end

seconds=$1
seed=${2:-$(($(date +%s) % 1000000))}

count() {
	echo "$1 $2" >>"$TMP/counts"
}

error() {
	echo "$*" >>"$TMP/errors"
}

# repeat FUNCTION: calls it until the round ends, and at least once. $turn counts the calls.
repeat() {
	local turn="$round"

	while true; do
		turn=$((turn + 1))
		$1
		[ -e "$TMP/running" ] || break
	done
}

replug_cpu() {
	local online=/sys/devices/system/cpu/cpu$((steady_cpus + turn % (cpus - steady_cpus)))/online

	echo 0 >$online || error "cannot take a CPU offline"
	usleep 300000
	echo 1 >$online || error "cannot bring a CPU back"
	count cpu_hotplugs 1
	usleep 700000
}

# The kernel's own tracepoint tells whether ptpool's shrinker gave anything back.
run_shrinker() {
	: >$TRACING/trace
	echo 2 >/proc/sys/vm/drop_caches
	count shrinker_scans_that_freed "$(grep -c '\[ptpool\]' $TRACING/trace)"
	usleep 500000
}

# Mostly a few failures, and sometimes no memory at all.
fail_kernel_allocations() {
	local fault=failslab percent=$((turn % 3 ? 20 : 100))

	[ $((turn % 2)) = 0 ] || fault=fail_page_alloc
	echo $percent >$DEBUG/$fault/probability
	usleep 400000
	echo 0 >$DEBUG/$fault/probability
	usleep 400000
}

# Pools come and go, so any of their files may vanish at any time.
fail_nth() {
	for pool in "$POOLS"/*; do
		echo $((1 + turn % 50)) 2>/dev/null >"$pool/fail_nth"
	done
	usleep 500000
}

read_debugfs() {
	cat $POOLS/*/* 2>/dev/null | awk -v errors="$TMP/errors" '
		/damaged/ { print "debugfs: " $0 >>errors }
		$0 == "ok" { pools++ }
		END { print "pools_read_in_debugfs", pools + 0 }' >>"$TMP/counts"
	count heaps_seen_in_vmallocinfo "$(grep -c '\[ptpool\]' /proc/vmallocinfo)"
}

# stress NAME COMMAND...
stress() {
	local name="$1"

	shift
	taskset -c "0-$((stress_cpus - 1))" "$@" --seconds "$length" --shared 2 --private 1 \
		--seed $((seed + round)) --allow-enomem >"$TMP/$name" 2>>"$TMP/errors" &
	renice -n 10 -p $!
	wait $! || error "$name failed with status $?"
	sed -n "s/^operations /${name}_operations /p" "$TMP/$name" >>"$TMP/counts"
}

# The task filter confines the failures to ptpool_soak's threads.
set_up_injection() {
	for fault in $DEBUG/failslab $DEBUG/fail_page_alloc; do
		echo Y >"$fault/task-filter"
		echo N >"$fault/ignore-gfp-wait"
		echo 0 >"$fault/verbose"
		echo -1 >"$fault/times"
	done
	echo N >$DEBUG/fail_page_alloc/ignore-gfp-highmem
	echo 0 >$DEBUG/fail_page_alloc/min-order
}

set_up() {
	cpus=$(nproc)
	[ "$cpus" -gt 1 ] || fail "Bail out! The soak needs two CPUs or more."
	[ ! -d /sys/module/ptpool ] || rmmod ptpool

	echo 16 >$TRACING/buffer_size_kb
	echo 'retval > 0' >$SHRINK_EVENT/filter
	echo 1 >$SHRINK_EVENT/enable

	can_inject=false
	excused=
	if [ -d $DEBUG/failslab ]; then
		can_inject=true
		set_up_injection
	else
		excused="failed_backing failed_create failed_reserve atomic_bursts_from_reserve"
	fi
	steady_cpus=1
	stress_cpus=$cpus
	case $(uname -v) in
	*PREEMPT_RT*)
		excused="$excused in_hardirq"
		# The scheduler warns here if a thread binds itself to a CPU that is going offline.
		steady_cpus=$((cpus / 2))
		stress_cpus=$steady_cpus
		;;
	esac

	for name in cpu_hotplugs stress64_operations stress32_operations module_loads; do
		count $name 0
	done
	: >"$TMP/errors"
}

disturb() {
	: >"$TMP/running"
	repeat replug_cpu &
	repeat run_shrinker &
	repeat fail_nth &
	repeat read_debugfs &
	! $can_inject || repeat fail_kernel_allocations &
	stress stress64 ptpoolctl stress &
	stress stress32 stress32 &
	sleep "$length"
	rm "$TMP/running"
	wait
}

has_no_vmalloc_area() {
	! grep '\[ptpool\]' /proc/vmallocinfo
}

run_round() {
	insmod /modules/ptpool.ko
	insmod /modules/ptpool_soak.ko seed=$((seed + round))
	(
		set +e
		disturb
	)
	cat $DEBUG/ptpool_soak/finish >"$TMP/finish"
	grep -v '^errors ' "$TMP/finish" >>"$TMP/counts"
	grep -qx 'errors 0' "$TMP/finish" || error "$(dmesg | grep 'ptpool_soak: error' | tail)"
	rmmod ptpool_soak

	equal "$(ls $POOLS)" ""
	# Old heaps and maps go after a grace period, and kvfree_rcu() may take seconds more.
	eventually has_no_vmalloc_area
	rmmod ptpool
	count module_loads 1

	equal "$(cat "$TMP/errors")" ""
	# The taints of a bad page, an oops, a warning and a soft lockup
	equal $(($(cat /proc/sys/kernel/tainted) & (1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))) 0
}

totals() {
	awk '{ sum[$1] += $2 } END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' \
		"$TMP/counts" | sort
}

is_excused() {
	case " $excused " in
	*" $1 "*) ;;
	*) false ;;
	esac
}

lacks_an_ingredient() {
	for name in $(totals | sed -n 's/ 0$//p'); do
		is_excused "$name" || return 0
	done
	false
}

next_round() {
	round=$((round + 1))
	check "round $round ends with no error and no byte lost" run_round
}

set_up
echo "# seed $seed"
length=$(((seconds + 1) / 2))
[ $length -le $LONGEST_ROUND ] || length=$LONGEST_ROUND

round=0
start=$(date +%s)
while [ $tap_failed = 0 ] && { [ $round -lt 2 ] || [ $(($(date +%s) - start)) -lt "$seconds" ]; }; do
	next_round
done
last_round=$((round + EXTRA_ROUNDS))
while [ $tap_failed = 0 ] && [ $round -lt $last_round ] && lacks_an_ingredient; do
	next_round
done
echo 0 >$SHRINK_EVENT/enable

totals >"$TMP/totals"
while read -r name total; do
	if [ "$total" = 0 ] && is_excused "$name"; then
		skip "$name" "this kernel cannot do it"
	else
		check "$name: $total" [ "$total" -gt 0 ]
	fi
done <"$TMP/totals"
awk -v seconds=$(($(date +%s) - start)) '/_operations / { sum += $2 }
	END { printf "# %.0f operations in %d seconds\n", sum, seconds }' "$TMP/totals"
finish
