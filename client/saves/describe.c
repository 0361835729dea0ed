#include "client/saves/describe.h"

#define MOST_PHRASES 4

static scn_str name_of(scn_arena *arena, const scn_scene *scene, const scn_change *change) {
    if (scn_str_is(change->entity, SCN_SETTINGS_ID)) {
        return SCN_STR("the scene");
    }
    const scn_node *whole = change->path.count ? NULL : change->to ? change->to : change->from;
    const scn_entity *entity = scn_scene_find(scene, change->entity);
    scn_str name = change->name;
    if (!name.len && whole) {
        name = scn_node_text(scn_scene_name_node(scene, whole, arena, NULL));
    }
    if (!name.len && entity) {
        name = scn_scene_name_of(scene, entity, arena);
    }
    return name.len ? name : scn_str_format(arena, "entity %.*s", SCN_FMT(change->entity));
}

static const char *verb_for(scn_str field) {
    static const struct {
        const char *field;
        const char *verb;
    } verbs[] = {
        {"Translation", "moved"},
        {"Position", "moved"},
        {"Rotation", "rotated"},
        {"Scale", "scaled"},
    };
    for (size_t i = 0; i < SCN_COUNT(verbs); i++) {
        if (scn_str_is(field, verbs[i].field)) {
            return verbs[i].verb;
        }
    }
    return NULL;
}

static void add_phrase(scn_buf *out, scn_str name, const scn_change *change) {
    scn_path path = change->path;
    if (!path.count) {
        scn_buf_format(out, "%s %.*s", change->kind == SCN_DELETE ? "deleted" : "added",
                       SCN_FMT(name));
        return;
    }
    // A script field is known by its name, and not by the key that holds its value.
    scn_str field = path.keys[path.count - 1];
    if (path.count > 1 && scn_str_is(field, "Data")) {
        field = path.keys[path.count - 2];
    }
    if (change->kind == SCN_ADD) {
        scn_buf_format(out, "added %.*s to %.*s", SCN_FMT(field), SCN_FMT(name));
    } else if (change->kind == SCN_REMOVE) {
        scn_buf_format(out, "removed %.*s from %.*s", SCN_FMT(field), SCN_FMT(name));
    } else if (verb_for(field)) {
        scn_buf_format(out, "%s %.*s", verb_for(field), SCN_FMT(name));
    } else if (scn_str_is(field, "Tag") && change->from && change->to) {
        scn_buf_format(out, "renamed %.*s to %.*s", SCN_FMT(change->from->text),
                       SCN_FMT(change->to->text));
    } else {
        scn_buf_format(out, "changed the %.*s of %.*s", SCN_FMT(field), SCN_FMT(name));
    }
}

scn_str scn_describe(scn_arena *arena, const scn_scene *scene, const scn_change *changes,
                     size_t count) {
    scn_buf out = {0};
    size_t spelled = count <= MOST_PHRASES + 1 ? count : MOST_PHRASES;
    for (size_t i = 0; i < spelled; i++) {
        if (i > 0) {
            scn_buf_add_text(&out, i + 1 == count ? " and " : ", ");
        }
        add_phrase(&out, name_of(arena, scene, &changes[i]), &changes[i]);
    }
    if (spelled < count) {
        scn_buf_format(&out, " and made %zu more changes", count - spelled);
    }
    return scn_buf_move(&out, arena);
}
