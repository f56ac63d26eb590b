/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMULATOR_LINUX_NOSPEC_H
#define SIMULATOR_LINUX_NOSPEC_H

#define barrier_nospec() ((void)0)
#define array_index_nospec(index, size) (index)

#endif
