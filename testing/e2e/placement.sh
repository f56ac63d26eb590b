#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A classic pool puts every block where glibc 2.36 does.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

# Any heap that is large enough will do, and a KASAN kernel takes long to map 64 MiB.
play() {
	case $1 in
	*/mixed-*) heap=64M ;;
	recorded/*) heap=1M ;;
	*) heap=4M ;;
	esac
	ptpoolctl run --classic --heap-size $heap --offsets "$1" >"$TMP/offsets"
}

matches_offsets() {
	play "$1.txt"
	diff "$1.offsets" "$TMP/offsets"
}

matches_digest() {
	play "$1"
	equal "$(md5sum <"$TMP/offsets")" "$2  -"
}

cd "$HERE/placement" || exit

for workload in recorded/*.txt; do
	check "${workload%.txt}" matches_offsets "${workload%.txt}"
done

while read -r name digest; do
	[ "$name" = "#" ] || check "recorded/$name" matches_digest "generated/$name.txt" "$digest"
done <recorded/digests

for workload in glibc/*.txt; do
	check "${workload%.txt}" matches_offsets "${workload%.txt}"
done
finish
