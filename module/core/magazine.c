// SPDX-License-Identifier: GPL-2.0
#include "magazine.h"

/* clang-format off */
#define EIGHT(f, n) f(n), f((n) + 1), f((n) + 2), f((n) + 3), \
		    f((n) + 4), f((n) + 5), f((n) + 6), f((n) + 7)
#define FORTY_EIGHT(f, n) EIGHT(f, n), EIGHT(f, (n) + 8), EIGHT(f, (n) + 16), \
			  EIGHT(f, (n) + 24), EIGHT(f, (n) + 32), EIGHT(f, (n) + 40)

#define SMALL(n) [n] = (n)
#define ALL_SMALL [1] = PT_FIRST_CLASS, FORTY_EIGHT(SMALL, 2), EIGHT(SMALL, 50), EIGHT(SMALL, 58)

#define LAST(n) (PT_MEDIUM_SIZE(n) / PT_ALIGN)
#define FIRST(n) (LAST(n) - (8U << (n) / 8) + 1)
#define SERVES(n) [FIRST(n) ... LAST(n)] = PT_FIRST_MEDIUM_CLASS + (n)
/* A chunk that was rounded and then took 16 spare bytes belongs to the class that asked for it. */
#define TAKES(n) [FIRST(n) + !!(n) ... LAST(n) + 1] = PT_FIRST_MEDIUM_CLASS + (n)

const u8 pt_alloc_classes[] = { ALL_SMALL, FORTY_EIGHT(SERVES, 0) };
const u8 pt_free_classes[] = { ALL_SMALL, FORTY_EIGHT(TAKES, 0) };
/* clang-format on */

/*
 * Drop the damaged chunk at the top. If only its header is damaged, the seal fits
 * one of the class's sizes, and the chunks behind it are kept.
 */
static void drop_damaged(const struct pt_space *space, struct pt_magazine *magazine, size_t class,
			 struct pt_flush *flush)
{
	struct pt_chunk *chunk = magazine->top, *next;
	u32 size = pt_class_size(class) + (pt_class_is_small(class) ? 0 : PT_ALIGN);
	u32 bytes = pt_magazine_bytes(magazine);

	flush->lost = 0;
	flush->damage = (struct pt_damage){ pt_stack_inspect(space, chunk, PT_CACHED, &next),
					    chunk };
	for (; size >= PT_MIN_CHUNK && pt_free_class(size) == class; size -= PT_ALIGN) {
		u32 tag = pt_tag(space->tag_key, chunk, size, PT_CACHED);

		if (pt_stack_follow(space, chunk, size, tag, &magazine->top)) {
			magazine->room += size;
			return;
		}
	}
	size = flush->damage.fault == PT_FAULT_LINK ? pt_chunk_size(chunk) : pt_class_size(class);
	flush->lost = bytes - min(bytes, size);
	magazine->top = NULL;
	magazine->room = magazine->limit;
}

/* Move chunks to @flush until that has @count, or damage is met. */
void pt_magazine_flush(const struct pt_space *space, struct pt_magazine *magazine, size_t class,
		       unsigned int count, struct pt_flush *flush)
{
	while (flush->count < count && magazine->top) {
		struct pt_chunk *chunk = pt_magazine_pop(space, magazine, 0, PT_CACHED);

		if (unlikely(!chunk)) {
			drop_damaged(space, magazine, class, flush);
			return;
		}
		flush->chunks[flush->count++] = chunk;
	}
}

void pt_magazine_view(const struct pt_space *space, const struct pt_magazine *magazine,
		      struct pt_magazine_view *view)
{
	struct pt_chunk *chunk = magazine->top, *next;
	u32 bytes = 0;

	view->bytes = pt_magazine_bytes(magazine);
	view->finding = (struct pt_finding){};
	for (view->count = 0; chunk && view->count < PT_MAGAZINE_MAX_CHUNKS; chunk = next) {
		enum pt_fault fault = pt_stack_inspect(space, chunk, PT_CACHED, &next);

		view->finding = pt_finding_of(space, (struct pt_damage){ fault, chunk });
		if (fault)
			return;
		if (view->chunks)
			view->chunks[view->count] = (struct pt_listed){ view->finding.place,
									pt_chunk_size(chunk) };
		view->count++;
		bytes += pt_chunk_size(chunk);
	}
	if (chunk || bytes != view->bytes)
		view->finding.fault = PT_FAULT_LINK;
}
