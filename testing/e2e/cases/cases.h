/* SPDX-License-Identifier: GPL-2.0 */
/* The harness of the end-to-end cases. Each runs in a process of its own, on CPU 0. */
#ifndef E2E_CASES_H
#define E2E_CASES_H

#include <errno.h>
#include <fcntl.h>
#include <linux/ptpool.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#define DEVICE "/dev/ptpool"
#define POOLS "/sys/kernel/debug/ptpool"
#define KIB 1024U
#define MIB (1024U * KIB)
/* An atomic caller cannot add a heap of this size, and has to leave it to the worker. */
#define WORKERS_HEAP (5 * MIB)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

struct test_case {
	const char *name;
	void (*run)(void);
};

/* Each list ends with an empty entry. */
extern const struct test_case abi_cases[], batch_cases[], contents_cases[], debugfs_cases[],
	dump_cases[], error_cases[], injection_cases[], lifetime_cases[], memory_cases[],
	step_cases[], trace_cases[];

/* main.c. A check that does not hold ends its case. */
#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s (errno: %m)", #condition))
#define EQUAL(got, wanted) equal_at(__FILE__, __LINE__, #got, got, wanted)
#define SAME_TEXT(got, wanted) same_text_at(__FILE__, __LINE__, got, wanted)

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
	__attribute__((__format__(printf, 3, 4)));
void equal_at(const char *file, int line, const char *what, uint64_t got, uint64_t wanted);
void same_text_at(const char *file, int line, const char *got, const char *wanted);
_Noreturn void skip(const char *reason);

/* system.c. Strings are never freed: they last as long as the case's process. */
char *text(const char *format, ...) __attribute__((__format__(printf, 1, 2)));
char *read_rest(int fd);
char *read_file(const char *path);
int write_file(const char *path, const char *content);
char *next_line(char **rest);
bool matches(const char *string, const char *pattern);
uint64_t number_after(const char *string, const char *key);
void check_no_address(const char *string);
void move_to_cpu(int cpu);
int cpu_count(void);
void *before_hole(size_t size);
pid_t spawn(void);
void reap(pid_t child);
void kill_and_reap(pid_t child);

/* pool.c. The try_ functions return 0 or an errno; the others must succeed. */
struct pool {
	int fd;
	char name[PTPOOL_NAME_MAX];
};

#define POOL(...) pool_open((struct ptpool_ioc_config){ __VA_ARGS__ })
#define OP(name, ...) ((struct ptpool_ioc_op){ .code = PTPOOL_OP_##name, __VA_ARGS__ })

struct pool pool_open(struct ptpool_ioc_config config);
struct pool pool_unconfigured(void);
char *pool_path(const struct pool *pool, const char *file);
char *pool_file(const struct pool *pool, const char *file);
struct ptpool_stats pool_stats(const struct pool *pool);
unsigned long with_size(unsigned long request, size_t size);
int try_ioctl(const struct pool *pool, unsigned long request, void *arg);
int try_op(const struct pool *pool, struct ptpool_ioc_op op);
int try_batch(const struct pool *pool, struct ptpool_ioc_op *ops, uint32_t count, uint32_t *done);
struct ptpool_ioc_op run_op(const struct pool *pool, struct ptpool_ioc_op op);
struct ptpool_ioc_op alloc(const struct pool *pool, size_t size);
struct ptpool_ioc_op *alloc_many(const struct pool *pool, uint32_t count, size_t size);
struct ptpool_ioc_op resize(const struct pool *pool, uint64_t handle, size_t size);
struct ptpool_ioc_op release(const struct pool *pool, uint64_t handle);
void fill(const struct pool *pool, uint64_t handle, size_t size, int byte);
bool holds(const struct pool *pool, uint64_t handle, size_t start, size_t end, int byte);

#endif /* E2E_CASES_H */
