// SPDX-License-Identifier: GPL-2.0
/* seq_file, for a reader that takes a whole file at once. */
#include <linux/seq_file.h>
#include <stdarg.h>
#include <stdlib.h>

#define CPU_LIST_FORMAT "%*pbl"

void *__seq_open_private(struct file *file, const struct seq_operations *operations, size_t size)
{
	struct seq_file *m = calloc(1, sizeof(*m) + size);

	if (!m)
		return NULL;
	m->operations = operations;
	m->private = m + 1;
	file->private_data = m;
	return m->private;
}

int single_open(struct file *file, int (*show)(struct seq_file *m, void *record), void *data)
{
	struct seq_file *m;

	if (!__seq_open_private(file, NULL, 0))
		return -ENOMEM;
	m = file->private_data;
	m->show = show;
	m->private = data;
	return 0;
}

int seq_release_private(struct inode *inode, struct file *file)
{
	free(file->private_data);
	return 0;
}

static int show_records(struct seq_file *m)
{
	const struct seq_operations *operations = m->operations;
	loff_t position = 0;
	void *record = operations->start(m, &position);
	int result = 0;

	while (!IS_ERR_OR_NULL(record) && (result = operations->show(m, record)) >= 0)
		record = operations->next(m, record, &position);
	operations->stop(m, record);
	return PTR_ERR_OR_ZERO(record) ?: min(result, 0);
}

int seq_write_all(struct seq_file *m, int fd)
{
	int err;

	m->out = fdopen(dup(fd), "w");
	if (!m->out)
		return -errno;
	err = m->show ? m->show(m, NULL) : show_records(m);
	if (ferror(m->out))
		err = -ENOMEM;
	return fclose(m->out) ? -errno : err;
}

/* The C library has no format for a list of CPUs, so cpumask_pr_args() gives it a string. */
void seq_printf(struct seq_file *m, const char *format, ...)
{
	const char *list = strstr(format, CPU_LIST_FORMAT);
	char plain[256];
	va_list args;

	if (list)
		snprintf(plain, sizeof(plain), "%.*s%%*s%s", (int)(list - format), format,
			 list + strlen(CPU_LIST_FORMAT));
	va_start(args, format);
	vfprintf(m->out, list ? plain : format, args);
	va_end(args);
}

const char *seq_cpu_list(const struct cpumask *mask)
{
	static char text[NR_CPUS * sizeof("8191")];
	size_t length = 0;

	text[0] = '\0';
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		unsigned int first = cpu;

		if (!cpumask_test_cpu(cpu, mask))
			continue;
		while (cpu + 1 < nr_cpu_ids && cpumask_test_cpu(cpu + 1, mask))
			cpu++;
		length += sprintf(text + length, length ? ",%u" : "%u", first);
		if (cpu > first)
			length += sprintf(text + length, "-%u", cpu);
	}
	return text;
}

struct list_head *seq_list_next(void *record, struct list_head *head, loff_t *position)
{
	struct list_head *next = ((struct list_head *)record)->next;

	++*position;
	return next == head ? NULL : next;
}

struct list_head *seq_list_start(struct list_head *head, loff_t position)
{
	struct list_head *link = head;

	for (loff_t at = -1; link && at < position;)
		link = seq_list_next(link, head, &at);
	return link;
}
