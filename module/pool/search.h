/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PTPOOL_POOL_SEARCH_H
#define PTPOOL_POOL_SEARCH_H

#include "arena.h"

/* Return: a live chunk, or NULL with request->error set. */
struct pt_chunk *ptpool_search(struct ptpool_arena *failed, struct ptpool_request *request);

#endif
