// SPDX-License-Identifier: GPL-2.0
#include "core/bins.h"
#include "core/repair.h"
#include "damage.h"

#define MAX_FIELD (PT_HEADER + sizeof(struct list_head))
#define STALE_STEPS 30

struct target {
	struct pt_chunk *chunk;
	u8 *start;
	size_t bytes;
};

#define TARGET(member) ((struct target){ chunk, (u8 *)&(member), sizeof(member) })

/* @second chooses between two links. Return: no bytes if the chunk has no such field. */
static struct target field_of(const struct pt_visit *visit, enum field field, bool second)
{
	struct pt_chunk *chunk = visit->chunk, *next = pt_chunk_at(chunk, visit->size);
	bool stacked = visit->state == PT_FAST, cached = visit->state == PT_CACHED;
	bool in_trie = visit->state == PT_BINNED && !pt_is_small(visit->size);
	bool in_bin = pt_state_in_bin(visit->state);

	if (visit->state == PT_SET_ASIDE || visit->state == PT_INVALID)
		return (struct target){};
	if (field == FIELD_HEAD)
		return TARGET(chunk->head);
	if (field == FIELD_TAG)
		return TARGET(chunk->tag);
	if (field == FIELD_HEADER)
		return (struct target){ chunk, (u8 *)&chunk->head, PT_HEADER };
	if (field == FIELD_FENCE && next == pt_heap_fence(visit->heap))
		return (struct target){ next, (u8 *)&next->head, PT_HEADER };
	if (field == FIELD_FOOTER && in_bin)
		return TARGET(next->prev_size);
	/* Of a cached block, only the first word is sure to be guarded. */
	if (field == FIELD_STACK_LINK && cached)
		return TARGET(chunk->masked_next);
	if (field == FIELD_OVERRUN && cached)
		return (struct target){ chunk, (u8 *)&chunk->head, PT_HEADER + sizeof(long) };
	if (field == FIELD_STACK_LINK && stacked)
		return second ? TARGET(chunk->link_seal) : TARGET(chunk->masked_next);
	if (field == FIELD_LIST_LINK && in_bin)
		return second ? TARGET(chunk->link.prev) : TARGET(chunk->link.next);
	if (field == FIELD_BOTH_LINKS && (stacked || in_bin))
		return TARGET(chunk->link);
	if (field == FIELD_UNLINKED && in_bin && chunk->link.next != &chunk->link)
		return TARGET(chunk->link);
	if (field == FIELD_TRIE_SLOT && in_trie)
		return TARGET(chunk->slot);
	if (field == FIELD_TRIE_CHILD && in_trie && pt_large_is_first(chunk))
		return TARGET(chunk->child[second]);
	if (field == FIELD_OVERRUN && (stacked || in_bin))
		return (struct target){ chunk, (u8 *)&chunk->head, MAX_FIELD };
	return (struct target){};
}

/* Any chunk that has the field, from a random one on. */
static struct target pick(struct model *model, enum field field, bool second)
{
	const struct survey *survey = &model->survey;
	unsigned int first = survey->count ? dice_below(&model->dice, survey->count) : 0;
	struct target target = {};

	for (unsigned int i = 0; i < survey->count && !target.bytes; i++)
		target = field_of(&survey->chunks[(first + i) % survey->count], field, second);
	return target;
}

/* Run the model on. Return: whether @target is still such a field then. */
static bool outlasts(struct model *model, struct target target, enum field field, bool second)
{
	model_run(model, 1 + dice_below(&model->dice, STALE_STEPS));
	survey_take(&model->survey);
	for (unsigned int i = 0; i < model->survey.count; i++)
		if (field_of(&model->survey.chunks[i], field, second).start == target.start)
			return true;
	return false;
}

/* A header or a sealed link that is put back whole is as good as a guessed one. */
static bool is_forgery(const struct model *model, struct pt_chunk *chunk,
		       const struct pt_chunk *old)
{
	const struct pt_space *space = arena->space;
	u32 size = pt_chunk_size(chunk);
	struct pt_chunk *next;

	if (size != pt_chunk_size(old) || chunk->tag != old->tag)
		return pt_state_is_chunk(pt_chunk_state(space->tag_key, chunk, size));
	return pt_heap_find(space, chunk) && chunk->masked_next != old->masked_next &&
	       pt_stack_follow(space, chunk, pt_chunk_size(chunk), chunk->tag, &next);
}

/* Return: false, with nothing changed, if that would do no damage or none that can be seen. */
static bool overwrite(struct model *model, struct target target, const u8 *value)
{
	struct pt_chunk old = { .head = target.chunk->head, .tag = target.chunk->tag };
	u8 saved[MAX_FIELD];

	if (pt_heap_find(arena->space, target.chunk))
		old.masked_next = target.chunk->masked_next;
	memcpy(saved, target.start, target.bytes);
	memcpy(target.start, value, target.bytes);
	if (memcmp(saved, value, target.bytes) && !is_forgery(model, target.chunk, &old))
		return true;
	memcpy(target.start, saved, target.bytes);
	return false;
}

/* Return: whether there was such a field, and it has been changed. */
bool model_damage(struct model *model, enum field field, enum harm harm)
{
	struct dice *dice = &model->dice;
	bool second = dice_one_in(dice, 2);
	u8 value[MAX_FIELD] = {};
	struct target target;
	struct list_head links = {};
	unsigned int bit;

	survey_take(&model->survey);
	target = pick(model, field, second);
	/* Only sound links can be followed. Those ahead of a sweep may lead into live blocks. */
	if (!target.bytes ||
	    (field == FIELD_UNLINKED && (model->damaged || pt_is_repairing(arena))))
		return false;

	switch (harm) {
	case HARM_NOISE:
		for (size_t i = 0; i < target.bytes; i++)
			value[i] = dice_noise(dice);
		break;
	case HARM_BIT:
		/* The low bits make the values that look most nearly right. */
		bit = dice_below(dice, dice_one_in(dice, 2) ? 8 : 8 * target.bytes);
		memcpy(value, target.start, target.bytes);
		value[bit / 8] ^= 1 << bit % 8;
		break;
	case HARM_COPY:
		memcpy(value, pick(model, field, dice_one_in(dice, 2)).start, target.bytes);
		break;
	case HARM_STALE:
		memcpy(value, target.start, target.bytes);
		if (!outlasts(model, target, field, second))
			return false;
		break;
	case HARM_SELF:
		for (size_t i = 0; i < target.bytes; i += sizeof(target.start))
			memcpy(value + i, &target.start, sizeof(target.start));
		break;
	default:
		break;
	}

	if (field == FIELD_UNLINKED)
		links = target.chunk->link;
	if (!overwrite(model, target, value))
		return false;
	if (links.next) {
		links.next->prev = links.prev;
		links.prev->next = links.next;
	}
	model->damaged++;
	model->audited = false;
	return true;
}

/* The free bytes beside the blocks that have a heap to themselves, which no other block gets. */
static size_t unshared_bytes(void)
{
	const struct pt_heap *heap;
	struct pt_arena *each;
	size_t bytes = 0;

	for_each_arena(each)
		list_for_each_entry(heap, &each->heaps, link)
			bytes += heap->state == PT_HEAP_SINGLE ? pt_heap_free_bytes(heap) : 0;
	return bytes;
}

/* Allocate every free byte and free it again, so that the pool meets all of its metadata. */
static void touch_everything(void)
{
	void *blocks = NULL, *block;
	struct ptpool_stats stats;

	sim_fail_pages(0, ULONG_MAX);
	for (size_t size = 1 << 20; size >= sizeof(block); size /= 2) {
		while ((block = rig_alloc(size, 0, GFP_KERNEL | __GFP_NOWARN))) {
			*(void **)block = blocks;
			blocks = block;
		}
	}
	sim_fail_pages(0, 0);
	stats = rig_stats();
	/* Only damage that no call has met can hide free memory. Top keeps a smallest chunk. */
	if (!verdict_on_pool().problems)
		EXPECT_LE(stats.free + stats.cached - stats.reserve_free - unshared_bytes(),
			  (rig.config.cpus ?: 1) * (2 * PT_MIN_CHUNK - PT_ALIGN));
	while ((block = blocks)) {
		blocks = *(void **)block;
		ptpool_free(pool, block);
	}
}

/* Once the pool has met its damage, nothing may be wrong but that memory is set aside. */
void model_recover(struct model *model)
{
	struct verdict verdict;

	model->intruding = true;
	touch_everything();
	model_free_all(model);
	touch_everything();
	/* One piece of damage can put another out of every call's way. */
	if (model->damaged > 1 || rig.reserve)
		rig_repair();
	ptpool_trim(pool);
	verdict = verdict_on_pool();
	expect_no_problem(&verdict);
}
