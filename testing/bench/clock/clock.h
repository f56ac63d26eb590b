/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The clock
 *
 * Times ptpool beside Linux's own kmalloc in an ordinary process. Linux's slab allocator, page
 * allocator and vmalloc are compiled from Debian's source with Debian's configuration, and linked
 * with the module's own objects. A CPU is a thread that has its per-CPU area in GS.
 *
 * main.c and host.c are built against the C library, and all other files against the kernel's
 * headers. This header is all that passes between the two sides.
 */
#ifndef BENCH_CLOCK_CLOCK_H
#define BENCH_CLOCK_CLOCK_H

#include "op.h"

#define CLOCK_CPUS 2
/* The machine's memory is several times this, as both allocators hold their blocks at once. */
#define CLOCK_MAX_LIVE_BYTES (2UL << 30)

/* loads.c describes these. */
enum clock_shape {
	SHAPE_RANDOM,
	SHAPE_CONSTANT,
	SHAPE_BURST,
	SHAPE_BULK,
	SHAPE_TOUCH,
	SHAPE_HANDOVER,
	SHAPE_HANDOVER_READ,
	SHAPE_MAP,
	SHAPE_TRACE,
};

struct clock_job {
	enum clock_shape shape;
	unsigned int slots;
	unsigned int min_size;
	unsigned int octaves;
	const struct bench_op *ops; /* of a trace */
	unsigned long nr_ops;
	unsigned long live_bytes; /* about the most that the load holds */
	unsigned long heap_size;
	unsigned long seed;
	unsigned int turns;
	bool zeroed; /* init_on_alloc=1 */
	bool cold; /* time the first pass only */
	bool checked; /* fill and compare the blocks, so the times mean nothing */
	bool pool_only; /* for a profile */
};

void clock_boot(const struct clock_job *job);
void clock_run(const struct clock_job *job);

void host_init(void);
void *host_map(unsigned long address, unsigned long bytes, bool huge);
void host_discard(void *memory, unsigned long bytes, bool huge);
void host_copy_uncached(void *to, const void *from, unsigned long bytes);
void host_bind_thread(int cpu);
void host_set_gs(unsigned long base);
void host_start_thread(void *(*function)(void *));
unsigned long host_nanoseconds(void);
int host_vformat(char *buffer, unsigned long bytes, const char *format, __builtin_va_list args);
void host_print(const char *format, ...) __attribute__((format(printf, 1, 2)));
void host_die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

#endif
