# SPDX-License-Identifier: GPL-2.0
# make O=DIR   stages the scripts, their programs and their data in DIR, for a guest
#              SEEDS="1 2 3" chooses the random workloads that are compared with glibc
# make record  renews the results in placement/recorded

ROOT := ../..
O ?= $(ROOT)/build/e2e
SEEDS ?= 1

COPIED := $(addprefix $(O)/,$(wildcard *.sh lib/* data/* placement/recorded/*))
DIGESTED := unsorted-limit mixed-0
RANDOM := $(foreach mix,small large edges mixed,$(SEEDS:%=$(O)/placement/glibc/$(mix)-%))
ORACLE := GLIBC_TUNABLES=glibc.malloc.tcache_count=0 $(O)/host/oracle

all: $(COPIED) $(addprefix $(O)/bin/,cases cases32 stress32 tool-terminal client device-snippet snippet) $(O)/python
all: $(patsubst $(ROOT)/%,$(O)/%,$(ROOT)/README.md $(wildcard $(ROOT)/docs/*.md))
all: $(DIGESTED:%=$(O)/placement/generated/%.txt)
all: $(RANDOM:=.txt) $(RANDOM:=.offsets)

include programs.mk

$(COPIED): $(O)/%: %
	install -D $< $@

$(O)/bin/cases $(O)/bin/cases32: $(wildcard cases/*) $(UAPI)
	@mkdir -p $(@D)
	$(GUEST_CC) $(if $(filter %32,$@),$(M32)) -o $@ $(filter %.c,$^)

$(O)/bin/tool-terminal: tool-terminal.c
	@mkdir -p $(@D)
	$(GUEST_CC) -o $@ $<

$(O)/%.md: $(ROOT)/%.md
	install -D $< $@

$(O)/bin/snippet: $(ROOT)/testing/snippet
	install -D $< $@

# With the command that the example itself gives.
$(O)/bin/client: $(ROOT)/examples/client.c $(UAPI)
	@mkdir -p $(@D)
	cd $(ROOT) && $$(sed -n 's/.*Build it with: //p' examples/client.c) -Wall -Wextra -Werror \
		-o $(abspath $@)

$(O)/bin/device-snippet: $(ROOT)/docs/device.md $(UAPI)
	@mkdir -p $(@D)
	$(ROOT)/testing/snippet $< 'int main' | $(GUEST_CC) -Werror -xc - -o $@

$(O)/python: stage-python.py $(ROOT)/examples/client.py
	rm -rf $@
	python3 $^ $@

$(O)/host/generate: placement/generate.c
	@mkdir -p $(@D)
	$(CC) -D_GNU_SOURCE -Wall -Wextra -O2 -o $@ $<

# The oracle runs on glibc 2.36 from the cache, whatever the system's C library is.
# Without -fno-builtin, the compiler may drop or merge calls to malloc().
$(O)/host/oracle: placement/oracle.c
	@mkdir -p $(@D)
	glibc=$$($(ROOT)/testing/fetch glibc) && lib=$$glibc/lib/x86_64-linux-gnu && \
	$(CC) -D_GNU_SOURCE -DORACLE_GLIBC='"2.36"' -Wall -Wextra -O2 -fno-builtin -o $@ $< \
		--sysroot="$$glibc" -B"$$glibc/usr/lib/x86_64-linux-gnu" \
		-Wl,--dynamic-linker="$$lib/ld-linux-x86-64.so.2",-rpath="$$lib"

$(O)/placement/%.txt: $(O)/host/generate
	@mkdir -p $(@D)
	$< $(*F) >$@

$(O)/placement/glibc/%.offsets: $(O)/placement/glibc/%.txt $(O)/host/oracle
	$(ORACLE) <$< >$@

record: $(O)/host/generate $(O)/host/oracle
	set -e; for workload in placement/recorded/*.txt; do \
		$(ORACLE) <$$workload >$${workload%.txt}.offsets; \
	done
	{ echo '# SPDX-License-Identifier: GPL-2.0'; \
	  echo "# The MD5 of glibc's offsets for generated workloads that are too long to keep."; \
	  for name in $(DIGESTED); do \
		echo $$name $$($< $$name | $(ORACLE) | md5sum | cut -d ' ' -f 1); \
	  done; } >placement/recorded/digests

.PHONY: all record
