// Where things stand: the order of a keyed list's items, or of the entities, as an Order change or
// an Among would have it. Nothing here changes the scene. Results lie in `arena`.
#ifndef SCN_MERGE_ENGINE_PLACES_H
#define SCN_MERGE_ENGINE_PLACES_H

#include "common/merge/diff.h"

bool scn_orders_entities(const scn_scene *scene, const scn_change *change);

// The keys before and after an Order change. Free both with scn_reordering_free.
typedef struct scn_reordering {
    scn_strs before;
    scn_strs after;
    bool keyed;   // false when the list is none whose items have the change's keys
    bool clashed; // someone else has rearranged them too
} scn_reordering;

// `list` is the field at the change's path. With `force`, the change wins a clash.
scn_reordering scn_reorder(const scn_scene *scene, scn_field list, const scn_change *change,
                           bool force, scn_arena *arena);
void scn_reordering_free(scn_reordering *reordering);

// Each makes `splice`, which replaces the whole of `list`. The first gives it the new order; the
// second puts `item` at `index`.
void scn_splice_reordering(scn_field list, const scn_reordering *reordering, scn_arena *arena,
                           scn_splice *splice);
void scn_splice_insertion(scn_field list, const scn_node *item, size_t index, scn_arena *arena,
                          scn_splice *splice);

// The index at which an Among puts the item `key`; the list's count for last.
size_t scn_item_place(scn_field list, scn_str key, const scn_node *among, scn_arena *arena);
// The entity that an Among puts `id` after, or NULL for first. False for last.
bool scn_entity_place(const scn_scene *scene, scn_str id, const scn_node *among,
                      const scn_entity **previous);
// The Among that would put back the item at `index`, or the entity. NULL where none is needed.
const scn_node *scn_item_among(scn_field list, scn_str key, size_t index, scn_arena *arena);
const scn_node *scn_entity_among(const scn_scene *scene, const scn_entity *entity,
                                 scn_arena *arena);

#endif
