#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# ptpoolctl stress, in both widths.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

makes_every_kind_of_call() {
	"$@" --steps 400 >"$TMP/summary"
	cat "$TMP/summary"
	for kind in alloc realloc free read write batch inspect malformed random bytes_verified; do
		grep -q "^$kind [1-9]" "$TMP/summary" || fail "no $kind"
	done
	equal "$(ls $POOLS)" ""
}

# The run is short, as the outcome of an atomic request may depend on a worker's timing.
seed_decides() {
	ptpoolctl stress --shared 0 --private 1 --steps 20 --seed 7 >"$TMP/first"
	stress32 --shared 0 --private 1 --steps 20 --seed 8 >"$TMP/other"
	stress32 --shared 0 --private 1 --steps 20 --seed 7 | diff "$TMP/first" -
	[ "$(tail -n 1 "$TMP/first")" != "$(tail -n 1 "$TMP/other")" ]
}

notices_unexpected_errno() {
	limit=/sys/module/ptpool/parameters/device_limit
	usual=$(cat $limit)
	trap 'echo "$usual" >$limit' EXIT
	echo 160K >$limit

	fails ptpoolctl stress --shared 1 --private 0 --steps 200 --seed 1 2>"$TMP/error"
	contains "$(cat "$TMP/error")" "quota exceeded (thread 0, seed 1)"
	ptpoolctl stress --shared 1 --private 0 --steps 200 --seed 1 --allow-enomem >"$TMP/summary"
	grep -q '^refused [1-9]' "$TMP/summary"
}

refuses_bad_options() {
	for options in '--seconds 0' '--steps -1' '--seed 1x' '--shared 0 --private 0' word; do
		# shellcheck disable=SC2086
		stress32 $options 2>"$TMP/error" || status=$?
		equal "${status-0}" 2
		contains "$(cat "$TMP/error")" "--help"
		unset status
	done
}

check "a 64-bit run" makes_every_kind_of_call ptpoolctl stress
check "a 32-bit run" makes_every_kind_of_call stress32
check "a seed makes the same calls in both widths" seed_decides
check "an unexpected errno fails the run" notices_unexpected_errno
check "bad options are refused" refuses_bad_options
finish
