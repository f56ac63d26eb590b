#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module parameter warn_on_corruption. The guest's judge fails any other warning.

# shellcheck source=testing/e2e/lib/tap.sh
. "$(dirname "$0")/lib/tap.sh"

PARAMETER=/sys/module/ptpool/parameters/warn_on_corruption

# free_twice WARNINGS
free_twice() {
	before=$(cat /sys/kernel/warn_count)
	echo 0 >/sys/module/ptpool_client/parameters/free_twice
	equal $(($(cat /sys/kernel/warn_count) - before)) "$1"
}

only_logs_by_default() {
	equal "$(cat $PARAMETER)" N
	free_twice 0
	grep -x 'fault_double_free 1' $POOLS/client/stats
}

warns_on_request() {
	echo Y >$PARAMETER
	echo "expect-report: WARNING:" >/dev/kmsg
	free_twice 1
	grep -x 'fault_double_free 2' $POOLS/client/stats
	ptpoolctl check client
}

insmod /modules/ptpool_client.ko
check "a double free is only logged by default" only_logs_by_default
check "with warn_on_corruption it also warns, and the pool goes on" warns_on_request
finish
