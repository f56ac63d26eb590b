/* SPDX-License-Identifier: GPL-2.0 */
/* One operation of a workload, whichever syntax it was read from. */
#ifndef PTPOOLCTL_OP_H
#define PTPOOLCTL_OP_H

#include <stdbool.h>
#include <stdint.h>

#define ID_MAX_BYTES 255
#define CPU_MAX 65535
#define WAIT_MAX_SECONDS 3600
/* More than any kmalloc gives, and little enough that no sum overflows. */
#define KMALLOC_BYTES_MAX (UINT64_C(4) << 30)
#define WORKLOAD_FORMAT 2

enum verb {
	VERB_NONE, /* a line that asks for nothing */
	VERB_ALLOC,
	VERB_REALLOC,
	VERB_FREE,
	VERB_WRITE,
	VERB_VERIFY,
	VERB_CPU,
	VERB_TRIM,
	VERB_WAIT,
	VERB_RESET,
	VERB_RELOCATE, /* without an ID: every block */
	VERB_CHECK,
	VERB_DUMP,
	VERB_REMARK,
	/* What a recording says in comments. Only the advice on reserve and limit counts it. */
	VERB_FAILED, /* a request that got no memory */
	VERB_IN_USE_BEFORE,
};

enum dump_kind {
	DUMP_BINS,
	DUMP_CHUNKS,
	DUMP_ARENAS,
	DUMP_STATS,
	DUMP_MAP,
};

/* The strings belong to the parser, and last until it gets another line. */
struct op {
	enum verb verb;
	unsigned long line;
	const char *id;
	const char *old_id; /* a logged realloc: the block's name until now */
	const char *remark;
	uint64_t size;
	uint64_t align;
	uint64_t kmalloc_bytes; /* what kmalloc took for this request; 0 if that is not known */
	unsigned int cpu;
	unsigned int wait_ms;
	enum dump_kind dump;
	uint8_t byte; /* write, verify */
	bool has_byte;
	bool atomic;
	bool rcu; /* free: after a grace period */
	bool logged; /* from a log, which may have missed earlier calls */
};

#endif
