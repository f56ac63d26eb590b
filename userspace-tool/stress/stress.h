/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOLCTL_STRESS_H
#define PTPOOLCTL_STRESS_H

#include <linux/ptpool.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Needs only libc and pthreads, so that it can also be linked alone as a 32-bit program. */
int cmd_stress(int argc, char **argv);

/* The rest is shared by the files of this folder only. */

#define STRESS_SLOTS 128
#define STRESS_MAX_SIZE (256U << 10)

enum stress_count {
	STRESS_ALLOC,
	STRESS_REALLOC,
	STRESS_FREE,
	STRESS_READ,
	STRESS_WRITE,
	STRESS_BATCH,
	STRESS_INSPECT,
	STRESS_MALFORMED,
	STRESS_RANDOM,
	STRESS_CALL_KINDS,
	STRESS_REFUSED = STRESS_CALL_KINDS,
	STRESS_FILES,
	STRESS_VERIFIED,
	STRESS_COUNTS,
};

struct stress_slot {
	pthread_mutex_t lock;
	uint64_t handle; /* 0 while the slot is empty */
	uint64_t stale; /* the handle that was freed last */
	size_t size;
	unsigned char *model; /* what the block must hold */
};

struct stress_file {
	int fd;
	bool limited;
	struct stress_slot slots[STRESS_SLOTS];
};

struct stress_thread {
	unsigned int number;
	bool allow_enomem;
	uint64_t random;
	struct stress_file *file;
	int scratch_fd; /* takes the random calls, whose outcome nobody can predict */
	uint64_t scratch_handle;
	unsigned char *buffer; /* STRESS_MAX_SIZE bytes, then a page that faults */
	uint64_t counts[STRESS_COUNTS];
};

/* stress.c */
_Noreturn void stress_fail(const struct stress_thread *thread, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
uint64_t stress_random(struct stress_thread *thread);
uint32_t stress_below(struct stress_thread *thread, uint32_t bound);
int stress_ioctl(int fd, unsigned long request, void *arg);
int stress_open_pool(struct stress_thread *thread, struct ptpool_ioc_config *config);

/* blocks.c */
struct stress_file *stress_file_open(struct stress_thread *thread);
void stress_file_close(struct stress_thread *thread, struct stress_file *file);
void stress_step(struct stress_thread *thread);

/* invalid.c */
void stress_malformed_call(struct stress_thread *thread, const struct stress_slot *slot);
void stress_random_call(struct stress_thread *thread);

#endif /* PTPOOLCTL_STRESS_H */
