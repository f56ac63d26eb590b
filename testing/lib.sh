# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the scripts that run on the host.

set -euo pipefail
shopt -s inherit_errexit nullglob

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=$(realpath -m "${PTPOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ptpool}")
PATH=$PATH:/usr/sbin:/sbin

# The builds started from here must not inherit the variables of a calling make.
unset MAKEFLAGS MFLAGS MAKELEVEL

# A script's opening comment is its help.
usage() {
	sed -n '/^# shellcheck/q; 3,$s/^# \?//p' "$0"
	exit
}
[[ ${1-} != -h && ${1-} != --help ]] || usage

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 2
}

# in_root COMMAND...: runs a command in the Debian 13 root.
in_root() {
	"$ROOT/testing/root" "$@"
}

# enter_root "$@": starts the calling script again in the root, unless it is there already.
enter_root() {
	[[ -n ${PTPOOL_IN_ROOT-} ]] || exec "$ROOT/testing/root" "$(realpath "$0")" "$@"
}

# The user's own kernel is "host" or a path. Its modules are built with the host's compiler.
is_own_kernel() {
	[[ $1 == host || $1 == */* ]]
}

# Prints a name for the kernel that can be part of a file's name.
kernel_label() {
	if [[ $1 == */* ]]; then
		echo "tree-$(realpath -m -- "$1" | sha256sum | head -c 8)"
	else
		echo "$1"
	fi
}

is_stock_kernel() {
	[[ $1 == 6.* || $1 == newest ]]
}

# cached NAME COMMAND...: prints the cache's directory NAME, having run COMMAND in it once.
# Kernel trees hold absolute paths and cannot be renamed into place, hence the stamp.
cached() (
	dir=$CACHE/$1
	shift
	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$CACHE"
		exec 9>"$dir.lock"
		flock -n 9 || { say "Waiting for another process to finish $dir" && flock 9; }
	fi
	if [[ ! -e $dir/.complete ]]; then
		rm -rf --one-file-system "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@" >&2
		touch .complete
	fi
	echo "$dir"
)
