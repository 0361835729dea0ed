// Who points at whom: parents, children and references. The scene's schema says how they are
// spelled. A scene owns its index and keeps it up to date.
#ifndef SCN_SCENE_LINKS_H
#define SCN_SCENE_LINKS_H

#include "common/scene/hierarchy.h"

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

// The links within one value, which stands or would stand at `path`.
void scn_links_in(const scn_scene *scene, scn_str id, scn_field field, scn_path path,
                  scn_arena *arena, scn_link_list *links);
// Whether a link only follows from the parents, as those to children and siblings do.
bool scn_link_is_derived(scn_link_kind kind);
// Points a link whose node is the caller's own copy at another target.
void scn_link_retarget(const scn_link *link, scn_str target);
// The same for each link whose target is a key of `targets`, a table of scn_str pointers.
void scn_links_remap(const scn_link_list *links, const scn_table *targets);
// Appends the places where the entity states its own id, as links to itself.
void scn_links_add_own_id(const scn_scene *scene, scn_str id, const scn_node *root,
                          scn_link_list *links);
// What spells "no entity" in place of this link.
scn_str scn_link_none(scn_scene *scene, const scn_link *link);

scn_links *scn_links_build(const scn_scene *scene);
// Called by the scene after each put, remove and undo. Either entity may be NULL.
void scn_links_update(scn_links *links, const scn_scene *scene, const scn_entity *before,
                      const scn_entity *after);
void scn_links_free(scn_links *links); // NULL is allowed

// That of the scene's schema.
const scn_hierarchy *scn_links_hierarchy(scn_links *links);
// Whether entities list their children, and none names its parent.
bool scn_links_lists_only(scn_links *links);
// An entity that lists `id` as its child, copied into `arena`; empty if none does.
scn_str scn_links_lister(scn_links *links, scn_str id, scn_arena *arena);
// Each appends ids, copied into `arena`: the children of `id`, and the entities that point at it in
// any way.
void scn_links_children(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids);
void scn_links_sources(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids);
// The same for the entities that would be left dangling without it.
void scn_links_dependants(scn_links *links, scn_str id, scn_arena *arena, scn_strs *ids);

#endif
