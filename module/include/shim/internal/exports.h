/* SPDX-License-Identifier: GPL-2.0 */
/* What ptpool.ko exports for the shim. Nothing here is for direct use. */
#ifndef PTPOOL_SHIM_INTERNAL_EXPORTS_H
#define PTPOOL_SHIM_INTERNAL_EXPORTS_H

/* The flags that PTPOOL_SHIM_GFP may name in a file without kernel headers. */
/* clang-format off */
#define PTPOOL_SHIM_FLAGS(each)    \
	each(GFP_ATOMIC)           \
	each(GFP_KERNEL)           \
	each(GFP_KERNEL_ACCOUNT)   \
	each(GFP_NOFS)             \
	each(GFP_NOIO)             \
	each(GFP_NOWAIT)           \
	each(GFP_USER)             \
	each(__GFP_ACCOUNT)        \
	each(__GFP_DIRECT_RECLAIM) \
	each(__GFP_FS)             \
	each(__GFP_HIGH)           \
	each(__GFP_IO)             \
	each(__GFP_KSWAPD_RECLAIM) \
	each(__GFP_MEMALLOC)       \
	each(__GFP_NOFAIL)         \
	each(__GFP_NOMEMALLOC)     \
	each(__GFP_NORETRY)        \
	each(__GFP_NOWARN)         \
	each(__GFP_RECLAIM)        \
	each(__GFP_RETRY_MAYFAIL)  \
	each(__GFP_ZERO)
/* clang-format on */

#define PTPOOL_SHIM_FLAG_FIELD(flag) unsigned int of_##flag;

struct ptpool_shim_constants {
	__SIZE_TYPE__ page_size;

	PTPOOL_SHIM_FLAGS(PTPOOL_SHIM_FLAG_FIELD)
};

extern const struct ptpool_shim_constants ptpool_shim_constants;

void ptpool_shim_assert_failed(const char *file, int line, const char *condition);
int *ptpool_shim_errno(void);
void ptpool_shim_log(const char *text, __SIZE_TYPE__ length);

__printf(1, 0) int ptpool_shim_vprintf(const char *format, __builtin_va_list args);
__printf(2, 3) int ptpool_shim_sprintf(char *text, const char *format, ...);
__printf(2, 0) int ptpool_shim_vsprintf(char *text, const char *format, __builtin_va_list args);
__printf(3, 4) int ptpool_shim_snprintf(char *text, __SIZE_TYPE__ size, const char *format, ...);
__printf(3, 0) int ptpool_shim_vsnprintf(char *text, __SIZE_TYPE__ size, const char *format,
					 __builtin_va_list args);
__scanf(2, 3) int ptpool_shim_sscanf(const char *text, const char *format, ...);
__scanf(2, 0) int ptpool_shim_vsscanf(const char *text, const char *format, __builtin_va_list args);

int ptpool_shim_strcasecmp(const char *a, const char *b);
int ptpool_shim_strncasecmp(const char *a, const char *b, __SIZE_TYPE__ size);
char *ptpool_shim_strerror(int error);
char *ptpool_shim_strncat(char *to, const char *from, __SIZE_TYPE__ size);
char *ptpool_shim_strncpy(char *to, const char *from, __SIZE_TYPE__ size);
char *ptpool_shim_strrchr(const char *text, int c);
unsigned long long ptpool_shim_strto(const char *text, char **end, int base, unsigned long long max,
				     _Bool is_signed);

#endif
