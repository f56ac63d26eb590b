/* SPDX-License-Identifier: GPL-2.0 */
/* What shim_calls.c offers, in the kernel and in userspace. It must include nothing. */
#ifndef PTPOOL_KUNIT_SHIM_CALLS_H
#define PTPOOL_KUNIT_SHIM_CALLS_H

#define SHIM_CALLS_SEED 1

/* The native tests check these against glibc, and print the right ones if they differ. */
static const unsigned int shim_glibc_digests[] = {
	0xf1e30746, /* isalnum */
	0x0d31eb43, /* isalpha */
	0xcf0a6dca, /* isascii */
	0x0b3e8178, /* isblank */
	0xad852ee9, /* iscntrl */
	0xceb711e6, /* isdigit */
	0x46f0b244, /* isgraph */
	0x35197572, /* islower */
	0xce4e7483, /* isprint */
	0xa7f4361b, /* ispunct */
	0x3eee703b, /* isspace */
	0x0bab7868, /* isupper */
	0x5456f763, /* isxdigit */
	0xf6de1774, /* tolower */
	0xffee0acd, /* toupper */
	0xc7ec1f3a, /* memchr */
	0x2fe3ac53, /* memcmp */
	0x02920b22, /* strcasecmp */
	0xcce8b1ca, /* strchr */
	0xc1f4e460, /* strcmp */
	0xfdd20cd4, /* strcspn */
	0x9dd6e105, /* strlen */
	0x001c55f9, /* strncasecmp */
	0x2fe3ac53, /* strncmp */
	0xff23eb84, /* strnlen */
	0x17ae8409, /* strpbrk */
	0x9b0e4e83, /* strrchr */
	0xee0d1b4c, /* strspn */
	0x54127463, /* strstr */
	0x5af255e1, /* memcpy */
	0x952f98af, /* memmove */
	0xbc6d2d9f, /* memset */
	0x288f6331, /* strcat */
	0xa9395e10, /* strcpy */
	0xe5450688, /* strncat */
	0x5af255e1, /* strncpy */
	0xfbd08c87, /* strsep */
	0x28d30c25, /* strdup */
	0x5a47484f, /* strndup */
	0x62c261cc, /* strerror */
	0x3df34e9a, /* qsort */
	0x60cc9825, /* bsearch */
	0x685e149d, /* abs */
	0x2007c3c3, /* snprintf */
	0xef544084, /* sprintf */
	0x684aeb66, /* sscanf */
	0x99304021, /* strtoll */
	0x99304021, /* strtoull */
};

#define SHIM_CALLS (sizeof(shim_glibc_digests) / sizeof(*shim_glibc_digests))

struct shim_digest {
	const char *name;
	unsigned int value;
};

void shim_calls_run(struct shim_digest digests[SHIM_CALLS]);

#endif
