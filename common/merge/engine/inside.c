// Merging inside one list or text. common/merge/value does the merging; this knows the scene.
#include "common/dialect/values.h"
#include "common/merge/engine/merge.h"
#include "common/merge/value/narrow.h"
#include "common/merge/value/widen.h"

// Whether the list is one layer of a grid, whose sizes stand further up.
static bool is_layer(scn_merge *m, const scn_change *change) {
    scn_field root = scn_merge_root_before(m, change->entity);
    scn_field list = scn_field_find(root, change->path);
    scn_couplings groups = {0};
    if (list.node && list.node->count && !scn_is_vector(list)) {
        scn_couplings_at(root, change->path, &m->scratch, &groups);
    }
    bool found = false;
    for (size_t i = 0; i < groups.count; i++) {
        found = found || (groups.items[i].kind == SCN_COUPLING_GRID &&
                          scn_coupling_member(&groups.items[i], change->path) == 0);
    }
    free(groups.items);
    return found;
}

static scn_coupling_kind coupling_of(scn_merge *m, const scn_change *change) {
    scn_path above = {change->path.keys, change->path.count - 1};
    scn_field map = scn_writer_read(&m->writer, change->entity, above);
    scn_str key = change->path.keys[above.count];
    scn_coupling_kind kind = scn_coupling_of_entry(map, above, key, &m->scratch).kind;
    // The diff may have set the sizes already, so that for the moment they do not fit.
    if (!kind && scn_table_get(&m->touched, change->entity)) {
        map = scn_field_find(scn_merge_root_before(m, change->entity), above);
        kind = scn_coupling_of_entry(map, above, key, &m->scratch).kind;
    }
    return !kind && above.count > 1 && is_layer(m, change) ? SCN_COUPLING_GRID : kind;
}

bool scn_merge_widen(scn_merge *m, scn_field field, const scn_change *patch, scn_change *whole) {
    scn_coupling_kind coupling = coupling_of(m, patch);
    bool take = m->options->take;
    scn_locating how = take ? SCN_LOCATE_ANYHOW : SCN_LOCATE_SURELY;
    if (coupling == SCN_COUPLING_GRID) {
        how = SCN_LOCATE_CELLS;
    }
    *whole = *patch;
    whole->kind = SCN_SET;
    // The patch's author could not see that a colleague has added a record with the same key.
    return scn_patch_widen(patch->patch, field.node, how, &m->scratch, &whole->from, &whole->to) &&
           (take || !scn_repeats_a_record(field, whole->from, whole->to));
}

static bool had_none(const scn_change *change) {
    return !change->from || scn_node_is_null(change->from);
}

static scn_sides sides_of(scn_field field, const scn_change *change) {
    static const scn_node no_items = {.kind = SCN_LIST};
    return (scn_sides){{[SCN_OURS] = field.node,
                        [SCN_THEIRS] = change->to,
                        [SCN_BASE] = had_none(change) ? &no_items : change->from}};
}

// What is left waits as a Patch, however short the value: a later conflict in another part of it
// must not take this one's place.
void scn_merge_hold_clashes(scn_merge *m, scn_field field, const scn_change *change,
                            const scn_node *merged) {
    scn_combining merging = {&m->scratch, .coupling = coupling_of(m, change)};
    scn_sides outcomes = {{[SCN_OURS] = merged}};
    for (scn_side side = SCN_THEIRS; side <= SCN_BASE; side++) {
        merging.winner = side;
        outcomes.of[side] = scn_combine(&merging, field, sides_of(field, change));
    }
    const scn_node *patch = scn_patch_between(merged, outcomes.of[SCN_THEIRS], &m->scratch);
    if (!patch || !scn_patch_count(patch)) {
        scn_merge_hold(m, SCN_CONFLICT_CHANGED, change);
        return;
    }
    scn_change rest = {SCN_PATCH, change->entity, change->path, .refers = change->refers,
                       .patch = scn_node_copy(&m->arena, patch)};
    scn_merge_show(m, scn_merge_hold(m, SCN_CONFLICT_CHANGED, &rest), outcomes);
}

const scn_node *scn_merge_inside(scn_merge *m, scn_field field, const scn_change *change,
                                 bool *clashed) {
    bool take = m->options->take;
    *clashed = false;
    if (!field.node || !change->to || (had_none(change) && take)) {
        return NULL;
    }
    scn_combining merging = {&m->scratch, take ? SCN_THEIRS : SCN_OURS,
                             .coupling = coupling_of(m, change)};
    const scn_node *merged = scn_combine(&merging, field, sides_of(field, change));
    // Two lists that have nothing in common are not one list with a clash in it.
    if (merging.clashes && had_none(change)) {
        return NULL;
    }
    *clashed = merged && merging.clashes && !take;
    return merged;
}
