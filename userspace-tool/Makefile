# SPDX-License-Identifier: GPL-2.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
CLANG ?= clang
FUZZ_SECONDS ?= 60

# A folder uses only those after it. pool/ also uses simulator/, which is built as the module is.
folders := commands stress record replay views workload pool support

VERSION := $(file < ../VERSION)
# The tests' root has another C library than the host, so the two builds stay apart.
BUILD := ../build/$(if $(PTPOOL_IN_ROOT),tool,tool-host)
PROGRAM := $(if $(PTPOOL_IN_ROOT),$(BUILD)/)ptpoolctl
PACKAGES := glib-2.0 json-c libedit libtracefs libtraceevent liblzma libzstd zlib

# The libraries' headers count as system headers, so that warnings are about this code.
tool_cppflags = -std=gnu11 -D_GNU_SOURCE -DVERSION=\"$(VERSION)\" -I. -I../module/include/uapi \
	$(patsubst -I%,-isystem %,$(package_cflags))
package_cflags := $(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES))
libraries := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES)) -lbz2 -pthread
warnings := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter \
	-Wno-missing-field-initializers
sanitize := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
test_environment = TOOL_BUILD=$(BUILD) TOOL_PROGRAM=$(PROGRAM)

sources := main.c $(wildcard $(folders:=/*.c))
objects := $(sources:%.c=$(BUILD)/%.o)
sanitized := $(patsubst %.c,$(BUILD)/sanitized/%.o,$(filter-out main.c,$(sources))) \
	$(BUILD)/sanitized/native/simulator.a

.PHONY: all check docs fuzz install uninstall clean cppflags libraries FORCE
.SECONDARY:

all: $(PROGRAM)

$(PROGRAM): $(objects) $(BUILD)/native/simulator.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries)

$(BUILD)/%.o: %.c Makefile ../VERSION | libraries
	@mkdir -p $(@D)
	$(CC) $(tool_cppflags) $(CPPFLAGS) $(warnings) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/native/simulator.a: FORCE
	@$(MAKE) --no-print-directory -C simulator NATIVE_BUILD=../$(@D) \
		NATIVE_FLAGS="$(CPPFLAGS) $(CFLAGS)"

# The native suite runs the allocator under the sanitizers. Here they watch its use of memory.
$(BUILD)/sanitized/native/simulator.a: FORCE
	@$(MAKE) -s -C simulator NATIVE_BUILD=../$(@D) NATIVE_CC=$(CLANG) \
		NATIVE_FLAGS="-O1 -g -fsanitize=address"

libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) || { \
		echo "ptpoolctl needs pkg-config and the development files of: $(PACKAGES) bzip2"; \
		echo "On Debian, 'make deps' in the top folder installs them."; false; } >&2

$(BUILD)/sanitized/%.o: %.c Makefile ../VERSION | libraries
	@mkdir -p $(@D)
	@$(CLANG) $(tool_cppflags) $(sanitize) -MMD -MP -c -o $@ $<

$(BUILD)/ptpoolctl-sanitized: $(BUILD)/sanitized/main.o $(sanitized)
	@$(CLANG) $(sanitize) -o $@ $^ $(libraries)

$(BUILD)/record-%: $(BUILD)/sanitized/tests/record-%.o $(sanitized)
	@$(CLANG) $(sanitize) -o $@ $^ $(libraries)

$(BUILD)/fuzz-workload: $(BUILD)/sanitized/tests/fuzz-workload.o $(sanitized)
	@$(CLANG) $(sanitize) -fsanitize=fuzzer -o $@ $^ $(libraries)

check: $(PROGRAM) $(addprefix $(BUILD)/,ptpoolctl-sanitized record-calls record-pages fuzz-workload)
	@$(test_environment) python3 -B tests/run.py $(ONLY)

# Writes the output of the sessions that the manual shows into its pages, and draws its map.
docs: $(PROGRAM)
	@$(test_environment) python3 -B tests/sessions.py

fuzz: $(BUILD)/fuzz-workload
	@mkdir -p $(BUILD)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=20000 -dict=tests/workload.dict \
		-artifact_prefix=$(BUILD)/ $(BUILD)/corpus ../examples tests/data/workloads

bin_file = $(DESTDIR)$(PREFIX)/bin/ptpoolctl
man_file = $(DESTDIR)$(PREFIX)/share/man/man1/ptpoolctl.1
completion_file = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/ptpoolctl

install: $(PROGRAM)
	install -D -m 755 $(PROGRAM) "$(bin_file)"
	install -D -m 644 ptpoolctl.1 "$(man_file)"
	install -D -m 644 ptpoolctl.bash "$(completion_file)"

uninstall:
	rm -f "$(bin_file)" "$(man_file)" "$(completion_file)"

clean:
	rm -rf ptpoolctl ../build/tool ../build/tool-host

# For linters and editors.
cppflags:
	@echo $(tool_cppflags)

-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/sanitized/*/*.d)
