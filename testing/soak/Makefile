# SPDX-License-Identifier: GPL-2.0
# "make O=DIR" stages soak.sh and what it runs in DIR, for a guest. Kbuild builds the module.

ROOT := ../..
O ?= $(ROOT)/build/soak

all: $(O)/soak.sh $(O)/lib/tap.sh $(O)/bin/stress32

include ../e2e/programs.mk

$(O)/soak.sh: soak.sh
	install -D $< $@

$(O)/lib/tap.sh: ../e2e/lib/tap.sh
	install -D $< $@

.PHONY: all
