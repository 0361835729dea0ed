// Keys as changes hold them: the lists of an Order, and the Among that says where a new item or
// entity goes. Keys are borrowed throughout.
#ifndef SCN_MERGE_VALUE_KEYS_H
#define SCN_MERGE_VALUE_KEYS_H

#include "common/schema/field.h"

// Appends the key that a path has for each item. False when the list is not keyed.
bool scn_list_keys(scn_field list, scn_arena *arena, scn_strs *keys);
// Between keys and the list of them that a change holds. `list` may be NULL.
const scn_node *scn_keys_node(const scn_str *keys, size_t count, scn_arena *arena);
void scn_keys_in(const scn_node *list, scn_strs *keys);
// Whether the first list has every key of the second.
bool scn_keys_cover(const scn_node *list, const scn_node *other);

// How many neighbours on each side an Among names.
#define SCN_NEIGHBOURS 3

// The Among of the key at `index`.
const scn_node *scn_among(const scn_strs *keys, size_t index, scn_arena *arena);
// Puts into `amongs`, under its key, the Among of each of `keys` that `others` lacks. Unless `all`
// is set, those that follow every key of `others` get none, since they simply go last.
void scn_find_amongs(const scn_strs *keys, const scn_strs *others, bool all, scn_arena *arena,
                     scn_table *amongs);

// Where an Among puts its key: after the nearest earlier key that exists, or else before the
// nearest later one. With neither, `neighbour` is NULL, and it goes last.
typedef struct scn_neighbour {
    const scn_node *neighbour;
    bool before;
} scn_neighbour;

scn_neighbour scn_place_among(const scn_node *among, scn_str key,
                              bool (*exists)(const void *context, scn_str key),
                              const void *context);

#endif
