# SPDX-License-Identifier: GPL-2.0
# Installation and packages, for the top Makefile.

PREFIX ?= /usr/local
VERSION := $(file < VERSION)

# Absolute, as the recipes change directory.
destdir := $(if $(DESTDIR),$(shell realpath -m -- "$(DESTDIR)"))

release = $(or $(shell cut -sd '"' -f 2 "$(KDIR)/include/generated/utsrelease.h" 2>/dev/null),$(KRELEASE))
module_dir = $(destdir)/lib/modules/$(release)/updates
include_dir = $(destdir)$(PREFIX)/include
dkms_dir = $(destdir)/usr/src/ptpool-$(VERSION)
depmod = $(if $(DESTDIR),true,PATH="$$PATH:/sbin" depmod $(release))

# $(call install_sources,FROM,PATHS,TO) leaves out whatever a build in the tree has made.
install_sources = cd $(1) && find $(2) -type f \( -name '*.[ch]' -o -name Kbuild -o -name dkms.conf \) \
	! -name '*.mod.c' -print0 | tar -c --null -T - --mode=644 | \
	{ umask 022 && mkdir -p "$(3)" && tar -x --no-same-owner -C "$(3)"; }

install: install-module install-tool ## module, ptpoolctl and headers (DESTDIR, PREFIX, KDIR)

# Kbuild's modules_install would try to sign with the distribution's key, and skips depmod on Debian.
install-module: module
	install -D -m 644 ptpool.ko "$(module_dir)/ptpool.ko"
	install -D -m 644 Module.symvers "$(module_dir)/ptpool.symvers"
	$(depmod)

install-tool:
	$(MAKE) -C userspace-tool install PREFIX="$(PREFIX)" DESTDIR="$(destdir)"
	$(call install_sources,module/include,.,$(include_dir)/ptpool)
	install -D -m 644 module/include/uapi/linux/ptpool.h "$(include_dir)/linux/ptpool.h"

install-dkms:
	$(call install_sources,.,Kbuild module,$(dkms_dir))
	install -m 644 VERSION dkms.conf "$(dkms_dir)"
	install -D packaging/keep-symvers "$(dkms_dir)/packaging/keep-symvers"

uninstall: ## undo install, given the same variables
	$(MAKE) -C userspace-tool uninstall PREFIX="$(PREFIX)" DESTDIR="$(destdir)"
	rm -rf "$(include_dir)/ptpool" "$(include_dir)/linux/ptpool.h"
	if [ -e "$(module_dir)/ptpool.ko" ]; then \
		rm -f "$(module_dir)/ptpool.ko" "$(module_dir)/ptpool.symvers" && $(depmod); fi

deb: ## the ptpool-dkms and ptpool-tools packages, into dist/
	@testing/deps tool deb
	@packaging/build-debs

.PHONY: install install-module install-tool install-dkms uninstall deb
