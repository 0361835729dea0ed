// Turns held changes into conflicts, each with the diff that lets it win.
#include "common/merge/engine/merge.h"
#include "common/merge/value/excerpt.h"

#include <assert.h>

typedef struct group {
    SCN_VECTOR(const scn_hold *) holds;
} group;

void scn_merge_show(scn_merge *m, scn_hold *hold, scn_sides versions) {
    scn_arena arena = {0};
    versions = scn_excerpt(versions, &arena);
    for (size_t side = 0; side < SCN_SIDES; side++) {
        hold->shown[side] = scn_conflict_value(&m->arena, versions.of[side]);
    }
    scn_arena_free(&arena);
}

scn_hold *scn_merge_hold(scn_merge *m, scn_conflict_kind kind, const scn_change *change) {
    // One list can be held for each of its many ids.
    scn_hold *last = m->holds.count ? &m->holds.items[m->holds.count - 1] : NULL;
    if (last &&
        (change->patch ? last->change.patch == change->patch
                       : change->to && last->change.to == change->to) &&
        scn_str_equal(last->change.entity, change->entity) &&
        scn_path_equal(last->change.path, change->path)) {
        last->kind = kind;
        return last;
    }
    scn_hold hold = {kind, *change, change->entity, .place = change->path};
    const scn_node *current = scn_writer_read(&m->writer, change->entity, change->path).node;
    scn_sides versions = {
        {[SCN_OURS] = current, [SCN_THEIRS] = change->to, [SCN_BASE] = change->from}};
    if (change->patch) {
        // It waits as the Patch that it came as, and not as the Set that it was widened to.
        hold.change.kind = SCN_PATCH;
        hold.change.from = hold.change.to = NULL;
    }
    if (change->kind == SCN_PATCH) {
        versions = scn_excerpt_of_patch(change->patch, current, &m->scratch);
    }
    scn_merge_show(m, &hold, versions);
    SCN_PUSH(m->holds, hold);
    return &m->holds.items[m->holds.count - 1];
}

static scn_str name_of(scn_merge *m, const scn_hold *hold, const scn_diff *take) {
    if (scn_str_is(hold->entity, SCN_SETTINGS_ID)) {
        return hold->entity;
    }
    const scn_node *root = hold->change.kind == SCN_CREATE
                               ? hold->change.to
                               : scn_writer_read(&m->writer, hold->entity, (scn_path){0}).node;
    if (root) {
        return scn_merge_name_in(m, root);
    }
    const scn_change *first = take->changes.items;
    return first && scn_str_equal(first->entity, hold->entity) ? first->name : hold->change.name;
}

// How well a hold speaks for its conflict: best the newcomer whose id is taken, then a change at
// the conflict's very place, and least one that only waits with the others.
static int rank_of(const scn_hold *hold) {
    if (hold->change.kind == SCN_CREATE && scn_str_equal(hold->change.entity, hold->entity)) {
        return 3;
    }
    if (hold->role != SCN_HOLD_OWN) {
        return 0;
    }
    return scn_path_equal(hold->change.path, hold->place) && hold->kind != SCN_CONFLICT_GONE ? 2
                                                                                             : 1;
}

// The last of the best.
static const scn_hold *primary_hold(const group *g) {
    assert(g->holds.count > 0);
    const scn_hold *best = g->holds.items[0];
    for (size_t i = 1; i < g->holds.count; i++) {
        best = rank_of(g->holds.items[i]) >= rank_of(best) ? g->holds.items[i] : best;
    }
    return best;
}

static void add_held(const group *g, bool restoring, const scn_conflict *conflict, scn_diff *take) {
    for (size_t i = 0; i < g->holds.count; i++) {
        scn_change change = g->holds.items[i]->change;
        if (scn_str_equal(change.entity, conflict->entity)) {
            change.name = conflict->name;
        }
        if ((g->holds.items[i]->role == SCN_HOLD_RESTORING) == restoring) {
            scn_diff_add(take, &change);
        }
    }
}

static scn_conflict conflict_of(scn_merge *m, const group *g, scn_arena *arena) {
    const scn_hold *hold = primary_hold(g);
    scn_diff take = {0};
    scn_merge_revive(m, hold, g->holds.items, g->holds.count, &take);
    bool at_place = hold->kind == SCN_CONFLICT_GONE ||
                    (hold->place.count && !scn_str_equal(hold->entity, hold->change.entity));
    scn_conflict conflict = {hold->kind,
                             scn_str_copy(arena, hold->entity),
                             scn_str_copy(arena, name_of(m, hold, &take)),
                             scn_path_text(arena, at_place ? hold->place : hold->change.path),
                             .base = scn_str_copy(arena, hold->shown[SCN_BASE]),
                             .current = scn_str_copy(arena, hold->shown[SCN_OURS]),
                             .incoming = scn_str_copy(arena, hold->shown[SCN_THEIRS])};
    add_held(g, true, &conflict, &take);
    add_held(g, false, &conflict, &take);
    scn_conflict_set_diff(&conflict, &take, arena);
    scn_diff_free(&take);
    return conflict;
}

void scn_merge_report(scn_merge *m) {
    scn_table groups = {0};
    for (size_t i = 0; i < m->holds.count; i++) {
        const scn_hold *hold = &m->holds.items[i];
        scn_str place = scn_path_text(&m->arena, hold->place);
        scn_str key = scn_str_format(&m->arena, "%zu:%.*s%.*s", place.len, SCN_FMT(place),
                                     SCN_FMT(hold->entity));
        group *g = scn_table_get(&groups, key);
        if (!g) {
            g = scn_arena_copy(&m->arena, &(group){0}, sizeof *g);
            scn_table_put(&groups, key, g);
        }
        SCN_PUSH(g->holds, hold);
    }
    scn_outcome *outcome = m->writer.outcome;
    for (size_t i = 0; i < groups.count; i++) {
        group *g = groups.items[i].value;
        scn_arena_reset(&m->scratch);
        SCN_PUSH(outcome->conflicts, conflict_of(m, g, &outcome->effects.arena));
        free(g->holds.items);
    }
    scn_table_free(&groups);
}
