// SPDX-License-Identifier: GPL-2.0
/* Runs the driver guide's snippets as they are shown. Loading fails if one does not do its job. */
#include <linux/dma-mapping.h>
#include <linux/highmem.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/ptpool.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#include "library.h"

#define LIMIT SZ_256K
#define FRAME_BYTES 20000
#define DEVICE_BYTE 0xd7

struct entry {
	struct list_head link;
	u8 data[SZ_4K];
};

static struct ptpool *pool;
struct ptpool *library_pool;

/* Like a device, this reaches the block by its pages and not by its address. */
static void run_device(struct scatterlist *sgl, int mapped)
{
	struct scatterlist *sg;
	int i;

	for_each_sg(sgl, sg, mapped, i) memset(sg_virt(sg), DEVICE_BYTE, sg_dma_len(sg));
}

static struct entry *take_oldest(struct list_head *entries)
{
	struct entry *entry = list_first_entry_or_null(entries, struct entry, link);

	if (entry)
		list_del(&entry->link);
	return entry;
}

#include "compact.inc"
#include "drop_oldest.inc"
#include "receive.inc"

static int try_dma(struct device *dev)
{
	u8 *frame __free(ptpool) = ptpool_alloc_for_dma(pool, FRAME_BYTES, GFP_KERNEL | __GFP_ZERO);
	struct sg_table list;
	int err;

	if (!frame || sg_alloc_table(&list, DIV_ROUND_UP(FRAME_BYTES, PAGE_SIZE) + 1, GFP_KERNEL))
		return -ENOMEM;
	err = dma_set_mask(dev, DMA_BIT_MASK(64)) ?: receive(dev, frame, FRAME_BYTES, &list);
	sg_free_table(&list);
	return err ?: memchr_inv(frame, DEVICE_BYTE, FRAME_BYTES) ? -EIO : 0;
}

/* Only the callback can make room for this many. */
static int try_oom(struct list_head *entries)
{
	for (size_t bytes = 0; bytes < 4 * LIMIT; bytes += sizeof(struct entry)) {
		struct entry *entry = ptpool_alloc(pool, sizeof(*entry), GFP_KERNEL);

		if (!entry)
			return -ENOMEM;
		list_add_tail(&entry->link, entries);
	}
	return 0;
}

/* One entry in five survives, so every heap has some until they are moved together. */
static int try_compaction(void)
{
	struct entry *table[LIMIT / sizeof(struct entry) * 3 / 4];
	size_t count = 0, before;
	int err = 0;

	if (!ptpool_alloc_bulk(pool, sizeof(struct entry), GFP_KERNEL, ARRAY_SIZE(table),
			       (void **)table))
		return -ENOMEM;
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		table[i]->data[0] = count;
		if (i % 5)
			ptpool_free(pool, table[i]);
		else
			table[count++] = table[i];
	}
	ptpool_trim(pool);
	before = ptpool_mapped(pool);
	compact(table, count);
	for (size_t i = 0; i < count; i++)
		if (table[i]->data[0] != i || ptpool_mapped(pool) >= before)
			err = -EIO;
	ptpool_free_bulk(pool, count, (void **)table);
	return err;
}

static int try_shim(void)
{
	char *copy __free(ptpool) = library_copy("text");

	return copy && ptpool_of(copy) == library_pool && !strcmp(copy, "text") ? 0 : -EIO;
}

static int __init guide_init(void)
{
	LIST_HEAD(entries);
	struct ptpool_config config = { .limit = LIMIT, .oom = drop_oldest, .oom_data = &entries };
	struct platform_device *pdev = platform_device_register_simple(KBUILD_MODNAME, -1, NULL, 0);
	int err;

	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	pool = ptpool_create(&config);
	library_pool = pool;
	err = PTR_ERR_OR_ZERO(pool) ?: try_dma(&pdev->dev) ?: try_shim();
	err = err ?: try_compaction() ?: try_oom(&entries);
	while (!list_empty(&entries))
		ptpool_free(pool, take_oldest(&entries));
	ptpool_destroy(pool);
	platform_device_unregister(pdev);
	return err;
}
module_init(guide_init);

static void __exit guide_exit(void)
{
}
module_exit(guide_exit);

MODULE_DESCRIPTION("The snippets of ptpool's driver guide");
MODULE_LICENSE("GPL");
