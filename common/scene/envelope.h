// The text around the entities, which must stay able to hold them as the settings change and as
// entities come and go. This is all that the entity table (scene.c) and its changes (change.c) know
// of a file's layout. Behind it lie split.h, omissions.h and the readers.
//
// An envelope that is returned or filled in holds its settings, which the caller then owns.
#ifndef SCN_SCENE_ENVELOPE_H
#define SCN_SCENE_ENVELOPE_H

#include "common/scene/internal.h"

// The style of the scene's present text.
scn_style scn_envelope_style(const scn_scene *scene);

// The scene's envelope with these settings, respelled if the entities would not fit in them.
scn_envelope scn_envelope_with(const scn_scene *scene, const scn_entity *settings);
// The entity as this scene can hold it, written anew if it comes from another layout. The envelope
// that goes with it differs from the scene's own only for a first entity.
scn_entity *scn_envelope_fit(const scn_scene *scene, const scn_entity *entity,
                             scn_envelope *envelope);
// Gives up the habits of the file that its contents can no longer keep, such as a lone entity's
// lack of a dash. False, leaving `settled` alone, when there are none.
bool scn_envelope_settle(const scn_scene *scene, scn_envelope *settled);

// Sets the text of `piece` to `root` as an entity is written in this scene.
void scn_envelope_spell(const scn_scene *scene, const scn_node *root, scn_arena *arena,
                        scn_piece *piece);
// Removing an entity's last key can leave a comment at its end that a reader would give to the next
// entity. This indents it, which keeps it where it is. `foreign` is as in scn_parse_options.
void scn_envelope_keep_comments(scn_buf *text, const scn_node *foreign, scn_arena *arena);
// An entity's changed text as it would be after the file was written and read.
scn_str scn_envelope_tidy(const scn_scene *scene, scn_str text, scn_arena *arena);

// Where `root` must hold its id. An empty scene takes its spelling from its first entity.
scn_path scn_envelope_id_path(const scn_scene *scene, const scn_node *root, scn_arena *arena);
// Fails if `piece`, parsed as `root`, would mislead a reader of the file about its encoding, its
// list or its ids. `old` is what it replaces, or NULL.
bool scn_envelope_accepts(const scn_scene *scene, const scn_piece *piece, const scn_entity *old,
                          const scn_node *root, scn_arena *arena, scn_error *error);

#endif
