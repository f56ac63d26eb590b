# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The simulation against the kernel.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

# explained OPTION...: every place and step, and the bins at the end.
explained() {
	ptpoolctl run --classic --heap-size 64M --explain --dump --no-confirm "$@"
}

same_places() {
	explained "$1" >"$TMP/kernel"
	explained --simulate "$1" | diff "$TMP/kernel" -
}
check "a classic pool explains a random workload as the kernel does" \
	same_places "$HERE/placement/generated/mixed-0.txt"

# churn CPUS SLOTS LARGEST: frees and refills random slots, and moves on every 500 steps.
churn() {
	awk -v cpus="$1" -v slots="$2" -v largest="$3" 'BEGIN { srand(3)
		for (i = 0; i < 4 * slots; i++) {
			if (i % 500 == 0) print "cpu", i / 500 % cpus
			id = int(rand() * slots)
			if (live[id]++) print "free", id
			size = largest / 2
			for (n = int(rand() * 6); n; n--) size /= 2
			print "alloc", id, int(size * (1 + rand()))
		} }'
}

close_peak() {
	local kernel simulated

	churn "$@" >"$TMP/churn"
	kernel=$(number peak_mapped "$(ptpoolctl run --json --no-confirm "$TMP/churn")")
	simulated=$(number peak_mapped \
		"$(ptpoolctl run --json --no-confirm --simulate --cpus "$(nproc)" "$TMP/churn")")
	echo "# peak_mapped of churn $*: kernel $kernel, simulated $simulated" >>"$TMP/figures"
	[ $(((simulated > kernel ? simulated - kernel : kernel - simulated) * 20)) -le "$kernel" ] ||
		fail "the kernel mapped $kernel bytes, and the simulation $simulated"
}
check "small blocks on one CPU peak within 5% of the kernel" close_peak 1 6000 2048
check "mixed blocks on four CPUs peak within 5% of the kernel" close_peak 4 3000 65536
check "large blocks on two CPUs peak within 5% of the kernel" close_peak 2 400 1048576
cat "$TMP/figures"

finish
