#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# In a guest: a pool's empty heaps fill most of a cgroup, and then another task there needs memory.
set -e
group=/sys/fs/cgroup/bench

counter() {
	awk -v key="$1" '$1 == key { print $2 }' "${2:-/sys/kernel/debug/ptpool/charged/stats}"
}

in_group() {
	sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' $group "$@"
}

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $group
echo 128M >$group/memory.max
mkfifo commands
in_group ptpoolctl shell --name charged <commands >/dev/null &
exec 3>commands

echo 'alloc block 110M' >&3
until [ "$(counter in_use 2>/dev/null)" -gt 0 ] 2>/dev/null; do sleep 0.1; done
echo 'free block' >&3
until [ "$(counter in_use)" = 0 ]; do :; done
before=$(counter mapped)
in_group dd if=/dev/zero of=/dev/null bs=30M count=1 2>/dev/null || true
echo "before=$before after=$(counter mapped) killed=$(counter oom_kill $group/memory.events)"
exec 3>&-
wait
