// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "commands.h"
#include "options.h"
#include "views/top.h"

#define CLEAR_SCREEN "\033[H\033[J"
#define MIN_INTERVAL 0.1

struct top_options {
	double interval;
	uint64_t count;
	bool json;
};

enum {
	OPT_INTERVAL = 'd',
	OPT_COUNT = 'n',
	OPT_JSON = 0x100,
};

static const struct argp_option top_options[] = {
	{ "interval", OPT_INTERVAL, "SECONDS", 0, "The time between updates (default 1)" },
	{ "count", OPT_COUNT, "N", 0, "Stop after N updates" },
	{ "json", OPT_JSON, NULL, 0, "Print one JSON object a line for each update" },
	{}
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct top_options *options = state->input;

	switch (key) {
	case OPT_INTERVAL:
		options->interval = option_seconds(state, "--interval", arg);
		if (options->interval < MIN_INTERVAL)
			argp_error(state, "--interval must be 0.1 or more");
		break;
	case OPT_COUNT:
		options->count = option_number(state, "--count", arg, 1, UINT32_MAX);
		break;
	case OPT_JSON:
		options->json = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp top_argp = {
	.options = top_options,
	.parser = parse_option,
	.doc = "Watch all pools, the largest first.\vIt reads only their counters. q or Ctrl-C ends it.",
};

static struct termios usual_terminal;

static void restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSANOW, &usual_terminal);
}

/* Returns whether keys now arrive one by one. */
static bool take_keyboard(void)
{
	struct termios keys;

	if (tcgetpgrp(STDIN_FILENO) != getpgrp() || tcgetattr(STDIN_FILENO, &usual_terminal))
		return false;
	keys = usual_terminal;
	keys.c_lflag &= ~(ICANON | ECHO);
	atexit(restore_terminal);
	return !tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

/* They end the loop and not the process, so that the terminal is restored. */
static int take_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGQUIT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Returns false if a signal or the key q came first. */
static bool wait_for(double seconds, int signals, bool keyboard)
{
	gint64 left, end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
	struct pollfd sources[] = { { signals, POLLIN }, { keyboard ? STDIN_FILENO : -1, POLLIN } };
	char key;

	while ((left = end - g_get_monotonic_time()) > 0) {
		if (poll(sources, G_N_ELEMENTS(sources), (int)MIN(left / 1000 + 1, INT_MAX)) <= 0)
			continue;
		if (sources[0].revents || read(STDIN_FILENO, &key, 1) != 1 ||
		    g_ascii_tolower(key) == 'q')
			return false;
	}
	return true;
}

static void show(const struct top *top, const struct top_options *options, bool full_screen)
{
	struct winsize window = {};

	if (options->json) {
		json_print(top_json(top), stdout);
	} else if (full_screen) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
		fputs(CLEAR_SCREEN, stdout);
		top_print(top, window.ws_row, stdout);
	} else {
		top_print(top, 0, stdout);
		putchar('\n');
	}
	output_flush(stdout, "the output");
}

int cmd_top(int argc, char **argv)
{
	struct top_options options = { .interval = 1 };
	bool full_screen, keyboard;
	struct top top = {};
	int signals;

	options_parse(&top_argp, argc, argv, &options);
	full_screen = !options.json && isatty(STDOUT_FILENO) && g_strcmp0(getenv("TERM"), "dumb");
	signals = take_signals();
	keyboard = full_screen && take_keyboard();

	for (uint64_t shown = 1;; shown++) {
		top_sample(&top);
		show(&top, &options, full_screen);
		if (shown == options.count || !wait_for(options.interval, signals, keyboard))
			break;
	}
	top_free(&top);
	return EXIT_SUCCESS;
}
