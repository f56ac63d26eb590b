# SPDX-License-Identifier: GPL-2.0
# make check   the core's tests under ASan and UBSan, as TAP
#              ONLY='damage.*' chooses cases, SEED=2 other random ones, BITS=32 a 32-bit build
# make fuzz    libFuzzer on the core for FUZZ_SECONDS

BITS ?= 64
BUILD ?= ../../build/native$(BITS)
CLANG ?= clang
FUZZ_SECONDS ?= 60
SEED ?= 1

all: $(BUILD)/tests $(BUILD)/player

include core.mk

# Debian keeps <asm/*.h>, which serve both widths, in the 64-bit directory.
width := $(if $(filter 32,$(BITS)),-m32 -idirafter /usr/include/x86_64-linux-gnu)
sanitize := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all $(width)
warnings := -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare -Wmissing-prototypes -Werror
compile = $(CLANG) $(NATIVE_CPPFLAGS) $(NATIVE_CFLAGS) $(warnings) $(sanitize) -MMD -MP -c -o $@ $<

core := $(patsubst $(MODULE_DIR)/%.c,%.o,$(NATIVE_CORE))
rig := pool.o heaps.o $(patsubst %.c,%.o,$(wildcard model/*.c))
cases := $(patsubst %.c,%.o,$(wildcard tests/*.c))
plain = $(addprefix $(BUILD)/plain/,$(1))

$(BUILD)/plain/core/%.o: $(MODULE_DIR)/core/%.c Makefile core.mk
	@mkdir -p $(@D)
	$(compile)

# Only the core's coverage guides the fuzzer.
$(BUILD)/traced/core/%.o: $(MODULE_DIR)/core/%.c Makefile core.mk
	@mkdir -p $(@D)
	$(compile) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp

$(BUILD)/plain/%.o: %.c Makefile core.mk
	@mkdir -p $(@D)
	$(compile)

$(BUILD)/plain/oracle.o: ../e2e/placement/oracle.c Makefile core.mk
	@mkdir -p $(@D)
	$(compile) $(foreach name,malloc realloc free mallopt,-D$(name)=player_$(name))

$(BUILD)/tests: $(call plain,$(core) $(rig) $(cases))
$(BUILD)/player: $(call plain,$(core) $(rig) player.o oracle.o)
$(BUILD)/tests $(BUILD)/player:
	$(CLANG) $(sanitize) -o $@ $^

$(BUILD)/fuzz-core: $(addprefix $(BUILD)/traced/,$(core)) $(call plain,$(rig) fuzz.o)
	$(CLANG) $(sanitize) -fsanitize=fuzzer -o $@ $^

# The workload generator, and the oracle on the real glibc.
references:
	@$(MAKE) -s -C ../e2e O=$(abspath $(BUILD)) $(abspath $(BUILD))/host/generate \
		$(abspath $(BUILD))/host/oracle

# The fuzzer is not run, but its source must keep up.
check: all references $(call plain,fuzz.o)
	@SEED=$(SEED) ./run $(BUILD)

fuzz: $(BUILD)/fuzz-core
	@mkdir -p $(BUILD)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -len_control=0 -timeout=20 \
		-artifact_prefix=$(BUILD)/ $(BUILD)/corpus

clean:
	rm -rf ../../build/native32 ../../build/native64

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)

.PHONY: all references check fuzz clean
.DELETE_ON_ERROR:
