// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "blocks.h"
#include "support/memory.h"

struct key {
	char text[ID_MAX_BYTES + 1];
};

/* Letter case makes no other ID, and neither do the zeros before a decimal number. */
static const char *make_key(struct key *key, const char *id)
{
	size_t i;

	if (id[0] == '0' && !id[strspn(id, "0123456789")])
		while (id[0] == '0' && id[1])
			id++;
	for (i = 0; id[i] && i < ID_MAX_BYTES; i++)
		key->text[i] = (char)(g_ascii_isupper(id[i]) ? id[i] - 'A' + 'a' : id[i]);
	key->text[i] = '\0';
	return key->text;
}

struct block *block_new(void)
{
	return block_get(memory_alloc(sizeof(struct block)));
}

struct block *block_get(struct block *block)
{
	block->references++;
	return block;
}

void block_put(void *block)
{
	if (!--((struct block *)block)->references)
		g_free(block);
}

GHashTable *blocks_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, block_put);
}

struct block *blocks_find(GHashTable *blocks, const char *id)
{
	struct key key;

	return g_hash_table_lookup(blocks, make_key(&key, id));
}

void blocks_bind(GHashTable *blocks, const char *id, struct block *block)
{
	struct key key;
	size_t size;

	size = strlen(make_key(&key, id)) + 1;
	g_hash_table_insert(blocks, memcpy(memory_alloc(size), key.text, size), block_get(block));
}

void blocks_unbind(GHashTable *blocks, const char *id)
{
	struct key key;

	g_hash_table_remove(blocks, make_key(&key, id));
}

static gint by_line(gconstpointer a, gconstpointer b)
{
	const struct block *first = *(struct block *const *)a, *second = *(struct block *const *)b;

	return (first->line > second->line) - (first->line < second->line);
}

GPtrArray *blocks_in_order(GHashTable *blocks)
{
	GPtrArray *list = g_ptr_array_sized_new(g_hash_table_size(blocks));
	GHashTableIter iterator;
	void *block;

	g_hash_table_iter_init(&iterator, blocks);
	while (g_hash_table_iter_next(&iterator, NULL, &block))
		g_ptr_array_add(list, block);
	g_ptr_array_sort(list, by_line);
	return list;
}
