// SPDX-License-Identifier: GPL-2.0
/* What the kernel's side needs of the process around it. */
#include <asm/prctl.h>
#include <emmintrin.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"

/* Kernel code keeps its stack aligned to 8 bytes only. */
#define FROM_KERNEL __attribute__((force_align_arg_pointer))

/* From kernel.ld. */
extern char clock_text_start[], clock_text_end[];

/* From the linker. */
extern char __executable_start[], __data_start[], _end[];

static cpu_set_t allowed_cpus;

FROM_KERNEL void host_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("clock: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	_exit(EXIT_FAILURE);
}

FROM_KERNEL void host_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
}

FROM_KERNEL int host_vformat(char *buffer, unsigned long bytes, const char *format, va_list args)
{
	return vsnprintf(buffer, bytes, format, args);
}

static void set_page_size(void *memory, unsigned long bytes, bool huge)
{
	if (madvise(memory, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE))
		host_die("this machine's kernel needs transparent huge pages: %m");
}

/* Zeroed memory, at @address unless that is 0. */
FROM_KERNEL void *host_map(unsigned long address, unsigned long bytes, bool huge)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
		    (address ? MAP_FIXED_NOREPLACE : 0);
	void *memory = mmap((void *)address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);

	if (memory == MAP_FAILED)
		host_die("cannot map %lu MiB: %m", bytes >> 20);
	set_page_size(memory, bytes, huge);
	return memory;
}

/* Drop the pages of a range, so that it gets pages of another size. */
FROM_KERNEL void host_discard(void *memory, unsigned long bytes, bool huge)
{
	if (madvise(memory, bytes, MADV_DONTNEED))
		host_die("cannot discard memory: %m");
	set_page_size(memory, bytes, huge);
}

/* Leaves the copy out of the processor's caches. */
FROM_KERNEL void host_copy_uncached(void *to, const void *from, unsigned long bytes)
{
	for (unsigned long i = 0; i < bytes; i += sizeof(__m128i))
		_mm_stream_si128(to + i, _mm_load_si128(from + i));
	_mm_sfence();
}

/* Bind this thread to the @cpu-th processor that the process may use. */
FROM_KERNEL void host_bind_thread(int cpu)
{
	cpu_set_t one = {};

	for (int i = 0; i < CPU_SETSIZE; i++)
		if (CPU_ISSET(i, &allowed_cpus) && !cpu--)
			CPU_SET(i, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		host_die("a handover needs two processors");
}

FROM_KERNEL void host_set_gs(unsigned long base)
{
	if (syscall(SYS_arch_prctl, ARCH_SET_GS, base))
		host_die("cannot set GS: %m");
}

FROM_KERNEL void host_start_thread(void *(*function)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, NULL))
		host_die("cannot start a thread");
}

/* The thread's CPU time, which stands still while the host runs something else. */
FROM_KERNEL unsigned long host_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000UL + now.tv_nsec;
}

/* A WARN() or a BUG() is an invalid instruction. */
static void report_crash(int signal, siginfo_t *info, void *context)
{
	const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
	/* After a call through a null pointer, the stack says where that was. */
	greg_t address = registers[REG_RIP] ?: *(const greg_t *)registers[REG_RSP];

	host_die("%s at %#llx; addr2line -fe names the function", strsignal(signal), address);
}

/* A cold pass must not pay for the first touch of the program's own pages. */
static void fault_in(char *start, char *end, int advice)
{
	start -= (unsigned long)start % getpagesize();
	if (madvise(start, end - start, advice))
		host_die("cannot fault the program in: %m");
}

void host_init(void)
{
	const struct sigaction crash = { .sa_sigaction = report_crash, .sa_flags = SA_SIGINFO };

	sigaction(SIGILL, &crash, NULL);
	sigaction(SIGSEGV, &crash, NULL);
	if (sched_getaffinity(0, sizeof(allowed_cpus), &allowed_cpus))
		host_die("cannot list the processors: %m");
	if (mprotect(clock_text_start, clock_text_end - clock_text_start,
		     PROT_READ | PROT_WRITE | PROT_EXEC))
		host_die("cannot patch the kernel's text: %m");
	fault_in(__executable_start, _end, MADV_POPULATE_READ);
	fault_in(__data_start, _end, MADV_POPULATE_WRITE);
}
