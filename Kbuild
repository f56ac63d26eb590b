# SPDX-License-Identifier: GPL-2.0
#
# PTPOOL_EXTRAS="example drivers dma kunit bench soak" builds those modules too.
# PTPOOL_TESTING=1 exports the internal symbols that the tests use.

PTPOOL_TESTING ?= $(CONFIG_PTPOOL_KUNIT_TEST)

subdir-ccflags-y := -I$(src)/module/include

# The CONFIG_PTPOOL options are set only inside a kernel tree.
obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_PTPOOL)) += ptpool.o
obj-$(CONFIG_PTPOOL_KUNIT_TEST) += kunit/

ptpool-core := aligned alloc arena bins check empty fault free heap isolate large links realloc \
	       repair walk
ptpool-pool := affinity alloc arena backing block bulk cache check class debug depot drain fill \
	       flush free grow heap held leaks lifecycle limits memcg oom pagemap policy realloc \
	       reclaim registry relocate report reset shrinker slowpath stats trace watermark work \
	       worker
ptpool-lib := dma dup usercopy \
	      $(addprefix shim/,errno format log printf runtime scanf strerror string strtol)
ptpool-iface := controls debugfs device dump_arenas dump_bins dump_chunks dump_leaks handles \
		ioctl ops quota

ptpool-y := module/main.o \
	    $(ptpool-core:%=module/core/%.o) \
	    $(ptpool-pool:%=module/pool/%.o) \
	    $(ptpool-lib:%=module/lib/%.o) \
	    $(ptpool-iface:%=module/iface/%.o)
ptpool-$(if $(PTPOOL_TESTING),y) += kunit/exports.o

# define_trace.h finds pool/trace.h through the include path.
ccflags-y := -I$(src)/module -D'pr_fmt(fmt)="ptpool: " fmt' \
	     -DPTPOOL_VERSION='"$(strip $(file <$(src)/VERSION))"'

# These files touch headers and free chunks, which the sanitizers are told that nobody may.
# Linux 6.1 knows an object by its base name, and 6.12 by its path.
ptpool-unsanitized := $(ptpool-core:%=module/core/%.o) \
		      $(patsubst %,module/pool/%.o,alloc block bulk cache debug drain flush free \
				 held realloc relocate)
$(foreach object,$(ptpool-unsanitized) $(notdir $(ptpool-unsanitized)), \
	$(eval KASAN_SANITIZE_$(object) := n) $(eval KMSAN_ENABLE_CHECKS_$(object) := n))

ptpool-extra-example := module/example/
ptpool-extra-drivers := testing/drivers/
ptpool-extra-dma := testing/dma/
ptpool-extra-kunit := kunit/
ptpool-extra-bench := testing/bench/
ptpool-extra-soak := testing/soak/
obj-m += $(foreach extra,$(PTPOOL_EXTRAS),$(ptpool-extra-$(extra)))
