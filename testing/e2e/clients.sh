# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The example clients of the device.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

client() {
	"$@" >"$TMP/got"
	diff -u - "$TMP/got" <<-END
		ptpool $(cat /sys/module/ptpool/version), pool client
		100 bytes are in a chunk of 112 at 0+0x0
		after a realloc the block holds "hello"
		a second free is refused
		a batch ran 3 operations
		2016 bytes are in use
	END
	equal "$(ls $POOLS)" ""
}
check "the client in C does what it says" client "$HERE/bin/client"
check "the client in Python does the same" \
	client env PYTHONHOME="$HERE/python" "$HERE/python/bin/python3" -S /work/examples/client.py
check "the manual's program allocates" equal "$(device-snippet)" "a chunk of 112 bytes in heap 0"

finish
