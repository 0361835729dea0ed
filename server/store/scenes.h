// The list of scenes, and what rebuilds one as it was at any revision: snapshots and schemas.
#ifndef SCN_STORE_SCENES_H
#define SCN_STORE_SCENES_H

#include "common/merge/apply.h"
#include "common/scene/digest.h"
#include "server/store/revisions.h"

// It borrows its text: when it was read, until the next row.
typedef struct scn_listing {
    int64_t id;
    scn_str uid;
    scn_str name;
    scn_str first_name; // as it was published
    scn_str origin;     // the batch that published it
    bool archived;
    int64_t fork; // the last revision that is its parent's, or 0
    // Only when it was read.
    scn_str schema; // empty while it is the parent's
    int64_t revision;
    int64_t conflicts;
} scn_listing;

scn_rows *scn_scenes_list(scn_db *db);
bool scn_scenes_next(scn_db *db, scn_rows *rows, scn_listing *listing);
void scn_scenes_add(scn_db *db, const scn_listing *listing);
int64_t scn_scenes_with_uid(scn_db *db, scn_str uid); // 0 when there is none
void scn_scenes_update(scn_db *db, int64_t scene, scn_str name, bool archived);

// What a scene stores, as text: its oldest file, and its revisions up to this one.
typedef struct scn_usage {
    int64_t bytes;
    int64_t revision;
} scn_usage;

void scn_scenes_set_usage(scn_db *db, int64_t scene, scn_usage usage);
// The usage that was last set, and the revisions since.
int64_t scn_scenes_stored_bytes(scn_db *db, int64_t scene);

// Stores the schema with its dialect, from a revision that changes either of them on.
void scn_schemas_add(scn_db *db, int64_t scene, int64_t revision, const scn_schema *schema);

// It borrows its text until the next is found.
typedef struct scn_stored_schema {
    scn_str name;
    scn_str text;
    scn_str dialect; // empty for a time that was trimmed, or damaged, before dialects were stored
} scn_stored_schema;

// The schema in force at a revision, as text or read. Finding none fails the transaction.
bool scn_schemas_find(scn_db *db, int64_t scene, int64_t revision, scn_stored_schema *found);
scn_schema *scn_schemas_at(scn_db *db, int64_t scene, int64_t revision);
// The migration that stores dialects: each schema gets that of the last revision under it. This
// rebuilds scenes, so a later step that changes what scn_scenes_rebuild reads must take its place.
void scn_schemas_find_dialects(scn_db *db);

typedef struct scn_snapshot {
    int64_t revision;
    int64_t blob;
} scn_snapshot;

void scn_snapshots_add(scn_db *db, int64_t scene, scn_snapshot snapshot);
// The latest at or before `revision`. There is one for every revision that the log holds.
scn_snapshot scn_snapshots_near(scn_db *db, int64_t scene, int64_t revision);

// Whether a revision can be rebuilt: it is not trimmed, or was pinned.
bool scn_scenes_can_rebuild(scn_db *db, int64_t scene, int64_t revision);
// The scene at a revision that the log holds, sharing entities with `like` if that is not NULL.
// NULL fails the transaction.
scn_scene *scn_scenes_rebuild(scn_db *db, int64_t scene, int64_t revision, const scn_scene *like);
// Takes a scene from `from` to a later revision. `step`, if not NULL, sees each one's outcome, or
// NULL for a change of schema.
typedef void scn_replay_visitor(void *context, const scn_scene *scene, const scn_outcome *outcome);
bool scn_scenes_advance(scn_db *db, int64_t scene, scn_scene *state, int64_t from, int64_t to,
                        scn_replay_visitor *step, void *context);

// An entity's text before a revision deleted it or removed a part of it.
void scn_tombstones_add(scn_db *db, int64_t scene, int64_t revision, const scn_entity *entity);
// `age` 0 is the latest. NULL when there are no more.
scn_entity *scn_tombstones_find(scn_db *db, int64_t scene, scn_str id, size_t age);
// Offers the tombstones whose text holds `text`, latest first, until `accept` returns true.
void scn_tombstones_search(scn_db *db, int64_t scene, scn_str text,
                           bool (*accept)(void *context, const scn_entity *tombstone),
                           void *context);

// The digests of consecutive revisions that end with `last`. They are only a cache.
void scn_digests_add(scn_db *db, int64_t scene, int64_t last, scn_str digests);
// The last revision that has one, or 0; and the latest revision that has this one, or 0.
int64_t scn_digests_last(scn_db *db, int64_t scene, scn_digest *digest);
int64_t scn_digests_find(scn_db *db, int64_t scene, scn_digest digest);
bool scn_digests_at(scn_db *db, int64_t scene, int64_t revision, scn_digest *digest);
// The same two among digests that are not stored yet.
bool scn_digests_pick(scn_str digests, int64_t last, int64_t revision, scn_digest *digest);
int64_t scn_digests_search(scn_str digests, int64_t last, scn_digest digest);

#endif
