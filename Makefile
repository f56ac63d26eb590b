# SPDX-License-Identifier: GPL-2.0
# The commands for people. The kernel's build system reads Kbuild instead.

KRELEASE ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KRELEASE)/build
MINUTES ?= 30

# These are users' text, which make must not expand.
override WORKLOAD := $(value WORKLOAD)
override DRIVER := $(value DRIVER)
override ONLY := $(value ONLY)
export WORKLOAD DRIVER ONLY KERNEL KRELEASE JOBS FILES

all: module tool ## the module for the running kernel (or KDIR=dir), and ptpoolctl

module: ## ptpool.ko alone
	@test -e "$(KDIR)/Makefile" || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install them (Debian: linux-headers-$(KRELEASE); Fedora: kernel-devel) or set KDIR."; \
		echo "'make demo' needs neither."; exit 1; } >&2
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

tool: ## userspace-tool/ptpoolctl alone
	$(MAKE) -C userspace-tool

deps: ## install what is missing to build the module, the tool and the packages
	@testing/deps module tool deb

demo: ## play a workload in a guest and print the bins (WORKLOAD=file, KERNEL=name)
	@testing/demo

shell: ## a prompt in a guest with the module loaded, and yours (DRIVER=folder, KERNEL=name)
	@testing/guest/run --kernel "$${KERNEL:-6.12}" --extras example $${DRIVER:+--driver "$$DRIVER"}

test: ## the quick tests, on one stock kernel (SUITE=name, KERNEL=name, ONLY=glob, JOBS=n)
	@testing/run $(SUITE)

test-all: ## every suite on each of its kernels, with more seeds (SUITE=name)
	@testing/run --all $(SUITE)

test-arch: ## KUnit on arm64 and 32-bit x86
	@KERNEL="arm64 i386" testing/run kunit

test-packages: ## the packages and DKMS, on a throw-away Debian 12 and 13
	@testing/fresh bookworm packaging/test
	@testing/fresh trixie packaging/test

soak: ## everything at once for a long time (KERNEL=debug, MINUTES=30)
	@KERNEL="$${KERNEL:-debug}" SOAK_SECONDS=$$(($(MINUTES) * 60)) testing/run soak

bench: ## the benchmarks (BENCH=options)
	@testing/root testing/deps bench
	@testing/root testing/bench/run $(BENCH)

fuzz: ## fuzz the core and the workload parser
	@testing/root testing/deps tool fuzz
	testing/root make -C testing/native fuzz
	testing/root make -C userspace-tool fuzz

lint: ## style and static checks (CHECK=name, FILES=list)
	@testing/lint $(CHECK)

format: ## reformat the C sources (FILES=list)
	@testing/lint --format

include packaging/install.mk

clean: ## remove what was built; the cache of kernels stays
	$(MAKE) -C userspace-tool clean
	rm -rf build dist Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm {} +

help: ## this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: all module tool deps demo shell test test-all test-arch test-packages soak bench fuzz
.PHONY: lint format clean help
