# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The commands of the manual that need a kernel, run as they are shown.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

insmod /modules/ptpool_example.ko

# shows PAGE TEXT OUTPUT: the block with TEXT succeeds, and prints OUTPUT.
shows() {
	cd "$TMP"
	snippet "$HERE/$1" "$2" >commands
	sh -e commands >output
	contains "$(cat output)" "$3"
}
check "saving a pool" shows docs/ptpoolctl.md "ptpoolctl save" "Pool example maps"
check "listing large free chunks" shows docs/ptpoolctl.md "ptpoolctl chunks" "PLACE"
check "recording a pool" shows docs/ptpoolctl.md "ptpoolctl record" "confirmed "

readme_driver() {
	insmod /modules/ptpool_readme.ko
	json=$(ptpoolctl stats frames --json)
	equal "$(number limit "$json") $(number in_use "$json")" "$((64 << 20)) 0"
	[ "$(number reserve_lowest "$json")" -lt $(((1 << 20) - 1500)) ]
	rmmod ptpool_readme
	fails test -e $POOLS/frames
}
check "the README's driver allocates from its reserve" readme_driver

# The guest has been given what make builds, and is root.
readme_own_kernel() {
	rmmod ptpool_example ptpool
	mkdir "$TMP/checkout" "$TMP/checkout/userspace-tool"
	cd "$TMP/checkout"
	ln -s /modules/ptpool.ko /work/examples .
	ln -s /bin/ptpoolctl userspace-tool
	snippet "$HERE/README.md" "sudo insmod" | sed '/^make /d; s/^sudo //' >commands
	contains "$(sh -e commands)" "from the last remainder"
}
check "the README's commands for one's own kernel" readme_own_kernel

finish
