// SPDX-License-Identifier: GPL-2.0
/* The dumps of well-used pools have the documented form, and agree with each other. */
#include "cases.h"

#include <inttypes.h>

#define NUMBER "(0|[1-9][0-9]*)"
#define HEX "0x[0-9a-f]+"
#define PLACE NUMBER "\\+" HEX
#define ARENA "(" NUMBER "|reserve)"
#define LIST " count=[1-9][0-9]*:( " PLACE "(\\(" HEX "\\))?)+( \\.\\.\\. " NUMBER " more)?"
#define COUNTER(name) { #name " ", offsetof(struct ptpool_stats, name) }

#define SLOTS 160
#define MAX_CHUNKS 4096
#define MAX_LISTED 64

/* The first six are in the order of the file bins. */
enum state {
	CACHE,
	FAST,
	UNSORTED,
	SMALL,
	LARGE,
	TOP,
	USED,
	STATES
};

static const char *const state_names[STATES] = { "cache", "fast", "unsorted", "small",
						 "large", "top",  "used" };

struct chunk {
	uint64_t heap;
	uint32_t offset, size;
	enum state state;
	bool isolated;
	bool listed;
};

struct dump {
	struct ptpool_stats stats;
	char *stats_file, *arenas, *bins, *chunks_file;
	struct chunk chunks[MAX_CHUNKS];
	size_t count;
	uint64_t chunks_in[STATES], bytes_in[STATES];
};

static enum state parse_state(const char *word)
{
	for (enum state state = 0; state < STATES; state++)
		if (!strncmp(word, state_names[state], strlen(state_names[state])))
			return state;
	FAIL("no state: %s", word);
}

static void must_match(const char *line, const char *pattern)
{
	if (!matches(line, pattern))
		FAIL("malformed line: %s", line);
}

/* Returns the lines before the end mark, which must be there. */
static char *read_list(const struct pool *pool, const char *file)
{
	char *content = pool_file(pool, file);
	char *mark = strchr(content, '#');

	CHECK(mark);
	SAME_TEXT(mark, "# end\n");
	*mark = '\0';
	return content;
}

/* A pool's worker may map or free a heap at any time: read until it has done neither. */
static void take_dump(const struct pool *pool, struct dump *dump)
{
	struct ptpool_stats after;

	do {
		dump->stats = pool_stats(pool);
		dump->stats_file = pool_file(pool, "stats");
		dump->arenas = read_list(pool, "arenas");
		dump->bins = read_list(pool, "bins");
		dump->chunks_file = read_list(pool, "chunks");
		after = pool_stats(pool);
	} while (memcmp(&dump->stats, &after, sizeof(after)));
}

static void check_stats(const struct dump *dump)
{
	static const struct {
		const char *key;
		size_t offset;
	} counters[] = {
		COUNTER(mapped),
		COUNTER(in_use),
		COUNTER(cached),
		COUNTER(free),
		COUNTER(overhead),
		COUNTER(peak_mapped),
		COUNTER(set_aside),
		COUNTER(heaps),
		COUNTER(heap_maps),
		COUNTER(reserve_free),
		COUNTER(reserve_lowest),
		COUNTER(failed_limit),
		COUNTER(failed_reserve),
		COUNTER(failed_backing),
		COUNTER(failed_too_large),
		COUNTER(failed_injected),
		COUNTER(fault_double_free),
		COUNTER(fault_foreign),
		COUNTER(fault_wrong_pool),
		COUNTER(fault_interior),
		COUNTER(fault_misaligned),
		COUNTER(fault_header),
		COUNTER(fault_link),
		COUNTER(fault_red_zone),
		COUNTER(fault_poison),
	};
	const struct ptpool_stats *stats = &dump->stats;

	must_match(dump->stats_file, "([a-z_]+ " NUMBER "\n|flags [a-z,-]+\n)+");
	EQUAL(ARRAY_SIZE(counters) * sizeof(uint64_t), sizeof(*stats));
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		equal_at(__FILE__, __LINE__, counters[i].key,
			 number_after(dump->stats_file, counters[i].key),
			 *(const __u64 *)((const char *)stats + counters[i].offset));

	EQUAL(stats->in_use + stats->cached + stats->free + stats->overhead, stats->mapped);
	EQUAL(stats->overhead, 16 * stats->heaps);
	CHECK(stats->peak_mapped >= stats->mapped && stats->heap_maps >= stats->heaps);
	CHECK(stats->reserve_lowest <= stats->reserve_free);
}

static void check_chunks(struct dump *dump)
{
	char *line;

	while ((line = next_line(&dump->chunks_file))) {
		struct chunk *chunk = &dump->chunks[dump->count++];
		bool follows;

		CHECK(dump->count < MAX_CHUNKS);
		must_match(line, PLACE
			   " " HEX " (used|cache|fast|unsorted|(small|large)( isolated=1)?|top)");
		chunk->heap = strtoull(line, &line, 10);
		chunk->offset = strtoul(line + 1, &line, 16);
		chunk->size = strtoul(line, &line, 16);
		chunk->state = parse_state(line + 1);
		chunk->isolated = strstr(line, "isolated");
		follows = dump->count > 1 && chunk[-1].heap == chunk->heap;
		EQUAL(chunk->offset, follows ? chunk[-1].offset + chunk[-1].size : 0);
		dump->chunks_in[chunk->state] += !chunk->isolated;
		dump->bytes_in[chunk->state] += chunk->size;
	}
	EQUAL(dump->bytes_in[USED], dump->stats.in_use);
	EQUAL(dump->bytes_in[CACHE], dump->stats.cached);
	EQUAL(dump->bytes_in[FAST] + dump->bytes_in[UNSORTED] + dump->bytes_in[SMALL] +
		      dump->bytes_in[LARGE] + dump->bytes_in[TOP],
	      dump->stats.free);
}

static struct chunk *find_chunk(struct dump *dump, uint64_t heap, uint32_t offset)
{
	for (size_t i = 0; i < dump->count; i++)
		if (dump->chunks[i].heap == heap && dump->chunks[i].offset == offset)
			return &dump->chunks[i];
	FAIL("the file chunks lacks %" PRIu64 "+%#x", heap, offset);
}

static void check_heap(const struct dump *dump, const char *line)
{
	uint64_t heap = number_after(line, "heap "), covered = 0, used = 0, count = 0;
	bool binned = false;

	for (size_t i = 0; i < dump->count; i++) {
		const struct chunk *chunk = &dump->chunks[i];

		if (chunk->heap == heap) {
			covered += chunk->size;
			used += chunk->state == USED || chunk->state == CACHE ? chunk->size : 0;
			CHECK(!chunk->isolated || number_after(line, "draining="));
			count++;
			binned = chunk->state >= UNSORTED && chunk->state <= TOP;
		}
	}
	EQUAL(covered + 16, number_after(line, "size="));
	CHECK(number_after(line, "used=") >= used);
	EQUAL(number_after(line, "empty="), count == 1 && binned);
}

static void check_arenas(struct dump *dump)
{
	uint64_t mapped = 0, used = 0, arenas = 0;
	char *line;

	while ((line = next_line(&dump->arenas))) {
		uint64_t heaps = number_after(line, "heaps="), bytes = 0;

		must_match(line,
			   "arena " ARENA " node=-?[0-9]+ cpus=[0-9,-]* heaps=" NUMBER
			   " mapped=" NUMBER " used=" NUMBER " free=" NUMBER " standby=" NUMBER);
		for (uint64_t i = 0; i < heaps; i++) {
			const char *heap = next_line(&dump->arenas);

			CHECK(heap);
			must_match(heap, "heap " NUMBER " arena=" ARENA " size=" NUMBER
					 " empty=[01] used=" NUMBER " draining=[01]");
			EQUAL(number_after(heap, "arena="), number_after(line, "arena "));
			check_heap(dump, heap);
			bytes += number_after(heap, "size=");
		}
		EQUAL(number_after(line, "mapped="), bytes);
		EQUAL(number_after(line, "used=") + number_after(line, "free=") + 16 * heaps,
		      bytes);
		mapped += bytes;
		used += number_after(line, "used=");
		arenas += !strstr(line, "arena reserve");
	}
	EQUAL(mapped, dump->stats.mapped);
	EQUAL(used, dump->stats.in_use + dump->stats.cached);
	EQUAL(arenas, number_after(dump->stats_file, "arenas "));
}

static void check_bin(struct dump *dump, char *line, enum state kind)
{
	uint64_t count = number_after(line, "count=");
	uint32_t least = 0, most = UINT32_MAX;
	char *at = strchr(line, ' ');

	if (kind != UNSORTED)
		most = least = strtoul(at, &at, 16);
	if (kind == LARGE)
		most = strtoul(at + 1, &at, 16);

	at = strchr(at, ':') + 1;
	for (uint64_t i = 0; i < count && i < MAX_LISTED; i++) {
		uint64_t heap = strtoull(at, &at, 10);
		struct chunk *chunk;

		CHECK(*at == '+');
		chunk = find_chunk(dump, heap, strtoul(at + 1, &at, 16));
		EQUAL(chunk->state, kind);
		CHECK(!chunk->listed && chunk->size >= least && chunk->size <= most);
		chunk->listed = true;
		if (kind == UNSORTED || kind == LARGE) {
			EQUAL(strtoul(at + 1, &at, 16), chunk->size);
			at++;
		}
		if (kind == LARGE)
			most = chunk->size;
	}
	SAME_TEXT(at, count > MAX_LISTED ? text(" ... %" PRIu64 " more", count - MAX_LISTED) : "");
}

static void check_bins(struct dump *dump)
{
	uint64_t chunks_in[STATES] = { 0 };
	enum state last = CACHE;
	char *line;

	while ((line = next_line(&dump->bins))) {
		enum state kind = strncmp(line, "depot", 5) ? parse_state(line) : CACHE;

		must_match(line, "(cache " HEX " cpu=" NUMBER "|((depot|fast|small|top) " HEX
				 "|unsorted|large " HEX "-" HEX ") arena=" ARENA ")" LIST);
		CHECK(kind >= last);
		last = kind;
		check_bin(dump, line, kind);
		chunks_in[kind] += number_after(line, "count=");
	}
	for (enum state kind = CACHE; kind <= TOP; kind++)
		EQUAL(chunks_in[kind], dump->chunks_in[kind]);
}

/* Blocks of all sizes come and go, on every CPU in turn. */
static void use(const struct pool *pool, struct ptpool_ioc_op *slots, uint32_t flags)
{
	int cpus = cpu_count();

	for (int step = 0; step < 4 * SLOTS; step++) {
		struct ptpool_ioc_op *slot = &slots[step < SLOTS ? step : random() % SLOTS];
		size_t size = 1 + random() % (100 << 3 * (random() % 3));

		if (step % 40 == 0)
			move_to_cpu(step / 40 % cpus);
		if (slot->handle) {
			release(pool, slot->handle);
			slot->handle = 0;
		} else {
			*slot = run_op(pool,
				       OP(ALLOC, .size = size, .flags = step % 4 ? 0 : flags));
		}
	}
}

static void check_dumps(struct pool pool, uint32_t op_flags, const char *setting)
{
	static struct ptpool_ioc_op slots[SLOTS];
	static struct dump dump;
	uint64_t live = 0;

	use(&pool, slots, op_flags);
	take_dump(&pool, &dump);
	check_stats(&dump);
	check_chunks(&dump);
	check_arenas(&dump);
	check_bins(&dump);
	CHECK(strstr(dump.stats_file, setting));
	SAME_TEXT(pool_file(&pool, "check"), "ok\n");

	for (size_t i = 0; i < SLOTS; i++) {
		if (slots[i].handle) {
			const struct chunk *chunk = find_chunk(&dump, slots[i].heap,
							       slots[i].offset);

			EQUAL(chunk->state, USED);
			EQUAL(chunk->size, slots[i].chunk_size);
			live++;
		}
	}
	EQUAL(dump.chunks_in[USED], live);
}

static void default_pool(void)
{
	check_dumps(POOL(), 0, text("\narenas %d\n", cpu_count()));
}

static void classic_pool(void)
{
	check_dumps(POOL(.flags = PTPOOL_CLASSIC, .heap_size = 64 * KIB), 0, "\nflags classic\n");
}

static void pool_with_reserve(void)
{
	check_dumps(POOL(.reserve = MIB - 1, .limit = 8 * MIB), PTPOOL_OP_ATOMIC,
		    "\nreserve 1048576\n");
}

static void pool_with_one_arena(void)
{
	check_dumps(POOL(.arenas = 1, .flags = PTPOOL_NO_FASTBINS), 0, "\narenas 1\n");
}

static void fixed_pool(void)
{
	check_dumps(POOL(.heap_size = MIB, .limit = MIB), 0, "\nheap_maps 1\n");
}

static void debugged_pool(void)
{
	check_dumps(POOL(.flags = PTPOOL_RED_ZONE | PTPOOL_POISON | PTPOOL_TRACK), 0,
		    "\nflags red-zone,poison,track\n");
}

const struct test_case dump_cases[] = {
	{ "a default pool", default_pool },
	{ "a classic pool of several heaps", classic_pool },
	{ "a pool with a reserve and a limit", pool_with_reserve },
	{ "a pool with one arena and no fastbins", pool_with_one_arena },
	{ "a fixed pool", fixed_pool },
	{ "a pool with every debugging flag", debugged_pool },
	{ 0 },
};
