#include "client/working/version_rows.h"

#include "client/working/delta.h"
#include "client/working/packing.h"

#include <stdio.h>

#define FACTS_FILE "working/facts"

static void pack_signature(scn_buf *out, const scn_signature *order) {
    for (size_t i = 0; i < order->count; i++) {
        scn_pack_number(out, order->witnesses[i]);
    }
}

static scn_signature unpack_signature(scn_str bytes) {
    scn_signature order = {0};
    scn_unpacker in = {bytes, false};
    while (in.rest.len && !in.failed && order.count < SCN_MOST_WITNESSES) {
        order.witnesses[order.count++] = scn_unpack_number(&in);
    }
    return order;
}

static void pack_entity(scn_buf *out, const scn_entity *entity) {
    scn_pack_text(out, entity ? scn_entity_text(entity) : (scn_str){0});
}

// A step is its ids, and then its entities as a delta of those that the `later` version has.
static void pack_step(scn_buf *out, const scn_step_back *step, const scn_scene *later) {
    scn_buf before = {0};
    scn_buf after = {0};
    scn_pack_number(out, step->count);
    for (size_t i = 0; i < step->count; i++) {
        scn_str id = scn_buf_str(&step->items[i].id);
        scn_pack_text(out, id);
        pack_entity(&before, step->items[i].entity);
        pack_entity(&after, scn_scene_find(later, id));
    }
    if (step->count) {
        scn_delta_make(scn_buf_str(&after), scn_buf_str(&before), out);
    }
    scn_buf_free(&before);
    scn_buf_free(&after);
}

static bool unpack_step(scn_step_back *step, scn_str bytes, const scn_scene *later) {
    scn_buf before = {0};
    scn_buf after = {0};
    scn_unpacker in = {bytes, false};
    for (uint64_t left = scn_unpack_number(&in); left && !in.failed; left--) {
        scn_str id = scn_unpack_text(&in);
        scn_step_back_add(step, id, NULL);
        pack_entity(&after, scn_scene_find(later, id));
    }
    bool intact =
        !in.failed && (!step->count || scn_delta_apply(scn_buf_str(&after), in.rest, &before));
    in = (scn_unpacker){scn_buf_str(&before), !intact};
    for (size_t i = 0; i < step->count && !in.failed; i++) {
        scn_former *former = &step->items[i];
        scn_str text = scn_unpack_text(&in);
        if (text.len) {
            former->entity = scn_entity_from_text(scn_buf_str(&former->id), text, NULL);
            in.failed = !former->entity;
        }
    }
    scn_buf_free(&before);
    scn_buf_free(&after);
    return !in.failed;
}

static void read_facts(scn_local *store, int64_t key, scn_versions *versions) {
    scn_buf bytes = {0};
    scn_local_get_file(store, key, FACTS_FILE, &bytes);
    for (scn_unpacker in = {scn_buf_str(&bytes), false}; in.rest.len && !in.failed;) {
        SCN_PUSH(versions->facts, scn_unpack_number(&in));
    }
    versions->facts_stored = true;
    scn_buf_free(&bytes);
}

static void reverse(scn_version *items, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        scn_version first = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = first;
    }
}

bool scn_version_rows_read(scn_local *store, int64_t key, bool has_earlier_save,
                           scn_versions *versions) {
    scn_db *db = scn_local_db(store);
    scn_rows *row = scn_db_query(
        db,
        "SELECT number, origin, revision, is_revision, signature, has_own_order, file, spares, step"
        " FROM working_versions WHERE replica = ? ORDER BY number DESC",
        SCN_VALUES(SCN_INT(key)));
    scn_scene *later = NULL;
    bool intact = true;
    while (intact && scn_db_next(db, row)) {
        scn_version version = {.number = scn_column_int(row, 0),
                               .origin = (scn_origin)scn_column_int(row, 1),
                               .revision = scn_column_int(row, 2),
                               .is_revision = scn_column_int(row, 3),
                               .order = unpack_signature(scn_column_str(row, 4)),
                               .has_own_order = scn_column_int(row, 5),
                               .spares = scn_str_dup(scn_column_str(row, 7)),
                               .stored = true};
        (void)snprintf(version.file.text, sizeof version.file.text, "%.*s",
                       SCN_FMT(scn_column_str(row, 6)));
        if (versions->list.count) {
            later = later ? later : scn_scene_copy(versions->latest);
            intact = unpack_step(&version.step, scn_column_str(row, 8), later);
            scn_step_back_take(&version.step, later);
        }
        SCN_PUSH(versions->list, version);
    }
    scn_db_stop(row);
    scn_scene_free(later);
    if (has_earlier_save && versions->list.count) {
        versions->earlier_save = versions->list.items[--versions->list.count];
    }
    reverse(versions->list.items, versions->list.count);
    read_facts(store, key, versions);
    return intact && versions->list.count > 0;
}

static void write_row(scn_db *db, int64_t key, scn_version *version, const scn_scene *later) {
    scn_buf signature = {0};
    scn_buf step = {0};
    pack_signature(&signature, &version->order);
    pack_step(&step, &version->step, later);
    scn_db_run(db,
               "INSERT OR REPLACE INTO working_versions (replica, number, origin, revision,"
               " is_revision, signature, has_own_order, file, spares, step)"
               " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               SCN_VALUES(SCN_INT(key), SCN_INT(version->number), SCN_INT(version->origin),
                          SCN_INT(version->revision), SCN_INT(version->is_revision),
                          SCN_BLOB(scn_buf_str(&signature)), SCN_INT(version->has_own_order),
                          SCN_STRING(version->file.text), SCN_BLOB(scn_str_of(version->spares)),
                          SCN_BLOB(scn_buf_str(&step))));
    version->stored = true;
    scn_buf_free(&signature);
    scn_buf_free(&step);
}

// Counting from the latest, with the earlier save last.
static scn_version *version_at(scn_versions *versions, size_t age) {
    return age < versions->list.count ? scn_versions_last(versions) - age : &versions->earlier_save;
}

static void write_rows(scn_db *db, int64_t key, scn_versions *versions) {
    size_t ages = versions->list.count + (versions->earlier_save.number > 0);
    while (ages > 0 && version_at(versions, ages - 1)->stored) {
        ages--;
    }
    scn_scene *later = ages > 2 ? scn_scene_copy(versions->latest) : NULL;
    for (size_t age = 0; age < ages; age++) {
        scn_version *version = version_at(versions, age);
        if (!version->stored) {
            write_row(db, key, version, later ? later : versions->latest);
        }
        if (later) {
            scn_step_back_take(&version->step, later);
        }
    }
    scn_scene_free(later);
}

// Those that are remembered are the earlier save, the first, and all from the second on. An order
// that we did not give, such as a clone's, is that of many revisions, and names none.
static void forget_the_rest(scn_db *db, int64_t key, const scn_versions *versions) {
    int64_t first = versions->list.items[0].number;
    int64_t second = versions->list.items[versions->list.count > 1].number;
    const scn_db_value *bounds = SCN_VALUES(SCN_INT(key), SCN_INT(second), SCN_INT(first),
                                            SCN_INT(versions->earlier_save.number));
    if (!scn_db_run(
            db,
            "INSERT OR REPLACE INTO working_forgotten (replica, number, revision,"
            " is_revision, signature, file)"
            " SELECT replica, number, revision, is_revision, iif(has_own_order, signature, x''), "
            "file"
            " FROM working_versions WHERE replica = ? AND number < ? AND number NOT IN (?, ?)",
            bounds)) {
        return;
    }
    scn_db_run(db,
               "DELETE FROM working_versions WHERE replica = ? AND number < ?"
               " AND number NOT IN (?, ?)",
               bounds);
    scn_db_run(db, "DELETE FROM working_forgotten WHERE replica = ? AND number < ?",
               SCN_VALUES(SCN_INT(key), SCN_INT(second - SCN_MAX_FORGOTTEN_VERSIONS)));
}

void scn_version_rows_write(scn_local *store, int64_t key, scn_versions *versions) {
    write_rows(scn_local_db(store), key, versions);
    forget_the_rest(scn_local_db(store), key, versions);
    if (versions->facts_stored) {
        return;
    }
    scn_buf facts = {0};
    for (size_t i = 0; i < versions->facts.count; i++) {
        scn_pack_number(&facts, versions->facts.items[i]);
    }
    scn_local_put_file(store, key, FACTS_FILE, scn_buf_str(&facts));
    versions->facts_stored = true;
    scn_buf_free(&facts);
}

scn_forgotten_version scn_version_rows_find(scn_local *store, int64_t key, const scn_scene *save) {
    scn_db *db = scn_local_db(store);
    scn_rows *row =
        scn_db_query(db,
                     "SELECT signature, revision, is_revision, number FROM working_forgotten"
                     " WHERE replica = ? AND revision > 0 ORDER BY number DESC",
                     SCN_VALUES(SCN_INT(key)));
    scn_positions *positions = scn_positions_of(save);
    scn_forgotten_version found = {0};
    size_t most = 0;
    // A match in more witnesses is the surer one, as when entities have since come and gone.
    while (scn_db_next(db, row)) {
        scn_signature order = unpack_signature(scn_column_str(row, 0));
        scn_signature_match match = scn_signature_compare(&order, positions);
        if (!scn_signature_is_shown(match)) {
            continue;
        }
        // Versions that share an order cannot be told apart, so neither is taken on trust.
        if (match.witnesses > most) {
            found = (scn_forgotten_version){scn_column_int(row, 1), scn_column_int(row, 2),
                                            scn_column_int(row, 3)};
            most = match.witnesses;
        } else if (match.witnesses == most) {
            found.is_revision = false;
        }
    }
    scn_db_stop(row);
    scn_positions_free(positions);
    return found;
}

bool scn_version_rows_have_file(scn_local *store, int64_t key, scn_file_hash hash) {
    return scn_db_number(scn_local_db(store),
                         "SELECT 1 FROM working_versions WHERE replica = ?1 AND file = ?2 UNION ALL"
                         " SELECT 1 FROM working_forgotten WHERE replica = ?1 AND file = ?2",
                         SCN_VALUES(SCN_INT(key), SCN_STRING(hash.text)));
}
