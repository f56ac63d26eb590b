/* SPDX-License-Identifier: GPL-2.0 */
/* <linux/tracepoint.h> has defined the events already. */
