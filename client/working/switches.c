#include "client/working/switches.h"

#include "protocol/json.h"

// Older versions than these switches are of no branch, and so foreign to all.
#define MOST_SWITCHES 64

// The record's `branches` is a JSON array of [FIRST VERSION, BRANCH], oldest first.

static json_t *read_spans(const scn_file_record *record) {
    json_t *spans = record->branches ? json_loads(record->branches, 0, NULL) : NULL;
    return spans ? spans : json_array();
}

static json_t *span_of(const json_t *spans, int64_t version) {
    for (size_t i = json_array_size(spans); i-- > 0;) {
        json_t *span = json_array_get(spans, i);
        if (json_integer_value(json_array_get(span, 0)) <= version) {
            return span;
        }
    }
    return NULL;
}

bool scn_switches_is_foreign(const scn_file_record *record, int64_t version) {
    if (!record->branch) {
        return false;
    }
    json_t *spans = read_spans(record);
    bool is_ours =
        scn_str_is(scn_json_str(json_array_get(span_of(spans, version), 1)), record->branch);
    json_decref(spans);
    return !is_ours;
}

static bool means_the_same(const scn_scene *a, scn_scene *b) {
    scn_diff diff = {0};
    scn_diff_scenes(&diff, a, b, SCN_DIFF_BARE);
    bool same = diff.changes.count == 0;
    scn_diff_free(&diff);
    return same;
}

bool scn_switches_arrive(scn_replica *replica, scn_ledger *ledger, scn_error *error) {
    const scn_versions *versions = scn_ledger_versions(ledger, error);
    scn_scene *view = versions ? scn_replica_view(replica, error) : NULL;
    if (!view) {
        return false;
    }
    scn_file_record *record = scn_ledger_record(ledger);
    int64_t latest = scn_versions_last(versions)->number;
    json_t *spans = read_spans(record);
    json_t *branch = scn_json_string(scn_str_of(record->branch));
    if (means_the_same(versions->latest, view)) {
        json_array_set(span_of(spans, latest), 1, branch);
    }
    json_array_append_new(spans, json_pack("[Io]", (json_int_t)latest + 1, branch));
    if (json_array_size(spans) > MOST_SWITCHES) {
        json_array_remove(spans, 0);
    }
    scn_buf text = {0};
    scn_buf_add_json(&text, spans);
    scn_ledger_set_text(&record->branches, scn_buf_str(&text));
    scn_buf_free(&text);
    json_decref(spans);
    record->arriving = false;
    record->announced = scn_replica_get_status(replica).revision;
    return scn_ledger_store(ledger, error);
}

// A process that has the key open reads the record again when its generation rises.
static void put_record(scn_db *db, int64_t key, scn_str record) {
    scn_db_run(db,
               "INSERT INTO working_copies (replica, generation, record) VALUES (?1, 1, ?2)"
               " ON CONFLICT (replica) DO UPDATE SET generation = generation + 1, record = ?2",
               SCN_VALUES(SCN_INT(key), SCN_TEXT(record)));
}

// Revisions are numbered on each branch by itself, so none is fetched for a version from now on.
// What the last save omitted was omitted from the other branch.
static void move_rows(scn_db *db, int64_t from, int64_t to) {
    const scn_db_value *old = SCN_VALUES(SCN_INT(to));
    const scn_db_value *both = SCN_VALUES(SCN_INT(to), SCN_INT(from));
    scn_db_run(db, "DELETE FROM working_versions WHERE replica = ?", old);
    scn_db_run(db, "DELETE FROM working_forgotten WHERE replica = ?", old);
    scn_db_run(db,
               "DELETE FROM working_diffs WHERE replica = ? OR (replica = ? AND name = 'omitted')",
               both);
    scn_db_run(db, "DELETE FROM files WHERE replica = ? AND name GLOB 'working/*'", old);
    scn_db_run(db, "UPDATE working_versions SET replica = ?, is_revision = 0 WHERE replica = ?",
               both);
    scn_db_run(db, "UPDATE working_forgotten SET replica = ?, is_revision = 0 WHERE replica = ?",
               both);
    scn_db_run(db, "UPDATE working_diffs SET replica = ? WHERE replica = ?", both);
    scn_db_run(db, "UPDATE files SET replica = ? WHERE replica = ? AND name GLOB 'working/*'",
               both);
}

void scn_switches_hand_over(scn_local *store, int64_t from, scn_str from_branch, int64_t to,
                            scn_str to_branch) {
    scn_db *db = scn_local_db(store);
    scn_rows *row = scn_db_query(
        db,
        "SELECT json_set(json_insert(json_remove(record, '$.held', '$.hold_explanation'),"
        " '$.branches', '' || json_array(json_array(0, ?2))),"
        " '$.branch', ?3, '$.arriving', json('true'), '$.agreed', 0)"
        " FROM working_copies WHERE replica = ?1 AND json_extract(record, '$.has_versions')",
        SCN_VALUES(SCN_INT(from), SCN_TEXT(from_branch), SCN_TEXT(to_branch)));
    char *record = scn_db_next(db, row) ? scn_str_dup(scn_column_str(row, 0)) : NULL;
    scn_db_stop(row);
    move_rows(db, from, to);
    put_record(db, to, record ? scn_str_of(record) : SCN_STR("{}"));
    put_record(db, from, SCN_STR("{\"left\":true}"));
    free(record);
}

void scn_switches_write_again(scn_local *store, int64_t key) {
    scn_db_run(scn_local_db(store),
               "UPDATE working_copies SET record = json_set(record, '$.disk', '', '$.no_base',"
               " json('false'), '$.must_write', json('true')) WHERE replica = ?",
               SCN_VALUES(SCN_INT(key)));
}

bool scn_switches_has_left(scn_local *store, int64_t key) {
    return scn_db_number(
        scn_local_db(store),
        "SELECT json_extract(record, '$.left') FROM working_copies WHERE replica = ?",
        SCN_VALUES(SCN_INT(key)));
}

void scn_switches_start_afresh(scn_local *store, int64_t key) {
    put_record(scn_local_db(store), key, SCN_STR("{}"));
}
