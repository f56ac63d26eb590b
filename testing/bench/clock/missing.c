// SPDX-License-Identifier: GPL-2.0
/*
 * The rest of the kernel, as far as the allocators and the module refer to it.
 *
 * When the link fails with "undefined reference", or a run stops with "NAME() was called", add the
 * name to one of the lists below, or write the function here. If it lives in a file of Linux that
 * needs little else, such as lib/sort.c, add that file to Kbuild instead.
 */
#include <linux/mm.h>
#include <linux/once.h>
#include <linux/random.h>
#include <linux/sched/isolation.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <asm/archrandom.h>

#include "iface/debugfs.h"
#include "machine.h"
#include "pool/registry.h"

#define DEFINE_SYMBOLS(section, body, names)                               \
	asm(".pushsection " section "\n.irp name, " names "\n.balign 16\n" \
	    ".globl \\name\n\\name: " body "\n.endr\n.popsection")

/* Functions that return 0, false or NULL. */
#define DOES_NOTHING(...) DEFINE_SYMBOLS(".text", "xor %eax, %eax; ret", #__VA_ARGS__)
/* Functions that no load should reach. A call stops the run. */
#define NEVER_CALLED(...)                                                                      \
	DEFINE_SYMBOLS(".text", "mov $1f, %edi; jmp clock_stop_at_call; 1: .asciz \"\\name\"", \
		       #__VA_ARGS__)
/* Variables of up to 1 KiB, such as static keys that are off. */
#define ALL_ZEROS(...) DEFINE_SYMBOLS(".bss", ".zero 1024", #__VA_ARGS__)

/* Parts of a kernel that start beside the allocators. */
DOES_NOTHING(hugetlb_bootmem_alloc, hugetlb_cma_reserve, kfence_alloc_pool_and_metadata,
	     stack_depot_early_init, hash_pointers_finalize, pgtable_cache_init, page_ext_init,
	     init_espfix_bsp, pti_init, mm_cache_init, execmem_init, zswap_lruvec_state_init,
	     lru_gen_init_lruvec, lru_gen_init_pgdat, khugepaged_min_free_kbytes_update,
	     cpuset_init_current_mems_allowed, __printk_deferred_enter, __printk_deferred_exit,
	     __do_once_done);

/* Hardware and events that this machine lacks. */
DOES_NOTHING(accept_memory, range_contains_unaccepted_memory, __node_distance, __cpuhp_setup_state,
	     register_node_notifier, register_oom_notifier, shrinker_register, cpus_read_lock,
	     cpus_read_unlock, pud_clear_huge, p4d_clear_huge, flush_tlb_kernel_range,
	     flush_tlb_all, arch_sync_kernel_mappings);

/* No cgroup is charged, nobody sleeps, and no grace period is waited for. */
DOES_NOTHING(mem_cgroup_kmem_disabled, split_page_memcg, __init_waitqueue_head, __wake_up,
	     timer_init_key, get_state_synchronize_rcu, cond_synchronize_rcu, synchronize_rcu,
	     free_percpu, __SCT__cond_resched, __SCT__might_resched);

/* The module's interfaces to userspace are not linked. */
DOES_NOTHING(ptpool_device_init, ptpool_device_exit, ptpool_debugfs_exit, ptpool_shim_errno_exit);

/* There is one pool, so any hash of its name will do. */
DOES_NOTHING(full_name_hash);

ALL_ZEROS(jiffies, phys_base, sme_me_mask, _totalram_pages, tracepoint_srcu,
	  __tracepoint_sched_set_state_tp);

/* Failures. */
NEVER_CALLED(BUG_func, __SCT__WARN_trap, __fortify_panic, __ubsan_handle_out_of_bounds,
	     __ubsan_handle_shift_out_of_bounds, strreplace);

/* Sleeping. */
NEVER_CALLED(__SCT__preempt_schedule, __SCT__preempt_schedule_notrace, delayed_work_timer_fn,
	     finish_wait, init_wait_entry, prepare_to_wait_event, io_schedule_timeout,
	     schedule_timeout);

/* The end of a pool or of the module. */
NEVER_CALLED(__cpuhp_remove_state, __devm_add_action, cancel_delayed_work_sync, cancel_work_sync,
	     destroy_workqueue, rcu_barrier, unregister_oom_notifier, shrinker_free);

/* Pools that are charged to a cgroup, or that track their blocks. */
NEVER_CALLED(get_mem_cgroup_from_mm, __list_lru_init, list_lru_add_obj, list_lru_del_obj,
	     list_lru_destroy, stack_depot_fetch, stack_depot_init, stack_depot_save,
	     stack_trace_save);

/* Tracing. */
NEVER_CALLED(__trace_set_current_state, __trace_trigger_soft_disabled, bpf_trace_run1,
	     bpf_trace_run2, bpf_trace_run3, bpf_trace_run4, bpf_trace_run5, perf_trace_buf_alloc,
	     perf_trace_run_bpf_submit, trace_event_buffer_commit, trace_event_buffer_reserve,
	     trace_event_printf, trace_event_raw_init, trace_event_reg, trace_handle_return,
	     trace_raw_output_prep);

/* What the compiler and the locks call. patch.c replaces most of these calls. */
DEFINE_SYMBOLS(".text", "ret", "__x86_return_thunk, __fentry__");
DEFINE_SYMBOLS(".text", "movb $0, (%rdi); ret", "__SCT__queued_spin_unlock");
DEFINE_SYMBOLS(".text", "jmp native_queued_spin_lock_slowpath", "__SCT__queued_spin_lock_slowpath");
asm(".pushsection .text\n"
    ".irp reg, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
    ".globl __x86_indirect_thunk_\\reg\n__x86_indirect_thunk_\\reg: jmp *%\\reg\n"
    ".endr\n.popsection");

void clock_stop_at_call(const char *name)
{
	host_die("%s() was called, and %s has no code for it", name, __FILE__);
}

static void ignore_pool(struct ptpool *pool)
{
}

void ptpool_debugfs_init(void)
{
	static const struct ptpool_observer nobody = { ignore_pool, ignore_pool };

	ptpool_set_observer(&nobody);
}

struct shrinker *shrinker_alloc(unsigned int flags, const char *name, ...)
{
	return kzalloc(sizeof(struct shrinker), GFP_KERNEL);
}

void mutex_init_generic(struct mutex *mutex)
{
	atomic_long_set(&mutex->owner, 0);
}

int mutex_trylock(struct mutex *mutex)
{
	return !atomic_long_cmpxchg(&mutex->owner, 0, 1);
}

void mutex_lock(struct mutex *mutex)
{
	while (!mutex_trylock(mutex))
		cpu_poll();
}

int mutex_lock_killable(struct mutex *mutex)
{
	mutex_lock(mutex);
	return 0;
}

void mutex_unlock(struct mutex *mutex)
{
	atomic_long_xchg(&mutex->owner, 0);
}

void __rcu_read_lock(void)
{
	WRITE_ONCE(current->rcu_read_lock_nesting, current->rcu_read_lock_nesting + 1);
}

void __rcu_read_unlock(void)
{
	WRITE_ONCE(current->rcu_read_lock_nesting, current->rcu_read_lock_nesting - 1);
}

/* No page belongs to a cgroup, which Linux finds out under the RCU read lock. */
void lruvec_stat_mod_folio(struct folio *folio, enum node_stat_item item, int change)
{
	rcu_read_lock();
	rcu_read_unlock();
	mod_node_page_state(folio_pgdat(folio), item, change);
}

bool housekeeping_test_cpu(int cpu, enum hk_type type)
{
	return true;
}

bool __virt_addr_valid(unsigned long address)
{
	return !is_vmalloc_addr((void *)address);
}

bool __do_once_start(bool *done, unsigned long *flags)
{
	return !xchg(done, true);
}

u64 get_random_u64(void)
{
	unsigned long value;

	while (!rdrand_long(&value))
		cpu_relax();
	return value;
}

u32 get_random_u32(void)
{
	return get_random_u64();
}

u32 __get_random_u32_below(u32 bound)
{
	return get_random_u64() % bound;
}

void get_random_bytes(void *buffer, size_t bytes)
{
	for (u8 *byte = buffer; bytes--; byte++)
		*byte = get_random_u64();
}

int snprintf(char *buffer, size_t bytes, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = host_vformat(buffer, bytes, format, args);
	va_end(args);
	return length;
}

int scnprintf(char *buffer, size_t bytes, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	host_vformat(buffer, bytes, format, args);
	va_end(args);
	return strnlen(buffer, bytes);
}

int ___ratelimit(struct ratelimit_state *state, const char *function)
{
	return true;
}

/* Only the boot messages are expected, and no error among them. */
int _printk(const char *format, ...)
{
	if (system_state == SYSTEM_RUNNING || strchr("0123", printk_get_level(format) ?: '6'))
		host_die("the kernel said: %s", printk_skip_level(format));
	return 0;
}
