#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The driver guide's dangerous habits, as far as a kernel survives them. To see another, run:
#   testing/guest/run --extras drivers insmod /modules/ptpool_habits.ko habit=kvfree aligned=1

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

# does HABIT TEXT: the habit logs TEXT.
does() {
	echo "habits.sh: trying $1" >/dev/kmsg
	insmod /modules/ptpool_habits.ko "habit=$1"
	rmmod ptpool_habits
	contains "$(dmesg | sed -n "/habits.sh: trying $1\$/,\$p")" "$2"
}

is_rejected() {
	echo "expect-report: WARNING:" >/dev/kmsg
	does dma_map_single "the mapping failed"
}

if [ -e /proc/lockdep ]; then
	skip "kmalloc's habits" "a debug kernel stops them with reports of its own"
	finish
	exit
fi

check "virt_to_page() gives another page" does virt_to_page "the page is wrong"
check "so does sg_init_one()" does sg_init_one "the page is wrong"
check "dma_map_single() warns and fails" is_rejected
check "copy_to_user() reads past a block" does copy_to_user "1024 bytes of a 64-byte block"
check "memset() writes past a block" does memset "wrote past the block"
case $(uname -r) in
6.1.*) skip "a zero-copy send" "the kernel has no MSG_SPLICE_PAGES" ;;
*)
	check "a zero-copy send gives away the next block" does zero_copy "got \"the next owner's data"
	check "but not after ptpool_to_sg()" does zero_copy_with_sg "got \"the message"
	;;
esac
finish
