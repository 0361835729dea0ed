// A patch carries the changed parts of a long list or text. It is the map that a diff's text shows:
//
//     Length: 1000                                  of the value that it was made from
//     Parts:
//       - {At: 12, From: [a, b, c], To: [a, x, c], Unique: true}
//       - {At: 40, Key: Cells, Length: 500, Parts: [...]}          a patch inside item 40
//
// From and To include a few unchanged neighbours. `Unique` says that the outermost of those occur
// only once, or are the value's ends, so that the part can be found after the items have shifted.
// Whatever these functions return lies in `arena`, and borrows from their arguments.
#ifndef SCN_MERGE_VALUE_PATCH_H
#define SCN_MERGE_VALUE_PATCH_H

#include "common/merge/value/sequence.h"

typedef struct scn_patch_part {
    size_t at;
    scn_sequence from;
    scn_sequence to;
    bool unique;
    const scn_node *inner; // the patch inside the item, or NULL; then `from` and `to` are empty
    const scn_node *key;   // the entry of that item which `inner` is for, or NULL
} scn_patch_part;

size_t scn_patch_length(const scn_node *patch);
size_t scn_patch_count(const scn_node *patch);
scn_patch_part scn_patch_part_at(const scn_node *patch, size_t index);
// The list that is that part's To; NULL for one with an inner patch.
const scn_node *scn_patch_brings(const scn_node *patch, size_t index);
// Why a map that came from outside is no patch, or NULL. The others take only valid ones.
const char *scn_patch_fault(const scn_node *patch);
// A patch of these parts. `flow` puts their items in brackets.
const scn_node *scn_patch_of(size_t length, const scn_patch_part *parts, size_t count, bool flow,
                             scn_arena *arena);
const scn_node *scn_patch_invert(const scn_node *patch, scn_arena *arena);
// Whether `newer` sets every item that `older` does, in a value of the same length.
bool scn_patch_covers(const scn_node *newer, const scn_node *older);
// Appends the items that the patch takes out and puts in, at any depth.
void scn_patch_items(const scn_node *patch, scn_nodes *from, scn_nodes *to);

// The item of a part that has an inner patch, or its entry; NULL when it has no such entry.
const scn_node *scn_part_target(const scn_patch_part *part, const scn_node *item);
// That item with another value in that place.
scn_node scn_part_with(const scn_patch_part *part, const scn_node *item, const scn_node *value,
                       scn_arena *arena);

// Whether the value has the patch's length, and every From in its place.
bool scn_patch_fits(const scn_node *patch, const scn_node *value, scn_arena *arena);
// The value with every To in its place, whatever stands there; NULL if its length is another.
// `origins`, unless NULL, is given what scn_splice takes under that name.
const scn_node *scn_patched(const scn_node *patch, const scn_node *value, scn_arena *arena,
                            const uint32_t **origins);

#endif
