# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# ptpoolctl set and trim, and what the tool says of a driver's pool that fails or is damaged.

. "$(dirname "$0")/lib/tap.sh"
. "$(dirname "$0")/lib/tool.sh"

# client COMMAND MIB
client() {
	echo "$2" >"/sys/module/ptpool_client/parameters/$1"
}

limits() {
	equal "$(cat $POOLS/client/limits)" "reserve=$1 limit=$2"
}

insmod /modules/ptpool_client.ko

raise_limit() {
	contains "$(ptpoolctl set client --limit 1M)" "limit    1M (was none)"
	fails client hold 2
	contains "$(ptpoolctl why client)" "What helps most: Raise the limit of 1M."
	ptpoolctl set client --limit 8M
	client hold 2
	contains "$(ptpoolctl why client)" "before the settings were changed"
	ptpoolctl why client --json >"$TMP/why"
	fails grep raise-limit "$TMP/why"
}
check "a limit that why names can be raised, and the advice then ends" raise_limit

reserve() {
	ptpoolctl set --reserve 256K
	limits 262144 8388608
	refused "can only be raised" ptpoolctl set client --reserve 128K --limit 16M
	refused "can only be raised" ptpoolctl set client --reserve 0
	refused "is above a limit of 128K" ptpoolctl set client --limit 128K
	refused "has no room for a new reserve" ptpoolctl set client --reserve 7M
	refused "run as root" su nobody -c "ptpoolctl set client --limit 0"
	limits 262144 8388608
}
check "a driver's reserve can only be raised, and a refusal changes nothing" reserve

bad_text() {
	for text in "" 5 limit limit= limit=-1 limit=1M "limit=0 limit=0" "limit=0 size=1" =1 \
		limit=99999999999999999999 reserve=18446744073709551615 "$(seq -s ' ' 100)"; do
		echo "$text" >$POOLS/client/limits 2>/dev/null && fail "'$text' was taken"
	done
	limits 262144 8388608
}
check "the file refuses other text" bad_text

trim() {
	client free_all 0
	contains "$(ptpoolctl trim client)" "mapped   256.0K (was "
}
check "trim leaves only the reserve" trim

own_pool() {
	printf '%s\n' "set --reserve 64K" "stats --json" | ptpoolctl shell --reserve 1M >"$TMP/out"
	equal "$(number reserve "$(cat "$TMP/out")")" 65536
}
check "the reserve of a device's pool can be lowered" own_pool

rmmod ptpool_client
insmod /modules/ptpool_client.ko debug=1

owners() {
	dmesg | grep -A 3 "client: the overflowed block at .* was allocated by:" | grep -c ' overflow+0x'
}

damage() {
	client overflow 0
	refused "The pool fails its check: red zone overwritten" ptpoolctl why client
	equal "$(ptpoolctl list | awk '$1 == "client" { print $9 }')" 1
	equal "$(ptpoolctl top --count 1 | awk '$1 == "client" { print $10 }')" 1
	equal "$(owners)" 1
	client free_all 0
	equal "$(owners)" 2
	refused "dmesg has the reports" ptpoolctl why client
}
check "an overflow shows in why, list and top, and the log says who allocated the block" damage

rmmod ptpool_client
finish
