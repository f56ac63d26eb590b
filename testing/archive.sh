# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Access to Debian's archive. bootstrap is for the host, and the other functions for the root.

# bootstrap SUITE TARGET [MMDEBSTRAP-OPTION...]
# The archive's address is that of the host's apt, or else mmdebstrap's default.
bootstrap() {
	local archive=() as_root=()

	"$ROOT/testing/deps" root
	command -v mmdebstrap >/dev/null || die "install mmdebstrap and Debian's archive keyring"
	((!EUID)) || as_root=(sudo "--preserve-env=http_proxy,https_proxy")
	mapfile -t archive < <(apt-get indextargets --format "deb \$(REPO_URI) $1 main" \
		'Origin: Debian' 'Label: Debian' | grep -Em 1 '^deb https?:')

	"${as_root[@]}" mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
		--aptopt="$(apt-config dump | grep -E '^Acquire::(https?::|Check-)' || echo '#')" \
		"${@:3}" "$1" "$2" "${archive[@]}"
}

# use_archive SUITE [ARCHITECTURE]
# Package lists of our own are fresh, need no root, and can be another release's or architecture's.
use_archive() {
	local architecture=${2:-amd64} address

	address=$(awk '$1 == "deb" { print $2; exit }' /etc/apt/sources.list)
	mkdir -p apt/lists/partial
	# A mirror may list a security update's source under the release, yet hold it only here.
	[[ ${ARCHIVE_TYPE-} != deb-src ]] ||
		echo "deb-src ${address%/}-security $1-security main" >apt/sources.list
	echo "${ARCHIVE_TYPE:-deb} $address $1 main" >>apt/sources.list
	apt_options=(-qq -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt"
		-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::State::status=/dev/null
		-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
		-o Acquire::Languages=none -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)")
	# Not every mirror has the security archive.
	apt-get "${apt_options[@]}" update --error-on=any || [[ ${ARCHIVE_TYPE-} == deb-src ]] ||
		die "cannot read $1 from $address"
}

# dependencies PACKAGE REGEX
dependencies() {
	apt-cache "${apt_options[@]}" depends "$1" | sed -n 's/^ *\(Pre\)\?Depends: //p' |
		grep -E "$2" || die "no dependency of $1 matches $2"
}

# Unpacks packages into root/, without installing them.
unpack() {
	local deb

	say "Downloading $* into $PWD"
	apt-get "${apt_options[@]}" download "$@"
	for deb in *.deb; do
		dpkg-deb -x "$deb" root
	done
	rm -r ./*.deb apt
}
