// Fields that several requests read or answer with.
#include "server/hub/requests/handlers.h"

#include "common/base/number.h"
#include "common/schema/validate.h"
#include "protocol/view.h"
#include "server/hub/released.h"

#define MAX_SCHEMA_BYTES ((size_t)1 << 20)
#define MAX_SECONDS ((int64_t)100 * 365 * 24 * 3600)

static bool read_revision_number(scn_request *request, scn_db *db, int64_t *number) {
    const json_t *at = json_object_get(request->header, "at");
    scn_str label = scn_json_str(at);
    uint64_t digits = 0;
    if (!at || json_is_null(at)) {
        *number = request->head.revision;
    } else if (json_is_integer(at)) {
        *number = json_integer_value(at);
    } else if (!json_is_string(at)) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`at` must be a revision's number or a checkpoint's name");
    } else if (scn_parse_u64(label, &digits)) {
        *number = digits > INT64_MAX ? INT64_MAX : (int64_t)digits;
    } else {
        *number = scn_checkpoints_find(db, request->room->id, label);
        return *number > 0 ||
               scn_fail(
                   request->error, SCN_NOT_FOUND,
                   "the scene has no checkpoint called %.*s; `scenesync log` shows those it has",
                   SCN_FMT(label));
    }
    return true;
}

bool scn_find_revision(scn_request *request, scn_db *db, scn_revision *revision) {
    int64_t scene = request->room->id;
    int64_t number = 0;
    if (!read_revision_number(request, db, &number)) {
        return false;
    }
    if (number < 1 || number > request->head.revision) {
        return scn_fail(request->error, SCN_NOT_FOUND,
                        "the scene has no revision %lld; its latest is %lld", (long long)number,
                        (long long)request->head.revision);
    }
    // A trim deletes in slices, so a row below the floor may linger without its past.
    int64_t floor = scn_revisions_floor(db, scene);
    scn_checkpoint checkpoint;
    bool kept =
        number >= floor ||
        scn_checkpoints_next(db, scn_checkpoints_between(db, scene, number, number), &checkpoint);
    return (kept && scn_revisions_find(db, scene, number, revision)) ||
           scn_fail(request->error, SCN_NOT_FOUND,
                    "revision %lld has been trimmed from history; use %lld or a later one, or a "
                    "checkpoint",
                    (long long)number, (long long)floor);
}

bool scn_read_view(scn_request *request, bool *view) {
    scn_str name = scn_get_str(request->header, "view");
    *view = scn_str_is(name, "json");
    return *view || !scn_has(request->header, "view") || scn_str_is(name, "yaml") ||
           scn_fail(request->error, SCN_BAD_INPUT, "`view` must be json or yaml");
}

bool scn_read_expiry(scn_request *request, int64_t fallback, int64_t *expires) {
    bool given = scn_has(request->header, "seconds");
    int64_t seconds = given ? scn_get_int(request->header, "seconds", 0) : fallback;
    if (given && (seconds < 1 || seconds > MAX_SECONDS)) {
        return scn_fail(request->error, SCN_BAD_INPUT,
                        "`seconds` must be a whole number, from one second to a hundred years");
    }
    *expires = seconds ? request->now + seconds * 1000 : 0;
    return true;
}

void scn_reply_schema(scn_request *request, scn_db *db, int64_t revision) {
    scn_stored_schema stored;
    if (scn_schemas_find(db, request->room->id, revision, &stored)) {
        scn_set_str(scn_request_reply(request), "schema", stored.name);
        scn_set_str(request->reply, "schema_text", stored.text);
        scn_set_str(request->reply, "dialect", stored.dialect);
    }
    if (scn_peer_is_released(request->peer) &&
        !scn_str_is(scn_get_str(request->header, "view"), "json")) {
        scn_released_schema(request->reply);
    }
}

scn_schema *scn_read_schema(scn_str text, scn_error *error) {
    if (text.len > MAX_SCHEMA_BYTES) {
        scn_fail(error, SCN_LIMIT, "the schema is larger than the limit of 1 MiB");
        return NULL;
    }
    return scn_schema_read(text, "the schema", error);
}

scn_blob *scn_blob_of_view(const scn_scene *scene) {
    scn_buf json = {0};
    scn_view_snapshot(&json, scene);
    scn_view_add_dialect(&json, scene);
    scn_blob *blob = scn_blob_of_text(scn_buf_str(&json));
    scn_buf_free(&json);
    return blob;
}

bool scn_scene_fits(const scn_scene *scene, scn_error *error) {
    const scn_schema *schema = scn_scene_schema(scene);
    if (schema->components.field_count == 0 && schema->settings.field_count == 0) {
        return true;
    }
    scn_arena arena = {0};
    scn_violations found = {0};
    size_t cursor = 0;
    const scn_entity *entity = scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID));
    for (; entity; entity = scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&arena);
        scn_validate(schema, scn_entity_id(entity), scn_entity_parse(entity, &arena), &arena,
                     &found);
        if (found.count > 0) {
            scn_str name = scn_scene_name_of(scene, entity, &arena);
            scn_fail(error, SCN_SCHEMA,
                     "%.*s%sentity %.*s does not fit the schema %.*s: %.*s: %.*s", SCN_FMT(name),
                     name.len ? ", " : "", SCN_FMT(scn_entity_id(entity)), SCN_FMT(schema->name),
                     SCN_FMT(found.items[0].path), SCN_FMT(found.items[0].message));
            break;
        }
    }
    free(found.items);
    scn_arena_free(&arena);
    return !entity;
}
