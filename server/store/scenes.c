#include "server/store/scenes.h"

scn_rows *scn_scenes_list(scn_db *db) {
#define OF_THIS_SCENE " WHERE key BETWEEN id << ?1 AND (id << ?1) + ?2"
    return scn_db_query(db,
                        "SELECT id, uid, name, first_name, origin, archived,"
                        " (SELECT name FROM schemas" OF_THIS_SCENE " ORDER BY key DESC LIMIT 1),"
                        " (SELECT max(key) FROM revisions" OF_THIS_SCENE "),"
                        " (SELECT count(*) FROM conflicts WHERE key BETWEEN id << ?1"
                        " AND (id << ?1) + last_conflict), forks.revision"
                        " FROM scenes LEFT JOIN forks ON forks.scene = id ORDER BY id",
                        SCN_VALUES(SCN_INT(SCN_REVISION_BITS), SCN_INT(SCN_LAST_REVISION)));
}

bool scn_scenes_next(scn_db *db, scn_rows *rows, scn_listing *listing) {
    if (!scn_db_next(db, rows)) {
        return false;
    }
    *listing = (scn_listing){
        .id = scn_column_int(rows, 0),
        .uid = scn_column_str(rows, 1),
        .name = scn_column_str(rows, 2),
        .first_name = scn_column_str(rows, 3),
        .origin = scn_column_str(rows, 4),
        .archived = scn_column_int(rows, 5) != 0,
        .schema = scn_column_str(rows, 6),
        .revision = scn_column_int(rows, 7) & SCN_LAST_REVISION,
        .conflicts = scn_column_int(rows, 8),
        .fork = scn_column_int(rows, 9),
    };
    listing->revision = listing->revision ? listing->revision : listing->fork;
    return true;
}

void scn_scenes_add(scn_db *db, const scn_listing *listing) {
    scn_db_run(
        db,
        "INSERT INTO scenes(id, uid, name, first_name, origin, archived, floor, last_conflict,"
        " usage_revision) VALUES(?, ?, ?, ?, ?, 0, 1, 0, ?)",
        SCN_VALUES(SCN_INT(listing->id), SCN_TEXT(listing->uid), SCN_TEXT(listing->name),
                   SCN_TEXT(listing->first_name), SCN_TEXT(listing->origin),
                   SCN_INT(listing->fork)));
}

int64_t scn_scenes_with_uid(scn_db *db, scn_str uid) {
    return scn_db_number(db, "SELECT id FROM scenes WHERE uid = ?", SCN_VALUES(SCN_TEXT(uid)));
}

void scn_scenes_update(scn_db *db, int64_t scene, scn_str name, bool archived) {
    scn_db_run(db, "UPDATE scenes SET name = ?, archived = ? WHERE id = ?",
               SCN_VALUES(SCN_TEXT(name), SCN_INT(archived), SCN_INT(scene)));
}

void scn_scenes_set_usage(scn_db *db, int64_t scene, scn_usage usage) {
    scn_db_run(db, "UPDATE scenes SET usage_bytes = ?, usage_revision = ? WHERE id = ?",
               SCN_VALUES(SCN_INT(usage.bytes), SCN_INT(usage.revision), SCN_INT(scene)));
}

int64_t scn_scenes_stored_bytes(scn_db *db, int64_t scene) {
    scn_rows *rows = scn_db_query(db, "SELECT usage_bytes, usage_revision FROM scenes WHERE id = ?",
                                  SCN_VALUES(SCN_INT(scene)));
    if (!scn_db_next(db, rows)) {
        return 0;
    }
    return scn_column_int(rows, 0) +
           (int64_t)scn_revisions_bytes(db, scene, scn_column_int(rows, 1), SIZE_MAX);
}

void scn_schemas_add(scn_db *db, int64_t scene, int64_t revision, const scn_schema *schema) {
    scn_db_run(db, "INSERT INTO schemas(key, name, text, dialect) VALUES(?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scn_key(scene, revision)), SCN_TEXT(schema->name),
                          SCN_BLOB(schema->text), SCN_BLOB(schema->dialect)));
}

#define LATEST_UP_TO " WHERE key BETWEEN ? AND ? ORDER BY key DESC"
#define UP_TO(scene, revision)                                                                     \
    SCN_VALUES(SCN_INT(scn_key(scene, 0)), SCN_INT(scn_key(scene, revision)))

bool scn_schemas_find(scn_db *db, int64_t scene, int64_t revision, scn_stored_schema *found) {
    scn_rows *rows = scn_db_query(db, "SELECT name, text, dialect FROM schemas" LATEST_UP_TO,
                                  UP_TO(scene, revision));
    if (!scn_db_next(db, rows)) {
        scn_scene_span parent = scn_forks_inherited(db, (scn_scene_span){scene, revision});
        return parent.scene ? scn_schemas_find(db, parent.scene, parent.last, found)
                            : scn_db_damaged(db, "a schema is missing");
    }
    *found = (scn_stored_schema){scn_column_str(rows, 0), scn_column_str(rows, 1),
                                 scn_column_str(rows, 2)};
    return true;
}

scn_schema *scn_schemas_at(scn_db *db, int64_t scene, int64_t revision) {
    scn_stored_schema stored = {0};
    scn_error error;
    if (!scn_schemas_find(db, scene, revision, &stored)) {
        return NULL;
    }
    scn_schema *schema = scn_schema_read(stored.text, "a schema", &error);
    if (schema && stored.dialect.len > 0) {
        scn_schema *declared = schema;
        schema = scn_schema_complete(declared, stored.dialect, &error);
        scn_schema_release(declared);
    }
    if (!schema) {
        scn_db_damaged(db, "%s", error.message);
    }
    return schema;
}

// A scene that is damaged must not keep the others from being upgraded.
void scn_schemas_find_dialects(scn_db *db) {
    for (int64_t key = 0; (key = scn_db_number(db, "SELECT min(key) FROM schemas WHERE key > ?",
                                               SCN_VALUES(SCN_INT(key))));) {
        int64_t scene = key >> SCN_REVISION_BITS;
        int64_t last =
            scn_db_number(db,
                          "SELECT max(key) FROM revisions WHERE key >= ?1 AND key < coalesce("
                          "(SELECT min(key) FROM schemas WHERE key > ?1 AND key < ?2), ?2)",
                          SCN_VALUES(SCN_INT(key), SCN_INT(scn_key(scene + 1, 0))));
        scn_scene *state =
            last ? scn_scenes_rebuild(db, scene, last & SCN_LAST_REVISION, NULL) : NULL;
        scn_db_forgive_damage(db);
        if (state) {
            scn_db_run(db, "UPDATE schemas SET dialect = ? WHERE key = ?",
                       SCN_VALUES(SCN_BLOB(scn_scene_dialect(state)), SCN_INT(key)));
        }
        scn_scene_free(state);
    }
}

void scn_snapshots_add(scn_db *db, int64_t scene, scn_snapshot snapshot) {
    if (scn_db_run(
            db, "INSERT OR IGNORE INTO snapshots(key, blob) VALUES(?, ?)",
            SCN_VALUES(SCN_INT(scn_key(scene, snapshot.revision)), SCN_INT(snapshot.blob)))) {
        scn_blob_keep(db, snapshot.blob);
    }
}

scn_snapshot scn_snapshots_near(scn_db *db, int64_t scene, int64_t revision) {
    scn_rows *rows =
        scn_db_query(db, "SELECT key, blob FROM snapshots" LATEST_UP_TO, UP_TO(scene, revision));
    if (scn_db_next(db, rows)) {
        return (scn_snapshot){scn_column_int(rows, 0) & SCN_LAST_REVISION, scn_column_int(rows, 1)};
    }
    scn_scene_span parent = scn_forks_inherited(db, (scn_scene_span){scene, revision});
    if (!parent.scene) {
        scn_db_damaged(db, "no snapshot comes before revision %lld", (long long)revision);
        return (scn_snapshot){0};
    }
    return scn_snapshots_near(db, parent.scene, parent.last);
}

bool scn_scenes_can_rebuild(scn_db *db, int64_t scene, int64_t revision) {
    int64_t owner = scn_forks_owner(db, scene, revision);
    return revision >= scn_revisions_floor(db, owner) ||
           scn_db_number(db, "SELECT 1 FROM snapshots WHERE key = ?",
                         SCN_VALUES(SCN_INT(scn_key(owner, revision))));
}

static void carry_out(scn_db *db, int64_t scene, scn_scene *state, const scn_revision *revision,
                      scn_outcome *outcome) {
    scn_diff diff = {0};
    scn_error error;
    if (scn_str_is(revision->kind, "schema")) {
        scn_schema *schema = scn_schemas_at(db, scene, revision->number);
        if (schema) {
            scn_scene_set_schema(state, schema);
        }
        scn_schema_release(schema);
    } else if (scn_revisions_diff(db, revision, &diff) &&
               !scn_replay(state, &diff, outcome, &error)) {
        scn_db_damaged(db, "revision %lld: %s", (long long)revision->number, error.message);
    }
    scn_diff_free(&diff);
}

bool scn_scenes_advance(scn_db *db, int64_t scene, scn_scene *state, int64_t from, int64_t to,
                        scn_replay_visitor *step, void *context) {
    scn_scene_span parent = scn_forks_inherited(db, (scn_scene_span){scene, to});
    if (from < parent.last) {
        scn_scenes_advance(db, parent.scene, state, from, parent.last, step, context);
        from = parent.last;
    }
    scn_rows *rows = scn_revisions_forward(db, scene, from + 1, to);
    for (scn_revision revision;
         scn_revisions_next(db, rows, &revision) && revision.number == from + 1;) {
        scn_outcome outcome = {0};
        carry_out(db, scene, state, &revision, step ? &outcome : NULL);
        if (step) {
            step(context, state, scn_str_is(revision.kind, "schema") ? NULL : &outcome);
        }
        scn_outcome_free(&outcome);
        from++;
    }
    return from == to ? !scn_db_failed(db)
                      : scn_db_damaged(db, "revision %lld is missing", (long long)from + 1);
}

scn_scene *scn_scenes_rebuild(scn_db *db, int64_t scene, int64_t revision, const scn_scene *like) {
    scn_snapshot snapshot = scn_snapshots_near(db, scene, revision);
    scn_schema *schema = scn_schemas_at(db, scene, snapshot.revision);
    scn_buf text = {0};
    scn_scene *state = NULL;
    if (schema && scn_blob_read(db, snapshot.blob, &text)) {
        scn_error error;
        scn_read_options options = {
            .file = "a snapshot", .schema = schema, .dialect = schema->dialect, .like = like};
        state = scn_scene_read(scn_buf_str(&text), &options, &error);
        if (!state) {
            scn_db_damaged(db, "%s", error.message);
        }
    }
    scn_buf_free(&text);
    scn_schema_release(schema);
    if (state && !scn_scenes_advance(db, scene, state, snapshot.revision, revision, NULL, NULL)) {
        scn_scene_free(state);
        return NULL;
    }
    // Replaying makes guesses of its own, which give way to those that were made at the time.
    scn_stored_schema stored = {0};
    if (state && scn_schemas_find(db, scene, revision, &stored) && stored.dialect.len > 0) {
        scn_scene_set_dialect(state, stored.dialect, NULL);
    }
    return state;
}

void scn_tombstones_add(scn_db *db, int64_t scene, int64_t revision, const scn_entity *entity) {
    scn_db_run(db,
               "INSERT OR REPLACE INTO graves(scene, entity, revision, text)"
               " VALUES(?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(scene), SCN_BLOB(scn_entity_id(entity)), SCN_INT(revision),
                          SCN_BLOB(scn_entity_text(entity))));
}

scn_entity *scn_tombstones_find(scn_db *db, int64_t scene, scn_str id, size_t age) {
    for (scn_scene_span span = {scene, SCN_LAST_REVISION}; span.scene;
         span = scn_forks_inherited(db, span)) {
        scn_rows *rows =
            scn_db_query(db,
                         "SELECT text FROM graves WHERE scene = ? AND entity = ? AND revision <= ?"
                         " ORDER BY revision DESC",
                         SCN_VALUES(SCN_INT(span.scene), SCN_BLOB(id), SCN_INT(span.last)));
        while (scn_db_next(db, rows)) {
            if (age-- == 0) {
                return scn_entity_from_text(id, scn_column_str(rows, 0), NULL);
            }
        }
    }
    return NULL;
}

void scn_tombstones_search(scn_db *db, int64_t scene, scn_str text,
                           bool (*accept)(void *context, const scn_entity *tombstone),
                           void *context) {
    bool found = false;
    for (scn_scene_span span = {scene, SCN_LAST_REVISION}; !found && span.scene;
         span = scn_forks_inherited(db, span)) {
        scn_rows *rows =
            scn_db_query(db,
                         "SELECT entity, text FROM graves WHERE +scene = ? AND revision <= ?"
                         " AND instr(text, ?) ORDER BY rowid DESC",
                         SCN_VALUES(SCN_INT(span.scene), SCN_INT(span.last), SCN_BLOB(text)));
        while (!found && scn_db_next(db, rows)) {
            scn_entity *tombstone =
                scn_entity_from_text(scn_column_str(rows, 0), scn_column_str(rows, 1), NULL);
            found = tombstone && accept(context, tombstone);
            scn_entity_release(tombstone);
        }
    }
}

void scn_digests_add(scn_db *db, int64_t scene, int64_t last, scn_str digests) {
    scn_db_run(db, "INSERT OR IGNORE INTO digests(key, digests) VALUES(?, ?)",
               SCN_VALUES(SCN_INT(scn_key(scene, last)), SCN_BLOB(digests)));
}

static scn_rows *digests_of(scn_db *db, int64_t scene) {
    return scn_db_query(db, "SELECT key, digests FROM digests" LATEST_UP_TO,
                        UP_TO(scene, SCN_LAST_REVISION));
}

bool scn_digests_pick(scn_str digests, int64_t last, int64_t revision, scn_digest *digest) {
    size_t behind = (size_t)(last - revision);
    if (behind >= digests.len / SCN_DIGEST_BYTES) {
        return false;
    }
    memcpy(digest->bytes, digests.ptr + digests.len - (behind + 1) * SCN_DIGEST_BYTES,
           SCN_DIGEST_BYTES);
    return true;
}

bool scn_digests_at(scn_db *db, int64_t scene, int64_t revision, scn_digest *digest) {
    scn_rows *rows = scn_db_query(
        db, "SELECT key, digests FROM digests WHERE key BETWEEN ? AND ?",
        SCN_VALUES(SCN_INT(scn_key(scene, revision)), SCN_INT(scn_key(scene, SCN_LAST_REVISION))));
    return scn_db_next(db, rows) &&
           scn_digests_pick(scn_column_str(rows, 1), scn_column_int(rows, 0) & SCN_LAST_REVISION,
                            revision, digest);
}

int64_t scn_digests_last(scn_db *db, int64_t scene, scn_digest *digest) {
    scn_rows *rows = digests_of(db, scene);
    int64_t last = scn_db_next(db, rows) ? scn_column_int(rows, 0) & SCN_LAST_REVISION : 0;
    return last && scn_digests_pick(scn_column_str(rows, 1), last, last, digest) ? last : 0;
}

int64_t scn_digests_search(scn_str digests, int64_t last, scn_digest digest) {
    for (size_t end = digests.len; end >= SCN_DIGEST_BYTES; end -= SCN_DIGEST_BYTES, last--) {
        if (memcmp(digests.ptr + end - SCN_DIGEST_BYTES, digest.bytes, SCN_DIGEST_BYTES) == 0) {
            return last;
        }
    }
    return 0;
}

int64_t scn_digests_find(scn_db *db, int64_t scene, scn_digest digest) {
    int64_t found = 0;
    for (scn_rows *rows = digests_of(db, scene); !found && scn_db_next(db, rows);) {
        found = scn_digests_search(scn_column_str(rows, 1),
                                   scn_column_int(rows, 0) & SCN_LAST_REVISION, digest);
    }
    return found;
}
