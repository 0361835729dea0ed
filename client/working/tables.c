#include "client/working/tables.h"

#include "client/working/packing.h"
#include "common/base/number.h"

// A new store goes through format 0 too, so that there is one way to each format.
static const scn_migration steps[] = {{
    .sql = "CREATE TABLE IF NOT EXISTS working (id INTEGER PRIMARY KEY, generation INTEGER,"
           "  record TEXT, lacked BLOB, suspect BLOB, refused BLOB, foreign_revision INTEGER,"
           "  foreign_before INTEGER);"

           "CREATE TABLE working_copies (replica INTEGER PRIMARY KEY, generation INTEGER NOT NULL,"
           "  record TEXT NOT NULL);"
           "CREATE TABLE working_diffs (replica INTEGER NOT NULL, name TEXT NOT NULL,"
           "  diff BLOB NOT NULL, PRIMARY KEY (replica, name));"
           "CREATE TABLE working_versions (replica INTEGER NOT NULL, number INTEGER NOT NULL,"
           "  origin INTEGER NOT NULL, revision INTEGER NOT NULL, is_revision INTEGER NOT NULL,"
           "  signature BLOB NOT NULL, has_own_order INTEGER NOT NULL, file TEXT NOT NULL,"
           "  spares BLOB NOT NULL, step BLOB NOT NULL, PRIMARY KEY (replica, number))"
           "  WITHOUT ROWID;"
           "CREATE TABLE working_forgotten (replica INTEGER NOT NULL, number INTEGER NOT NULL,"
           "  revision INTEGER NOT NULL, is_revision INTEGER NOT NULL, signature BLOB NOT NULL,"
           "  file TEXT NOT NULL, PRIMARY KEY (replica, number)) WITHOUT ROWID;"
           "CREATE TABLE working_refused (replica INTEGER NOT NULL, number INTEGER NOT NULL,"
           "  rejection INTEGER, reason TEXT NOT NULL, diff BLOB, abandoned INTEGER NOT NULL,"
           "  PRIMARY KEY (replica, number));"
           "CREATE TABLE working_locked (replica INTEGER NOT NULL, entity BLOB NOT NULL,"
           "  diff BLOB NOT NULL, path BLOB NOT NULL, PRIMARY KEY (replica, entity, path));"
           "CREATE TABLE working_authors (replica INTEGER NOT NULL, entity BLOB NOT NULL,"
           "  path BLOB NOT NULL, author TEXT, revision INTEGER NOT NULL,"
           "  PRIMARY KEY (replica, entity, path)) WITHOUT ROWID;"

           "INSERT INTO working_copies (replica, generation, record)"
           "  SELECT id, generation, record FROM working;"
           "INSERT INTO working_diffs (replica, name, diff)"
           "  SELECT id, 'omitted', lacked FROM working"
           "  UNION ALL SELECT id, 'suspect', suspect FROM working;"
           "INSERT INTO working_refused (replica, number, reason, diff, abandoned)"
           "  SELECT id, 0, 'it did so at an earlier sync', refused, 0 FROM working"
           "  WHERE length(refused) > 0;"
           "INSERT INTO working_authors (replica, entity, path, author, revision)"
           "  SELECT id, x'', x'', '', foreign_revision FROM working;"
           "DROP TABLE working",
}};

bool scn_working_tables_migrate(scn_local *store, scn_error *error) {
    return scn_local_migrate(store, "working", steps, SCN_COUNT(steps), error);
}

#define PATCH_BASE "working/text"
#define LATEST_PATCH "working/latest"
#define UNVERIFIED_PATCH "working/doubted"
#define VERSIONS_BLOB "working/versions"

static uint64_t take_decimal(scn_unpacker *in) {
    const char *space = in->rest.len ? memchr(in->rest.ptr, ' ', in->rest.len) : NULL;
    scn_str digits = scn_unpack_bytes(in, space ? (size_t)(space - in->rest.ptr) : UINT64_MAX);
    uint64_t number = 0;
    in->failed = in->failed || !scn_parse_u64(digits, &number);
    scn_unpack_bytes(in, 1);
    return number;
}

// A patch is a run of "OFFSET LENGTH COUNT ", each followed by COUNT bytes: first copy that much
// from the base, and then add those bytes.
static bool apply_patch(scn_str base, scn_str patch, scn_buf *text) {
    scn_unpacker in = {patch, false};
    while (in.rest.len && !in.failed) {
        scn_unpacker source = {base, false};
        scn_unpack_bytes(&source, take_decimal(&in));
        scn_buf_add(text, scn_unpack_bytes(&source, take_decimal(&in)));
        scn_buf_add(text, scn_unpack_bytes(&in, take_decimal(&in)));
        in.failed |= source.failed;
    }
    return !in.failed;
}

static scn_step_back take_step(scn_unpacker *in) {
    scn_step_back step = {0};
    for (uint64_t left = scn_unpack_number(in); left && !in->failed; left--) {
        scn_str id = scn_unpack_text(in);
        scn_str text = scn_unpack_text(in);
        scn_entity *entity = text.len ? scn_entity_from_text(id, text, NULL) : NULL;
        in->failed = in->failed || (text.len && !entity);
        scn_step_back_add(&step, id, entity);
    }
    return step;
}

// That format never moved an entity, so all its versions have the order of the latest.
static bool take_versions(scn_versions *versions, scn_str blob) {
    scn_unpacker in = {blob, false};
    scn_signature none = {0};
    scn_version version = {.number = 2,
                           .origin = (scn_origin)(scn_unpack_number(&in) & SCN_ORIGIN_REORDERED),
                           .order = scn_signature_of(versions->latest, &none)};
    versions->has_gap = scn_unpack_number(&in);
    for (uint64_t left = scn_unpack_number(&in); left && !in.failed; left--) {
        SCN_PUSH(versions->facts, scn_unpack_number(&in));
    }
    for (uint64_t left = scn_unpack_number(&in); left && !in.failed; left--) {
        SCN_PUSH(versions->list, version);
        scn_versions_last(versions)->step = take_step(&in);
        version.number++;
        version.origin = SCN_ORIGIN_WRITTEN;
    }
    SCN_PUSH(versions->list, version);
    scn_step_back earlier = take_step(&in);
    if (earlier.count) {
        versions->earlier_save = (scn_version){
            .number = 1, .origin = SCN_ORIGIN_SAVED, .order = version.order, .step = earlier};
    }
    return !in.failed;
}

bool scn_working_tables_have_patches(scn_local *store, int64_t key) {
    scn_buf patch = {0};
    bool has = scn_local_get_file(store, key, LATEST_PATCH, &patch);
    scn_buf_free(&patch);
    return has;
}

bool scn_working_tables_take_patches(scn_local *store, int64_t key, const scn_scene *like,
                                     scn_versions *versions, scn_buf *unverified) {
    const char *const names[] = {PATCH_BASE, LATEST_PATCH, UNVERIFIED_PATCH, VERSIONS_BLOB};
    scn_buf files[SCN_COUNT(names)] = {{0}};
    for (size_t i = 0; i < SCN_COUNT(names); i++) {
        scn_local_get_file(store, key, names[i], &files[i]);
        scn_local_remove_file(store, key, names[i]);
    }
    scn_str base = scn_buf_str(&files[0]);
    scn_buf latest = {0};
    if (apply_patch(base, scn_buf_str(&files[1]), &latest) &&
        apply_patch(base, scn_buf_str(&files[2]), unverified)) {
        versions->latest = scn_scene_read(scn_buf_str(&latest),
                                          &(scn_read_options){.file = "", .like = like}, NULL);
    }
    bool intact = versions->latest && take_versions(versions, scn_buf_str(&files[3]));
    scn_buf_free(&latest);
    for (size_t i = 0; i < SCN_COUNT(names); i++) {
        scn_buf_free(&files[i]);
    }
    return intact;
}
