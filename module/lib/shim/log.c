// SPDX-License-Identifier: GPL-2.0
/* The kernel's log, which stands in for stdout and stderr. */
#include "text.h"

/* Text may contain any byte, but a NUL would end the message and KERN_SOH would set its level. */
static bool is_loggable(char c)
{
	return c && c != KERN_SOH_ASCII;
}

/* As on a terminal, a line goes on until its newline, however many calls write it. */
void ptpool_shim_log(const char *text, size_t length)
{
	while (length) {
		size_t piece = 0;

		while (piece < min_t(size_t, length, SHIM_LOG_PIECE) && is_loggable(text[piece]))
			piece++;
		if (piece)
			pr_cont("%.*s", (int)piece, text);
		else
			piece = 1;
		text += piece;
		length -= piece;
	}
}
EXPORT_SYMBOL_GPL(ptpool_shim_log);
