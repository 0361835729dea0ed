// Edits are applied to the level's scene as they are made. When the outermost transaction ends,
// what they did together becomes one diff, for the worker and for undo.
#include "client/sdk/level.h"
#include "common/scene/links.h"

#include <sodium.h>

void scn_level_begin(scn_level *level, const char *message) {
    if (!level) {
        return;
    }
    if (!level->message) {
        level->message = scn_strdup(message);
    }
    SCN_PUSH(level->savepoints, level->open.count);
}

static bool has_transaction(const scn_level *level) {
    return (level && level->savepoints.count > 0) ||
           scn_fail(scn_thread_error(), SCN_BAD_INPUT,
                    "no transaction is open; call scn_level_begin first");
}

static void put_on_workbench(scn_level *level, scn_str id, const scn_entity *entity) {
    if (entity || scn_scene_find(level->workbench, id)) {
        scn_step step = entity ? scn_scene_put(level->workbench, entity)
                               : scn_scene_remove(level->workbench, id);
        scn_step_release(&step);
    }
}

// The diff tells a reference from a number that looks like one by whether its target was there.
static void put_targets_on_workbench(scn_level *level, scn_str id) {
    const scn_entity *entity = scn_scene_find(level->scene, id);
    scn_arena arena = {0};
    scn_link_list links = {0};
    if (entity) {
        scn_links_of(level->scene, id, scn_entity_parse(entity, &arena), &arena, &links);
    }
    for (size_t i = 0; i < links.count; i++) {
        scn_str target = links.items[i].target;
        put_on_workbench(level, target, scn_scene_find(level->scene, target));
    }
    free(links.items);
    scn_arena_free(&arena);
}

void scn_level_diff_since(scn_level *level, const scn_table *earlier, scn_diff *changes) {
    if (!level->workbench) {
        level->workbench = scn_scene_copy(level->scene);
    }
    scn_strs ids = {0};
    for (size_t i = 0; i < earlier->count; i++) {
        SCN_PUSH(ids, earlier->items[i].key);
        put_targets_on_workbench(level, earlier->items[i].key);
    }
    for (size_t i = 0; i < earlier->count; i++) {
        const scn_earlier *was = earlier->items[i].value;
        put_on_workbench(level, earlier->items[i].key, was->existed ? was->entity : NULL);
    }
    scn_diff_entities(changes, level->workbench, level->scene, ids.items, ids.count,
                      SCN_DIFF_EDITS);
    free(ids.items);
}

// Moves the steps of the open edits into one outcome, which rolls them all back.
static scn_outcome gather(scn_level *level) {
    scn_outcome all = {0};
    for (size_t i = 0; i < level->open.count; i++) {
        scn_outcome *outcome = &level->open.items[i];
        for (size_t s = 0; s < outcome->steps.count; s++) {
            SCN_PUSH(all.steps, outcome->steps.items[s]);
        }
        outcome->steps.count = 0;
        scn_outcome_free(outcome);
    }
    level->open.count = 0;
    return all;
}

void scn_level_finalise(scn_level *level, scn_diff *changes) {
    bool single = level->open.count == 1;
    if (single) {
        scn_diff_append(changes, &level->open.items[0].effects);
    }
    scn_own_edit edit = {.outcome = gather(level)};
    if (!single && edit.outcome.steps.count > 0) {
        scn_table earlier = {0};
        for (size_t i = 0; i < edit.outcome.steps.count; i++) {
            const scn_step *step = &edit.outcome.steps.items[i];
            scn_earlier_remember(&earlier, step->before, step->after);
        }
        scn_level_diff_since(level, &earlier, changes);
        scn_earlier_free(&earlier);
    }
    if (changes->changes.count == 0) {
        // Edits that cancel out may still have moved text.
        scn_level_touch(level, &edit.outcome, true);
        scn_outcome_roll_back(&edit.outcome, level->scene);
    }
    if (changes->changes.count > 0 && level->worker) {
        edit.number = ++level->edits;
        scn_diff_append(&edit.diff, changes);
        SCN_PUSH(level->own, edit);
        scn_mailbox_edit(level->mailbox, changes, level->message,
                         level->gesture[0] ? level->gesture : NULL);
    } else {
        scn_outcome_free(&edit.outcome);
    }
    level->savepoints.count = 0;
    free(level->message);
    level->message = NULL;
}

bool scn_level_commit(scn_level *level) {
    if (!has_transaction(level)) {
        return false;
    }
    if (--level->savepoints.count == 0) {
        scn_diff changes = {0};
        scn_level_finalise(level, &changes);
        scn_undo_record(level, &changes);
    }
    return true;
}

bool scn_level_cancel(scn_level *level) {
    if (!has_transaction(level)) {
        return false;
    }
    while (level->open.count > level->savepoints.items[level->savepoints.count - 1]) {
        scn_outcome *outcome = &level->open.items[--level->open.count];
        scn_level_touch(level, outcome, true);
        scn_outcome_roll_back(outcome, level->scene);
        scn_outcome_free(outcome);
    }
    return scn_level_commit(level);
}

bool scn_level_merge(scn_level *level, const scn_diff *diff, scn_error *conflict) {
    scn_outcome outcome = {0};
    if (!scn_apply(level->scene, diff, NULL, &outcome, scn_thread_error())) {
        return false;
    }
    if (outcome.conflicts.count > 0 && conflict->status == SCN_OK) {
        const scn_conflict *first = &outcome.conflicts.items[0];
        scn_fail(conflict, SCN_CONFLICT, "%.*s%s%.*s: %s",
                 SCN_FMT(first->name.len ? first->name : first->entity), first->path.len ? " " : "",
                 SCN_FMT(first->path), scn_conflict_kind_reason(first->kind));
    }
    scn_level_touch(level, &outcome, false);
    if (outcome.steps.count > 0) {
        SCN_PUSH(level->open, outcome);
    } else {
        scn_outcome_free(&outcome);
    }
    return true;
}

bool scn_level_edit(scn_level *level, scn_diff *diff, bool made) {
    scn_error conflict = {0};
    scn_level_begin(level, NULL);
    bool applied = made && scn_level_merge(level, diff, &conflict);
    scn_diff_free(diff);
    if (applied && conflict.status == SCN_OK) {
        return scn_level_commit(level);
    }
    if (applied) {
        *scn_thread_error() = conflict;
    }
    scn_level_cancel(level);
    return false;
}

void scn_level_begin_drag(scn_level *level) {
    if (level) {
        unsigned char bytes[(sizeof level->gesture - 1) / 2];
        randombytes_buf(bytes, sizeof bytes);
        sodium_bin2hex(level->gesture, sizeof level->gesture, bytes, sizeof bytes);
        level->drag_has_step = false;
    }
}

void scn_level_end_drag(scn_level *level) {
    if (level && level->mailbox && level->gesture[0]) {
        scn_mailbox_flush(level->mailbox);
    }
    if (level) {
        level->gesture[0] = '\0';
        level->drag_has_step = false;
    }
}
