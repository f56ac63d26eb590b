# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl why, save, diff and top, on pools of the kernel.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

ptpoolctl run --name flows --track --no-confirm --hold /work/examples/survivors.txt \
	>/dev/null 2>"$TMP/holding" &
holder=$!

why() {
	eventually grep -q "holding pool flows$" "$TMP/holding"
	json=$(ptpoolctl why flows --json)
	equal "$(number live_blocks "$json")" 24
	contains "$json" '"action": "separate-survivors"'
	contains "$json" '"action": "relocate"'
	contains "$(ptpoolctl why flows)" "of these heaps came from:"
	contains "$(ptpoolctl why flows)" "sys_ioctl+0x"
}
check "why names the survivors and their stack" why

saved() {
	cd "$TMP"
	ptpoolctl save
	cp -r $POOLS copied
	chmod 755 . && chmod -R a+rX copied
	for folder in ptpool-2* copied; do
		equal "$(su nobody -c "ptpoolctl leaks --from $folder")" "$(ptpoolctl leaks)"
		equal "$(number live_blocks "$(ptpoolctl why --json --from "$folder")")" 24
	done
	sed -i '$d' copied/flows/chunks
	refused "copied/flows/chunks is cut short" ptpoolctl why --from copied
}
check "a saved pool and a copied one are read without root" saved

grown() {
	play 'alloc one 1' --name flows --simulate --track --save "$TMP/before" >/dev/null
	json=$(ptpoolctl diff --json "$TMP/before" $POOLS flows)
	contains "$json" '"new": { "blocks": 24,'
	contains "${json#*sites}" "sys_ioctl+0x"
	ptpoolctl save flows --output "$TMP/after"
	contains "$(ptpoolctl diff "$TMP/after" $POOLS flows)" "No stack has grown."
}
check "diff names the stack that grew, and reads the live pool too" grown

full_disk() {
	mkdir "$TMP/small"
	mount -t tmpfs -o size=8k none "$TMP/small"
	refused "No space left" ptpoolctl save --output "$TMP/small/dump"
	equal "$(ls "$TMP/small")" ""
	umount "$TMP/small"
}
check "a save that fills the disk leaves nothing" full_disk

top() {
	while echo "alloc big 2M"; do usleep 20000; done |
		ptpoolctl shell --name failing --limit 1M --reserve 64K >/dev/null 2>&1 &
	eventually test -e $POOLS/failing
	ptpoolctl top --interval 0.3 | awk '$1 == "failing" && $8 > 0 { print; exit }' >"$TMP/row"
	kill $!
	equal "$(awk '{ print $2, $4, $5 }' "$TMP/row")" "0 1.0M 100%"
}
check "top shows a pool that is failing" top

kill $holder
wait $holder
finish
