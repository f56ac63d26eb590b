// SPDX-License-Identifier: GPL-2.0
/*
 * DMA to copy from. This drives QEMU's "edu" device, which copies between memory and a small
 * buffer of its own. The probe sends one block through that buffer into another, and compares.
 */
#include <linux/dma-mapping.h>
#include <linux/highmem.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/ptpool.h>
#include <linux/random.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#define EDU_DMA_SOURCE 0x80
#define EDU_DMA_DESTINATION 0x88
#define EDU_DMA_COUNT 0x90
#define EDU_DMA_COMMAND 0x98
#define EDU_DMA_RUN BIT(0)
#define EDU_DMA_TO_MEMORY BIT(1)

#define EDU_DMA_BITS 28
#define EDU_BUFFER 0x40000
/* The buffer has 4 KiB, but some versions of QEMU refuse its last byte. */
#define EDU_BUFFER_BYTES (SZ_4K - 1)

#define MESSAGE_BYTES (SZ_64K + 100)

struct edu {
	struct pci_dev *pdev;
	void __iomem *regs;
	struct ptpool *pool;
};

struct edu_message {
	u8 *block;
	enum dma_data_direction direction;
	struct scatterlist sgl[DIV_ROUND_UP(MESSAGE_BYTES, PAGE_SIZE) + 1];
	struct sg_table table;
};

static int edu_map(struct edu *edu, struct edu_message *message)
{
	int used;

	sg_init_table(message->sgl, ARRAY_SIZE(message->sgl));
	used = ptpool_to_sg(edu->pool, message->block, 0, MESSAGE_BYTES, message->sgl,
			    ARRAY_SIZE(message->sgl));
	if (used < 0)
		return used;
	message->table = (struct sg_table){ .sgl = message->sgl, .orig_nents = used };

	/* The DMA API knows the pages only by their other address, which matters if caches alias. */
	flush_kernel_vmap_range(message->block, MESSAGE_BYTES);
	return dma_map_sgtable(&edu->pdev->dev, &message->table, message->direction, 0);
}

static void edu_unmap(struct edu *edu, struct edu_message *message)
{
	dma_unmap_sgtable(&edu->pdev->dev, &message->table, message->direction, 0);
	if (message->direction == DMA_FROM_DEVICE)
		invalidate_kernel_vmap_range(message->block, MESSAGE_BYTES);
}

static int edu_run(struct edu *edu, u32 source, u32 destination, u32 count, u32 command)
{
	int err;

	writel(source, edu->regs + EDU_DMA_SOURCE);
	writel(destination, edu->regs + EDU_DMA_DESTINATION);
	writel(count, edu->regs + EDU_DMA_COUNT);
	writel(command | EDU_DMA_RUN, edu->regs + EDU_DMA_COMMAND);
	err = readl_poll_timeout(edu->regs + EDU_DMA_COMMAND, command, !(command & EDU_DMA_RUN),
				 10 * USEC_PER_MSEC, 30 * USEC_PER_SEC);
	/* A device that hangs must not reach the blocks after they are freed. */
	if (err)
		pci_clear_master(edu->pdev);
	return err;
}

/* Move the bytes from @start up to @end between a message and the device's buffer. */
static int edu_transfer(struct edu *edu, struct edu_message *message, size_t start, size_t end)
{
	struct scatterlist *sg;
	size_t offset = 0;
	int i, err = 0;

	for_each_sgtable_dma_sg(&message->table, sg, i)
	{
		size_t from = max(start, offset), to = min(end, offset + sg_dma_len(sg));
		u32 memory = sg_dma_address(sg) + from - offset;
		u32 buffer = EDU_BUFFER + from - start;

		offset += sg_dma_len(sg);
		if (from >= to)
			continue;
		if (message->direction == DMA_TO_DEVICE)
			err = edu_run(edu, memory, buffer, to - from, 0);
		else
			err = edu_run(edu, buffer, memory, to - from, EDU_DMA_TO_MEMORY);
		if (err)
			break;
	}
	return err;
}

static int edu_echo(struct edu *edu, struct edu_message *out, struct edu_message *in)
{
	int err = edu_map(edu, out);

	if (err)
		return err;
	err = edu_map(edu, in);
	if (err)
		goto unmap_out;

	for (size_t start = 0; start < MESSAGE_BYTES && !err; start += EDU_BUFFER_BYTES) {
		size_t end = min_t(size_t, start + EDU_BUFFER_BYTES, MESSAGE_BYTES);

		err = edu_transfer(edu, out, start, end) ?: edu_transfer(edu, in, start, end);
	}

	edu_unmap(edu, in);
unmap_out:
	edu_unmap(edu, out);
	return err;
}

static int edu_check_echo(struct edu *edu, u8 *sent, u8 *received)
{
	struct edu_message out = { .block = sent, .direction = DMA_TO_DEVICE };
	struct edu_message in = { .block = received, .direction = DMA_FROM_DEVICE };
	struct device *dev = &edu->pdev->dev;
	int err;

	get_random_bytes(sent, MESSAGE_BYTES);
	err = edu_echo(edu, &out, &in);
	if (err)
		return dev_err_probe(dev, err, "DMA failed\n");
	if (memcmp(sent, received, MESSAGE_BYTES))
		return dev_err_probe(dev, -EIO, "the block came back changed\n");

	dev_info(dev, "%d bytes came back intact; sent as %u entries in %u DMA segments\n",
		 MESSAGE_BYTES, out.table.orig_nents, out.table.nents);
	return 0;
}

static int edu_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct edu edu = { .pdev = pdev };
	u8 *sent, *received;
	int err;

	err = pcim_enable_device(pdev) ?: dma_set_mask(&pdev->dev, DMA_BIT_MASK(EDU_DMA_BITS));
	if (err)
		return err;
	edu.regs = devm_ioremap_resource(&pdev->dev, &pdev->resource[0]);
	if (IS_ERR(edu.regs))
		return PTR_ERR(edu.regs);
	edu.pool = devm_ptpool_create(&pdev->dev, NULL);
	if (IS_ERR(edu.pool))
		return PTR_ERR(edu.pool);

	pci_set_master(pdev);
	sent = ptpool_alloc_for_dma(edu.pool, MESSAGE_BYTES, GFP_KERNEL);
	received = ptpool_alloc_for_dma(edu.pool, MESSAGE_BYTES, GFP_KERNEL | __GFP_ZERO);
	err = sent && received ? edu_check_echo(&edu, sent, received) : -ENOMEM;
	ptpool_free(edu.pool, sent);
	ptpool_free(edu.pool, received);
	return err;
}

static const struct pci_device_id edu_ids[] = { { PCI_DEVICE(0x1234, 0x11e8) }, {} };
MODULE_DEVICE_TABLE(pci, edu_ids);

static struct pci_driver edu_driver = {
	.name = KBUILD_MODNAME,
	.id_table = edu_ids,
	.probe = edu_probe,
};
module_pci_driver(edu_driver);

MODULE_DESCRIPTION("Example of DMA to and from ptpool blocks");
MODULE_LICENSE("GPL");
