#include "client/replica/confirmed.h"

#include "common/schema/schema.h"
#include "protocol/checksum.h"

#include <assert.h>

#define FILE_NAME "confirmed"
#define MIN_REPLAY_COST ((int64_t)256 << 10)
// A longer way back from a snapshot is not kept.
#define MAX_LEAP_BYTES ((size_t)256 << 20)

struct scn_confirmed {
    const scn_replica_context *context;
    const scn_identity *identity;
    scn_journal *journal;
    scn_layers *layers;

    scn_cursor cursor;
    char *schema_text;
    char *dialect; // the server's; empty when it keeps none, and then the scene finds its own
    int64_t file_position; // that of the stored file; later entries are replayed over it
    int64_t replay_cost;   // of those entries, in bytes parsed
    bool unsaved;

    // That of the scene in memory; 0 when that is good for nothing but sharing entities.
    int64_t read_position;
    int64_t sound_position; // the journal's, when it was last known to be on the disk
    bool verified;          // the scene in memory has the bytes of the server's
};

scn_confirmed *scn_confirmed_new(const scn_identity *identity, scn_journal *journal,
                                 scn_layers *layers) {
    scn_confirmed *confirmed = scn_alloc(sizeof *confirmed);
    *confirmed = (scn_confirmed){identity->context, identity, journal, .layers = layers};
    return confirmed;
}

void scn_confirmed_free(scn_confirmed *confirmed) {
    free(confirmed->schema_text);
    free(confirmed->dialect);
    free(confirmed);
}

void scn_confirmed_load(scn_confirmed *confirmed) {
    const scn_replica_context *context = confirmed->context;
    scn_rows *row = scn_db_query(context->db,
                                 "SELECT revision, hash, file_position, replay_cost, schema_text,"
                                 " dialect FROM replicas WHERE replica = ?",
                                 SCN_VALUES(SCN_KEY(context)));
    if (scn_replica_row(context, row)) {
        scn_cursor *cursor = &confirmed->cursor;
        cursor->revision = scn_column_int(row, 0);
        snprintf(cursor->hash, sizeof cursor->hash, "%s", scn_column_string(row, 1));
        confirmed->file_position = scn_column_int(row, 2);
        confirmed->replay_cost = scn_column_int(row, 3);
        scn_replace_text(&confirmed->schema_text, scn_column_str(row, 4));
        scn_replace_text(&confirmed->dialect, scn_column_str(row, 5));
        scn_db_stop(row);
    }
    confirmed->unsaved = false;
    confirmed->sound_position = scn_journal_position(confirmed->journal);
}

void scn_confirmed_save(scn_confirmed *confirmed) {
    if (confirmed->unsaved) {
        scn_db_run(confirmed->context->db,
                   "UPDATE replicas SET revision = ?, hash = ?, file_position = ?, replay_cost = ?,"
                   " schema_text = ?, dialect = ? WHERE replica = ?",
                   SCN_VALUES(SCN_INT(confirmed->cursor.revision),
                              SCN_STRING(confirmed->cursor.hash), SCN_INT(confirmed->file_position),
                              SCN_INT(confirmed->replay_cost), SCN_STRING(confirmed->schema_text),
                              SCN_STRING(confirmed->dialect), SCN_KEY(confirmed->context)));
    }
    confirmed->unsaved = false;
}

void scn_confirmed_end(scn_confirmed *confirmed, bool stored) {
    if (stored) {
        confirmed->sound_position = scn_journal_position(confirmed->journal);
    } else if (confirmed->read_position > confirmed->sound_position) {
        confirmed->read_position = 0;
    }
}

const scn_cursor *scn_confirmed_cursor(const scn_confirmed *confirmed) {
    return &confirmed->cursor;
}

const char *scn_confirmed_schema_text(const scn_confirmed *confirmed) {
    return confirmed->schema_text;
}

// `spare` is as in scn_read_options.
static scn_scene *parse(const scn_confirmed *confirmed, scn_str bytes, scn_buf *spare,
                        scn_str schema_text, scn_str dialect, scn_error *error) {
    scn_schema *schema =
        scn_local_read_schema(confirmed->context->options.store, schema_text, error);
    if (!schema) {
        return NULL;
    }
    const scn_scene *present = scn_layers_scene(confirmed->layers);
    scn_read_options options = {
        .file = confirmed->identity->name, .schema = schema, .dialect = dialect, .spare = spare};
    if (present && scn_str_equal(scn_scene_schema(present)->text, schema_text)) {
        options.like = present;
    }
    scn_scene *scene = scn_scene_read(bytes, &options, error);
    scn_schema_release(schema);
    return scene;
}

static bool get_file(const scn_confirmed *confirmed, scn_buf *out, scn_error *error) {
    const scn_replica_options *options = &confirmed->context->options;
    return scn_local_get_file(options->store, options->key, FILE_NAME, out) ||
           scn_fail(error, SCN_IO, "its scene is missing");
}

static bool read_file(scn_confirmed *confirmed, scn_error *error) {
    scn_buf bytes = {0};
    scn_scene *scene = NULL;
    if (get_file(confirmed, &bytes, error)) {
        scene = parse(confirmed, scn_buf_str(&bytes), &bytes, scn_str_of(confirmed->schema_text),
                      scn_str_of(confirmed->dialect), error);
    }
    scn_buf_free(&bytes);
    if (scene) {
        scn_layers_replace(confirmed->layers, scene);
        confirmed->read_position = confirmed->file_position;
    }
    return scene != NULL;
}

// Replaying makes guesses of its own, over which the server's word stands.
static bool impose_dialect(scn_confirmed *confirmed, scn_str dialect, scn_error *error) {
    return dialect.len == 0 || scn_layers_set_dialect(confirmed->layers, dialect, error);
}

static bool replay_journal(scn_confirmed *confirmed, scn_error *error) {
    scn_rows *entries = scn_journal_forward(confirmed->journal, confirmed->read_position);
    bool replayed = true;
    while (replayed && scn_db_next(confirmed->context->db, entries)) {
        int64_t cost = 0;
        replayed = scn_layers_replay(confirmed->layers, scn_column_str(entries, 0), &cost, error);
    }
    scn_db_stop(entries);
    confirmed->verified = false;
    return replayed && impose_dialect(confirmed, scn_str_of(confirmed->dialect), error);
}

bool scn_confirmed_read(scn_confirmed *confirmed) {
    scn_db *db = confirmed->context->db;
    int64_t position = scn_journal_position(confirmed->journal);
    if (position > 0 && confirmed->read_position != position) {
        scn_error error;
        bool has_file = confirmed->read_position >= confirmed->file_position;
        if ((!has_file && !read_file(confirmed, &error)) || !replay_journal(confirmed, &error)) {
            scn_db_damaged(db, "%s", error.message);
        }
        confirmed->read_position = scn_db_failed(db) ? 0 : position;
    }
    return confirmed->read_position > 0 && !scn_db_failed(db);
}

void scn_confirmed_unload(scn_confirmed *confirmed) {
    scn_layers_replace(confirmed->layers, NULL);
    confirmed->read_position = 0;
}

// The scene with no layers on it.
static scn_scene *bare(scn_confirmed *confirmed) {
    assert(confirmed->read_position > 0);
    scn_layers_unwind(confirmed->layers, 0);
    return scn_layers_scene(confirmed->layers);
}

static bool take_back(scn_scene *scene, scn_str effects, scn_error *error) {
    if (effects.len == 0) {
        return true;
    }
    scn_diff forward = {0};
    if (!scn_diff_read(&forward, effects, "a kept revision", error)) {
        return false;
    }
    scn_diff backward = {0};
    scn_diff_invert(&backward, &forward);
    bool replayed = scn_replay(scene, &backward, NULL, error);
    scn_diff_free(&backward);
    scn_diff_free(&forward);
    return replayed;
}

scn_scene *scn_confirmed_past(scn_confirmed *confirmed, int64_t position, scn_error *error) {
    if (!scn_journal_reaches(confirmed->journal, position) || !scn_confirmed_read(confirmed)) {
        scn_fail(error, SCN_NOT_FOUND, "that version of \"%s\" is no longer kept here",
                 confirmed->identity->name);
        return NULL;
    }
    scn_scene *scene = scn_scene_copy(bare(confirmed));
    scn_rows *entries = scn_journal_backward(confirmed->journal, position);
    while (scene && scn_db_next(confirmed->context->db, entries)) {
        if (!take_back(scene, scn_column_str(entries, 0), error)) {
            scn_scene_free(scene);
            scene = NULL;
        }
    }
    scn_db_stop(entries);
    return scene;
}

bool scn_confirmed_write(scn_confirmed *confirmed, int64_t position, scn_buf *out,
                         scn_error *error) {
    if (position == confirmed->file_position) {
        return get_file(confirmed, out, error);
    }
    scn_scene *scene = scn_confirmed_past(confirmed, position, error);
    if (scene) {
        scn_scene_write(scene, out);
    }
    scn_scene_free(scene);
    return scene != NULL;
}

static void store_file(scn_confirmed *confirmed, scn_str bytes) {
    const scn_replica_options *options = &confirmed->context->options;
    scn_local_put_file(options->store, options->key, FILE_NAME, bytes);
    scn_replace_text(&confirmed->schema_text, scn_scene_schema(bare(confirmed))->text);
    confirmed->file_position = confirmed->read_position;
    confirmed->replay_cost = 0;
    confirmed->unsaved = true;
}

// Takes over `scene`, as that of the journal's latest entry.
static void replace(scn_confirmed *confirmed, scn_scene *scene, scn_str bytes) {
    scn_layers_replace(confirmed->layers, scene);
    confirmed->read_position = scn_journal_position(confirmed->journal);
    confirmed->verified = true;
    store_file(confirmed, bytes);
}

void scn_confirmed_publish(scn_confirmed *confirmed, const scn_scene *scene, scn_str bytes,
                           const char *origin, int64_t now) {
    scn_journal_entry first = {SCN_ENTRY_SNAPSHOT, .cursor.revision = 1, .batch = origin};
    scn_journal_clear(confirmed->journal);
    scn_journal_add(confirmed->journal, &first, now);
    scn_journal_raise_floor(confirmed->journal);
    scn_replace_text(&confirmed->dialect, SCN_STR(""));
    replace(confirmed, scn_scene_copy(scene), bytes);
}

void scn_confirmed_published(scn_confirmed *confirmed, const scn_cursor *cursor) {
    confirmed->cursor = *cursor;
    confirmed->unsaved = true;
    scn_journal_set_hash(confirmed->journal, cursor->hash);
}

scn_scene *scn_confirmed_parse(scn_confirmed *confirmed, const json_t *reply, scn_str body,
                               scn_error *error) {
    scn_confirmed_read(confirmed); // to share its entities
    return parse(confirmed, body, NULL, scn_get_str(reply, "schema_text"),
                 scn_get_str(reply, "dialect"), error);
}

// Writes the changes from the confirmed scene to `scene`; false when there is no way back.
static bool write_leap(scn_confirmed *confirmed, scn_scene *scene, scn_buf *leap) {
    if (!scn_confirmed_read(confirmed)) {
        return false;
    }
    scn_diff diff = {0};
    scn_diff_scenes(&diff, bare(confirmed), scene, SCN_DIFF_BARE);
    if (diff.changes.count > 0) {
        scn_diff_write(&diff, leap);
    }
    scn_diff_free(&diff);
    if (leap->len > MAX_LEAP_BYTES) {
        scn_buf_set_len(leap, 0);
        return false;
    }
    return true;
}

bool scn_confirmed_take_snapshot(scn_confirmed *confirmed, scn_scene *scene,
                                 const scn_journal_entry *entry, scn_str dialect, int64_t now) {
    scn_buf leap = {0};
    bool leads_back = write_leap(confirmed, scene, &leap);
    scn_journal_entry kept = *entry;
    kept.body = scn_buf_str(&leap);
    scn_journal_add(confirmed->journal, &kept, now);
    scn_buf_free(&leap);
    if (!leads_back) {
        scn_journal_raise_floor(confirmed->journal);
    }
    confirmed->cursor = entry->cursor;
    scn_replace_text(&confirmed->dialect, dialect);
    replace(confirmed, scene, entry->body);
    return !leads_back || kept.body.len > 0;
}

bool scn_confirmed_apply(scn_confirmed *confirmed, const json_t *event, scn_str effects,
                         bool is_lowest, scn_error *error) {
    if (!scn_confirmed_read(confirmed)) {
        return scn_db_check(confirmed->context->db, error) &&
               scn_fail(error, SCN_NOT_FOUND, "a revision came before the scene");
    }
    scn_str schema_text = scn_get_str(event, "schema_text");
    scn_schema *schema = schema_text.len ? scn_schema_read(schema_text, "a schema", error) : NULL;
    scn_str dialect = scn_get_str(event, "dialect");
    if (dialect.len == 0 && !schema) {
        dialect = scn_str_of(confirmed->dialect);
    }
    int64_t cost = 0;
    bool applied = (schema || !schema_text.len) &&
                   ((is_lowest && scn_layers_confirm_lowest(confirmed->layers, effects, &cost)) ||
                    scn_layers_replay(confirmed->layers, effects, &cost, error));
    if (applied && schema) {
        scn_layers_set_schema(confirmed->layers, schema);
    }
    scn_schema_release(schema);
    if (applied && !impose_dialect(confirmed, dialect, error)) {
        scn_confirmed_unload(confirmed);
        return false;
    }
    if (applied) {
        scn_replace_text(&confirmed->dialect, dialect);
        confirmed->replay_cost += cost;
        confirmed->verified = false;
    }
    return applied;
}

static void compact(scn_confirmed *confirmed) {
    scn_buf file = {0};
    scn_scene_write(bare(confirmed), &file);
    store_file(confirmed, scn_buf_str(&file));
    scn_buf_free(&file);
}

void scn_confirmed_record(scn_confirmed *confirmed, const scn_journal_entry *entry, int64_t now) {
    scn_journal_add(confirmed->journal, entry, now);
    confirmed->read_position = scn_journal_position(confirmed->journal);
    confirmed->cursor = entry->cursor;
    confirmed->unsaved = true;
    size_t bytes = scn_scene_bytes(scn_layers_scene(confirmed->layers));
    // The file is read under the stored schema and dialect, so others need a file of their own.
    if (scn_has(entry->header, "schema_text") || scn_has(entry->header, "dialect") ||
        confirmed->replay_cost > MIN_REPLAY_COST + (int64_t)bytes / 8) {
        compact(confirmed);
        scn_confirmed_trim(confirmed, now);
    }
}

void scn_confirmed_set_dialect(scn_confirmed *confirmed, scn_str dialect) {
    if (dialect.len == 0 || scn_str_is(dialect, confirmed->dialect) ||
        !scn_confirmed_read(confirmed) || !impose_dialect(confirmed, dialect, NULL)) {
        return;
    }
    scn_replace_text(&confirmed->dialect, dialect);
    confirmed->unsaved = true;
    if (confirmed->file_position < confirmed->read_position) {
        compact(confirmed);
    }
}

size_t scn_confirmed_unverified_bytes(const scn_confirmed *confirmed) {
    bool unverified = confirmed->read_position > 0 && !confirmed->verified;
    return unverified ? 1 + scn_scene_bytes(scn_layers_scene(confirmed->layers)) : 0;
}

bool scn_confirmed_verify(scn_confirmed *confirmed, scn_str checksum) {
    if (!scn_confirmed_read(confirmed)) {
        return true; // the transaction has failed
    }
    scn_checksum own = scn_checksum_of(bare(confirmed));
    confirmed->verified = scn_str_is(checksum, own.hex);
    return confirmed->verified;
}

void scn_confirmed_trim(scn_confirmed *confirmed, int64_t now) {
    scn_journal_trim(confirmed->journal, confirmed->file_position, now);
}
