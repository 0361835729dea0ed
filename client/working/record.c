// The record and the remembered versions, in the replica's store. They share its transactions, so a
// save becomes the base in the same commit that puts its edits in the outbox.
#include "client/working/patch.h"
#include "client/working/state.h"
#include "protocol/json.h"

#include <sodium.h>

#define TEXT_FILE "working/text"
#define LATEST_FILE "working/latest"
#define DOUBTED_FILE "working/doubted"
#define VERSIONS_FILE "working/versions"

scn_file_hash scn_hash_of(scn_str bytes) {
    scn_file_hash hash;
    unsigned char raw[sizeof hash.text / 2];
    crypto_generichash(raw, sizeof raw, (const unsigned char *)bytes.ptr, bytes.len, NULL, 0);
    sodium_bin2hex(hash.text, sizeof hash.text, raw, sizeof raw);
    return hash;
}

bool scn_hash_equal(scn_file_hash a, scn_file_hash b) {
    return strcmp(a.text, b.text) == 0;
}

void scn_record_create_table(scn_local *store) {
    scn_db_script(scn_local_db(store),
                  "CREATE TABLE IF NOT EXISTS working("
                  "  id INTEGER PRIMARY KEY, generation INTEGER, record TEXT,"
                  "  lacked BLOB, suspect BLOB, refused BLOB,"
                  "  foreign_revision INTEGER, foreign_before INTEGER);"
                  "INSERT OR IGNORE INTO working VALUES (1, 0, '{}', '', '', '', 0, 0);");
}

typedef enum field_type {
    FLAG,
    HASH,
    TEXT,
    NUMBER,
} field_type;

#define FIELD(type, name) {type, #name, offsetof(scn_record, name)}

// These names are stored.
static const struct {
    field_type type;
    const char *name;
    size_t offset;
} fields[] = {
    FIELD(FLAG, has_versions),  FIELD(FLAG, attached),
    FIELD(FLAG, no_base),       FIELD(FLAG, one_id),
    FIELD(HASH, disk),          FIELD(FLAG, disk_is_save),
    FIELD(FLAG, must_write),    FIELD(HASH, writing),
    FIELD(HASH, editing),       FIELD(NUMBER, unwritten),
    FIELD(NUMBER, agreed),      FIELD(HASH, doubted),
    FIELD(FLAG, doubted_fresh), FIELD(TEXT, doubted_message),
    FIELD(FLAG, like_checkout), FIELD(TEXT, refusal),
    FIELD(HASH, fresh),
};

static void write_fields(const scn_record *record, scn_buf *out) {
    json_t *object = json_object();
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        const void *value = (const char *)record + fields[i].offset;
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

static bool read_fields(scn_record *record, scn_str text) {
    json_t *object = json_loadb(text.ptr, text.len, 0, NULL);
    for (size_t i = 0; i < SCN_COUNT(fields); i++) {
        void *value = (char *)record + fields[i].offset;
        if (fields[i].type == FLAG) {
            *(bool *)value = scn_get_bool(object, fields[i].name, false);
        } else if (fields[i].type == NUMBER) {
            *(int64_t *)value = scn_get_int(object, fields[i].name, 0);
        } else if (fields[i].type == TEXT) {
            *(char **)value = scn_strdup(scn_get_text(object, fields[i].name));
        } else {
            snprintf(value, sizeof(scn_file_hash), "%.*s",
                     SCN_FMT(scn_get_str(object, fields[i].name)));
        }
    }
    bool read = object != NULL;
    json_decref(object);
    return read;
}

static void forget_versions(scn_working *w) {
    scn_candidate_free(&w->candidate);
    scn_memory_free(&w->memory);
    scn_buf_free(&w->text);
    w->text = (scn_buf){0};
    scn_scene_free(w->agreed_file);
    scn_scene_free(w->agreed_view);
    w->agreed_file = NULL;
    w->agreed_view = NULL;
}

void scn_record_forget(scn_working *w) {
    forget_versions(w);
    free(w->record.doubted_message);
    free(w->record.refusal);
    scn_diff_free(&w->record.lacked);
    scn_diff_free(&w->record.suspect);
    scn_diff_free(&w->record.refused);
    w->record = (scn_record){0};
    w->generation = -1;
}

static bool damaged(const scn_working *w, scn_error *error) {
    return scn_fail(error, SCN_IO,
                    "%s is damaged; remove %s and run `scenesync clone` again, which keeps %s",
                    w->paths.store, w->paths.own, w->paths.file);
}

static bool read_diff(scn_diff *diff, scn_str text) {
    return !text.len || scn_diff_read(diff, text, "a stored diff", NULL);
}

bool scn_record_refresh(scn_working *w, scn_error *error) {
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    scn_db *db = scn_local_db(scn_replica_store(w->replica));
    scn_rows *row = scn_db_query(
        db,
        "SELECT generation, record, lacked, suspect, refused FROM working WHERE generation != ?",
        SCN_VALUES(SCN_INT(w->generation)));
    bool intact = true;
    while (scn_db_next(db, row)) {
        scn_record_forget(w);
        intact = read_fields(&w->record, scn_column_str(row, 1)) &&
                 read_diff(&w->record.lacked, scn_column_str(row, 2)) &&
                 read_diff(&w->record.suspect, scn_column_str(row, 3)) &&
                 read_diff(&w->record.refused, scn_column_str(row, 4));
        w->generation = intact ? scn_column_int(row, 0) : -1;
    }
    return scn_replica_commit(w->replica, error) && (intact || damaged(w, error));
}

static bool get_patched(scn_working *w, const char *name, scn_buf *bytes) {
    scn_buf patch = {0};
    bool read =
        scn_local_get_file(scn_replica_store(w->replica), SCN_LOCAL_FIRST_KEY, name, &patch) &&
        scn_patch_apply(scn_buf_str(&w->text), scn_buf_str(&patch), bytes);
    scn_buf_free(&patch);
    return read;
}

// No save is in doubt while the latest version changes, so the text may be replaced.
static void put_latest(scn_working *w, scn_str bytes) {
    scn_local *store = scn_replica_store(w->replica);
    scn_buf patch = {0};
    if (!scn_patch_make(scn_buf_str(&w->text), bytes, &patch)) {
        scn_local_put_file(store, SCN_LOCAL_FIRST_KEY, TEXT_FILE, bytes);
        scn_buf_set_len(&w->text, 0);
        scn_buf_add(&w->text, bytes);
        scn_buf_set_len(&patch, 0);
        scn_patch_of_all(bytes, &patch);
    }
    scn_local_put_file(store, SCN_LOCAL_FIRST_KEY, LATEST_FILE, scn_buf_str(&patch));
    scn_buf_free(&patch);
}

void scn_record_put_doubted(scn_working *w, scn_str bytes) {
    scn_buf patch = {0};
    if (!scn_patch_make(scn_buf_str(&w->text), bytes, &patch)) {
        scn_buf_set_len(&patch, 0);
        scn_patch_of_none(bytes, &patch);
    }
    scn_local_put_file(scn_replica_store(w->replica), SCN_LOCAL_FIRST_KEY, DOUBTED_FILE,
                       scn_buf_str(&patch));
    scn_buf_free(&patch);
}

bool scn_record_get_doubted(scn_working *w, scn_buf *bytes, scn_error *error) {
    return get_patched(w, DOUBTED_FILE, bytes) || damaged(w, error);
}

void scn_record_remove_doubted(scn_working *w) {
    scn_local_remove_file(scn_replica_store(w->replica), SCN_LOCAL_FIRST_KEY, DOUBTED_FILE);
}

static bool read_versions(scn_working *w, const scn_scene *view) {
    scn_local *store = scn_replica_store(w->replica);
    scn_buf latest = {0};
    scn_buf earlier = {0};
    scn_scene *scene = NULL;
    if (scn_local_get_file(store, SCN_LOCAL_FIRST_KEY, TEXT_FILE, &w->text) &&
        get_patched(w, LATEST_FILE, &latest) &&
        scn_local_get_file(store, SCN_LOCAL_FIRST_KEY, VERSIONS_FILE, &earlier)) {
        scene = scn_scene_read(scn_buf_str(&latest),
                               &(scn_read_options){.file = w->paths.file, .like = view}, NULL);
    }
    bool read = scene && scn_memory_decode(&w->memory, scene, scn_buf_str(&earlier), NULL);
    scn_buf_free(&latest);
    scn_buf_free(&earlier);
    return read;
}

bool scn_record_load_versions(scn_working *w, scn_error *error) {
    if (!scn_replica_begin(w->replica, error)) {
        return false;
    }
    const scn_scene *view = scn_replica_view(w->replica, error);
    if (view && w->memory.latest &&
        !scn_str_equal(scn_scene_schema(view)->text, scn_scene_schema(w->memory.latest)->text)) {
        forget_versions(w);
    }
    bool intact = !view || w->memory.latest || read_versions(w, view);
    if (!intact) {
        forget_versions(w);
    }
    return scn_replica_commit(w->replica, error) && view && (intact || damaged(w, error));
}

static void write_diff(const scn_diff *diff, scn_buf *out) {
    if (diff->changes.count) {
        scn_diff_write(diff, out);
    }
}

bool scn_record_store(scn_working *w, const scn_str *versions, scn_error *error) {
    if (!scn_replica_begin(w->replica, error)) {
        scn_record_forget(w);
        return false;
    }
    scn_local *store = scn_replica_store(w->replica);
    scn_buf parts[5] = {{0}};
    write_fields(&w->record, &parts[0]);
    write_diff(&w->record.lacked, &parts[1]);
    write_diff(&w->record.suspect, &parts[2]);
    write_diff(&w->record.refused, &parts[3]);
    w->generation++;
    scn_db_run(scn_local_db(store),
               "UPDATE working SET generation = ?, record = ?, lacked = ?, suspect = ?,"
               " refused = ?",
               SCN_VALUES(SCN_INT(w->generation), SCN_STRING(parts[0].ptr),
                          SCN_BLOB(scn_buf_str(&parts[1])), SCN_BLOB(scn_buf_str(&parts[2])),
                          SCN_BLOB(scn_buf_str(&parts[3]))));
    if (versions) {
        scn_memory_encode(&w->memory, &parts[4]);
        scn_local_put_file(store, SCN_LOCAL_FIRST_KEY, VERSIONS_FILE, scn_buf_str(&parts[4]));
        put_latest(w, *versions);
    }
    for (size_t i = 0; i < SCN_COUNT(parts); i++) {
        scn_buf_free(&parts[i]);
    }
    if (scn_replica_commit(w->replica, error)) {
        return true;
    }
    scn_record_forget(w);
    return false;
}

bool scn_record_commit(scn_working *w, const scn_str *versions, scn_error *error) {
    bool stored = scn_record_store(w, versions, error);
    if (scn_replica_commit(w->replica, stored ? error : NULL) && stored) {
        return true;
    }
    scn_record_forget(w);
    return false;
}
