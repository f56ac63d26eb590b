// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>
#include <kbuffer.h>
#include <string.h>

#include "decoder.h"
#include "support/message.h"

const struct trace_system ptpool_events = {
	.name = "ptpool",
	.events = {
		[VERB_ALLOC] = "ptpool_alloc",
		[VERB_REALLOC] = "ptpool_realloc",
		[VERB_FREE] = "ptpool_free",
		[VERB_TRIM] = "ptpool_trim",
	},
	.fields = {
		[FIELD_HEAP] = "heap",
		[FIELD_OFFSET] = "offset",
		[FIELD_OLD_HEAP] = "old_heap",
		[FIELD_OLD_OFFSET] = "old_offset",
		[FIELD_SIZE] = "size",
		[FIELD_ALIGN] = "align",
		[FIELD_ATOMIC] = "atomic",
	},
};

const struct trace_system kmem_events = {
	.name = "kmem",
	.events = {
		[VERB_ALLOC] = "kmalloc",
		[VERB_FREE] = "kfree",
	},
	.fields = {
		[FIELD_OFFSET] = "ptr",
		[FIELD_SIZE] = "bytes_req",
		[FIELD_SITE] = "call_site",
		[FIELD_KMALLOC_BYTES] = "bytes_alloc",
		[FIELD_GFP] = "gfp_flags",
	},
};

struct event_format {
	int id;
	struct tep_format_field *type;
	struct tep_format_field *fields[FIELDS]; /* NULL where the event has none */
};

struct decoder {
	const struct trace_system *system;
	struct tep_handle *tep;
	struct kbuffer *page_reader;
	struct event_format formats[EVENT_VERBS];
};

struct decoder *decoder_new(const struct trace_system *system, bool big_endian)
{
	struct decoder *decoder = g_new0(struct decoder, 1);

	decoder->system = system;
	decoder->tep = tep_alloc();
	decoder->page_reader = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST,
					     big_endian ? KBUFFER_ENDIAN_BIG :
							  KBUFFER_ENDIAN_LITTLE);
	if (!decoder->tep || !decoder->page_reader)
		die("out of memory");
	tep_set_file_bigendian(decoder->tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	kbuffer_free(decoder->page_reader);
	tep_free(decoder->tep);
	g_free(decoder);
}

void decoder_add_format(struct decoder *decoder, enum verb verb, const char *text)
{
	struct event_format *format = &decoder->formats[verb];
	const struct trace_system *system = decoder->system;
	int length = (int)((strstr(text, "print fmt:") ?: text + strlen(text)) - text);
	/* Only the layout is needed. The rest is C, of which libtraceevent knows only a part. */
	g_autofree char *layout = g_strdup_printf("%.*sprint fmt: \"\"\n", length, text);
	struct tep_event *event;

	if (tep_parse_format(decoder->tep, &event, layout, strlen(layout), system->name))
		die("cannot parse the format of the tracepoint %s", system->events[verb]);
	format->id = event->id;
	format->type = tep_find_common_field(event, "common_type");
	for (int i = 0; i < FIELDS; i++)
		if (system->fields[i])
			format->fields[i] = tep_find_field(event, system->fields[i]);
}

static uint64_t read_field(struct tep_format_field *field, const void *data)
{
	unsigned long long value = 0;

	if (field)
		tep_read_number_field(field, data, &value);
	return value;
}

static void read_event(const struct decoder *decoder, const void *data, unsigned int cpu,
		       uint64_t time, GArray *calls)
{
	for (enum verb verb = VERB_ALLOC; verb < EVENT_VERBS; verb++) {
		const struct event_format *format = &decoder->formats[verb];
		struct call call = { .time = time, .verb = verb, .cpu = cpu };

		if (!format->type || read_field(format->type, data) != (uint64_t)format->id)
			continue;
		call.block.heap = (int64_t)read_field(format->fields[FIELD_HEAP], data);
		call.block.offset = read_field(format->fields[FIELD_OFFSET], data);
		call.old.heap = (int64_t)read_field(format->fields[FIELD_OLD_HEAP], data);
		call.old.offset = read_field(format->fields[FIELD_OLD_OFFSET], data);
		call.size = read_field(format->fields[FIELD_SIZE], data);
		call.align = read_field(format->fields[FIELD_ALIGN], data);
		call.atomic = read_field(format->fields[FIELD_ATOMIC], data);
		call.site = read_field(format->fields[FIELD_SITE], data);
		call.kmalloc_bytes = read_field(format->fields[FIELD_KMALLOC_BYTES], data);
		call.gfp = read_field(format->fields[FIELD_GFP], data);
		g_array_append_val(calls, call);
	}
}

void decoder_read_page(struct decoder *decoder, void *page, unsigned int cpu, GArray *calls)
{
	unsigned long long time;

	kbuffer_load_subbuffer(decoder->page_reader, page);
	for (const void *data = kbuffer_read_event(decoder->page_reader, &time); data;
	     data = kbuffer_next_event(decoder->page_reader, &time))
		read_event(decoder, data, cpu, time, calls);
}
