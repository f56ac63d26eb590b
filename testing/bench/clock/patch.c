// SPDX-License-Identifier: GPL-2.0
/* What a kernel does to its own text as it boots on bare metal, with mitigations=off. */
#include <linux/ftrace.h>
#include <linux/jump_label.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <asm/alternative.h>
#include <asm/cpufeatures.h>
#include <asm/cpuid/api.h>
#include <asm/nops.h>

#include "machine.h"

enum {
	CALL = 0xe8,
	JMP = 0xe9,
	JMP8 = 0xeb,
	CLI = 0xfa,
	STI = 0xfb
};

/* The compiler must not turn this into memcpy(), which is among what is patched. */
static void write_code(u8 *to, const u8 *from, int bytes)
{
	for (int i = 0; i < bytes; i++)
		WRITE_ONCE(to[i], from[i]);
}

static void write_nops(u8 *to, int bytes)
{
	static const u8 nops[][8] = { { BYTES_NOP1 }, { BYTES_NOP2 }, { BYTES_NOP3 },
				      { BYTES_NOP4 }, { BYTES_NOP5 }, { BYTES_NOP6 },
				      { BYTES_NOP7 }, { BYTES_NOP8 } };

	for (; bytes > 0; to += 8, bytes -= 8)
		write_code(to, nops[min(bytes, 8) - 1], min(bytes, 8));
}

static u8 *target_of(u8 *branch)
{
	return branch + 5 + *(s32 *)(branch + 1);
}

static void set_target(u8 *branch, const void *target)
{
	*(s32 *)(branch + 1) = (u8 *)target - (branch + 5);
}

static bool has_feature(unsigned int feature)
{
	u32 a = 7, b, c = 0, d, fsrm, erms;

	native_cpuid(&a, &b, &c, &d);
	erms = b & BIT(9);
	fsrm = d & BIT(4);
	switch (feature) {
	case X86_FEATURE_ERMS:
		return erms;
	case X86_FEATURE_FSRM:
		return fsrm;
	case X86_FEATURE_FSRS: /* on AMD, Linux infers it */
		a = 0;
		native_cpuid(&a, &b, &c, &d);
		if (!__builtin_memcmp(&b, "Auth", 4))
			return fsrm;
		a = 7;
		c = 1;
		native_cpuid(&a, &b, &c, &d);
		return a & BIT(11);
	}
	return feature == X86_FEATURE_ALWAYS || feature == X86_FEATURE_REP_GOOD ||
	       feature == X86_FEATURE_POPCNT || feature == X86_FEATURE_CX16 ||
	       feature == X86_FEATURE_3DNOWPREFETCH;
}

static void apply_alternative(struct alt_instr *alt)
{
	u8 *site = offset_to_ptr(&alt->instr_offset), *code = offset_to_ptr(&alt->repl_offset);
	int bytes = alt->replacementlen;

	/* A paravirt call either has an inline form too, or goes through pv_ops in pgtable.c. */
	if (alt->flags & ALT_FLAG_DIRECT_CALL ||
	    has_feature(alt->cpuid) == !!(alt->flags & ALT_FLAG_NOT))
		return;
	/* Only a branch at the end is relocated. memmove() has another, and works without. */
	for (int i = 0; i + 6 < bytes; i++)
		if (code[i] == 0x0f && code[i + 1] >> 4 == 8)
			return;
	/* A process may not switch interrupts. */
	if (bytes == 1 && (*code == CLI || *code == STI))
		bytes = 0;
	write_code(site, code, bytes);
	if (bytes >= 5 && (code[bytes - 5] == CALL || code[bytes - 5] == JMP))
		set_target(site + bytes - 5, target_of(code + bytes - 5));
	write_nops(site + bytes, alt->instrlen - bytes);
}

/* Until objtool has seen an object, all its static branches are jumps. */
static void apply_jump(struct jump_entry *entry)
{
	u8 *site = (u8 *)jump_entry_code(entry), *target = (u8 *)jump_entry_target(entry);
	int bytes = *site == JMP8 || *site == 0x66 ? 2 : 5;

	if (!!atomic_read(&jump_entry_key(entry)->enabled) == jump_entry_is_branch(entry)) {
		write_nops(site, bytes);
	} else if (bytes == 2) {
		write_code(site, (u8[]){ JMP8, target - (site + 2) }, 2);
	} else {
		*site = JMP;
		set_target(site, target);
	}
}

static void set_key(struct static_key *key, bool on)
{
	atomic_set(&key->enabled, on);
	for (struct jump_entry *entry = clock_jumps_start; entry < clock_jumps_end; entry++)
		if (jump_entry_key(entry) == key)
			apply_jump(entry);
}

void static_key_enable(struct static_key *key)
{
	set_key(key, true);
}

void static_key_disable(struct static_key *key)
{
	set_key(key, false);
}

/* Replace each call or jump to @function with the five bytes of @code. */
static void replace_branches(u8 opcode, const void *function, const u8 *code)
{
	for (u8 *at = clock_text_start; at + 5 <= clock_code_end; at++)
		if (*at == opcode && target_of(at) == function)
			write_code(at, code, 5);
}

void patch_text(void)
{
	static const u8 nop[] = { BYTES_NOP5 };
	static const u8 ret[] = { 0xc3, 0xcc, 0xcc, 0xcc, 0xcc };
	static const u8 return_zero[] = { 0x2e, 0x2e, 0x2e, 0x31, 0xc0 }; /* xor %eax, %eax */
	static const u8 store_zero[] = { 0x3e, 0x3e, 0xc6, 0x07, 0x00 }; /* movb $0, (%rdi) */

	for (struct alt_instr *alt = clock_alternatives_start; alt < clock_alternatives_end; alt++)
		apply_alternative(alt);
	replace_branches(CALL, __fentry__, nop);
	replace_branches(JMP, __x86_return_thunk, ret);
	replace_branches(CALL, __SCT__cond_resched, return_zero);
	replace_branches(CALL, __SCT__might_resched, return_zero);
	replace_branches(CALL, __SCT__queued_spin_unlock, store_zero);
	for (struct jump_entry *entry = clock_jumps_start; entry < clock_jumps_end; entry++)
		apply_jump(entry);
}
