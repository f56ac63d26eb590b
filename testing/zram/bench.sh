#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Usage, in a guest that has loaded a zram: bench.sh SECTION SUBJECT disk|swap [JOBS]
# Prints raw results for testing/bench. A swap job that runs out of memory has only a line "tried".
set -e

# shellcheck source=testing/zram/device.sh
. ./device.sh

KILLED=137

if [ "$3" = disk ]; then
	on_disk disk >result
else
	start_swap
	mib=$(available 130)
	for _ in $(seq "$4"); do
		swap_job "$mib" >>result || [ $? = $KILLED ]
		echo "tried mib=$mib" >>result
	done
	stop_swap
fi
sed "s/^[^ ]*/$1 & $2/" result
