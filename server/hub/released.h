// A client of the first release refuses a kind of change, or a key of a diff or a schema, that it
// does not know. This says the same things in the forms that it does know.
#ifndef SCN_HUB_RELEASED_H
#define SCN_HUB_RELEASED_H

#include "server/hub/peer.h"
#include "server/store/scenes.h"

bool scn_peer_is_released(const scn_peer *peer);
// About the size of an outcome's diff in the released forms; 0 when it is in them already.
size_t scn_released_bytes(const scn_outcome *outcome);
void scn_released_diff(const scn_outcome *outcome, const scn_scene *scene, scn_buf *out);
// Rewrites the `schema_text` of a reply, or of a revision's notes, if it has one.
void scn_released_schema(json_t *object);
// Appends the header of a revision's event.
void scn_released_event(scn_buf *out, const char *uid, const scn_revision *revision);

// The old forms hold whole values, which the log does not, so a stored revision is carried out
// again to get them. This keeps the scene from one revision to the next. Zero but for `scene` is a
// new one.
typedef struct scn_translator {
    int64_t scene;
    scn_scene *state; // at `revision`; release it with scn_scene_free
    int64_t revision;
} scn_translator;

// Appends the diff of a revision above the floor. It ends any rows from scn_revisions_forward.
bool scn_translate_revision(scn_translator *translator, scn_db *db, int64_t revision, scn_buf *out);

// For a stored diff that is to be applied, not replayed. If it only adds a last child to a long
// list, appends just the Create, from which the release works out the list. Otherwise false.
bool scn_released_new_child(scn_db *db, int64_t scene, int64_t revision, const scn_diff *diff,
                            scn_buf *out);

#endif
