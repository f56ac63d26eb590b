/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_STRINGHASH_H
#define SIMULATOR_LINUX_STRINGHASH_H

static inline unsigned int full_name_hash(const void *salt, const char *name, unsigned int length)
{
	unsigned int hash = 0;

	while (length--)
		hash = hash * 31 + (unsigned char)*name++;
	return hash;
}

#endif
