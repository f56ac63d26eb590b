// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>
#include <kbuffer.h>
#include <string.h>

#include "decoder.h"
#include "support/message.h"

enum field {
	FIELD_HEAP,
	FIELD_OFFSET,
	FIELD_OLD_HEAP,
	FIELD_OLD_OFFSET,
	FIELD_SIZE,
	FIELD_ALIGN,
	FIELD_ATOMIC,
	FIELDS,
};

static const char *const field_names[FIELDS] = {
	"heap", "offset", "old_heap", "old_offset", "size", "align", "atomic",
};

const char *const event_names[EVENT_VERBS] = {
	[VERB_ALLOC] = "ptpool_alloc",
	[VERB_REALLOC] = "ptpool_realloc",
	[VERB_FREE] = "ptpool_free",
	[VERB_TRIM] = "ptpool_trim",
};

struct event_format {
	int id;
	struct tep_format_field *type;
	struct tep_format_field *fields[FIELDS]; /* NULL where the event has none */
};

struct decoder {
	struct tep_handle *tep;
	struct kbuffer *page_reader;
	struct event_format formats[EVENT_VERBS];
};

struct decoder *decoder_new(bool big_endian)
{
	struct decoder *decoder = g_new0(struct decoder, 1);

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
	struct tep_event *event;

	if (tep_parse_format(decoder->tep, &event, text, strlen(text), TRACE_SYSTEM))
		die("cannot parse the format of the tracepoint %s", event_names[verb]);
	format->id = event->id;
	format->type = tep_find_common_field(event, "common_type");
	for (int i = 0; i < FIELDS; i++)
		format->fields[i] = tep_find_field(event, field_names[i]);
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
