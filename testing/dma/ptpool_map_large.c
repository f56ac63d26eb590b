// SPDX-License-Identifier: GPL-2.0
/*
 * Maps large blocks for QEMU's edu device, and logs how many it could. The device is too slow
 * to copy that much. Load this before its driver, so that it has the DMA API's default limits.
 */
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/ptpool.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#define BLOCKS 8
#define BLOCK_BYTES SZ_1M

struct tally {
	unsigned int mapped;
	unsigned int translated;
};

static void map_block(struct device *dev, struct ptpool *pool, void *block, struct sg_table *list,
		      struct tally *tally)
{
	int used = ptpool_to_sg(pool, block, 0, BLOCK_BYTES, list->sgl, list->orig_nents);

	if (used <= 0 || !dma_map_sg(dev, list->sgl, used, DMA_BIDIRECTIONAL))
		return;
	tally->mapped++;
	tally->translated += sg_dma_address(list->sgl) != sg_phys(list->sgl);
	dma_unmap_sg(dev, list->sgl, used, DMA_BIDIRECTIONAL);
}

/* The blocks are all live at once, so that each has other pages. */
static int map_blocks(struct device *dev, struct sg_table *list)
{
	struct ptpool *pool = ptpool_create(NULL);
	struct tally tally = {};
	void *blocks[BLOCKS];

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	for (int i = 0; i < BLOCKS; i++) {
		blocks[i] = ptpool_alloc_for_dma(pool, BLOCK_BYTES, GFP_KERNEL | __GFP_ZERO);
		map_block(dev, pool, blocks[i], list, &tally);
	}
	for (int i = 0; i < BLOCKS; i++)
		ptpool_free(pool, blocks[i]);
	ptpool_destroy(pool);
	pr_info(KBUILD_MODNAME ": %u of %u blocks mapped, %u translated\n", tally.mapped, BLOCKS,
		tally.translated);
	return 0;
}

static int __init map_large_init(void)
{
	struct pci_dev *pdev = pci_get_device(0x1234, 0x11e8, NULL);
	struct sg_table list;
	int err;

	if (!pdev)
		return -ENODEV;
	err = sg_alloc_table(&list, BLOCK_BYTES / PAGE_SIZE + 1, GFP_KERNEL);
	if (!err) {
		err = map_blocks(&pdev->dev, &list);
		sg_free_table(&list);
	}
	pci_dev_put(pdev);
	return err;
}
module_init(map_large_init);

static void __exit map_large_exit(void)
{
}
module_exit(map_large_exit);

MODULE_DESCRIPTION("Test of DMA mappings of large ptpool blocks");
MODULE_LICENSE("GPL");
