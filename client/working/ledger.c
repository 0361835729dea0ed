#include "client/working/ledger.h"

#include "client/working/blobs.h"
#include "client/working/pieces.h"
#include "client/working/tables.h"
#include "common/schema/schema.h"
#include "protocol/json.h"

#include <assert.h>

// The latest version and an unverified save are deltas of one base text, which is replaced when a
// delta grows past this share of the file.
#define BASE_FILE "working/base"
#define LATEST_FILE "working/latest-delta"
#define UNVERIFIED_FILE "working/unverified-delta"
#define LARGEST_DELTA_SHARE 8

// The record, with what is stored beside it for the versions.
typedef struct stored_fields {
    scn_file_record record;
    bool has_gap;
    bool has_earlier_save;
    int64_t ordering;
} stored_fields;

struct scn_ledger {
    scn_replica *replica;
    scn_local *store;
    int64_t key;
    const char *file;
    int64_t generation; // of the row that memory is a copy of; -1 for none
    int64_t epoch;
    stored_fields fields;
    scn_diff diffs[SCN_LEDGER_DIFFS];
    bool diff_changed[SCN_LEDGER_DIFFS];
    scn_versions versions;
    scn_pieces *base;
};

typedef enum field_type {
    FLAG,
    HASH,
    TEXT,
    NUMBER,
} field_type;

// These names are stored.
static const char *const diff_names[] = {"omitted", "suspect", "last_edits", "former_fields"};
static const struct {
    field_type type;
    const char *name;
    size_t offset;
} fields[] = {
#define FIELD(type, name, member) {type, name, offsetof(stored_fields, member)}
    FIELD(FLAG, "has_versions", record.has_versions),
    FIELD(FLAG, "attached", record.attached),
    FIELD(FLAG, "no_base", record.no_base),
    FIELD(FLAG, "one_id", record.one_id),
    FIELD(HASH, "disk", record.disk),
    FIELD(FLAG, "disk_is_save", record.disk_is_save),
    FIELD(FLAG, "must_write", record.must_write),
    FIELD(HASH, "writing", record.writing),
    FIELD(HASH, "editing", record.editing),
    FIELD(FLAG, "editing_has_own_order", record.editing_has_own_order),
    FIELD(NUMBER, "unwritten", record.unwritten),
    FIELD(NUMBER, "agreed", record.agreed),
    FIELD(NUMBER, "announced", record.announced),
    FIELD(HASH, "doubted", record.unverified),
    FIELD(FLAG, "doubted_fresh", record.unverified_is_fresh),
    FIELD(TEXT, "doubted_message", record.unverified_message),
    FIELD(HASH, "fresh", record.fresh),
    FIELD(FLAG, "like_checkout", record.like_checkout),
    FIELD(HASH, "held", record.held),
    FIELD(NUMBER, "hold", record.hold),
    FIELD(TEXT, "hold_explanation", record.hold_explanation),
    FIELD(TEXT, "git_bookmark", record.git_bookmark),
    FIELD(TEXT, "git_blobs", record.git_blobs),
    FIELD(TEXT, "git_pulled", record.git_pulled),
    FIELD(TEXT, "git_taken", record.git_taken),
    FIELD(FLAG, "paused", record.paused),
    FIELD(HASH, "given_to_git", record.given_to_git),
    FIELD(TEXT, "branch", record.branch),
    FIELD(TEXT, "branches", record.branches),
    FIELD(FLAG, "arriving", record.arriving),
    FIELD(FLAG, "left", record.left),
    FIELD(FLAG, "reused_path", record.reused_path),
    FIELD(FLAG, "has_gap", has_gap),
    FIELD(FLAG, "has_earlier_save", has_earlier_save),
    FIELD(NUMBER, "ordering", ordering),
#undef FIELD
};

static void write_fields(const stored_fields *from, scn_buf *out) {
    json_t *object = json_object();
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        const void *value = (const char *)from + fields[i].offset;
        if (fields[i].type == FLAG) {
            scn_set_bool(object, fields[i].name, *(const bool *)value);
        } else if (fields[i].type == NUMBER) {
            scn_set_int(object, fields[i].name, *(const int64_t *)value);
        } else {
            scn_set_text(object, fields[i].name,
                         fields[i].type == HASH ? (const char *)value : *(char *const *)value);
        }
    }
    scn_buf_add_json(out, object);
    json_decref(object);
}

static bool read_fields(stored_fields *to, scn_str text) {
    json_t *object = json_loadb(text.ptr, text.len, 0, NULL);
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        void *value = (char *)to + fields[i].offset;
        if (fields[i].type == FLAG) {
            *(bool *)value = scn_get_bool(object, fields[i].name, false);
        } else if (fields[i].type == NUMBER) {
            *(int64_t *)value = scn_get_int(object, fields[i].name, 0);
        } else if (fields[i].type == TEXT) {
            *(char **)value = scn_strdup(scn_get_text(object, fields[i].name));
        } else {
            (void)snprintf(value, sizeof(scn_file_hash), "%.*s",
                           SCN_FMT(scn_get_str(object, fields[i].name)));
        }
    }
    bool read = object != NULL;
    json_decref(object);
    return read;
}

void scn_ledger_note_reused_path(scn_local *store, int64_t key) {
    scn_db_run(scn_local_db(store),
               "INSERT INTO working_copies (replica, generation, record) VALUES (?1, 1, ?2)"
               " ON CONFLICT (replica) DO UPDATE"
               " SET generation = generation + 1, record = json_patch(record, ?2)",
               SCN_VALUES(SCN_INT(key), SCN_TEXT(SCN_STR("{\"reused_path\":true}"))));
}

void scn_ledger_note_git_versions(scn_local *store, int64_t key, const scn_git_versions *versions) {
    scn_buf list = {0};
    scn_git_blobs_list_bases(&list, NULL, versions, (scn_str){0});
    if (list.len > 0) {
        scn_db_run(scn_local_db(store),
                   "UPDATE working_copies SET generation = generation + 1, record = json_set("
                   "record, '$.git_blobs', ifnull(json_extract(record, '$.git_blobs'), '') || ?2)"
                   " WHERE replica = ?1",
                   SCN_VALUES(SCN_INT(key), SCN_TEXT(scn_buf_str(&list))));
    }
    scn_buf_free(&list);
}

// Of several moves since the bookmark, the first left the path that git knows.
void scn_ledger_note_former_path(scn_local *store, int64_t key, const char *path_in_git) {
    scn_db_run(scn_local_db(store),
               "UPDATE working_copies SET generation = generation + 1, record = json_set(record,"
               " '$.git_bookmark', json_extract(record, '$.git_bookmark') || char(10) || ?2)"
               " WHERE replica = ?1 AND json_extract(record, '$.git_bookmark') GLOB '*\n*\n*'"
               " AND json_extract(record, '$.git_bookmark') NOT GLOB '*\n*\n*\n*'",
               SCN_VALUES(SCN_INT(key), SCN_TEXT(scn_str_of(path_in_git))));
}

scn_ledger *scn_ledger_open(scn_replica *replica, const char *file) {
    scn_ledger *ledger = scn_alloc(sizeof *ledger);
    *ledger = (scn_ledger){.replica = replica,
                           .store = scn_replica_store(replica),
                           .key = scn_replica_key(replica),
                           .file = file,
                           .generation = -1};
    return ledger;
}

static void unload_versions(scn_ledger *ledger) {
    scn_versions_free(&ledger->versions);
    scn_pieces_free(ledger->base);
    ledger->base = NULL;
    ledger->epoch++;
}

void scn_ledger_unload(scn_ledger *ledger) {
    unload_versions(ledger);
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        if (fields[i].type == TEXT) {
            free(*(char **)((char *)&ledger->fields + fields[i].offset));
        }
    }
    for (scn_ledger_diff which = 0; which < SCN_LEDGER_DIFFS; which++) {
        scn_ledger_clear_diff(ledger, which);
        ledger->diff_changed[which] = false;
    }
    ledger->fields = (stored_fields){0};
    ledger->generation = -1;
}

void scn_ledger_close(scn_ledger *ledger) {
    if (ledger) {
        scn_ledger_unload(ledger);
        free(ledger);
    }
}

static bool damaged(const scn_ledger *ledger) {
    scn_error cause;
    scn_fail(&cause, SCN_IO,
             "%s is damaged; remove it and run `scenesync clone` again, which keeps %s",
             scn_local_path(ledger->store), ledger->file);
    return scn_db_fail(scn_local_db(ledger->store), &cause);
}

static bool read_diffs(scn_ledger *ledger, scn_db *db) {
    bool intact = true;
    for (size_t i = 0; intact && i < SCN_LEDGER_DIFFS; i++) {
        scn_rows *row =
            scn_db_query(db, "SELECT diff FROM working_diffs WHERE replica = ? AND name = ?",
                         SCN_VALUES(SCN_INT(ledger->key), SCN_STRING(diff_names[i])));
        if (scn_db_next(db, row) && scn_column_str(row, 0).len) {
            intact =
                scn_diff_read(&ledger->diffs[i], scn_column_str(row, 0), "a stored diff", NULL);
        }
        scn_db_stop(row);
    }
    return intact;
}

static bool end(scn_ledger *ledger, scn_error *error) {
    if (scn_replica_commit(ledger->replica, error)) {
        return true;
    }
    scn_ledger_unload(ledger);
    return false;
}

bool scn_ledger_refresh(scn_ledger *ledger, scn_error *error) {
    if (!scn_ledger_begin(ledger, error)) {
        return false;
    }
    scn_db *db = scn_local_db(ledger->store);
    scn_rows *row = scn_db_query(
        db, "SELECT generation, record FROM working_copies WHERE replica = ? AND generation != ?",
        SCN_VALUES(SCN_INT(ledger->key), SCN_INT(ledger->generation)));
    if (scn_db_next(db, row)) {
        scn_ledger_unload(ledger);
        ledger->generation = scn_column_int(row, 0);
        if (!read_fields(&ledger->fields, scn_column_str(row, 1)) || !read_diffs(ledger, db)) {
            damaged(ledger);
        }
    }
    scn_db_stop(row);
    return end(ledger, error);
}

int64_t scn_ledger_epoch(const scn_ledger *ledger) {
    return ledger->epoch;
}

scn_file_record *scn_ledger_record(scn_ledger *ledger) {
    return &ledger->fields.record;
}

void scn_ledger_set_text(char **field, scn_str text) {
    char *copy = text.len ? scn_str_dup(text) : NULL;
    free(*field);
    *field = copy;
}

const scn_diff *scn_ledger_get_diff(const scn_ledger *ledger, scn_ledger_diff which) {
    return &ledger->diffs[which];
}

scn_diff *scn_ledger_change_diff(scn_ledger *ledger, scn_ledger_diff which) {
    ledger->diff_changed[which] = true;
    return &ledger->diffs[which];
}

scn_diff *scn_ledger_clear_diff(scn_ledger *ledger, scn_ledger_diff which) {
    scn_diff_free(&ledger->diffs[which]);
    ledger->diffs[which] = (scn_diff){0};
    return scn_ledger_change_diff(ledger, which);
}

// An empty delta stands for the base text itself.
static void put_latest(scn_ledger *ledger, const scn_scene *latest) {
    scn_buf delta = {0};
    if (ledger->base) {
        scn_pieces_make_delta(ledger->base, latest, &delta);
    }
    if (!ledger->base || (delta.len > scn_scene_bytes(latest) / LARGEST_DELTA_SHARE &&
                          !ledger->fields.record.unverified.text[0])) {
        scn_local_put_scene(ledger->store, ledger->key, BASE_FILE, latest);
        scn_pieces_free(ledger->base);
        ledger->base = scn_pieces_of(latest);
        scn_buf_set_len(&delta, 0);
    }
    scn_local_put_file(ledger->store, ledger->key, LATEST_FILE, scn_buf_str(&delta));
    scn_buf_free(&delta);
}

static void put_versions(scn_ledger *ledger) {
    scn_versions *versions = &ledger->versions;
    put_latest(ledger, versions->latest);
    scn_version_rows_write(ledger->store, ledger->key, versions);
    ledger->fields.has_gap = versions->has_gap;
    ledger->fields.has_earlier_save = versions->earlier_save.number > 0;
    ledger->fields.ordering = versions->ordering;
    ledger->epoch++;
}

static void put_all(scn_ledger *ledger) {
    scn_db *db = scn_local_db(ledger->store);
    if (ledger->versions.latest && !scn_versions_last(&ledger->versions)->stored) {
        put_versions(ledger);
    }
    scn_buf text = {0};
    for (size_t i = 0; i < SCN_LEDGER_DIFFS; i++) {
        scn_buf_set_len(&text, 0);
        if (!ledger->diff_changed[i]) {
            continue;
        }
        if (ledger->diffs[i].changes.count) {
            scn_diff_write(&ledger->diffs[i], &text);
        }
        scn_db_run(db,
                   "INSERT INTO working_diffs (replica, name, diff) VALUES (?1, ?2, ?3)"
                   " ON CONFLICT (replica, name) DO UPDATE SET diff = ?3 WHERE diff != ?3",
                   SCN_VALUES(SCN_INT(ledger->key), SCN_STRING(diff_names[i]),
                              SCN_BLOB(scn_buf_str(&text))));
        ledger->diff_changed[i] = false;
    }
    scn_buf_set_len(&text, 0);
    write_fields(&ledger->fields, &text);
    ledger->generation++;
    scn_db_run(
        db, "INSERT OR REPLACE INTO working_copies (replica, generation, record) VALUES (?, ?, ?)",
        SCN_VALUES(SCN_INT(ledger->key), SCN_INT(ledger->generation), SCN_STRING(text.ptr)));
    scn_buf_free(&text);
}

static bool convert_patches(scn_ledger *ledger, const scn_scene *view) {
    scn_versions *versions = &ledger->versions;
    scn_buf unverified = {0};
    bool intact =
        scn_working_tables_take_patches(ledger->store, ledger->key, view, versions, &unverified);
    if (intact) {
        for (size_t k = 0; k < versions->list.count; k++) {
            versions->list.items[k].revision = scn_replica_get_status(ledger->replica).revision;
        }
        put_all(ledger);
    }
    if (intact && unverified.len) {
        scn_ledger_put_unverified(ledger, scn_buf_str(&unverified));
    }
    scn_buf_free(&unverified);
    return intact;
}

// Frees the text.
static scn_scene *read_like(const scn_ledger *ledger, scn_buf *text, const scn_scene *like) {
    scn_scene *scene = scn_scene_read(
        scn_buf_str(text), &(scn_read_options){.file = ledger->file, .like = like}, NULL);
    scn_buf_free(text);
    *text = (scn_buf){0};
    return scene;
}

static scn_scene *read_latest(scn_ledger *ledger, const scn_scene *view) {
    scn_buf text = {0};
    scn_buf delta = {0};
    bool found = scn_local_get_file(ledger->store, ledger->key, LATEST_FILE, &delta) &&
                 scn_local_get_file(ledger->store, ledger->key, BASE_FILE, &text);
    scn_scene *scene = found ? read_like(ledger, &text, view) : NULL;
    ledger->base = scene ? scn_pieces_of(scene) : NULL;
    if (scene && delta.len) {
        scn_scene *base = scene;
        bool applied = scn_pieces_apply_delta(ledger->base, scn_buf_str(&delta), &text);
        scene = applied ? read_like(ledger, &text, base) : NULL;
        scn_scene_free(base);
    }
    scn_buf_free(&text);
    scn_buf_free(&delta);
    return scene;
}

static bool read_versions(scn_ledger *ledger, const scn_scene *view) {
    if (scn_working_tables_have_patches(ledger->store, ledger->key)) {
        return convert_patches(ledger, view);
    }
    scn_versions *versions = &ledger->versions;
    versions->latest = read_latest(ledger, view);
    versions->has_gap = ledger->fields.has_gap;
    versions->ordering = (scn_ordering)ledger->fields.ordering;
    return versions->latest && scn_version_rows_read(ledger->store, ledger->key,
                                                     ledger->fields.has_earlier_save, versions);
}

scn_versions *scn_ledger_versions(scn_ledger *ledger, scn_error *error) {
    scn_versions *versions = &ledger->versions;
    if (!ledger->fields.record.has_versions) {
        return versions;
    }
    if (!scn_ledger_begin(ledger, error)) {
        return NULL;
    }
    const scn_scene *view = scn_replica_view(ledger->replica, error);
    if (view && versions->latest &&
        !scn_str_equal(scn_scene_schema(view)->text, scn_scene_schema(versions->latest)->text)) {
        unload_versions(ledger);
    }
    if (view && !versions->latest && !read_versions(ledger, view)) {
        damaged(ledger);
    }
    return end(ledger, error) && view ? versions : NULL;
}

bool scn_ledger_begin(scn_ledger *ledger, scn_error *error) {
    if (scn_replica_begin(ledger->replica, error)) {
        return true;
    }
    scn_ledger_unload(ledger);
    return false;
}

bool scn_ledger_commit(scn_ledger *ledger, scn_error *error) {
    put_all(ledger);
    return end(ledger, error);
}

bool scn_ledger_store(scn_ledger *ledger, scn_error *error) {
    return scn_ledger_begin(ledger, error) && scn_ledger_commit(ledger, error);
}

void scn_ledger_put_unverified(scn_ledger *ledger, scn_str bytes) {
    assert(ledger->versions.latest);
    scn_buf delta = {0};
    scn_read_options options = {
        .file = ledger->file, .like = ledger->versions.latest, .allow_repeated_ids = true};
    scn_scene *save = scn_scene_read(bytes, &options, NULL);
    if (!save) {
        damaged(ledger);
        return;
    }
    scn_pieces_make_delta(ledger->base, save, &delta);
    scn_scene_free(save);
    scn_local_put_file(ledger->store, ledger->key, UNVERIFIED_FILE, scn_buf_str(&delta));
    scn_buf_free(&delta);
}

bool scn_ledger_get_unverified(scn_ledger *ledger, scn_buf *bytes, scn_error *error) {
    assert(ledger->versions.latest);
    if (!scn_ledger_begin(ledger, error)) {
        return false;
    }
    scn_buf delta = {0};
    if (!scn_local_get_file(ledger->store, ledger->key, UNVERIFIED_FILE, &delta) ||
        !scn_pieces_apply_delta(ledger->base, scn_buf_str(&delta), bytes)) {
        damaged(ledger);
    }
    scn_buf_free(&delta);
    return end(ledger, error);
}

void scn_ledger_drop_unverified(scn_ledger *ledger) {
    scn_file_record *record = &ledger->fields.record;
    if (record->unverified.text[0]) {
        scn_local_remove_file(ledger->store, ledger->key, UNVERIFIED_FILE);
    }
    record->unverified = (scn_file_hash){0};
    scn_ledger_set_text(&record->unverified_message, (scn_str){0});
}

bool scn_ledger_knows_file(scn_ledger *ledger, scn_file_hash hash) {
    if (scn_versions_know(&ledger->versions, SCN_FACT_FILE, scn_str_of(hash.text))) {
        return true;
    }
    if (!scn_local_begin(ledger->store, NULL)) {
        return false;
    }
    bool known = scn_version_rows_have_file(ledger->store, ledger->key, hash);
    return scn_local_commit(ledger->store, NULL) && known;
}

scn_forgotten_version scn_ledger_find_forgotten(scn_ledger *ledger, const scn_scene *save) {
    scn_forgotten_version found = {0};
    if (scn_local_begin(ledger->store, NULL)) {
        found = scn_version_rows_find(ledger->store, ledger->key, save);
        scn_local_commit(ledger->store, NULL);
    }
    return found;
}
