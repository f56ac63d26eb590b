// SPDX-License-Identifier: GPL-2.0
/* One call on one block, whose contents are verified whenever it is touched. */
#include "soak.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/smp.h>
#include <linux/string.h>

/* Each stripe of a block holds another byte, so a copy to the wrong offset shows. */
#define STRIPE 250

static void fill(struct soak_actor *actor, struct soak_slot *slot, u8 *block, size_t size)
{
	u8 byte = soak_below(actor, 256);

	slot->block = block;
	slot->size = size;
	slot->pattern = byte;
	slot->cpu = raw_smp_processor_id();
	for (size_t at = 0; at < size; at += STRIPE)
		memset(block + at, byte++, min_t(size_t, STRIPE, size - at));
}

void soak_block_verify(const struct soak_rig *rig, const struct soak_slot *slot, size_t size)
{
	u8 byte = slot->pattern;

	for (size_t at = 0; at < size; at += STRIPE, byte++) {
		const u8 *wrong = memchr_inv(slot->block + at, byte,
					     min_t(size_t, STRIPE, size - at));

		if (wrong) {
			soak_error(rig, "byte %td of a block of %zu is %#x, not %#x",
				   wrong - slot->block, slot->size, *wrong, byte);
			return;
		}
	}
	soak_count(SOAK_BYTES_VERIFIED, size);
}

static size_t random_size(struct soak_actor *actor)
{
	u32 dice = soak_below(actor, 200);

	if (dice < 100)
		return 1 + soak_below(actor, 128);
	if (dice < 160)
		return 1 + soak_below(actor, SZ_1K);
	return 1 + soak_below(actor, dice < 198 ? SZ_16K : SZ_256K);
}

static bool was_served(struct soak_rig *rig, const u8 *block, size_t size, size_t align)
{
	if (!block) {
		atomic_long_inc(&rig->failures);
		return false;
	}
	if (!IS_ALIGNED((unsigned long)block, max_t(size_t, align, 16)))
		soak_error(rig, "a block is not aligned to %zu", align);
	if (ptpool_usable_size(rig->pool, block) < size)
		soak_error(rig, "a block of %zu bytes has fewer that are usable", size);
	soak_count(SOAK_DIRECT_MAP_BLOCKS, !is_vmalloc_addr(block));
	return true;
}

static void alloc_block(struct soak_actor *actor, struct soak_rig *rig, struct soak_slot *slot,
			gfp_t gfp)
{
	static const enum soak_count kinds[] = { SOAK_ALLOC,  SOAK_ALLOC,   SOAK_ALLOC,
						 SOAK_ZALLOC, SOAK_ALIGNED, SOAK_NODE };
	enum soak_count kind = kinds[soak_below(actor, ARRAY_SIZE(kinds))];
	size_t align = kind == SOAK_ALIGNED ? 1U << soak_below(actor, 15) : 16;
	size_t size = random_size(actor);
	u8 *block;

	WRITE_ONCE(actor->in_call, true);
	if (kind == SOAK_ALIGNED)
		block = ptpool_alloc_aligned(rig->pool, size, align, gfp);
	else if (kind == SOAK_ZALLOC)
		block = ptpool_zalloc(rig->pool, size, gfp);
	else if (kind == SOAK_NODE)
		block = ptpool_alloc_node(rig->pool, size, gfp, soak_below(actor, nr_node_ids));
	else
		block = ptpool_alloc(rig->pool, size, gfp);
	WRITE_ONCE(actor->in_call, false);

	if (!was_served(rig, block, size, align))
		return;
	if (kind == SOAK_ZALLOC && memchr_inv(block, 0, size))
		soak_error(rig, "a zeroed block of %zu bytes is not", size);
	fill(actor, slot, block, size);
	soak_count(kind, 1);
}

static void realloc_block(struct soak_actor *actor, struct soak_rig *rig, struct soak_slot *slot,
			  gfp_t gfp)
{
	size_t size = random_size(actor);
	u8 *block;

	WRITE_ONCE(actor->in_call, true);
	block = ptpool_realloc(rig->pool, slot->block, size, gfp);
	WRITE_ONCE(actor->in_call, false);

	if (size <= slot->size && block != slot->block)
		soak_error(rig, "shrinking from %zu to %zu bytes failed or moved", slot->size,
			   size);
	if (!was_served(rig, block, size, 16))
		return;
	soak_count(block == slot->block ? SOAK_REALLOC_IN_PLACE : SOAK_REALLOC_MOVED, 1);
	slot->block = block;
	soak_block_verify(rig, slot, min(size, slot->size));
	fill(actor, slot, block, size);
}

static void relocate_block(struct soak_actor *actor, struct soak_rig *rig, struct soak_slot *slot)
{
	size_t mapped = ptpool_mapped(rig->pool);
	u8 *old = slot->block;

	if (mapped < slot->size || mapped > (rig->config.limit ?: SIZE_MAX))
		soak_error(rig, "it maps %zu bytes, with a block of %zu", mapped, slot->size);
	soak_count(SOAK_MAPPED, 1);

	WRITE_ONCE(actor->in_call, true);
	slot->block = ptpool_relocate(rig->pool, old);
	WRITE_ONCE(actor->in_call, false);
	soak_block_verify(rig, slot, slot->size);
	soak_count(SOAK_RELOCATED, slot->block != old);
}

void soak_block_free(struct soak_rig *rig, struct soak_slot *slot)
{
	bool by_kvfree = slot->pattern % 8 == 0;

	soak_block_verify(rig, slot, slot->size);
	if (by_kvfree)
		ptpool_kvfree(slot->block);
	else
		ptpool_free(rig->pool, slot->block);
	soak_count(SOAK_KVFREE, by_kvfree);
	slot->block = NULL;
	soak_count(SOAK_FREE, 1);
	soak_count(SOAK_FREE_ELSEWHERE, slot->cpu != raw_smp_processor_id());
}

/* Returns false if it made no call, because somebody else had the slot. */
bool soak_block_step(struct soak_actor *actor, struct soak_rig *rig, gfp_t gfp)
{
	struct soak_slot *slot = &rig->slots[soak_below(actor, SOAK_SLOTS)];

	if (!soak_claim(slot))
		return false;

	/* A few failures are reported, so that the reports get their share of the soak. */
	if (soak_below(actor, 1000))
		gfp |= __GFP_NOWARN;

	if (!slot->block)
		alloc_block(actor, rig, slot, gfp);
	else if (soak_below(actor, 3))
		soak_block_free(rig, slot);
	else if (soak_below(actor, 4))
		realloc_block(actor, rig, slot, gfp);
	else
		relocate_block(actor, rig, slot);
	soak_release(slot);
	soak_count(SOAK_CALLS, 1);
	return true;
}
