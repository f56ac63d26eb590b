// SPDX-License-Identifier: GPL-2.0
/* The four levels of page tables that vmalloc fills. */
#include <linux/mm.h>
#include <linux/pgtable.h>

#include "machine.h"

unsigned int pgdir_shift = 39, ptrs_per_p4d = 1;
phys_addr_t physical_mask = GENMASK_ULL(51, 0);
pteval_t __default_kernel_pte_mask = ~0UL, __supported_pte_mask = ~0UL;

static pgd_t top_table[PTRS_PER_PGD] __aligned(PAGE_SIZE);
struct mm_struct init_mm = { .pgd = top_table };

static void flush_nothing(void)
{
}

struct paravirt_patch_template pv_ops = {
	.mmu.set_pte = native_set_pte,
	.mmu.set_pmd = native_set_pmd,
	.mmu.lazy_mode_flush = flush_nothing,
};

/* An entry that points to a table looks the same on every level. */
static int add_table(unsigned long *entry)
{
	unsigned long table = get_zeroed_page(GFP_KERNEL);

	if (!table)
		return -ENOMEM;
	if (cmpxchg(entry, 0, __pa(table) | _KERNPG_TABLE_NOENC))
		free_page(table);
	return 0;
}

int __pud_alloc(struct mm_struct *mm, p4d_t *p4d, unsigned long address)
{
	return add_table(&p4d->p4d);
}

int __pmd_alloc(struct mm_struct *mm, pud_t *pud, unsigned long address)
{
	return add_table(&pud->pud);
}

int __pte_alloc_kernel(pmd_t *pmd)
{
	return add_table(&pmd->pmd);
}

int pmd_free_pte_page(pmd_t *pmd, unsigned long address)
{
	free_page(pmd_page_vaddr(*pmd));
	native_pmd_clear(pmd);
	return 1;
}

int pmd_set_huge(pmd_t *pmd, phys_addr_t address, pgprot_t prot)
{
	native_set_pmd(pmd, native_make_pmd(address | pgprot_val(prot) | _PAGE_PSE));
	return 1;
}

int pmd_clear_huge(pmd_t *pmd)
{
	if (!pmd_leaf(*pmd))
		return 0;
	native_pmd_clear(pmd);
	return 1;
}
