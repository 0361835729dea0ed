// A prefab's file may lack the key of its list, or the dash of its only entity. It is held as if it
// had them, and written without.
#ifndef SCN_SCENE_OMISSIONS_H
#define SCN_SCENE_OMISSIONS_H

#include "common/scene/internal.h"

// Appends `text` with what it omits put in. `value` is its list, or its only entity.
void scn_add_omitted(scn_buf *out, scn_str text, const scn_node *value, scn_omissions omitted);
// Appends an entity's text without the dash and the indentation that scn_add_omitted gave it.
void scn_remove_dash(scn_buf *out, scn_str text, scn_omissions omitted);
// The text as it would be after both: a line that holds nothing but that indentation is empty.
scn_str scn_empty_blank_lines(scn_str text, scn_omissions omitted, scn_arena *arena);

#endif
