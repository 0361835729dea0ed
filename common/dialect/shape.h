// Recognises where an engine keeps its entity list and its ids, when no schema says.
#ifndef SCN_DIALECT_SHAPE_H
#define SCN_DIALECT_SHAPE_H

#include "common/yaml/path.h"

// Whether `text` is one of a list of lower-case words that ends with NULL, whatever its own case.
bool scn_word_among(scn_str text, const char *const *words);
bool scn_word_contains(scn_str text, const char *word);
bool scn_word_contains_any(scn_str text, const char *const *words);
// The entry of a map under the earliest of those words that it has, or NULL.
const scn_node *scn_entry_among(const scn_node *map, const char *const *words);

// Whether engines give this key to their entity list.
bool scn_is_list_key(scn_str key);
// Whether the key, such as `Entity` or `Actor`, is one that opens an entity.
bool scn_is_label_key(scn_str key);
// Whether the key is one that engines put an id under.
bool scn_is_id_key(scn_str key);
// Whether the map is itself an entity: it has a label or an `EntityID`.
bool scn_is_entity(const scn_node *map);
// That, or it has an id and components.
bool scn_is_plainly_entity(const scn_node *node, scn_arena *arena);
// The second entry that opens an entity, in a map that lacks the dashes between them; or NULL.
const scn_node *scn_find_undashed(const scn_node *map);

// The way to the entity list, or to what stands in its place. Empty when the root is itself an
// entity; `Entities` when there is nothing.
scn_path scn_find_list(const scn_node *root, scn_arena *arena);
// The way to an entity's id; empty when it has none.
scn_path scn_find_id(const scn_node *entity, scn_arena *arena);
// The way to its label, if that could be the id as well; otherwise empty.
scn_path scn_find_label_id(const scn_node *entity, scn_arena *arena);
// The id at `path`; empty when there is none.
scn_str scn_id_at(const scn_node *entity, scn_path path);

// For a file with no entity list. The first entry that might be one under a spelling that we do not
// know, or NULL; and whether a key such as `Scene` says that the file is a scene at all.
const scn_node *scn_find_unread_list(const scn_node *root);
bool scn_has_scene_key(const scn_node *root);
bool scn_is_unity_text(scn_str text);

#endif
