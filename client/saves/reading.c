#include "client/saves/reading.h"

#include "common/check/fix.h"

// The id that an entity's text spells, which is not its key when that id is repeated.
static scn_str spelled_id(const scn_scene *scene, const scn_entity *entity, scn_arena *arena) {
    return scn_node_text(
        scn_path_follow(scn_entity_parse(entity, arena), scn_scene_id_path(scene)));
}

// Whether every entity has one id, which is none of ours. A block pasted twice repeats one of ours.
static bool has_one_id(const scn_versions *versions, const scn_scene *scene, bool has_before) {
    if (!scn_scene_count(scene) || scn_scene_repeated_ids(scene) + 1 < scn_scene_count(scene)) {
        return false;
    }
    scn_arena arena = {0};
    size_t cursor = 0;
    scn_str id = spelled_id(scene, scn_scene_next(scene, &cursor), &arena);
    bool one = scn_scene_count(scene) > 1 || has_before;
    for (const scn_entity *entity; one && (entity = scn_scene_next(scene, &cursor));) {
        one = scn_str_equal(id, spelled_id(scene, entity, &arena));
    }
    // A scene that was published with one entity kept the editor's id for it.
    const scn_entity *ours = scn_scene_find(versions->latest, id);
    if (one && ours) {
        scn_str name = scn_scene_name_of(scene, ours, &arena);
        size_t namesakes = 0;
        cursor = 0;
        for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
            namesakes += scn_str_equal(name, scn_scene_name_of(scene, entity, &arena));
        }
        one = scn_scene_count(scene) > 1 && namesakes < 2;
    }
    scn_arena_free(&arena);
    return one;
}

// Every entity that the editor may hold, as `first` has it if it does.
static scn_scene *every_entity(const scn_versions *versions, size_t first) {
    scn_scene *all = scn_versions_scene(versions, first);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(versions->latest, &cursor));) {
        if (!scn_scene_find(all, scn_entity_id(entity))) {
            scn_step step = scn_scene_put(all, entity);
            scn_step_release(&step);
        }
    }
    for (size_t k = 0; k < versions->list.count; k++) {
        for (size_t i = 0; i < versions->list.items[k].step.count; i++) {
            const scn_entity *entity = versions->list.items[k].step.items[i].entity;
            if (entity && !scn_scene_find(all, scn_entity_id(entity))) {
                scn_step step = scn_scene_put(all, entity);
                scn_step_release(&step);
            }
        }
    }
    return all;
}

static size_t count_differing(const scn_scene *a, const scn_scene *b) {
    scn_strs ids = {0};
    scn_differing_ids(a, b, &ids);
    free(ids.items);
    return ids.count;
}

// A colleague may have renamed an entity, so the names of the last save and of the latest version
// are both tried. The pairing that leaves fewer entities changed wins.
static scn_scene *pair_by_name(const scn_versions *versions, const scn_scene *scene,
                               scn_error *error) {
    size_t ends[] = {0, versions->list.count - 1};
    scn_scene *best = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < (ends[1] ? 2 : 1); i++) {
        scn_scene *reference = every_entity(versions, ends[i]);
        scn_scene *paired = scn_adopt_ids(scene, reference, NULL, error);
        size_t differing = paired ? count_differing(reference, paired) : SIZE_MAX;
        scn_scene_free(reference);
        scn_scene_free(differing < fewest ? best : paired);
        best = differing < fewest ? paired : best;
        fewest = differing < fewest ? differing : fewest;
    }
    return best;
}

scn_scene *scn_save_read(const scn_versions *versions, scn_str bytes, const char *file, bool one_id,
                         bool *paired, scn_error *error) {
    scn_read_options options = {.file = file, .like = versions->latest, .allow_repeated_ids = true};
    scn_scene *scene = scn_scene_read(bytes, &options, error);
    if (scene && scn_scene_count(versions->latest) &&
        !scn_scene_is_recognised(scene, file, error)) {
        scn_scene_free(scene);
        scene = NULL;
    }
    *paired = scene && has_one_id(versions, scene, one_id);
    if (!scene || (!*paired && !scn_scene_repeated_ids(scene))) {
        return scene;
    }
    options.allow_repeated_ids = false; // for the error that names both lines
    scn_scene *result =
        *paired ? pair_by_name(versions, scene, error) : scn_scene_read(bytes, &options, error);
    scn_scene_free(scene);
    return result;
}
