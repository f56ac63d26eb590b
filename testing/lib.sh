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

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 2
}

is_debian_12() {
	grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}
