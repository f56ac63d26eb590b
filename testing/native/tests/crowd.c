// SPDX-License-Identifier: GPL-2.0
#include "tests.h"

struct crowd crowd;

void crowd_begin(const struct rig_config *config)
{
	rig_begin(config);
	crowd.count = 0;
}

/* Only the ends of a large block are written, which spares the host its page faults. */
static size_t marked_bytes(const struct member *member)
{
	return min(member->size, 256U);
}

void crowd_add(size_t size)
{
	struct member *member = &crowd.members[crowd.count];

	EXPECT(crowd.count < CROWD_MOST);
	*member = (struct member){ rig_alloc(size, 0, SLEEPING), size, crowd.count++ };
	EXPECT(member->data);
	memset(member->data, member->serial, marked_bytes(member));
	member->data[size - 1] = member->serial;
}

void expect_member_intact(const struct member *member)
{
	EXPECT(is_filled(member->data, member->serial, marked_bytes(member)));
	EXPECT_EQ(member->data[member->size - 1], (u8)member->serial);
}

/* The others keep their order. */
void crowd_free_if(bool (*goes)(const struct member *member, void *data), void *data)
{
	unsigned int kept = 0;

	for_each_member(member) {
		if (goes(member, data))
			ptpool_free(pool, member->data);
		else
			crowd.members[kept++] = *member;
	}
	crowd.count = kept;
}

struct lottery {
	struct dice *dice;
	unsigned int tickets;
	unsigned int winners;
};

static bool loses(const struct member *member, void *data)
{
	struct lottery *lottery = data;
	bool wins = dice_below(lottery->dice, lottery->tickets--) < lottery->winners;

	lottery->winners -= wins;
	return !wins;
}

/* Free all but just this part of the blocks, which are chosen at random. */
void crowd_thin_out(struct dice *dice, unsigned int kept_per_mille)
{
	crowd_free_if(loses, &(struct lottery){ dice, crowd.count,
						DIV_ROUND_UP(crowd.count * kept_per_mille, 1000) });
}

void crowd_shuffle(struct dice *dice)
{
	for (unsigned int left = crowd.count; left > 1; left--) {
		unsigned int other = dice_below(dice, left);

		swap(crowd.members[left - 1], crowd.members[other]);
	}
}

/* The chunks that the blocks need. */
size_t crowd_bytes(void)
{
	size_t bytes = 0;

	for_each_member(member)
		bytes += inside_chunk_size(member->size);
	return bytes;
}
