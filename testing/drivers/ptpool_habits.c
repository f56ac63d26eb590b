// SPDX-License-Identifier: GPL-2.0
/*
 * Treats a pool block as if kmalloc() had made it, to show what the driver guide warns of.
 * Most habits damage the kernel, so load this only in a guest: ptpool_habits.ko habit=NAME
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bvec.h>
#include <linux/dma-mapping.h>
#include <linux/mman.h>
#include <linux/module.h>
#include <linux/net.h>
#include <linux/platform_device.h>
#include <linux/ptpool.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uio.h>
#include <linux/version.h>
#include <linux/vmalloc.h>
#include <net/net_namespace.h>

#define BLOCK_BYTES 64

static char *habit = "";
module_param(habit, charp, 0444);
MODULE_PARM_DESC(habit, "What to do with the block");

static bool aligned;
module_param(aligned, bool, 0444);
MODULE_PARM_DESC(aligned, "Use a block that starts a page");

static bool atomic;
module_param(atomic, bool, 0444);
MODULE_PARM_DESC(atomic, "Use a block of a heap that an atomic caller has added");

static struct ptpool *pool;

static struct page *page_of(const void *address)
{
	return is_vmalloc_addr(address) ? vmalloc_to_page(address) : virt_to_page(address);
}

static void try_kfree(u8 *block)
{
	kfree(block);
}

static void try_kvfree(u8 *block)
{
	kvfree(block);
}

static void try_kvrealloc(u8 *block)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	u8 *grown = kvrealloc(block, BLOCK_BYTES, 2 * BLOCK_BYTES, GFP_KERNEL);
#else
	u8 *grown = kvrealloc(block, 2 * BLOCK_BYTES, GFP_KERNEL);
#endif

	pr_info("kvrealloc() %s\n", !grown ? "failed" : grown == block ? "kept it" : "moved it");
}

static void try_kfree_rcu(u8 *block)
{
	struct {
		struct rcu_head rcu;
	} *object = (void *)block;

	kfree_rcu(object, rcu);
	/* The kernel gathers these frees for up to five seconds. */
	schedule_timeout_uninterruptible(12 * HZ);
}

static void try_virt_to_page(u8 *block)
{
	pr_info("the page is %s\n", virt_to_page(block) == page_of(block) ? "right" : "wrong");
}

static void try_sg_init_one(u8 *block)
{
	struct scatterlist sg;

	sg_init_one(&sg, block, BLOCK_BYTES);
	pr_info("the page is %s\n", sg_page(&sg) == page_of(block) ? "right" : "wrong");
}

static void try_dma_map_single(u8 *block)
{
	struct platform_device *pdev = platform_device_register_simple(KBUILD_MODNAME, -1, NULL, 0);
	dma_addr_t address;

	if (IS_ERR(pdev))
		return;
	address = dma_map_single(&pdev->dev, block, BLOCK_BYTES, DMA_TO_DEVICE);
	if (dma_mapping_error(&pdev->dev, address))
		pr_info("the mapping failed\n");
	else
		dma_unmap_single(&pdev->dev, address, BLOCK_BYTES, DMA_TO_DEVICE);
	platform_device_unregister(pdev);
}

#if defined(CONFIG_UNIX) && defined(MSG_SPLICE_PAGES)

static void send_and_reuse(struct socket *from, struct socket *to, u8 *block)
{
	struct msghdr out = { .msg_flags = MSG_SPLICE_PAGES }, in = {};
	char received[BLOCK_BYTES + 1] = "";
	struct kvec buffer = { received, BLOCK_BYTES };
	struct bio_vec bytes;

	bvec_set_page(&bytes, page_of(block), BLOCK_BYTES, offset_in_page(block));
	iov_iter_bvec(&out.msg_iter, ITER_SOURCE, &bytes, 1, BLOCK_BYTES);
	strscpy(block, "the message", BLOCK_BYTES);
	if (sock_sendmsg(from, &out) != BLOCK_BYTES)
		return;

	ptpool_free(pool, block);
	block = ptpool_alloc(pool, BLOCK_BYTES, GFP_KERNEL);
	if (block)
		strscpy(block, "the next owner's data", BLOCK_BYTES);
	kernel_recvmsg(to, &in, &buffer, 1, BLOCK_BYTES, 0);
	pr_info("the peer got \"%s\"\n", received);
}

static void try_zero_copy(u8 *block)
{
	struct socket *from, *to;

	pr_info("sendpage_ok() says %s\n", sendpage_ok(page_of(block)) ? "yes" : "no");
	if (sock_create_kern(&init_net, AF_UNIX, SOCK_STREAM, 0, &from))
		return;
	if (!sock_create_kern(&init_net, AF_UNIX, SOCK_STREAM, 0, &to)) {
		if (!from->ops->socketpair(from, to))
			send_and_reuse(from, to, block);
		sock_release(to);
	}
	sock_release(from);
}

#else

static void try_zero_copy(u8 *block)
{
	pr_info("this needs Unix sockets and MSG_SPLICE_PAGES\n");
}

#endif

static void try_zero_copy_with_sg(u8 *block)
{
	struct scatterlist sgl[2];

	sg_init_table(sgl, ARRAY_SIZE(sgl));
	if (ptpool_to_sg(pool, block, 0, BLOCK_BYTES, sgl, ARRAY_SIZE(sgl)) > 0)
		try_zero_copy(block);
}

static void try_copy_to_user(u8 *block)
{
	unsigned long user = vm_mmap(NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
				     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	size_t len = SZ_1K;

	/* Hardened usercopy checks only lengths that are not constants. */
	OPTIMIZER_HIDE_VAR(len);
	if (!IS_ERR_VALUE(user))
		pr_info("%zu bytes of a %d-byte block were copied\n",
			len - (size_t)copy_to_user((void __user *)user, block, len), BLOCK_BYTES);
}

static __always_inline void overflow(u8 *block)
{
	size_t len = BLOCK_BYTES + 1;

	OPTIMIZER_HIDE_VAR(len);
	if (block)
		memset(block, 0, len);
	OPTIMIZER_HIDE_VAR(block);
	pr_info("memset() wrote past the block\n");
}

static void try_memset(u8 *unused)
{
	overflow(ptpool_alloc(pool, BLOCK_BYTES, GFP_KERNEL));
}

/* This is the declaration that PTPOOL_ALLOC_SIZE gives. */
static noinline __alloc_size(1) void *alloc_with_size(size_t size)
{
	return ptpool_alloc(pool, size, GFP_KERNEL);
}

static void try_memset_with_alloc_size(u8 *unused)
{
	overflow(alloc_with_size(BLOCK_BYTES));
}

static const struct {
	const char *name;
	void (*try)(u8 *block);
} habits[] = {
	{ "kfree", try_kfree },
	{ "kvfree", try_kvfree },
	{ "kvrealloc", try_kvrealloc },
	{ "kfree_rcu", try_kfree_rcu },
	{ "virt_to_page", try_virt_to_page },
	{ "sg_init_one", try_sg_init_one },
	{ "dma_map_single", try_dma_map_single },
	{ "zero_copy", try_zero_copy },
	{ "zero_copy_with_sg", try_zero_copy_with_sg },
	{ "copy_to_user", try_copy_to_user },
	{ "memset", try_memset },
	{ "memset_with_alloc_size", try_memset_with_alloc_size },
};

static int try_on_a_block(void (*try)(u8 *block))
{
	u8 *neighbour = ptpool_alloc(pool, BLOCK_BYTES, atomic ? GFP_ATOMIC : GFP_KERNEL);
	u8 *block = ptpool_alloc_aligned(pool, BLOCK_BYTES, aligned ? PAGE_SIZE : 16, GFP_KERNEL);
	struct page *page;

	if (!neighbour || !block)
		return -ENOMEM;
	page = page_of(block);
	try(block);
	/* A read could succeed through a stale TLB entry, so ask the page tables. */
	pr_info("the block's neighbour is %s, and its own page is %s\n",
		page_of(neighbour) ? "still mapped" : "unmapped",
		page_count(page) ? "still allocated" : "free");
	return 0;
}

static int __init habits_init(void)
{
	int err = -EINVAL;

	pool = ptpool_create(&(struct ptpool_config){ .name = "habits", .arenas = 1 });
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	for (size_t i = 0; i < ARRAY_SIZE(habits); i++)
		if (!strcmp(habit, habits[i].name))
			err = try_on_a_block(habits[i].try);
	if (err)
		ptpool_destroy(pool);
	return err;
}
module_init(habits_init);

static void __exit habits_exit(void)
{
	ptpool_reset(pool);
	ptpool_destroy(pool);
}
module_exit(habits_exit);

MODULE_DESCRIPTION("What kmalloc's habits do to a ptpool block");
MODULE_LICENSE("GPL");
