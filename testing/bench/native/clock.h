/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_NATIVE_CLOCK_H
#define BENCH_NATIVE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#endif
