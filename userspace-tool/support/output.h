/* SPDX-License-Identifier: GPL-2.0 */
/* Tables for people, JSON for scripts, and colour for terminals. */
#ifndef PTPOOLCTL_OUTPUT_H
#define PTPOOLCTL_OUTPUT_H

#include <glib.h>
#include <json.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COLOUR_RESET "\033[0m"

bool colour_wanted(FILE *out);
/* Exits if anything could not be written to @out, which @name describes. */
void output_flush(FILE *out, const char *name);

/* Prints @lead and the words of @text, in lines of 80 columns. Later lines skip @indent. */
void print_wrapped(const char *lead, int indent, const char *text, FILE *out);

/* A row is one string, with a tab between its cells. */
GPtrArray *table_new(const char *header);
void table_add(GPtrArray *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* @alignment has an 'l' or an 'r' for each column. Frees the table. */
void table_print(GPtrArray *table, const char *alignment, FILE *out);

json_object *json_text(const char *text);
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_number(json_object *object, const char *key, uint64_t number);
void json_set_bool(json_object *object, const char *key, bool value);
/* These return the new member. */
json_object *json_set_array(json_object *object, const char *key);
json_object *json_append_object(json_object *array);

#define json_for_each(element, array)                                            \
	for (size_t element##_at = 0;                                            \
	     element##_at < json_object_array_length(array) &&                   \
	     ((element) = json_object_array_get_idx(array, element##_at), true); \
	     element##_at++)

/* A missing member reads as "" or 0. */
const char *json_get_text(const json_object *object, const char *key);
uint64_t json_get_number(const json_object *object, const char *key);

/* These free @object. json_print() also ends the line. */
void json_write(json_object *object, FILE *out);
void json_print(json_object *object, FILE *out);

#endif
