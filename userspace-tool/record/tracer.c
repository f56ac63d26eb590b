// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU has a buffer of its own, and a block may be freed on one CPU and
 * handed out again on another. The trace clock "counter" numbers the events of
 * all CPUs in one sequence. The buffers are read one after another, so a round
 * may see an event but not yet the one that it depends on; the next round will.
 * Each round therefore passes on only what is no newer than the round before.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include "support/message.h"
#include "tracer.h"

struct tracer {
	struct tracefs_instance *instance;
	struct decoder *decoder;
	GPtrArray *buffers; /* a struct tracefs_cpu, or NULL, for each CPU */
	uint64_t buffer_bytes;
	GArray *held; /* calls that were read but not passed on */
	uint64_t newest;
};

static struct tracer the_tracer;

static void remove_instance(void)
{
	struct tracer *tracer = &the_tracer;

	if (!tracer->instance)
		return;
	/* An instance with open files cannot be removed. */
	g_ptr_array_unref(tracer->buffers);
	if (tracefs_instance_destroy(tracer->instance))
		message("cannot remove the tracefs instance %s: %s",
			tracefs_instance_get_name(tracer->instance), strerror(errno));
	tracefs_instance_free(tracer->instance);
	tracer->instance = NULL;
}

static void create_instance(struct tracer *tracer)
{
	char name[32];

	snprintf(name, sizeof(name), "ptpoolctl-%d", getpid());
	tracer->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)tracefs_cpu_close);
	tracer->instance = tracefs_instance_create(name);
	if (!tracer->instance && (errno == EACCES || errno == EPERM))
		die("no permission to trace; run as root, on a kernel that is not locked down");
	if (!tracer->instance)
		die("cannot create a tracefs instance (%s); the kernel needs CONFIG_EVENT_TRACING",
		    strerror(errno));
	atexit(remove_instance);
}

static void set_up_event(struct tracer *tracer, const struct trace_system *system, enum verb verb,
			 const char *filter)
{
	struct tracefs_instance *instance = tracer->instance;
	const char *name = system->events[verb];
	char *text;

	text = tracefs_event_file_read(instance, system->name, name, "format", NULL);
	if (!text)
		die("the tracepoint %s is missing; the kernel needs CONFIG_EVENT_TRACING", name);
	decoder_add_format(tracer->decoder, verb, text);
	free(text);
	if ((filter &&
	     tracefs_event_file_write(instance, system->name, name, "filter", filter) < 0) ||
	    tracefs_event_file_write(instance, system->name, name, "enable", "1") < 0)
		die("cannot enable the tracepoint %s: %s", name, strerror(errno));
}

static void write_setting(struct tracer *tracer, const char *file, const char *value)
{
	if (tracefs_instance_file_write(tracer->instance, file, value) < 0)
		die("cannot set tracefs's %s to %s: %s", file, value, strerror(errno));
}

struct tracer *tracer_start(const struct trace_system *system, const char *filter,
			    uint64_t buffer_bytes)
{
	struct tracer *tracer = &the_tracer;
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	char text[40];

	create_instance(tracer);
	tracer->buffer_bytes = buffer_bytes;
	tracer->held = g_array_new(FALSE, FALSE, sizeof(struct call));
	tracer->decoder = decoder_new(system, G_BYTE_ORDER == G_BIG_ENDIAN);

	/* Off until all events are enabled, so that they start together. */
	write_setting(tracer, "tracing_on", "0");
	write_setting(tracer, "trace_clock", "counter");
	/* A full buffer then drops new events, and those that it has stay in order. */
	write_setting(tracer, "options/overwrite", "0");
	snprintf(text, sizeof(text), "%" PRIu64, (buffer_bytes + 1023) / 1024);
	write_setting(tracer, "buffer_size_kb", text);
	for (enum verb verb = VERB_ALLOC; verb < EVENT_VERBS; verb++)
		if (system->events[verb])
			set_up_event(tracer, system, verb, filter);
	for (int cpu = 0; cpu < cpus; cpu++)
		g_ptr_array_add(tracer->buffers, tracefs_cpu_open(tracer->instance, cpu, true));
	write_setting(tracer, "tracing_on", "1");
	return tracer;
}

/* Stops after a buffer's worth, which is all that can have been there at the start. */
static void read_buffer(struct tracer *tracer, unsigned int cpu)
{
	struct tracefs_cpu *buffer = tracer->buffers->pdata[cpu];
	int page_bytes = tracefs_cpu_read_size(buffer);
	uint64_t pages = tracer->buffer_bytes * 9 / 8 / page_bytes + 4;
	void *page = g_malloc(page_bytes);

	while (pages-- && tracefs_cpu_read(buffer, page, true) > 0)
		decoder_read_page(tracer->decoder, page, cpu, tracer->held);
	g_free(page);
}

static size_t read_buffers(struct tracer *tracer)
{
	guint before = tracer->held->len;

	for (unsigned int cpu = 0; cpu < tracer->buffers->len; cpu++)
		if (tracer->buffers->pdata[cpu])
			read_buffer(tracer, cpu);
	for (guint i = before; i < tracer->held->len; i++)
		tracer->newest = MAX(tracer->newest,
				     g_array_index(tracer->held, struct call, i).time);
	return tracer->held->len - before;
}

static gint by_time(gconstpointer a, gconstpointer b)
{
	const struct call *first = a, *second = b;

	return (first->time > second->time) - (first->time < second->time);
}

static void pass_on(struct tracer *tracer, uint64_t until, struct recording *recording)
{
	const struct call *calls;
	guint count = 0;

	/* The sort is stable: an interrupt's event can share the time of the one it interrupted. */
	g_array_sort(tracer->held, by_time);
	calls = (const struct call *)tracer->held->data;
	while (count < tracer->held->len && calls[count].time <= until)
		recording_add(recording, &calls[count++]);
	g_array_remove_range(tracer->held, 0, count);
	/* The next round may bring the second event of a call whose first is among these. */
	recording_flush(recording, until == UINT64_MAX ? 0 : count);
}

size_t tracer_poll(struct tracer *tracer, struct recording *recording)
{
	uint64_t certain = tracer->newest;
	size_t events = read_buffers(tracer);

	pass_on(tracer, certain, recording);
	return events;
}

static uint64_t count_lost(struct tracer *tracer, unsigned int cpu)
{
	static const char *const keys[] = { "\noverrun:", "\ncommit overrun:",
					    "\ndropped events:" };
	char *path = g_strdup_printf("per_cpu/cpu%u/stats", cpu);
	char *stats = tracefs_instance_file_read(tracer->instance, path, NULL);
	uint64_t lost = 0;

	for (size_t i = 0; stats && i < G_N_ELEMENTS(keys); i++) {
		const char *line = strstr(stats, keys[i]);

		if (line)
			lost += strtoull(line + strlen(keys[i]), NULL, 10);
	}
	free(stats);
	g_free(path);
	return lost;
}

uint64_t tracer_finish(struct tracer *tracer, struct recording *recording)
{
	uint64_t lost = 0;

	write_setting(tracer, "tracing_on", "0");
	while (read_buffers(tracer))
		continue;
	pass_on(tracer, UINT64_MAX, recording);
	for (unsigned int cpu = 0; cpu < tracer->buffers->len; cpu++)
		lost += count_lost(tracer, cpu);

	remove_instance();
	g_array_unref(tracer->held);
	decoder_free(tracer->decoder);
	return lost;
}
