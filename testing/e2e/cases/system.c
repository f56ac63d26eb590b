// SPDX-License-Identifier: GPL-2.0
/* Files, text and processes, for the cases. */
#include "cases.h"

#include <regex.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

char *text(const char *format, ...)
{
	va_list args;
	char *string;

	va_start(args, format);
	CHECK(vasprintf(&string, format, args) >= 0);
	va_end(args);
	return string;
}

char *read_rest(int fd)
{
	char *content = NULL, piece[4096];
	size_t size;
	FILE *stream = open_memstream(&content, &size);
	ssize_t got;

	CHECK(stream);
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		fwrite(piece, 1, got, stream);
	CHECK(got == 0);
	CHECK(fclose(stream) == 0);
	return content;
}

char *read_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	char *content;

	if (fd < 0)
		FAIL("%s: %m", path);
	content = read_rest(fd);
	close(fd);
	return content;
}

/* Returns 0 or the errno of the write. */
int write_file(const char *path, const char *content)
{
	int fd = open(path, O_WRONLY | O_TRUNC);
	int err;

	if (fd < 0)
		FAIL("%s: %m", path);
	err = write(fd, content, strlen(content)) < 0 ? errno : 0;
	close(fd);
	return err;
}

char *next_line(char **rest)
{
	if (!**rest)
		return NULL;
	if (!strchr(*rest, '\n'))
		FAIL("the last line has no end: %s", *rest);
	return strsep(rest, "\n");
}

/* Whether an extended regular expression matches the whole string. */
bool matches(const char *string, const char *pattern)
{
	/* Compiling takes long under emulation. */
	static struct {
		const char *pattern;
		regex_t regex;
	} compiled[32];
	size_t i = 0;

	while (compiled[i].pattern && strcmp(compiled[i].pattern, pattern))
		CHECK(++i < ARRAY_SIZE(compiled));
	if (!compiled[i].pattern) {
		compiled[i].pattern = pattern;
		CHECK(!regcomp(&compiled[i].regex, text("^(%s)$", pattern),
			       REG_EXTENDED | REG_NOSUB));
	}
	return !regexec(&compiled[i].regex, string, 0, NULL, 0);
}

/* The key starts a line or follows a space, and includes its separator. */
uint64_t number_after(const char *string, const char *key)
{
	for (const char *at = string; (at = strstr(at, key)); at++)
		if (at == string || at[-1] == '\n' || at[-1] == ' ')
			return strtoull(at + strlen(key), NULL, 0);
	FAIL("no '%s' in:\n%s", key, string);
}

/* An address, in hex or decimal, hashed or not, has more digits than any size or count here. */
void check_no_address(const char *string)
{
	for (const char *at = string; *at; at++)
		if (strspn(at, "0123456789abcdefABCDEF") >= 12)
			FAIL("this looks like an address: %.40s", at);
}

void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set) == 0);
}

int cpu_count(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

/* Returns that many zeroed bytes, a page at most, with a page that faults after them. */
void *before_hole(size_t size)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(pages != MAP_FAILED);
	CHECK(mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
	return pages + page - size;
}

/* Forks a child that cannot outlive its parent. */
pid_t spawn(void)
{
	pid_t child = fork();

	CHECK(child >= 0);
	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

void reap(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child);
	EQUAL(status, 0);
}

void kill_and_reap(pid_t child)
{
	int status;

	CHECK(kill(child, SIGKILL) == 0);
	CHECK(waitpid(child, &status, 0) == child);
	CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}
