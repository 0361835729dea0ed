#include "client/saves/losses.h"

static scn_field field_of(const scn_scene *scene, const scn_entity *entity, scn_path path,
                          scn_arena *arena) {
    const scn_node *root = scn_entity_parse(entity, arena);
    return scn_field_find(scn_field_root(scn_scene_schema(scene), scn_entity_id(entity), root),
                          path);
}

// A schema that lists components speaks for the editor about any key. Without one, only a whole
// component can be taken for unknown.
static bool is_unknown(const scn_scene *scene, const scn_entity *entity, scn_path path) {
    const scn_schema *schema = scn_scene_schema(scene);
    scn_arena arena = {0};
    scn_field parent = field_of(scene, entity, (scn_path){path.keys, path.count - 1}, &arena);
    scn_field field = scn_field_child(parent, path.keys[path.count - 1]);
    bool listed = parent.type && parent.type->kind == SCN_TYPE_MAP && parent.type->field_count;
    bool component = path.count == schema->components_path.count + 1 ||
                     (path.count == 2 && scn_str_ends(path.keys[0], "omponents"));
    bool unknown = field.node && !field.type && !field.on_the_way &&
                   (listed || (component && field.node->kind == SCN_MAP));
    scn_arena_free(&arena);
    return unknown;
}

static bool has_instance(const scn_scene *scene, bool settings, scn_path path) {
    scn_arena arena = {0};
    size_t cursor = 0;
    const scn_entity *entity =
        settings ? scn_scene_find(scene, SCN_STR(SCN_SETTINGS_ID)) : scn_scene_next(scene, &cursor);
    for (; entity; entity = settings ? NULL : scn_scene_next(scene, &cursor)) {
        scn_arena_reset(&arena);
        if (scn_str_contains(scn_entity_text(entity), path.keys[path.count - 1]) &&
            field_of(scene, entity, path, &arena).node) {
            break;
        }
    }
    scn_arena_free(&arena);
    return entity != NULL;
}

// The version that this save's own program last saved, if it saved any.
static size_t last_save_of(const scn_losses *losses) {
    size_t k = losses->reordered ? 0 : losses->versions->list.count - 1;
    while (k > 0 && losses->versions->list.items[k].origin != SCN_ORIGIN_TEXT) {
        k--;
    }
    return k;
}

// Whether what that version holds shows what this save's editor knows. With no list of components
// to go by, any file that we did not write counts, or no component's last instance could be
// removed.
static bool last_save_is_witness(const scn_losses *losses) {
    scn_origin origin = losses->versions->list.items[last_save_of(losses)].origin;
    if (!scn_scene_schema(losses->versions->latest)->components.field_count) {
        return origin != SCN_ORIGIN_CLONED;
    }
    return origin == SCN_ORIGIN_REORDERED || origin == SCN_ORIGIN_TEXT ||
           (origin == SCN_ORIGIN_SAVED && !losses->reordered);
}

static bool is_lost(scn_losses *losses, const scn_entity *entity, scn_path path, scn_str key) {
    bool settings = scn_str_is(scn_entity_id(entity), SCN_SETTINGS_ID);
    if (!is_unknown(losses->versions->latest, entity, path) ||
        scn_versions_know(losses->versions, SCN_FACT_KNOWN_KEY, key) ||
        has_instance(losses->save, settings, path)) {
        return false;
    }
    if (!last_save_is_witness(losses)) {
        return true;
    }
    if (!losses->last_save) {
        losses->last_save = scn_versions_scene(losses->versions, last_save_of(losses));
    }
    return !has_instance(losses->last_save, settings, path);
}

static scn_str key_of(scn_arena *arena, scn_str id, scn_path path) {
    return scn_str_format(arena, "%s:%s", scn_str_is(id, SCN_SETTINGS_ID) ? SCN_SETTINGS_ID : "",
                          scn_path_text(arena, path).ptr);
}

// A second component of one kind, "Light#2", is one more instance of "Light".
static scn_path kind_of(scn_losses *losses, const scn_entity *entity, scn_path path) {
    scn_str kind = {0};
    if (!scn_split_repeat(path.keys[path.count - 1], &kind)) {
        return path;
    }
    scn_path first = scn_path_join(&losses->arena, (scn_path){path.keys, path.count - 1}, kind);
    scn_arena arena = {0};
    bool repeats = field_of(losses->versions->latest, entity, first, &arena).node != NULL;
    scn_arena_free(&arena);
    return repeats ? first : path;
}

bool scn_losses_include(scn_losses *losses, const scn_entity *entity, scn_path path) {
    if (!losses->save || !path.count) {
        return false;
    }
    path = kind_of(losses, entity, path);
    scn_str key = key_of(&losses->arena, scn_entity_id(entity), path);
    bool *lost = scn_table_get(&losses->answers, key);
    if (!lost) {
        lost = scn_arena_alloc(&losses->arena, sizeof *lost);
        *lost = is_lost(losses, entity, path, key);
        scn_table_put(&losses->answers, key, lost);
    }
    return *lost;
}

void scn_losses_learn(scn_versions *versions, const scn_diff *edits) {
    scn_arena arena = {0};
    scn_table learnt = {0};
    for (size_t i = 0; i < edits->changes.count; i++) {
        const scn_change *change = &edits->changes.items[i];
        if (change->kind != SCN_REMOVE) {
            continue;
        }
        scn_str key = key_of(&arena, change->entity, change->path);
        if (!scn_table_put(&learnt, key, versions)) {
            scn_versions_learn(versions, SCN_FACT_KNOWN_KEY, key);
        }
    }
    scn_table_free(&learnt);
    scn_arena_free(&arena);
}

void scn_losses_free(scn_losses *losses) {
    scn_scene_free(losses->last_save);
    scn_table_free(&losses->answers);
    scn_arena_free(&losses->arena);
}
