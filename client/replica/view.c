// The view is the confirmed scene with the outbox applied on top, in place. Work is rolled back
// when the confirmed scene must change, and applied again only when someone looks.
#include "client/replica/state.h"

// Past this many ids, comparing whole scenes is as quick as keeping the list.
#define MAX_TOUCHED 65536

void scn_view_forget_touched(scn_replica *replica) {
    for (size_t i = 0; i < replica->touched.count; i++) {
        free(replica->touched.items[i].value);
    }
    scn_table_free(&replica->touched);
    replica->touched = (scn_table){0};
}

void scn_view_touch(scn_replica *replica, const scn_outcome *outcome) {
    if (!replica->options.track_touched) {
        return;
    }
    for (size_t i = 0; i < outcome->steps.count && !replica->all_touched; i++) {
        const scn_step *step = &outcome->steps.items[i];
        if (!step->before && !step->after) {
            continue;
        }
        scn_str id = scn_entity_id(step->after ? step->after : step->before);
        if (!scn_table_get(&replica->touched, id)) {
            char *copy = scn_str_dup(id);
            scn_table_put(&replica->touched, (scn_str){copy, id.len}, copy);
            replica->all_touched = replica->touched.count > MAX_TOUCHED;
        }
    }
}

bool scn_replica_take_touched(scn_replica *replica, scn_arena *arena, scn_strs *ids) {
    bool all = replica->all_touched;
    for (size_t i = 0; i < replica->touched.count && !all; i++) {
        SCN_PUSH(*ids, scn_str_copy(arena, replica->touched.items[i].key));
    }
    scn_view_forget_touched(replica);
    replica->all_touched = false;
    return all;
}

void scn_view_unwind(scn_replica *replica, size_t keep) {
    while (replica->applied > keep) {
        scn_outcome *outcome = &replica->outbox.items[--replica->applied]->outcome;
        scn_view_touch(replica, outcome);
        scn_outcome_roll_back(outcome, replica->scene);
        scn_outcome_free(outcome);
        *outcome = (scn_outcome){0};
    }
}

bool scn_view_push(scn_replica *replica, const scn_diff *diff, scn_error *error) {
    scn_outcome *outcome = &replica->outbox.items[replica->applied++]->outcome;
    bool applied = scn_apply(replica->scene, diff, NULL, outcome, error);
    scn_view_touch(replica, outcome);
    return applied;
}

void scn_view_extend(scn_replica *replica, size_t count) {
    while (replica->applied < count) {
        scn_diff diff = {0};
        if (scn_outbox_diff(replica->outbox.items[replica->applied], &diff)) {
            // Work that no longer fits stays out of the view until the server has judged it.
            scn_error ignored;
            scn_view_push(replica, &diff, &ignored);
            scn_diff_free(&diff);
        } else {
            replica->applied++;
        }
    }
}

static scn_scene *show(scn_replica *replica, bool with_outbox, scn_error *error) {
    if (!scn_replica_begin(replica, error)) {
        return NULL;
    }
    bool loaded = scn_confirmed_load(replica);
    if (!loaded) {
        scn_fail(error, SCN_NOT_FOUND, "the scene \"%s\" has not come from the server yet",
                 replica->row.name);
    } else if (with_outbox) {
        scn_view_extend(replica, replica->outbox.count);
    } else {
        scn_view_unwind(replica, 0);
    }
    return scn_replica_finish(replica, loaded, error) ? replica->scene : NULL;
}

scn_scene *scn_replica_view(scn_replica *replica, scn_error *error) {
    return show(replica, true, error);
}

scn_scene *scn_replica_confirmed(scn_replica *replica, scn_error *error) {
    return show(replica, false, error);
}
