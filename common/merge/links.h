// Who points at whom: parents, children and references. The schema says how they are spelled, or
// else the common spellings are recognised. A scene owns its index and keeps it up to date.
#ifndef SCN_MERGE_LINKS_H
#define SCN_MERGE_LINKS_H

#include "common/merge/field.h"

typedef enum scn_link_kind {
    SCN_LINK_PARENT,
    SCN_LINK_CHILD,     // an entry of the children list, or the first child
    SCN_LINK_SIBLING,   // the next or previous one
    SCN_LINK_REFERENCE, // the schema or a `Type: Entity` beside it says so
    SCN_LINK_LOOKALIKE, // a reference if it names an entity, and otherwise an asset's handle
} scn_link_kind;

typedef struct scn_link {
    scn_link_kind kind;
    scn_str target;
    const scn_node *node; // the scalar that holds it
    scn_path path;        // of the field that the scalar is, or lies in
} scn_link;

typedef SCN_VECTOR(scn_link) scn_link_list;

// Appends an entity's links, leaving out those that spell "none". Needs no index.
void scn_links_of(const scn_scene *scene, scn_str id, const scn_node *root, scn_arena *arena,
                  scn_link_list *links);
// The id that the entity names as its parent, which may dangle; empty for a root. Needs no index.
scn_str scn_parent_of(const scn_scene *scene, const scn_node *root, scn_arena *arena);

scn_links *scn_links_build(const scn_scene *scene);
// Called by the scene after each put, remove and undo. Either entity may be NULL.
void scn_links_update(scn_links *links, const scn_scene *scene, const scn_entity *before,
                      const scn_entity *after);
void scn_links_free(scn_links *links); // NULL is allowed

// The spelling that the scene uses, as far as its entities show it.
const scn_hierarchy *scn_links_hierarchy(const scn_links *links);
// Each appends ids, copied into `arena`: the entities that name `id` as their parent, and those
// that point at it in any way.
void scn_links_children(const scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids);
void scn_links_sources(const scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids);

#endif
