# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the test and the benchmark do with zram0, in a guest.

ZRAM=/sys/block/zram0

# on_disk JOB
on_disk() {
	local status=0

	echo 128M >$ZRAM/disksize
	job "$1" data || status=$?
	echo 1 >$ZRAM/reset
	return $status
}

# The data takes up memory too, so only its C source is kept.
start_swap() {
	truncate -s 12M data
	echo 512M >$ZRAM/disksize
	mkswap /dev/zram0 >/dev/null
	swapon /dev/zram0
}

stop_swap() {
	swapoff /dev/zram0
	echo 1 >$ZRAM/reset
}

# available PERCENT: prints that part of the available memory, in MiB.
available() {
	awk -v percent="$1" '/^MemAvailable:/ { print int($2 / 1024 * percent / 100) }' /proc/meminfo
}

# swap_job MIB: if memory runs out, it is the job that is killed.
swap_job() (
	echo 1000 >/proc/self/oom_score_adj
	exec job swap data "$1"
)
