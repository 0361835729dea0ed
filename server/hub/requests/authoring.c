#include "server/hub/requests/authoring.h"

#include "common/dialect/hierarchy.h"
#include "common/merge/edit.h"
#include "common/merge/plan.h"
#include "protocol/view.h"
#include "server/hub/pending.h"

static bool apply(void *pending, const scn_diff *diff, scn_error *error) {
    return scn_pending_apply(pending, diff, NULL, error);
}

static bool decide_edit(scn_pending *pending, scn_error *error) {
    return scn_plan_run(scn_buf_str(&pending->request->body), pending->room->scene, apply, pending,
                        error);
}

void scn_handle_edit(scn_request *request) {
    bool large = request->body.len > request->hub->options.large_bytes;
    scn_pending_start(request, NULL, large ? SCN_JOB_LONG : SCN_JOB_QUICK, decide_edit);
}

// Begins an item of the list that `out` ends in.
static void separate(scn_buf *out) {
    scn_buf_add_text(out, out->ptr[out->len - 1] == '[' ? "" : ",");
}

static void write_path(scn_buf *out, scn_path path) {
    scn_buf_add_char(out, '[');
    for (size_t i = 0; i < path.count; i++) {
        separate(out);
        scn_view_string(out, path.keys[i]);
    }
    scn_buf_add_char(out, ']');
}

// Each field of a map type, and of the maps within it.
static void write_fields(scn_buf *out, const scn_type *type, scn_path path, scn_arena *arena) {
    for (size_t i = 0; i < type->field_count; i++) {
        const scn_type *field = &type->fields[i];
        scn_path below = scn_path_join(arena, path, field->name);
        separate(out);
        scn_buf_add_text(out, "{\"path\":");
        write_path(out, below);
        scn_buf_add_text(out, ",\"value\":");
        scn_view_node(out, scn_type_default(field, arena));
        scn_buf_add_char(out, '}');
        write_fields(out, field, below, arena);
    }
}

static void write_blank_entity(scn_buf *out, scn_scene *scene) {
    scn_diff diff = {0};
    scn_str id;
    const scn_node *root;
    scn_entity *entity =
        scn_edit_create(&diff, scene, &(scn_create_request){0}, &id, NULL)
            ? scn_entity_make(scene, id, diff.changes.items[0].to, &diff.arena, &root, NULL)
            : NULL;
    if (entity) {
        scn_buf_add_text(out, ",\"entity\":");
        scn_view_entity(out, scene, entity);
    }
    scn_entity_release(entity);
    scn_diff_free(&diff);
}

static void write_hierarchy(scn_buf *out, scn_scene *scene) {
    const scn_hierarchy *hierarchy = scn_schema_likely_hierarchy(scn_scene_schema(scene));
    const scn_path derived[] = {hierarchy->children, hierarchy->count, hierarchy->next,
                                hierarchy->previous};
    scn_buf_add_text(out, ",\"parent\":");
    write_path(out, hierarchy->parent);
    scn_buf_add_text(out, ",\"derived\":[");
    for (size_t i = 0; hierarchy->parent.count > 0 && i < SCN_COUNT(derived); i++) {
        if (derived[i].count > 0) {
            separate(out);
            write_path(out, derived[i]);
        }
    }
    scn_buf_add_char(out, ']');
    scn_error why;
    if (!scn_edit_can_reparent(scene, &why)) {
        scn_buf_add_text(out, ",\"no_hierarchy\":");
        scn_view_string(out, scn_str_of(why.message));
    }
}

static bool write_defaults(scn_request *request, scn_db *db) {
    (void)db;
    scn_scene *scene = request->room->scene;
    const scn_schema *schema = scn_scene_schema(scene);
    scn_buf *out = &request->reply_body;
    scn_arena arena = {0};
    scn_buf_add_text(out, "{\"fields\":[");
    write_fields(out, &schema->components, schema->components_path, &arena);
    scn_buf_add_text(out, "],\"settings\":[");
    write_fields(out, &schema->settings, (scn_path){0}, &arena);
    scn_buf_add_char(out, ']');
    scn_arena_free(&arena);
    write_blank_entity(out, scene);
    write_hierarchy(out, scene);
    scn_buf_add_char(out, '}');
    return true;
}

void scn_handle_defaults(scn_request *request) {
    scn_request_work(request, scn_request_scale(request), write_defaults, NULL);
}
