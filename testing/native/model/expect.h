/* SPDX-License-Identifier: GPL-2.0 */
/* A failed expectation ends the process, so that the sanitizer prints the stack. */
#ifndef PTPOOL_NATIVE_EXPECT_H
#define PTPOOL_NATIVE_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define FAIL(format, ...) \
	(fprintf(stderr, "%s:%d: " format "\n", __FILE__, __LINE__, ##__VA_ARGS__), abort())

#define EXPECT(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))

#define EXPECT_THAT(left, op, right)                                                        \
	do {                                                                                \
		u64 left_ = (u64)(left), right_ = (u64)(right);                             \
                                                                                            \
		if (!(left_ op right_))                                                     \
			FAIL("expected %s %s %s, but they are %#llx and %#llx", #left, #op, \
			     #right, left_, right_);                                        \
	} while (0)

#define EXPECT_EQ(left, right) EXPECT_THAT(left, ==, right)
#define EXPECT_LE(left, right) EXPECT_THAT(left, <=, right)

#endif
