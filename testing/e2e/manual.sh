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

finish
