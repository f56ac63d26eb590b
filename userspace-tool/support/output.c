// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"
#include "output.h"
#include "text.h"

#define LINE_COLUMNS 80
#define MAX_COLUMNS 16

bool colour_wanted(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR");

	/* A stream in memory is on its way to standard output. */
	return isatty(fileno(out) < 0 ? STDOUT_FILENO : fileno(out)) &&
	       !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb");
}

void output_flush(FILE *out, const char *name)
{
	if (fflush(out))
		die("cannot write %s: %s", name, strerror(errno));
	if (ferror(out))
		die("cannot write all of %s", name);
}

void print_wrapped(const char *lead, int indent, const char *text, FILE *out)
{
	g_autofree char *copy = g_strdup(text);
	int column = fprintf(out, "%s", lead);
	char *rest = copy;

	for (const char *word = next_word(&rest); word; word = next_word(&rest)) {
		if (column + 1 + strlen(word) > LINE_COLUMNS)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		column += fprintf(out, " %s", word);
	}
	fputc('\n', out);
}

GPtrArray *table_new(const char *header)
{
	GPtrArray *table = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

	table_add(table, "%s", header);
	return table;
}

void table_add(GPtrArray *table, const char *format, ...)
{
	va_list args;
	char *row;

	va_start(args, format);
	row = g_strdup_vprintf(format, args);
	va_end(args);
	g_ptr_array_add(table, g_strsplit(row, "\t", MAX_COLUMNS));
	g_free(row);
}

static int display_width(const char *text)
{
	int width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (!g_unichar_iszerowidth(c))
			width += g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}

static void print_row(char **cells, const int *widths, const char *alignment, FILE *out)
{
	for (int i = 0; cells[i]; i++) {
		int padding = widths[i] - display_width(cells[i]);

		if (alignment[i] == 'r')
			fprintf(out, "%*s%s", padding, "", cells[i]);
		else
			fprintf(out, "%s%*s", cells[i], cells[i + 1] ? padding : 0, "");
		fputs(cells[i + 1] ? "  " : "\n", out);
	}
}

void table_print(GPtrArray *table, const char *alignment, FILE *out)
{
	int widths[MAX_COLUMNS] = {};

	for (guint row = 0; row < table->len; row++) {
		char **cells = table->pdata[row];

		for (int i = 0; cells[i]; i++)
			widths[i] = MAX(widths[i], display_width(cells[i]));
	}
	for (guint row = 0; row < table->len; row++)
		print_row(table->pdata[row], widths, alignment, out);
	g_ptr_array_unref(table);
}

json_object *json_text(const char *text)
{
	char *valid = g_utf8_make_valid(text, -1);
	json_object *string = json_object_new_string(valid);

	g_free(valid);
	return string;
}

void json_set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_text(text));
}

void json_set_number(json_object *object, const char *key, uint64_t number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

void json_set_bool(json_object *object, const char *key, bool value)
{
	json_object_object_add(object, key, json_object_new_boolean(value));
}

json_object *json_set_array(json_object *object, const char *key)
{
	json_object *array = json_object_new_array();

	json_object_object_add(object, key, array);
	return array;
}

json_object *json_append_object(json_object *array)
{
	json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

const char *json_get_text(const json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

uint64_t json_get_number(const json_object *object, const char *key)
{
	return json_object_get_uint64(json_object_object_get(object, key));
}

void json_write(json_object *object, FILE *out)
{
	const char *text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE |
									  JSON_C_TO_STRING_SPACED);

	/* json-c leaves DEL and the C1 controls as they are, and some terminals obey those. */
	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (g_unichar_iscntrl(c))
			fprintf(out, "\\u%04x", c);
		else
			fwrite(text, 1, g_utf8_next_char(text) - text, out);
	}
	json_object_put(object);
}

void json_print(json_object *object, FILE *out)
{
	json_write(object, out);
	fputc('\n', out);
}
