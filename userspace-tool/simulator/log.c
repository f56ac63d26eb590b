// SPDX-License-Identifier: GPL-2.0
/* The kernel's log. */
#include <stdarg.h>
#include <stdlib.h>

#include "internal.h"

static DEFINE_SPINLOCK(log_lock);
static char text[SZ_1M];
static size_t length;

static void append(const char *format, va_list args)
{
	char plain[512], line[1024], *symbol;
	unsigned long flags;

	/* There are no symbols here, so %pS prints as %p. */
	strscpy(plain, format, sizeof(plain));
	while ((symbol = strstr(plain, "%pS")))
		memmove(symbol + 2, symbol + 3, strlen(symbol + 2));
	vsnprintf(line, sizeof(line), plain, args);

	spin_lock_irqsave(&log_lock, flags);
	length += scnprintf(text + length, sizeof(text) - length, "%s", line);
	if (!sim_config.quiet)
		fputs(line, stderr);
	spin_unlock_irqrestore(&log_lock, flags);
}

void sim_printk(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(format, args);
	va_end(args);
}

void sim_warn(const char *file, int line, const char *format, ...)
{
	va_list args;

	sim_count(warnings, 1);
	sim_printk("WARNING at %s:%d: ", file, line);
	va_start(args, format);
	append(format, args);
	va_end(args);
}

const char *sim_log(void)
{
	return text;
}

void sim_clear_log(void)
{
	length = 0;
	text[0] = '\0';
}

bool __ratelimit(struct ratelimit_state *state)
{
	unsigned long flags;
	bool allowed;

	spin_lock_irqsave(&log_lock, flags);
	if (!state->printed || time_after(jiffies, state->begin + state->interval)) {
		state->begin = jiffies;
		state->printed = 0;
	}
	allowed = state->printed < state->burst;
	state->printed += allowed;
	spin_unlock_irqrestore(&log_lock, flags);
	return allowed;
}
