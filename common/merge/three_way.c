#include "common/merge/three_way.h"

#include "common/scene/dialect.h"
#include "common/schema/validate.h"

// Whether the entity, unless `known` has the same one, passes the schema of `known`.
static bool entity_fits(const scn_scene *known, const scn_entity *entity, scn_arena *arena) {
    scn_str id = scn_entity_id(entity);
    const scn_entity *same = scn_scene_find(known, id);
    if (same && (same == entity || scn_str_equal(scn_entity_text(same), scn_entity_text(entity)))) {
        return true;
    }
    scn_violations found = {0};
    scn_validate(scn_scene_schema(known), id, scn_entity_parse(entity, arena), arena, &found);
    scn_arena_reset(arena);
    free(found.items);
    return found.count == 0;
}

static bool side_fits(const scn_scene *known, const scn_scene *side) {
    scn_arena arena = {0};
    bool fits = entity_fits(known, scn_scene_find(side, SCN_STR(SCN_SETTINGS_ID)), &arena);
    size_t cursor = 0;
    for (const scn_entity *entity;
         fits && (entity = scn_scene_next_unshared(side, known, &cursor));) {
        fits = entity_fits(known, entity, &arena);
    }
    scn_arena_free(&arena);
    return fits;
}

void scn_three_way_agree_on_schema(const scn_three_way *sides) {
    const scn_scene *first = sides->base ? sides->base : sides->theirs;
    if (scn_str_is(scn_scene_schema(first)->name, "generic") ||
        (side_fits(first, sides->ours) && side_fits(first, sides->theirs))) {
        return;
    }
    scn_schema *generic = scn_schema_builtin("generic");
    if (sides->base) {
        scn_scene_set_schema(sides->base, generic);
    }
    scn_scene_set_schema(sides->ours, generic);
    scn_scene_set_schema(sides->theirs, generic);
    scn_schema_release(generic);
}

scn_scene *scn_three_way_empty_base(const scn_scene *scene, scn_error *error) {
    scn_scene *empty = scn_scene_copy(scene);
    size_t cursor = 0;
    for (const scn_entity *entity; (entity = scn_scene_next(scene, &cursor));) {
        scn_step step = scn_scene_remove(empty, scn_entity_id(entity));
        scn_step_release(&step);
    }
    scn_diff removals = {0};
    scn_str id = SCN_STR(SCN_SETTINGS_ID);
    const scn_node *settings = scn_entity_parse(scn_scene_find(scene, id), &removals.arena);
    scn_path list = scn_scene_list_path(scene);
    for (size_t i = 0; settings->kind == SCN_MAP && i < settings->count; i++) {
        const scn_node *entry = &settings->items[i];
        scn_change change = {
            .kind = SCN_REMOVE, .entity = id, .path = {&entry->key, 1}, .from = entry};
        if (!scn_path_within(list, change.path)) {
            scn_diff_add(&removals, &change);
        }
    }
    if (!scn_replay(empty, &removals, NULL, error)) {
        scn_scene_free(empty);
        empty = NULL;
    }
    scn_diff_free(&removals);
    return empty;
}

// Where ids repeat, entities go by name. Two that were added under one name are still two.
static void tell_namesakes_apart(const scn_three_way *sides, scn_diff *edits) {
    scn_table renamed = {0};
    for (size_t i = 0; i < edits->changes.count; i++) {
        scn_change *change = &edits->changes.items[i];
        const scn_entity *ours =
            change->kind == SCN_CREATE ? scn_scene_find(sides->ours, change->entity) : NULL;
        if (!ours || scn_str_equal(scn_entity_written_id(ours), change->entity) ||
            scn_node_equal(scn_entity_parse(ours, &edits->arena), change->to)) {
            continue;
        }
        scn_table_put(&renamed, change->entity, change);
        do {
            change->entity = scn_str_format(&edits->arena, "%.*s+", SCN_FMT(change->entity));
        } while (scn_scene_find(sides->ours, change->entity) ||
                 scn_scene_find(sides->theirs, change->entity));
    }
    for (size_t i = 0; i < edits->broken.count; i++) {
        const scn_change *change = scn_table_get(&renamed, edits->broken.items[i].source);
        if (change) {
            edits->broken.items[i].source = change->entity;
        }
    }
    scn_table_free(&renamed);
}

// An engine's upgrade can move the id, which no change may do.
static void explain_failure(const scn_three_way *sides, scn_arena *arena, scn_error *error) {
    scn_path ours = scn_scene_id_path(sides->ours);
    scn_path theirs = scn_scene_id_path(sides->theirs);
    if (scn_scene_count(sides->ours) && scn_scene_count(sides->theirs) &&
        !scn_path_equal(ours, theirs)) {
        scn_fail(error, SCN_BAD_INPUT,
                 "ours keeps each id in %.*s and theirs in %.*s; save both with one version of the "
                 "editor, and merge again",
                 SCN_FMT(scn_path_text(arena, ours)), SCN_FMT(scn_path_text(arena, theirs)));
    }
}

bool scn_three_way_merge(const scn_three_way *sides, scn_outcome *outcome, scn_error *error) {
    scn_scene *const versions[] = {sides->ours, sides->theirs, sides->base};
    scn_scenes_share_dialect(versions, sides->base ? 3 : 2);
    scn_scene *empty = sides->base ? NULL : scn_three_way_empty_base(sides->theirs, error);
    scn_apply_options options = {.base = sides->base ? sides->base : empty};
    if (!options.base) {
        return false;
    }
    scn_diff edits = {0};
    scn_diff_scenes(&edits, options.base, sides->theirs, SCN_DIFF_EDITS);
    tell_namesakes_apart(sides, &edits);
    bool ok = scn_apply(sides->ours, &edits, &options, outcome, error);
    if (!ok) {
        explain_failure(sides, &edits.arena, error);
    }
    scn_diff_free(&edits);
    scn_scene_free(empty);
    return ok;
}

// A copy of `first` with the edits of `second`, except where they conflict.
static scn_scene *merged_into(const scn_three_way *sides, const scn_scene *first, scn_scene *second,
                              scn_error *error) {
    scn_three_way own = {sides->base, scn_scene_copy(first), second};
    scn_outcome outcome = {0};
    if (!scn_three_way_merge(&own, &outcome, error)) {
        scn_scene_free(own.ours);
        own.ours = NULL;
    }
    scn_outcome_free(&outcome);
    return own.ours;
}

// What stands in an ancestor at the place of `dispute`. A whole entity, a field that one side lacks
// and the hierarchy are as in the base, since no mark could stand for them.
static const scn_node *undecided(const scn_scene *base, const scn_change *dispute,
                                 scn_arena *arena) {
    const scn_entity *entity = base ? scn_scene_find(base, dispute->entity) : NULL;
    if (dispute->kind == SCN_SET &&
        !(base && scn_relation_of(scn_scene_schema(base), dispute->path, dispute->to))) {
        scn_node mark = scn_node_string(SCN_STR("(in conflict)"));
        return scn_node_copy(arena, &mark);
    }
    if (!entity) {
        return NULL;
    }
    const scn_node *root = scn_entity_parse(entity, arena);
    return scn_field_find(scn_field_root(scn_scene_schema(base), dispute->entity, root),
                          dispute->path)
        .node;
}

// Where the scene has no place for the value, it is as the base has it already.
static void overwrite(scn_scene *scene, const scn_change *dispute, const scn_node *value) {
    scn_change change = {dispute->kind, dispute->entity, dispute->path, .to = value};
    scn_replay(scene, &(scn_diff){.changes = {&change, 1, 1}}, NULL, NULL);
}

scn_scene *scn_three_way_ancestor(const scn_three_way *sides, scn_error *error) {
    scn_scene *ancestor = merged_into(sides, sides->ours, sides->theirs, error);
    scn_scene *other = ancestor ? merged_into(sides, sides->theirs, sides->ours, error) : NULL;
    if (!other) {
        scn_scene_free(ancestor);
        return NULL;
    }
    // The two differ just where the sides conflict, and in the order of what both added.
    scn_diff disputes = {0};
    scn_diff_scenes(&disputes, ancestor, other, SCN_DIFF_BARE);
    for (size_t i = 0; i < disputes.changes.count; i++) {
        const scn_change *dispute = &disputes.changes.items[i];
        if (dispute->kind == SCN_DELETE) {
            overwrite(ancestor, dispute, NULL);
        }
        if (dispute->kind <= SCN_DELETE) {
            overwrite(ancestor, dispute, undecided(sides->base, dispute, &disputes.arena));
        }
    }
    scn_diff_free(&disputes);
    scn_scene_free(other);
    return ancestor;
}

// Conflicts in one deleted subtree each bring back the same ancestors.
static void drop_repeated_revivals(scn_diff *diff, scn_table *revived, scn_arena *arena) {
    size_t kept = 0;
    for (size_t i = 0; i < diff->changes.count; i++) {
        scn_change change = diff->changes.items[i];
        if (change.revives && change.kind == SCN_CREATE) {
            if (scn_table_get(revived, change.entity)) {
                continue;
            }
            scn_table_put(revived, scn_str_copy(arena, change.entity), revived);
        }
        diff->changes.items[kept++] = change;
    }
    diff->changes.count = kept;
}

bool scn_three_way_rejected(const scn_outcome *outcome, scn_diff *diff, scn_error *error) {
    scn_table revived = {0};
    bool ok = true;
    for (size_t i = 0; i < outcome->conflicts.count; i++) {
        scn_diff one;
        ok = scn_diff_read(&one, outcome->conflicts.items[i].diff, "a conflict", error);
        if (!ok) {
            break;
        }
        drop_repeated_revivals(&one, &revived, &diff->arena);
        scn_diff_append(diff, &one);
        scn_diff_free(&one);
    }
    scn_table_free(&revived);
    return ok;
}
