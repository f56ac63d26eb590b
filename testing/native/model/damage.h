/* SPDX-License-Identifier: GPL-2.0 */
/* Overwriting the metadata in a model's heaps, as a faulty driver might. */
#ifndef PTPOOL_NATIVE_DAMAGE_H
#define PTPOOL_NATIVE_DAMAGE_H

#include "model.h"

enum field {
	FIELD_HEAD,
	FIELD_TAG,
	FIELD_HEADER, /* both */
	FIELD_FENCE,
	FIELD_FOOTER,
	FIELD_STACK_LINK,
	FIELD_LIST_LINK,
	FIELD_BOTH_LINKS,
	FIELD_UNLINKED, /* both links, after a list_del() that has followed them */
	FIELD_TRIE_SLOT,
	FIELD_TRIE_CHILD,
	FIELD_OVERRUN, /* of a free chunk, all from the header to the list links */
	NR_FIELDS
};

enum harm {
	HARM_NOISE,
	HARM_ZEROS,
	HARM_BIT,
	HARM_COPY, /* what the same field of another chunk holds */
	HARM_STALE, /* what the same bytes held a few calls ago */
	HARM_SELF, /* the field's own address, as INIT_LIST_HEAD() writes it */
	NR_HARMS
};

bool model_damage(struct model *model, enum field field, enum harm harm);
void model_recover(struct model *model);

#endif
