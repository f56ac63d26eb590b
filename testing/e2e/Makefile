# SPDX-License-Identifier: GPL-2.0
# "make O=DIR" stages the scripts, their programs and their data in DIR, to be copied into a guest.

ROOT := ../..
O ?= $(ROOT)/build/e2e

STAGED := $(addprefix $(O)/,$(wildcard *.sh lib/* data/*))

all: $(STAGED)

$(STAGED): $(O)/%: %
	install -D $< $@

.PHONY: all
.DELETE_ON_ERROR:
