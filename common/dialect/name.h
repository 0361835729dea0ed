// Recognises where an engine keeps an entity's name, when no schema says.
#ifndef SCN_DIALECT_NAME_H
#define SCN_DIALECT_NAME_H

#include "common/schema/field.h"

// The scalar that names the entity whose map is `root`, or NULL. An entity that lacks a name where
// the dialect found the others' is searched for one. `path` may be NULL, and gets the way there.
const scn_node *scn_find_name(const scn_schema *schema, scn_path id_path, const scn_node *root,
                              scn_arena *arena, scn_path *path);

#endif
