# SPDX-License-Identifier: GPL-2.0
# make check   the tests of the core and the pool layer under ASan and UBSan, as TAP
#              ONLY='damage.*' chooses cases, SEED=7 one seed, LAST_SEED=40 a wider range of them,
#              BITS=32 a 32-bit build, and COMPILER=gcc the other compiler
# make fuzz    libFuzzer on both for FUZZ_SECONDS

BITS ?= 64
COMPILER ?= clang
BUILD ?= ../../build/native$(BITS)$(filter-out -clang,-$(notdir $(COMPILER)))
FUZZ_SECONDS ?= 60

all: $(BUILD)/tests $(BUILD)/player

NATIVE_CC := $(COMPILER)
NATIVE_BUILD := $(BUILD)/objects
NATIVE_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all $(NATIVE_CHECKS) \
	$(if $(filter 32,$(BITS)),$(NATIVE_32BIT)) \
	-Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers -Werror
include ../../userspace-tool/simulator/native.mk
NATIVE_CPPFLAGS += -iquote .
$(NATIVE_OBJECTS): Makefile

objects = $(patsubst %.c,$(NATIVE_BUILD)/%.o,$(1))
rig := $(call objects,$(wildcard model/*.c))
# The files in model/ stand between the module and these.
wrapped := spin_unlock ptpool_report_fault ptpool_backing_map ptpool_pages_are_held \
	$(addprefix sim_,map_pages unmap_pages printk wait_tick kmemleak)
link = $(COMPILER) $(NATIVE_FLAGS) $(addprefix -Xlinker --wrap=,$(wrapped)) -pthread -o $@ $^

# Only the module's coverage guides the fuzzer.
traced := $(NATIVE_OBJECTS:$(NATIVE_BUILD)/module/%=$(NATIVE_BUILD)/traced/%)

$(NATIVE_BUILD)/traced/%.o: $(MODULE_DIR)/%.c Makefile
	@mkdir -p $(@D)
	$(native_compile) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp

$(NATIVE_BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(native_compile)

$(NATIVE_BUILD)/oracle.o: ../e2e/placement/oracle.c Makefile
	@mkdir -p $(@D)
	$(native_compile) $(foreach name,malloc realloc free mallopt,-D$(name)=player_$(name))

$(BUILD)/tests: $(call objects,$(wildcard tests/*.c))
$(BUILD)/player: $(call objects,player.c oracle.c)
$(BUILD)/tests $(BUILD)/player: $(NATIVE_OBJECTS) $(rig)
	$(link)

include shim/shim.mk

$(BUILD)/fuzz: $(traced) $(rig) $(call objects,fuzz.c)
	$(link) -fsanitize=fuzzer

# The workload generator, and the oracle on the real glibc.
references:
	@$(MAKE) -s -C ../e2e O=$(abspath $(BUILD)) $(abspath $(BUILD))/host/generate \
		$(abspath $(BUILD))/host/oracle

# The fuzzer is not run, but its source must keep up.
check: all references $(call objects,fuzz.c)
	@./run $(BUILD)

fuzz: $(BUILD)/fuzz
	@mkdir -p $(BUILD)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -len_control=0 -timeout=20 \
		-artifact_prefix=$(BUILD)/ $(BUILD)/corpus

clean:
	rm -rf ../../build/native32* ../../build/native64*

-include $(wildcard $(addprefix $(NATIVE_BUILD)/,*.d model/*.d tests/*.d traced/*/*.d))

.PHONY: all references check fuzz clean
.DELETE_ON_ERROR:
