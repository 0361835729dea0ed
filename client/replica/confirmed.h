// The scene as the server has it at a cursor. The store holds it as a file and the journal's
// entries since, and the file is written anew before replaying those would cost much beside reading
// it. In memory it is the bottom of the layers. It borrows those, the journal and the identity.
#ifndef SCN_REPLICA_CONFIRMED_H
#define SCN_REPLICA_CONFIRMED_H

#include "client/replica/identity.h"
#include "client/replica/journal.h"
#include "client/replica/layers.h"

typedef struct scn_confirmed scn_confirmed;

scn_confirmed *scn_confirmed_new(const scn_identity *identity, scn_journal *journal,
                                 scn_layers *layers);
// Reads where the scene stands, and not the scene.
void scn_confirmed_load(scn_confirmed *confirmed);
// Every transaction ends with these: the first inside it, the second after the outermost one.
void scn_confirmed_save(scn_confirmed *confirmed);
void scn_confirmed_end(scn_confirmed *confirmed, bool stored);
void scn_confirmed_free(scn_confirmed *confirmed);

// Zero until the server has given or taken the scene.
const scn_cursor *scn_confirmed_cursor(const scn_confirmed *confirmed);
const char *scn_confirmed_schema_text(const scn_confirmed *confirmed);

// Brings the bottom of the layers up to the journal's position; false when there is no scene.
bool scn_confirmed_read(scn_confirmed *confirmed);
void scn_confirmed_unload(scn_confirmed *confirmed);
// As scn_replica_past.
scn_scene *scn_confirmed_past(scn_confirmed *confirmed, int64_t position, scn_error *error);
// Appends the file at `position`.
bool scn_confirmed_write(scn_confirmed *confirmed, int64_t position, scn_buf *out,
                         scn_error *error);

// Starts from a scene that is to be published by the batch `origin`, and whose file is `bytes`. The
// second is for when the server has taken it.
void scn_confirmed_publish(scn_confirmed *confirmed, const scn_scene *scene, scn_str bytes,
                           const char *origin, int64_t now);
void scn_confirmed_published(scn_confirmed *confirmed, const scn_cursor *cursor);

// The scene in a reply to `open`, for scn_confirmed_take_snapshot to take over.
scn_scene *scn_confirmed_parse(scn_confirmed *confirmed, const json_t *reply, scn_str body,
                               scn_error *error);
// The entry's body is the scene's file. Returns whether that changes what the scene means.
bool scn_confirmed_take_snapshot(scn_confirmed *confirmed, scn_scene *scene,
                                 const scn_journal_entry *entry, scn_str dialect, int64_t now);

// A revision is taken in two steps. The first fails, changing nothing, when the event cannot be
// used; `is_lowest` says that it comes of the lowest layer's work. The second journals it.
bool scn_confirmed_apply(scn_confirmed *confirmed, const json_t *event, scn_str effects,
                         bool is_lowest, scn_error *error);
void scn_confirmed_record(scn_confirmed *confirmed, const scn_journal_entry *entry, int64_t now);
// Takes the dialect that the server has for the scene at this cursor, unless that is empty.
void scn_confirmed_set_dialect(scn_confirmed *confirmed, scn_str dialect);

// The size of the scene in memory; 0 when there is none, or it is known to be the server's.
size_t scn_confirmed_unverified_bytes(const scn_confirmed *confirmed);
// False when the scene does not have this checksum.
bool scn_confirmed_verify(scn_confirmed *confirmed, scn_str checksum);
// Lets the journal forget what is old and not needed to read the scene.
void scn_confirmed_trim(scn_confirmed *confirmed, int64_t now);

#endif
