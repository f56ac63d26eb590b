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
check "recording a pool" shows docs/ptpoolctl.md "ptpoolctl record example" "confirmed "

check "the driver guide's DMA, oom callback and shim" insmod /modules/ptpool_guide.ko

CLIENT=/sys/module/ptpool_client/parameters
insmod /modules/ptpool_client.ko

leaks() {
	echo "alloc a 1000" | ptpoolctl run --name eth0 --track --no-confirm --hold - 2>"$TMP/held" &
	eventually grep -q holding "$TMP/held"
	shows docs/debugging.md "ptpoolctl leaks" "sys_ioctl+0x"
	kill $!
}
check "finding leaks" leaks

error_paths() {
	cd "$TMP"
	cat >exercise-the-driver <<-EOF
		for _ in 1 2 3; do echo 1 >$CLIENT/hold_as_one && printf + || printf -; done
		echo 0 >$CLIENT/free_all
		echo
	EOF
	chmod +x exercise-the-driver
	equal "$(snippet "$HERE/docs/debugging.md" fail_nth | sed s/eth0/client/ | sh | xargs)" \
		"-++ +-+ ++- +++"
	equal "$(cat $POOLS/client/fail_nth)" 0
}
check "failing each allocation in turn" error_paths

# Takes the names and the numbers out of log lines.
shape() {
	sed -E 's/.*(ptpool_[a-z]+: pool=)/\1/; s/.*ptpool: [^:]*: //; s/caller \S+ \[\w+\]$/caller/
		s/0x[0-9a-f]+|[0-9]+/N/g' | sort -u
}

# is_logged PAGE TEXT
is_logged() {
	[ "$(dmesg | grep "client: $2" | shape)" = "$(snippet "$HERE/$1" "$2" | shape)" ]
}

reports() {
	rmmod ptpool_client
	insmod /modules/ptpool_client.ko heap_mib=5
	echo 1 >$CLIENT/set_reserve
	fails sh -c "echo 2 >$CLIENT/try_atomically"
	eventually is_logged docs/driver-guide.md "atomic allocation"
	echo 0 >$CLIENT/free_twice
	is_logged docs/debugging.md "double free"
}
check "the sample reports have the form of real ones" reports

events() {
	mkdir /sys/kernel/tracing/instances/manual
	cd /sys/kernel/tracing/instances/manual
	echo 1 >events/ptpool/enable
	play "alloc a 100;realloc a 300;free a;trim" --no-confirm
	echo 0 >events/ptpool/enable
	equal "$(grep -v '^#' trace | shape)" "$(snippet "$HERE/docs/debugfs.md" ptpool_grow | shape)"
	cd ..
	rmdir manual
}
check "the sample events have the form of real ones" events
rmmod ptpool_client ptpool_guide

readme_driver() {
	insmod /modules/ptpool_readme.ko
	json=$(ptpoolctl stats frames --json)
	equal "$(number limit "$json") $(number in_use "$json")" "$((64 << 20)) 0"
	[ "$(number peak_mapped "$json")" -gt $((1 << 20)) ]
	rmmod ptpool_readme
	fails test -e $POOLS/frames
}
check "the README's driver allocates" readme_driver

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
