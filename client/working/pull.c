#include "client/working/pull.h"

#include "common/habits/habits.h"

struct scn_pull {
    scn_replica *replica;
    char *blob;
    scn_scene *scenes[SCN_MOST_SCENES_ASKED]; // newest first
    size_t count;
    scn_inquiry *inquiry;
    bool decided;
    scn_diff edits;
};

// The latest few, and the one that we knew.
static bool is_asked(const scn_strs *incoming, size_t i) {
    return i + 1 < SCN_MOST_SCENES_ASKED || i + 1 == incoming->count;
}

void scn_pull_want(scn_git_blobs *blobs, const scn_strs *incoming) {
    for (size_t i = 0; i < incoming->count; i++) {
        if (is_asked(incoming, i)) {
            scn_git_blobs_want(blobs, incoming->items[i]);
        }
    }
}

static bool is_shown(const scn_scene *view, const scn_change *change) {
    const scn_entity *entity = scn_scene_find(view, change->entity);
    if (!change->path.count || !entity) {
        return (entity != NULL) == (change->kind == SCN_CREATE) && !change->path.count;
    }
    scn_arena arena = {0};
    scn_field root =
        scn_field_root(scn_scene_schema(view), change->entity, scn_entity_parse(entity, &arena));
    scn_field field = scn_field_find(root, change->path);
    bool shown = scn_field_compare(field, field.node, change->to) != SCN_DIFFERENT;
    scn_arena_free(&arena);
    return shown;
}

static void find_edits(scn_pull *pull, size_t base) {
    const scn_scene *view = scn_replica_view(pull->replica, NULL);
    scn_scene *meant =
        scn_habits_remove(pull->scenes[base], pull->scenes[0], &(scn_save_facts){0}, NULL);
    scn_diff_free(&pull->edits);
    pull->edits = (scn_diff){0};
    scn_diff_scenes(&pull->edits, pull->scenes[base], meant, SCN_DIFF_EDITS);
    size_t kept = 0;
    for (size_t i = 0; i < pull->edits.changes.count; i++) {
        const scn_change *change = &pull->edits.changes.items[i];
        if (!scn_habits_own(scn_scene_schema(meant), change->entity, change->path, change->to) &&
            !(view && is_shown(view, change))) {
            pull->edits.changes.items[kept++] = *change;
        }
    }
    pull->edits.changes.count = kept;
    scn_scene_free(meant);
}

scn_pull *scn_pull_new(scn_replica *replica, const scn_strs *incoming, const scn_git_blobs *blobs,
                       scn_error *error) {
    scn_pull *pull = scn_alloc(sizeof *pull);
    pull->replica = replica;
    pull->blob = scn_str_dup(incoming->items[0]);
    scn_questions questions = {0};
    for (size_t i = 0; i < incoming->count && (i == 0 || pull->count); i++) {
        const scn_scene *scene = scn_git_blobs_get(blobs, incoming->items[i]);
        if (scene && is_asked(incoming, i)) {
            pull->scenes[pull->count++] = scn_scene_copy(scene);
            questions.scenes[questions.scene_count++] = scene;
        }
    }
    if (pull->count > 1) {
        find_edits(pull, pull->count - 1);
    }
    pull->decided = !pull->edits.changes.count;
    if (!pull->decided && !(pull->inquiry = scn_inquiry_new(replica, &questions, error))) {
        scn_pull_free(pull);
        return NULL;
    }
    return pull;
}

void scn_pull_free(scn_pull *pull) {
    if (!pull) {
        return;
    }
    for (size_t i = 0; i < pull->count; i++) {
        scn_scene_free(pull->scenes[i]);
    }
    scn_inquiry_free(pull->inquiry);
    scn_diff_free(&pull->edits);
    free(pull->blob);
    free(pull);
}

bool scn_pull_is_of(const scn_pull *pull, const scn_strs *incoming) {
    return pull && scn_str_is(incoming->items[0], pull->blob);
}

scn_inquiry *scn_pull_inquiry(scn_pull *pull) {
    return pull->inquiry;
}

const scn_diff *scn_pull_edits(scn_pull *pull) {
    const scn_findings *found = pull->inquiry ? scn_inquiry_findings(pull->inquiry) : NULL;
    // The view may still be catching up with what the pull has brought.
    if (!pull->decided && found && scn_replica_get_status(pull->replica).caught_up) {
        size_t base = 0;
        while (base + 1 < pull->count && !found->revisions[base]) {
            base++;
        }
        find_edits(pull, base);
        pull->decided = true;
    }
    return pull->decided ? &pull->edits : NULL;
}

scn_scene *scn_pull_scene(scn_pull *pull) {
    return pull->scenes[0];
}
