// The requests that say what to change: a diff, a new entity, a new schema.
#include "common/merge/edit.h"
#include "server/hub/pending.h"
#include "server/hub/requests/handlers.h"

static bool decide_submit(scn_pending *pending, scn_error *error) {
    scn_diff diff = {0};
    if (!scn_diff_read(&diff, scn_buf_str(&pending->request->body), "the diff", error)) {
        return false;
    }
    scn_buf_free(&pending->request->body);
    bool applied = scn_pending_apply(pending, &diff, NULL, error);
    scn_diff_free(&diff);
    return applied;
}

void scn_handle_submit(scn_request *request) {
    bool large = request->body.len > request->hub->options.large_bytes;
    scn_pending_start(request, NULL, large ? SCN_JOB_LONG : SCN_JOB_QUICK, decide_submit);
}

static bool read_entity(scn_pending *pending, const char *key, scn_str *id, scn_error *error) {
    const json_t *header = pending->request->header;
    scn_str address;
    if (!scn_has(header, key)) {
        return true;
    }
    const scn_entity *entity = scn_need_str(header, key, &address, error)
                                   ? scn_edit_lookup(pending->room->scene, address, error)
                                   : NULL;
    *id = entity ? scn_entity_id(entity) : (scn_str){0};
    return entity != NULL;
}

static bool decide_create(scn_pending *pending, scn_error *error) {
    const json_t *header = pending->request->header;
    scn_create_request wanted = {.name = scn_get_str(header, "name")};
    scn_diff diff = {0};
    scn_str id = {0};
    bool made = (!scn_has(header, "entity") || scn_need_str(header, "entity", &wanted.id, error)) &&
                read_entity(pending, "parent", &wanted.parent, error) &&
                read_entity(pending, "copy", &wanted.copy, error) &&
                scn_edit_create(&diff, pending->room->scene, &wanted, &id, error) &&
                scn_pending_apply(pending, &diff, NULL, error);
    if (made) {
        scn_set_str(scn_pending_answer(pending), "entity", id);
    }
    scn_diff_free(&diff);
    return made;
}

void scn_handle_create(scn_request *request) {
    scn_pending_start(request, NULL, SCN_JOB_QUICK, decide_create);
}

static bool has_same_entities(const scn_scene *scene, const scn_scene *other, scn_error *error) {
    bool same = scn_scene_count(scene) == scn_scene_count(other);
    size_t cursor = 0;
    for (const scn_entity *entity; same && (entity = scn_scene_next(scene, &cursor));) {
        same = scn_scene_find(other, scn_entity_id(entity)) != NULL;
    }
    return same || scn_fail(error, SCN_SCHEMA,
                            "that schema finds other entities or ids in the scene than its history "
                            "has; correct its List and Id, or publish the file as a new scene");
}

// The schema, completed by the dialect that the scene has under it; NULL if it does not suit.
static scn_schema *try_schema(const scn_schema *schema, const scn_room *room, scn_error *error) {
    scn_buf file = {0};
    scn_scene_write(room->scene, &file);
    scn_read_options options = {.file = room->name, .schema = schema};
    scn_scene *reread = scn_scene_read(scn_buf_str(&file), &options, error);
    scn_buf_free(&file);
    bool fits =
        reread && has_same_entities(room->scene, reread, error) && scn_scene_fits(reread, error);
    scn_schema *completed = fits ? scn_schema_retain(scn_scene_schema(reread)) : NULL;
    scn_scene_free(reread);
    return completed;
}

static bool decide_schema(scn_pending *pending, scn_error *error) {
    scn_str text = scn_buf_str(&pending->request->body);
    if (scn_str_equal(text, scn_scene_schema(pending->room->scene)->text)) {
        return true;
    }
    if (!scn_room_check_unlocked(pending->room, pending->revision.author, pending->request->now,
                                 error)) {
        return false;
    }
    scn_schema *declared = scn_read_schema(text, error);
    pending->schema = declared ? try_schema(declared, pending->room, error) : NULL;
    scn_schema_release(declared);
    if (!pending->schema) {
        return false;
    }
    pending->headline =
        scn_str_format(&pending->arena, "set the schema to %.*s", SCN_FMT(pending->schema->name));
    return true;
}

void scn_handle_schema_set(scn_request *request) {
    scn_pending_start(request, "schema", scn_request_scale(request), decide_schema);
}
