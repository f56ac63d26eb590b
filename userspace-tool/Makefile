# SPDX-License-Identifier: GPL-2.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
CLANG ?= clang
FUZZ_SECONDS ?= 60

# A folder uses only those after it.
folders := commands stress record replay views workload pool support

VERSION := $(file < ../VERSION)
BUILD := ../build/tool
PACKAGES := glib-2.0 json-c libedit libtracefs libtraceevent

# The libraries' headers count as system headers, so that warnings are about this code.
tool_cppflags = -std=gnu11 -D_GNU_SOURCE -DVERSION=\"$(VERSION)\" -I. -I../module/include/uapi \
	$(patsubst -I%,-isystem %,$(package_cflags))
package_cflags := $(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES))
libraries := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES)) -pthread
warnings := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter \
	-Wno-missing-field-initializers
sanitize := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

sources := main.c $(wildcard $(folders:=/*.c))
objects := $(sources:%.c=$(BUILD)/%.o)
sanitized := $(patsubst %.c,$(BUILD)/sanitized/%.o,$(filter-out main.c,$(sources)))

.PHONY: all check fuzz install uninstall clean cppflags libraries
.SECONDARY:

all: ptpoolctl

ptpoolctl: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries)

$(BUILD)/%.o: %.c Makefile ../VERSION | libraries
	@mkdir -p $(@D)
	$(CC) $(tool_cppflags) $(CPPFLAGS) $(warnings) $(CFLAGS) -MMD -MP -c -o $@ $<

libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) || { \
		echo "ptpoolctl needs pkg-config and the development files of: $(PACKAGES)"; \
		echo "On Debian, 'make deps' in the top folder installs them."; false; } >&2

$(BUILD)/sanitized/%.o: %.c Makefile ../VERSION | libraries
	@mkdir -p $(@D)
	@$(CLANG) $(tool_cppflags) $(sanitize) -MMD -MP -c -o $@ $<

$(BUILD)/ptpoolctl-sanitized: $(BUILD)/sanitized/main.o $(sanitized)
	@$(CLANG) $(sanitize) -o $@ $^ $(libraries)

$(BUILD)/record-calls: $(BUILD)/sanitized/tests/record-calls.o $(sanitized)
	@$(CLANG) $(sanitize) -o $@ $^ $(libraries)

$(BUILD)/fuzz-workload: $(BUILD)/sanitized/tests/fuzz-workload.o $(sanitized)
	@$(CLANG) $(sanitize) -fsanitize=fuzzer -o $@ $^ $(libraries)

check: ptpoolctl $(BUILD)/ptpoolctl-sanitized $(BUILD)/record-calls $(BUILD)/fuzz-workload
	@python3 -B tests/run.py

fuzz: $(BUILD)/fuzz-workload
	@mkdir -p $(BUILD)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=20000 -dict=tests/workload.dict \
		-artifact_prefix=$(BUILD)/ $(BUILD)/corpus ../examples tests/data/workloads

bin_file = $(DESTDIR)$(PREFIX)/bin/ptpoolctl
man_file = $(DESTDIR)$(PREFIX)/share/man/man1/ptpoolctl.1
completion_file = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/ptpoolctl

install: ptpoolctl
	install -D -m 755 ptpoolctl "$(bin_file)"
	install -D -m 644 ptpoolctl.1 "$(man_file)"
	install -D -m 644 ptpoolctl.bash "$(completion_file)"

uninstall:
	rm -f "$(bin_file)" "$(man_file)" "$(completion_file)"

clean:
	rm -rf ptpoolctl $(BUILD)

# For linters and editors.
cppflags:
	@echo $(tool_cppflags)

-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/sanitized/*/*.d)
