/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_TESTING_LIBRARY_H
#define PTPOOL_TESTING_LIBRARY_H

extern struct ptpool *library_pool;

char *library_copy(const char *text);

#endif
