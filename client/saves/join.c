// An entity that both diffs change is taken back to what it was before them, and compared afresh.
// So only the comparison of scenes decides what changes whole, as it does for a single save.
#include "client/saves/join.h"

#include "client/saves/hold.h"
#include "common/merge/apply.h"

typedef SCN_VECTOR(const scn_change *) change_list;

typedef struct entity_edits {
    change_list earlier;
    change_list later;
} entity_edits;

typedef struct joiner {
    scn_scene *after;
    scn_scene *before;  // a copy of it, made when first needed
    scn_table entities; // entity_edits by id
    scn_strs undone;    // the ids of those that were taken back
    scn_diff joined;
    scn_arena arena;
} joiner;

static entity_edits *edits_of(joiner *j, scn_str id) {
    entity_edits *edits = scn_table_get(&j->entities, id);
    if (!edits) {
        edits = scn_arena_copy(&j->arena, &(entity_edits){0}, sizeof *edits);
        scn_table_put(&j->entities, id, edits);
    }
    return edits;
}

static bool is_shown(scn_field root, const scn_change *change) {
    scn_field field = scn_field_find(root, change->path);
    return (field.container || !change->path.count) &&
           scn_field_compare(field, field.node, change->to) != SCN_DIFFERENT;
}

static bool overlaps(const change_list *changes, const scn_change *change) {
    for (size_t i = 0; i < changes->count; i++) {
        if (scn_changes_overlap(changes->items[i], change)) {
            return true;
        }
    }
    return false;
}

// A stale save does not show what a command did before it. Such a change goes on as it is, unless
// one of `rivals` is at its place.
static bool take_back(joiner *j, scn_str id, const change_list *changes,
                      const change_list *rivals) {
    scn_diff shown = {0};
    scn_diff inverse = {0};
    const scn_entity *entity = scn_scene_find(j->before, id);
    scn_field root = scn_field_root(scn_scene_schema(j->before), id,
                                    entity ? scn_entity_parse(entity, &shown.arena) : NULL);
    bool fits = true;
    for (size_t i = 0; fits && i < changes->count; i++) {
        bool is_there = is_shown(root, changes->items[i]);
        fits = is_there || !overlaps(rivals, changes->items[i]);
        scn_diff_add(is_there ? &shown : &j->joined, changes->items[i]);
    }
    scn_diff_invert(&inverse, &shown);
    fits = fits && scn_replay(j->before, &inverse, NULL, NULL);
    scn_diff_free(&inverse);
    scn_diff_free(&shown);
    return fits;
}

static bool join_entity(joiner *j, scn_str id, const entity_edits *edits) {
    if (edits->earlier.count && edits->later.count) {
        j->before = j->before ? j->before : scn_scene_copy(j->after);
        SCN_PUSH(j->undone, id);
        return take_back(j, id, &edits->later, &edits->later) &&
               take_back(j, id, &edits->earlier, &edits->later);
    }
    const change_list *only = edits->earlier.count ? &edits->earlier : &edits->later;
    for (size_t i = 0; i < only->count; i++) {
        scn_diff_add(&j->joined, only->items[i]);
    }
    return true;
}

// What a diff has besides its changes.
static void add_annexes(scn_diff *both, const scn_diff *part) {
    for (size_t i = 0; both->changes.count && i < part->broken.count; i++) {
        scn_diff_add_broken(both, part->broken.items[i].source, part->broken.items[i].target);
    }
    for (size_t i = 0; both->changes.count && i < part->spares.count; i++) {
        size_t k = 0;
        while (k < both->spares.count &&
               !scn_str_equal(both->spares.items[k].id, part->spares.items[i].id)) {
            k++;
        }
        if (k == both->spares.count) {
            scn_diff_add_spare(both, part->spares.items[i]);
        }
    }
}

bool scn_join_edits(scn_diff *both, const scn_diff *earlier, const scn_diff *later,
                    scn_scene *after) {
    joiner j = {.after = after};
    for (size_t i = 0; i < earlier->changes.count; i++) {
        entity_edits *edits = edits_of(&j, earlier->changes.items[i].entity);
        SCN_PUSH(edits->earlier, &earlier->changes.items[i]);
    }
    for (size_t i = 0; i < later->changes.count; i++) {
        entity_edits *edits = edits_of(&j, later->changes.items[i].entity);
        SCN_PUSH(edits->later, &later->changes.items[i]);
    }
    bool joined = true;
    for (size_t i = 0; i < j.entities.count; i++) {
        entity_edits *edits = j.entities.items[i].value;
        joined = joined && join_entity(&j, j.entities.items[i].key, edits);
        free(edits->earlier.items);
        free(edits->later.items);
    }
    if (joined) {
        scn_diff_append(both, &j.joined);
        if (j.before) {
            scn_diff_entities(both, j.before, after, j.undone.items, j.undone.count,
                              SCN_DIFF_EDITS);
        }
        add_annexes(both, earlier);
        add_annexes(both, later);
    }
    scn_scene_free(j.before);
    scn_table_free(&j.entities);
    free(j.undone.items);
    scn_diff_free(&j.joined);
    scn_arena_free(&j.arena);
    return joined;
}
