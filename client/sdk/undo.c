// Undo is a new edit that takes an earlier one back, so it works offline and spares colleagues'
// work.
#include "client/sdk/level.h"
#include "common/merge/compose.h"

#define MOST_STEPS 1000

static void free_step(scn_undo_step *step) {
    for (size_t i = 0; i < step->diffs.count; i++) {
        scn_diff_free(&step->diffs.items[i]);
    }
    free(step->diffs.items);
}

void scn_undo_steps_free(scn_undo_steps *steps) {
    for (size_t i = 0; i < steps->count; i++) {
        free_step(&steps->items[i]);
    }
    free(steps->items);
    *steps = (scn_undo_steps){0};
}

static void push_step(scn_undo_steps *steps, const scn_diff *changes) {
    if (steps->count == MOST_STEPS) {
        free_step(&steps->items[0]);
        memmove(steps->items, steps->items + 1, --steps->count * sizeof *steps->items);
    }
    scn_undo_step step = {0};
    SCN_PUSH(step.diffs, *changes);
    SCN_PUSH(*steps, step);
}

static void extend_drag(scn_level *level, scn_diff *changes) {
    scn_undo_step *step = &level->undo.items[level->undo.count - 1];
    scn_diff *last = &step->diffs.items[step->diffs.count - 1];
    scn_diff both = {0};
    if (!scn_compose(&both, last, changes)) {
        SCN_PUSH(step->diffs, *changes);
        return;
    }
    scn_diff_free(last);
    scn_diff_free(changes);
    *last = both;
    if (step->diffs.count == 1 && both.changes.count == 0) {
        free_step(&level->undo.items[--level->undo.count]);
        level->drag_has_step = false;
    }
}

void scn_undo_record(scn_level *level, scn_diff *changes) {
    if (changes->changes.count == 0) {
        scn_diff_free(changes);
        return;
    }
    scn_undo_steps_free(&level->redo);
    if (level->drag_has_step) {
        extend_drag(level, changes);
    } else {
        push_step(&level->undo, changes);
        level->drag_has_step = level->gesture[0] != '\0';
    }
}

static bool take_back(scn_level *level, const scn_undo_step *step, scn_error *conflict) {
    bool applied = true;
    for (size_t i = step->diffs.count; applied && i-- > 0;) {
        scn_diff inverse = {0};
        scn_diff_invert(&inverse, &step->diffs.items[i]);
        applied = scn_level_merge(level, &inverse, conflict);
        scn_diff_free(&inverse);
    }
    return applied;
}

static bool move_step(scn_level *level, scn_undo_steps *from, scn_undo_steps *to,
                      const char *verb) {
    scn_error *error = scn_thread_error();
    if (level->savepoints.count > 0) {
        return scn_fail(error, SCN_BAD_INPUT, "commit or cancel the transaction before you %s",
                        verb);
    }
    if (from->count == 0) {
        return scn_fail(error, SCN_NOT_FOUND, "there is nothing to %s", verb);
    }
    scn_level_end_drag(level);
    scn_undo_step step = from->items[--from->count];
    scn_error conflict = {0};
    scn_level_begin(level, verb);
    bool applied = take_back(level, &step, &conflict);
    free_step(&step);
    if (!applied) {
        scn_level_cancel(level);
        return false;
    }
    scn_diff changes = {0};
    scn_level_finalise(level, &changes);
    if (changes.changes.count == 0) {
        scn_diff_free(&changes);
        return scn_fail(error, SCN_CONFLICT, "nothing is left to %s: %s", verb,
                        conflict.status != SCN_OK ? conflict.message
                                                  : "the scene is that way already");
    }
    push_step(to, &changes);
    if (conflict.status != SCN_OK) {
        scn_error_context(&conflict, "the %s left a colleague's work alone", verb);
        scn_level_notice(level, &conflict);
    }
    return true;
}

bool scn_level_undo(scn_level *level) {
    return scn_level_enter(level) && move_step(level, &level->undo, &level->redo, "undo");
}

bool scn_level_redo(scn_level *level) {
    return scn_level_enter(level) && move_step(level, &level->redo, &level->undo, "redo");
}
