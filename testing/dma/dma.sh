#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Usage, in a guest that has QEMU's edu device: dma.sh direct|iommu|bounce
# The example driver sends a block to the device and back each time that it is bound.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

DRIVER=/sys/bus/pci/drivers/ptpool_edu
DMA_DEBUG=/sys/kernel/debug/dma-api

device=$(dirname "$(grep -lx 0x11e8 /sys/bus/pci/devices/*/device)")
address=${device##*/}

echoes() {
	dmesg | grep -c "ptpool_edu $address: [1-9][0-9]\{4,\} bytes came back intact"
}

has_the_wanted_path() {
	case $1 in
	iommu) equal "$(cat "$device/iommu_group/type")" DMA ;;
	direct | bounce) fails test -e "$device/iommu_group" ;;
	*) fail "usage: dma.sh direct|iommu|bounce" ;;
	esac
}

# An IOMMU and a bounce buffer each give the device another address than the page's own.
large_blocks_are_mapped() {
	local translated=8

	[ "$1" != direct ] || translated=0
	insmod /modules/ptpool_map_large.ko
	contains "$(dmesg | grep ptpool_map_large)" "8 of 8 blocks mapped, $translated translated"
	rmmod ptpool_map_large
}

comes_back_intact() {
	insmod /modules/ptpool_edu.ko
	dmesg | grep ptpool_edu
	equal "$(echoes)" 1
	grep -x 'in_use 0' "$POOLS/$address/stats"
	ptpoolctl check "$address"
}

# Two files take memory in turn, and removing one leaves only short runs of free pages.
scatter_free_pages() {
	for _ in $(seq 60); do
		printf '%65536s' '' >>"$TMP/kept"
		printf '%65536s' '' >>"$TMP/removed"
	done
	rm "$TMP/removed"
}

scattered_pages_come_back_intact() {
	for binding in 2 3 4 5 6; do
		echo "$address" >$DRIVER/unbind
		equal "$(ls $POOLS)" ""
		scatter_free_pages
		echo "$address" >$DRIVER/bind
		equal "$(echoes)" $binding
		! dmesg | grep 'sent as \([2-9]\|[1-9][0-9]\) entries' || return 0
	done
	fail "the block's pages were always adjacent"
}

satisfies_dma_debugging() {
	equal "$(cat $DMA_DEBUG/disabled)" N
	equal "$(cat $DMA_DEBUG/error_count)" 0
	fails grep "$address" $DMA_DEBUG/dump
}

check "$1: the device reaches memory in that way" has_the_wanted_path "$1"
check "$1: blocks of a megabyte can be mapped" large_blocks_are_mapped "$1"
check "$1: a block of several pages comes back intact" comes_back_intact
check "$1: so does a block whose pages are scattered" scattered_pages_come_back_intact
if [ -d $DMA_DEBUG ]; then
	check "$1: CONFIG_DMA_API_DEBUG finds no error and no mapping left" satisfies_dma_debugging
fi
dmesg | sed -n 's/.*ptpool_edu [^ ]* /# /p'
finish
