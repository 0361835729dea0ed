#include "common/merge/unknown.h"

#include "common/base/nearest.h"
#include "common/base/number.h"

enum {
    SEARCHED = 10000 // entities, each of which is parsed to learn its name
};

bool scn_apply_remembers(const scn_apply_options *options, scn_str id) {
    if (options && options->base) {
        return scn_scene_find(options->base, id);
    }
    scn_entity *gone = options && options->recall ? options->recall(options->context, id, 0) : NULL;
    scn_entity_release(gone);
    return gone != NULL;
}

// Small numbers are all near each other.
static const scn_entity *find_nearest(const scn_scene *scene, scn_str typed, bool by_name) {
    scn_nearest nearest = {.typed = typed};
    const scn_entity *found = NULL;
    scn_arena arena = {0};
    size_t cursor = 0;
    const scn_entity *entity;
    for (size_t i = 0; i < SEARCHED && (entity = scn_scene_next(scene, &cursor)); i++) {
        scn_arena_reset(&arena);
        scn_str id = scn_entity_id(entity);
        if (scn_id_is_distinctive(id) && scn_nearest_consider(&nearest, id)) {
            found = entity;
        }
        if (by_name && scn_nearest_consider(&nearest, scn_scene_name_of(scene, entity, &arena))) {
            found = entity;
        }
    }
    scn_arena_free(&arena);
    return found;
}

const char *scn_unknown_hint(const scn_scene *scene, scn_str typed, scn_arena *arena) {
    const scn_entity *near = find_nearest(scene, typed, true);
    if (!near) {
        return "";
    }
    scn_str name = scn_scene_name_of(scene, near, arena);
    return scn_str_format(arena, " (did you mean %.*s%s%.*s?)", SCN_FMT(scn_entity_id(near)),
                          name.len ? ", which is " : "", SCN_FMT(name))
        .ptr;
}

void scn_unknown_entities(const scn_diff *diff, const scn_scene *scene, scn_table *changes) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        scn_change *change = &diff->changes.items[i];
        if (change->kind != SCN_CREATE && !scn_scene_find(scene, change->entity) &&
            !scn_table_get(changes, change->entity)) {
            scn_table_put(changes, change->entity, change);
        }
    }
    for (size_t i = 0; changes->count && i < diff->changes.count; i++) {
        if (diff->changes.items[i].kind == SCN_CREATE) {
            scn_table_remove(changes, diff->changes.items[i].entity);
        }
    }
}

static bool is_number_like(scn_str id) {
    return scn_is_integer(id) || scn_id_is_distinctive(id);
}

static bool ids_are_numbers(const scn_scene *scene) {
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        if (!is_number_like(scn_entity_id(entity))) {
            return false;
        }
    }
    return scn_scene_count(scene) > 0;
}

// A change that a program made carries the entity's name. Its id is no slip, though a server that
// was restored from a backup may never have heard of it.
static bool is_slip(const scn_change *change, const scn_scene *scene,
                    const scn_apply_options *options) {
    scn_str id = change->entity;
    if (change->name.len || scn_apply_remembers(options, id)) {
        return false;
    }
    if (is_number_like(id)) {
        return options && options->recall && find_nearest(scene, id, false);
    }
    return !scn_str_contains(id, SCN_STR("/")) && ids_are_numbers(scene);
}

bool scn_unknown_refuse(const scn_diff *diff, const scn_scene *scene,
                        const scn_apply_options *options, scn_error *error) {
    enum {
        MOST_TRIED = 4
    };
    scn_table unknown = {0};
    scn_unknown_entities(diff, scene, &unknown);
    const scn_change *slip = NULL;
    for (size_t i = 0; !slip && i < unknown.count && i < MOST_TRIED; i++) {
        slip = is_slip(unknown.items[i].value, scene, options) ? unknown.items[i].value : NULL;
    }
    scn_table_free(&unknown);
    if (!slip) {
        return true;
    }
    scn_arena arena = {0};
    scn_fail(error, SCN_NOT_FOUND,
             "no entity has the id %.*s, and it never existed%s; a diff names entities by their "
             "ids, which `scenesync ls` lists",
             SCN_FMT(slip->entity), scn_unknown_hint(scene, slip->entity, &arena));
    if (slip->offset && diff->source.len) {
        scn_error_context(error, "%s:%zu", diff->file, scn_line_at(diff->source, slip->offset));
    }
    scn_arena_free(&arena);
    return false;
}
