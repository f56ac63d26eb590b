# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl record --kmalloc, on the kernel's own overlay file system and without ptpool.ko.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

INSTANCES=/sys/kernel/tracing/instances
WITNESS=$INSTANCES/witness

if [ ! -e /sys/module/overlay/initstate ]; then
	skip "record --kmalloc" "the module overlay is not loaded"
	finish
	exit
fi
rmmod ptpool

# So many layers need a block of over 8K, and after Linux 6.1 their list grows by krealloc().
use_overlay() {
	local layers='' layer

	mkdir "$TMP/fs"
	mount -t tmpfs tmpfs "$TMP/fs"
	cd "$TMP/fs"
	for layer in $(seq 300); do
		layers=$layers:$layer
	done
	# shellcheck disable=SC2046
	mkdir upper work merged $(seq 300)
	for layer in $(seq 40); do
		echo text >"$layer/file-$layer"
	done
	mount -t overlay overlay -o "lowerdir=${layers#:},upperdir=upper,workdir=work" merged
	taskset 2 ls -l merged >/dev/null
	echo more >>merged/file-1
	taskset 4 umount merged
	cd /
	umount "$TMP/fs"
}

# The hash has no key until the kernel's random numbers are ready.
shows_addresses() {
	! grep -m 1 ptr= $WITNESS/trace | grep -q ptrval
}

# The kernel's own text of the same events is the witness. Unloading the module ends the recording.
record_beside_witness() {
	ptpoolctl record --kmalloc overlay --output "$TMP/recording" --json \
		>"$TMP/counts" 2>"$TMP/log" &
	eventually grep -q "recording module overlay" "$TMP/log"
	mkdir $WITNESS
	# Hashes can collide, but without them Linux 6.1 prints no flags.
	uname -r | grep -q '^6\.1\.' || echo 0 >$WITNESS/options/hash-ptr
	echo counter >$WITNESS/trace_clock
	echo kmem:kmalloc kmem:kfree >$WITNESS/set_event
	use_overlay
	echo 0 >$WITNESS/tracing_on
	head -c 1 /dev/random >/dev/null
	eventually shows_addresses
	cat $WITNESS/trace >"$TMP/trace"
	rmdir $WITNESS
	rmmod overlay
	wait $!
	equal "$(ls $INSTANCES)" ""
	contains "$(cat "$TMP/counts")" '"module": "overlay"'
	equal "$(number lost_events "$(cat "$TMP/counts")")" 0
}
check "a module is recorded until it is unloaded" record_beside_witness

requests() {
	awk '/ kmalloc: .*\[overlay\]/ {
		match($0, /\[[0-9]+\]/); cpu = substr($0, RSTART + 1, RLENGTH - 2) + 0
		sub(/.*bytes_req=/, ""); sub(/bytes_alloc=/, "")
		print cpu, $1, $2, $3 ~ /GFP_(KERNEL|NOFS)|__GFP_IO/ ? "" : "atomic" }' \
		"$TMP/trace" >"$TMP/wanted"
	awk '$1 == "cpu" { cpu = $2 }
		$1 ~ /alloc$/ { print cpu, $3, substr($NF, 9), $4 == "atomic" ? $4 : "" }' \
		"$TMP/recording" >"$TMP/got"
	[ "$(wc -l <"$TMP/wanted")" -gt 100 ]
	diff "$TMP/wanted" "$TMP/got"
	awk '$2 > 8192' "$TMP/got" | grep -q .
}
check "it has each of the module's requests once, with its CPU, size and context" requests

frees() {
	# shellcheck disable=SC2046
	set -- $(awk '/ ptr=/ {
		address = $0; sub(/.* ptr=/, "", address); sub(/ .*/, "", address)
		if (address in live && / kfree: call_site=krealloc/) moved++
		else if (address in live) freed++
		delete live[address]
		if (/ kmalloc: .*\[overlay\]/) live[address] = 1
	} END { for (address in live) left++; print freed + 0, moved + 0, left + 0 }' "$TMP/trace")
	echo "the witness saw $1 frees and $2 moves, and $3 blocks stayed"
	json=$(ptpoolctl run --simulate --json "$TMP/recording")
	equal "$(number reallocs "$json")" "$2"
	[ "$1" -gt 50 ]
	# The recording goes on after the witness, and may see the rest of the blocks go.
	[ "$(number frees "$json")" -ge "$1" ]
	[ "$(number frees "$json")" -le $(($1 + $3)) ]
	contains "$json" '"confirmed": true'
	ptpoolctl run --simulate "$TMP/recording" | sed 's/^/# /' >"$TMP/summary"
}
check "it follows the blocks through krealloc and kfree" frees
cat "$TMP/summary"

text() {
	grep -e ' kfree: ' -e '\[overlay\]' "$TMP/trace" >"$TMP/filtered"
	recorded=$(ptpoolctl run --dry-run --json "$TMP/recording")
	json=$(ptpoolctl run --dry-run --json "$TMP/filtered")
	for key in allocs reallocs atomic_requests large_requests; do
		equal "$key $(number $key "$json")" "$key $(number $key "$recorded")"
	done
	# In the whole text, a large block is also reported from inside the allocator.
	json=$(ptpoolctl run --dry-run --json "$TMP/trace")
	equal "$(number large_requests "$json")" "$(awk '/ kmalloc: / {
		call = $0; sub(/.* ptr=/, "", call); split(call, field, /[ =]/)
		if (field[5] > 8192 && last[$1] != call) large++
		last[$1] = call
	} / kfree: / { last[$1] = "" } END { print large }' "$TMP/trace")"
}
check "ftrace's text plays with the same counts" text

refusals() {
	refused "'overlay' is not loaded" ptpoolctl record --kmalloc overlay
	insmod /guest/overlay.ko
	before=$(cat /proc/sys/kernel/kptr_restrict)
	trap 'echo "$before" >/proc/sys/kernel/kptr_restrict' EXIT
	echo 2 >/proc/sys/kernel/kptr_restrict
	refused "kptr_restrict" ptpoolctl record --kmalloc overlay.ko
}
check "a module that is missing or hidden is refused" refusals

finish
