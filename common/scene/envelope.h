// Keeps the text around the entities able to hold them, as the settings change and as the first
// entity arrives.
#ifndef SCN_SCENE_ENVELOPE_H
#define SCN_SCENE_ENVELOPE_H

#include "common/scene/internal.h"

// The place that a scene has for one more entity, or for one in place of another.
typedef struct scn_opening {
    scn_envelope envelope; // holds its settings
    // Comments and blank lines around an empty list, which go with its first entity.
    scn_str before;
    scn_str after;
} scn_opening;

scn_opening scn_envelope_opening(const scn_scene *scene, scn_arena *arena);
// Whether the entity's text can stand in that place as it is.
bool scn_opening_fits(const scn_opening *opening, const scn_entity *entity);
// Sets the text and the lead of `piece` to `root` as it is written in that opening.
void scn_opening_spell(const scn_opening *opening, const scn_scene *scene, const scn_node *root,
                       scn_arena *arena, scn_piece *piece);

// The scene's envelope with these settings, respelled if the entities would not fit in them. The
// result holds its settings.
scn_envelope scn_envelope_with(const scn_scene *scene, const scn_entity *settings);
// Finds the cut in settings whose root is `root`. False when the list is not spelled as it needs.
bool scn_envelope_locate(scn_envelope *envelope, scn_str text, const scn_node *root,
                         scn_path list_path);

// Appends comments and blank lines, the comments indented past `column`, so that a reader gives
// them to what stands above them.
void scn_add_comments_past(scn_buf *out, scn_str lines, size_t column);

// Whether `list`, which may be NULL, holds no entity.
bool scn_list_is_empty(const scn_node *list);

// Appends `text` with what it omits put in. `value` is its list, or its only entity.
void scn_add_omitted(scn_buf *out, scn_str text, const scn_node *value, scn_omissions omitted);
// Appends an entity's text without the dash and the indentation that scn_add_omitted gave it.
void scn_remove_dash(scn_buf *out, scn_str text, scn_omissions omitted);
// The text as it would be after both: a line that holds nothing but that indentation is empty.
scn_str scn_empty_blank_lines(scn_str text, scn_omissions omitted, scn_arena *arena);

#endif
